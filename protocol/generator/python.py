"""The typed methods of the engine and the two clients. Imports that go unused are removed later."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from irseg_protocol.declaration import Operation, Parameter
from irseg_protocol.operations import OPERATIONS, SERVED

NOTICE = "Written by `make generate`: edit operations.py instead."

_IMPORTS = """
from abc import ABC, abstractmethod
from collections import abc
from collections.abc import AsyncGenerator, Callable, Generator, Iterable
from typing import Any, Literal, NamedTuple, TypedDict, Unpack, overload
"""
_METHOD_IMPORTS = _IMPORTS + "from irseg_protocol import options, results\n"
_KINDS: dict[type, str] = {list: "Iterable[str]", dict: "abc.Mapping[str, float]"}
_FROZEN: dict[type, str] = {list: "tuple[str, ...]", dict: "tuple[tuple[str, float], ...]"}


class Side(NamedTuple):
    """How the engine or a client spells the same methods."""

    keyword: str  # def, or async def
    numbers: str  # the type of a packed column
    stream: str  # the type that a stream method returns, around that of its results
    parts: list[str]  # the positional parameters of a stream method


def options() -> str:
    """A record of each operation's options, and the same as keywords for overloads to take."""
    classes = []
    for operation in OPERATIONS.values():
        name = operation.name.title()
        classes.append(f"class {name}Options(NamedTuple):")
        for each in operation.options:
            kind = f"{_FROZEN[each.kind]} | None" if each.kind in _FROZEN else _annotation(each)
            hides_method = "  # type: ignore[assignment]" * hasattr(tuple, each.name)
            classes.append(f"    {each.name}: {kind} = {each.default!r}{hides_method}")
        if operation.is_batched:
            classes.append(f"class {name}Keywords(TypedDict, total=False):")
            named = [*_switches(operation), *operation.positional]
            plain = [each for each in operation.options if each.name not in named]
            classes += [f"    {each.name}: {_annotation(each)}" for each in plain]
    return "\n".join([f'"""The options of each operation. {NOTICE}"""', _IMPORTS, *classes])


def engine_methods() -> str:
    side = Side("def", "Array", "Stream[{}]", [])
    imports = [f"from irseg.operations.{name} import {name.title()}" for name in OPERATIONS]
    methods: list[str] = []
    for name, operation in OPERATIONS.items():
        values = [
            f"as_tuple({each.name})" if each.kind in _FROZEN else each.name
            for each in operation.options
        ]
        key = f"({name.title()}, {', '.join(values)})"
        # This is written out in each method, as another call would show in a short text's time.
        find = f"try:\n    job = self._jobs{key}\nexcept TypeError:\n    job = self._uncached{key}"
        others = "".join(f", {each.name}" for each in operation.inputs[1 + operation.is_batched :])
        call = f"job.run({operation.inputs[0].name}{others})"
        if operation.is_batched:
            call += f" if texts is None else job.run_batch(text, texts{others})"
        shortest = _shortest_way(operation) if operation.shortcut_for else ""
        methods += _method(side, operation, f"{shortest}{find}\nreturn {call}")
        if operation.is_streamed:
            methods += _method(side, operation, f"{find}\nreturn job.stream()", is_stream=True)
    return "\n".join(
        [
            f'"""The methods of `Engine`. {NOTICE}"""',
            _METHOD_IMPORTS,
            *imports,
            "from irseg.jit import Array",
            "from irseg.runtime.jobs import Job, as_tuple",
            "from irseg.runtime.stream import Stream",
            "JOB_TYPES: dict[str, type[Job[Any, Any]]] = {",
            *(f"{name!r}: {name.title()}," for name in OPERATIONS),
            "}",
            "class EngineMethods:",
            "    _jobs: Callable[..., Job[Any, Any]]",
            "    _uncached: Callable[..., Job[Any, Any]]",
            "    _short_cut: Callable[[object], list[str] | None]",
            *(textwrap.indent(method, "    ") for method in methods),
        ]
    )


def _shortest_way(operation: Operation) -> str:
    """The commonest call goes straight to its kernel: finding a job would add half to its time."""
    defaults = [
        f"{each.name} {'==' if isinstance(each.default, str) else 'is'} {each.default!r}"
        for each in operation.options
    ]
    tests = " and ".join([*defaults, f"(words := self._short_{operation.name}(text)) is not None"])
    return f"if {tests}:\n    return words\n"


def client_methods(is_async: bool) -> str:
    if is_async:
        side = Side("async def", "Numbers", "AsyncGenerator[{}, None]", ["parts: AsyncParts"])
    else:
        side = Side("def", "Numbers", "Generator[{}, None, None]", ["parts: Parts"])
    methods = [
        f"@abstractmethod\n{side.keyword} _request(self, method: str, params: Params) -> Any: ...",
        f"@abstractmethod\ndef _stream(self, method: str, {side.parts[0]}, params: Params, "
        f"packed: bool) -> {side.stream.format('Any')}: ...",
    ]
    for name, operation in OPERATIONS.items():
        wire_name, column = operation.shortcut_for or (name, None)
        has_columns = "packed" in SERVED[wire_name].parameters
        result = f"{'await ' * is_async}self._request({wire_name!r}, params)"
        if column:
            result = f"split_strings(({result})[{column!r}])"
        elif has_columns:
            result = f"read_result({result}, packed)"
        body = _params(list(operation.parameters.values()), has_columns)
        methods += _method(side, operation, f"{body}\nreturn {result}")
        if operation.is_streamed:
            body = _params(operation.options, has_columns)
            body += f"\nreturn self._stream({name!r}, parts, params, packed)"
            methods += _method(side._replace(keyword="def"), operation, body, is_stream=True)
    client = "AsyncClient" if is_async else "Client"
    return "\n".join(
        [
            f'"""The operations of `{client}`. {NOTICE}"""',
            _METHOD_IMPORTS,
            "from irseg_client.columns import Numbers, as_list, read_result, split_strings",
            "from irseg_client.streams import AsyncParts, Parts",
            "from irseg_protocol import Params",
            f"class {client}Methods(ABC):",
            *(textwrap.indent(method, "    ") for method in methods),
        ]
    )


def _params(parameters: Sequence[Parameter], has_columns: bool) -> str:
    """Defaults are left out, which keeps a request short and lets an older daemon answer it."""
    # Columns always travel packed, as one split beats unpacking many strings.
    lines = ["params: Params = " + ('{"packed": True}' if has_columns else "{}")]
    for each in parameters:
        if each.name != "packed":
            test = "is not" if each.default is None or each.kind is bool else "!="
            value = f"as_list({each.name!r}, {each.name})" if each.kind is list else each.name
            lines.append(f"if {each.name} {test} {each.default!r}: params[{each.name!r}] = {value}")
    return "\n".join(lines)


def _method(side: Side, operation: Operation, body: str, is_stream: bool = False) -> Iterator[str]:
    name, summary = operation.name, operation.help
    parameters = list(operation.parameters.values())
    first = [operation.parameters[each] for each in operation.positional]
    if is_stream:
        name, parameters, first = f"{name}_stream", list(operation.options), []
        summary = (
            f"`{operation.name}` for a text in parts. The results add up to those of one call."
        )
    rest = [each for each in parameters if each not in first]
    head, returns = f"{side.keyword} {name}", "Any"
    if operation.is_batched:
        for arguments, result in _overloads(side, operation, is_stream):
            yield f"@overload\n{head}(self, {', '.join(arguments)}) -> {result}: ..."
    else:
        returns = _type_name(operation.result, side)
    is_optional = operation.is_batched
    arguments = [*side.parts * is_stream, *(_argument(each, is_optional) for each in first)]
    # Keyword-only defaults are slow to fill in, by a fifth of the time of a short `cut`.
    arguments += [] if operation.shortcut_for else ["*"]
    arguments += [_argument(each, is_optional) for each in rest]
    details = [
        textwrap.fill(f"{each.name}: {each.help}", 90, subsequent_indent="    ")
        for each in parameters
    ]
    docstring = "\n".join([f'"""{textwrap.fill(summary, 88)}', "", *details, '"""'])
    if returns != "Any":
        *steps, last = body.split("\n")
        body = "\n".join([*steps, last.replace("return", f"result: {returns} ="), "return result"])
    signature = f"{head}(self, {', '.join(arguments)}) -> {returns}:"
    yield signature + "\n" + textwrap.indent(f"{docstring}\n{body}", "    ")


def _overloads(
    side: Side, operation: Operation, is_stream: bool
) -> Iterator[tuple[list[str], str]]:
    """One for each way of giving the text and each type of result, then one for plain booleans."""
    others = [f"{each.name}: {_annotation(each)}" for each in operation.inputs[2:]]
    positional = (each for each in operation.options if each.name in operation.positional)
    others += [f"{each.name}: {_annotation(each)} = ..." for each in positional]
    forms = [
        (["text: str | bytes", *others, "*"], "{}"),
        (["*", "texts: Iterable[str | bytes]", *others], "list[{}]"),
    ]
    keywords = f"**keywords: Unpack[options.{operation.name.title()}Keywords]"
    switches = [operation.parameters[name] for name in _switches(operation)]
    for inputs, shape in [([*side.parts, "*"], side.stream)] if is_stream else forms:
        for changed, result in {(): operation.result, **operation.variants}.items():
            flags = [
                f"{each.name}: Literal[{not each.default}]"
                if each.name in changed
                else f"{each.name}: Literal[{each.default}] = ..."
                for each in switches
            ]
            arguments = [*inputs, *flags] if flags or inputs[-1] != "*" else inputs[:-1]
            yield [*arguments, keywords], shape.format(_type_name(result, side))
        if switches:
            flags = [f"{each.name}: bool = ..." for each in switches]
            yield [*inputs, *flags, keywords], shape.format("Any")


def _switches(operation: Operation) -> list[str]:
    """The options on which the type of the result depends."""
    return list(dict.fromkeys(chain(*operation.variants)))


def _argument(parameter: Parameter, is_optional: bool) -> str:
    kind = _annotation(parameter)
    if parameter.is_required:
        return f"{parameter.name}: {kind}" + " | None = None" * is_optional
    return f"{parameter.name}: {kind} = {parameter.default!r}"


def _annotation(parameter: Parameter) -> str:
    kind = _KINDS.get(parameter.kind, parameter.kind.__name__)
    item = "str | bytes" if parameter.name in ("text", "texts") else parameter.items.__name__
    kind = kind.replace("str", item)
    # The name of a method often comes from a program's own settings, as a plain string.
    if parameter.choices and parameter.name != "method":
        kind = f"Literal[{', '.join(map(repr, parameter.choices))}]"
    return kind + " | None" * (parameter.default is None and not parameter.is_required)


def _type_name(result: Any, side: Side) -> str:
    if result.__module__ == "builtins":
        return str(result)
    is_packed = bool(getattr(result, "__parameters__", ()))
    return f"results.{result.__name__}" + f"[{side.numbers}]" * is_packed
