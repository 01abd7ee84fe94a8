"""The Node.js client's table of operations, and their TypeScript types."""

import inspect
import json
import textwrap
from collections.abc import Iterator
from itertools import combinations
from types import NoneType, UnionType
from typing import Any, get_args, get_origin, is_typeddict

from generator.python import NOTICE
from generator.records import fields, records_in
from irseg_protocol.declaration import Operation, Parameter
from irseg_protocol.operations import OFFSET_UNIT, OPERATIONS, PACKED, SERVED, TEXTS
from irseg_protocol.results import DaemonInfo

# JavaScript slices strings by UTF-16 units.
DEFAULTS = {OFFSET_UNIT.name: "utf16"}

_SCALARS = {bool: "boolean", int: "number", float: "number", str: "string", NoneType: "null"}
_SCALARS |= {Any: "any", dict: "Record<string, number>"}


def table() -> str:
    """What `Client` needs to know to make each method."""
    rows = []
    for name, operation in OPERATIONS.items():
        served = _served(operation)
        row = {
            "request": served.name,
            "inputs": [each.name for each in inputs(operation)],
            "defaults": {key: DEFAULTS[key] for key in DEFAULTS if key in served.parameters},
            "column": operation.shortcut_for and operation.shortcut_for[1],
            "isStreamed": operation.is_streamed,
        }
        lines = "".join(f"    {key}: {json.dumps(value)},\n" for key, value in row.items())
        rows.append(f"  {name}: {{\n{lines}  }},\n")
    return f"// {NOTICE}\n\nexport const OPERATIONS = {{\n{''.join(rows)}}};\n"


def types() -> str:
    operations = OPERATIONS.values()
    results = [kind for each in operations for kind in (each.result, *_variants(each).values())]
    methods = "\n\n".join("\n".join(_methods(each)) for each in operations)
    blocks = [
        f"// {NOTICE}",
        'import type { CallOptions, Each, Parts, Text } from "./index.js";',
        *(block for each in operations for block in _option_types(each)),
        *map(_record, records_in([*results, DaemonInfo])),
        _interface("Operations", [methods]),
    ]
    return "\n\n".join(blocks) + "\n"


def inputs(operation: Operation) -> list[Parameter]:
    """The arguments before the options. A batch is an array in the place of the text."""
    given = (operation.parameters[name] for name in operation.positional)
    return [each for each in given if each in operation.inputs]


def _served(operation: Operation) -> Operation:
    return SERVED[operation.shortcut_for[0]] if operation.shortcut_for else operation


def _variants(operation: Operation) -> dict[tuple[str, ...], Any]:
    return {names: kind for names, kind in operation.variants.items() if PACKED.name not in names}


def _option_types(operation: Operation) -> Iterator[str]:
    """The plain options, then those that ask for each other type of result."""
    others = {PACKED.name, TEXTS.name, *(each.name for each in inputs(operation))}
    options = {name: each for name, each in operation.parameters.items() if name not in others}
    options |= {key: each for key, each in _served(operation).parameters.items() if key in DEFAULTS}
    variants, plain = _variants(operation), f"{operation.name.title()}Options"
    switches = {name for names in variants for name in names}
    members = []
    for name, each in options.items():
        default = DEFAULTS.get(name, each.default)
        kind = json.dumps(default) if name in switches else _parameter_type(each)
        note = "" if default is None else f" Default: `{json.dumps(default)}`."
        members.append(f"{_comment(each.help + note)}{name}?: {kind};")
    yield _interface(f"{plain} extends CallOptions", members)
    for names, result in variants.items():
        members = [f"{name}: {json.dumps(not options[name].default)};" for name in names]
        base = f"Omit<{plain}, {_union(names)}>"
        yield _interface(f"{result.__name__}Options extends {base}", members)


def _methods(operation: Operation) -> Iterator[str]:
    arguments = [
        f"{each.name}: {'Input' if each.name == 'text' else _parameter_type(each)}"
        for each in inputs(operation)
    ]
    generic, shape = "", "Promise<{}>"
    if "text" in operation.parameters:
        generic, shape = "<Input extends Text | readonly Text[]>", "Promise<Each<Input, {}>>"
    forms = [(operation.name + generic, arguments, shape, operation.help)]
    if operation.is_streamed:
        summary = (
            f"`{operation.name}` for a text in parts. The results add up to those of one call."
        )
        head = f"{operation.name}Stream"
        forms.append((head, ["parts: Parts"], "AsyncGenerator<{}, void>", summary))
    for head, arguments, shape, summary in forms:
        for options, result in _overloads(operation):
            listed = "".join(f"  {each},\n" for each in [*arguments, options])
            yield f"{_comment(summary)}{head}(\n{listed}): {shape.format(result)};"


def _overloads(operation: Operation) -> Iterator[tuple[str, str]]:
    """Each type of the options with its type of result, the most particular first."""
    plain, result = f"{operation.name.title()}Options", _type(operation.result)
    for kind in _variants(operation).values():
        yield f"options: {kind.__name__}Options", kind.__name__
    added = _added_fields(operation)
    for count in range(len(added), 0, -1):
        for names in combinations(added, count):
            asked = "; ".join(f"{name}: true" for name in names)
            given = _union(tuple(field for name in names for field in added[name]))
            certain = f"Required<Pick<{result}, {given}>>"
            yield f"options: {plain} & {{ {asked} }}", f"{result} & {certain}"
    yield f"options?: {plain}", result


def _added_fields(operation: Operation) -> dict[str, list[str]]:
    """By option, the optional fields that it adds. Their help starts with "With `option`"."""
    known = fields(operation.result) if is_typeddict(operation.result) else []
    optional = [field for field in known if not field.is_required]
    return {
        each.name: names
        for each in operation.options
        if (names := [one.name for one in optional if one.help.startswith(f"With `{each.name}`")])
    }


def _record(record: Any) -> str:
    members = [
        f"{_comment(each.help)}{each.name}{'' if each.is_required else '?'}: {_type(each.kind)};"
        for each in fields(record)
    ]
    return _comment(inspect.getdoc(record) or "") + _interface(record.__name__, members)


def _type(kind: Any) -> str:
    if is_typeddict(kind):
        return str(kind.__name__)
    if kind in _SCALARS:
        return _SCALARS[kind]
    parts = [_type(each) for each in get_args(kind)]
    shapes = {
        list: f"({parts[0]})[]" if " | " in parts[0] else f"{parts[0]}[]",
        tuple: f"[{', '.join(parts)}]",
        dict: f"Record<{', '.join(parts)}>",
        UnionType: " | ".join(parts),
    }
    return shapes[get_origin(kind)]


def _parameter_type(parameter: Parameter) -> str:
    if parameter.kind is list:
        return f"readonly {'Text' if parameter.name == TEXTS.name else _SCALARS[parameter.items]}[]"
    return _union(parameter.choices) or _SCALARS[parameter.kind]


def _union(strings: tuple[str, ...]) -> str:
    return " | ".join(map(json.dumps, strings))


def _interface(head: str, members: list[str]) -> str:
    body = textwrap.indent("\n".join(members), "  ")
    return f"export interface {head} {{\n{body}\n}}"


def _comment(text: str) -> str:
    lines = textwrap.wrap(" ".join(text.split()), 91)
    if len(lines) > 1:
        return "/**\n" + "".join(f" * {line}\n" for line in lines) + " */\n"
    return "".join(f"/** {line} */\n" for line in lines)
