"""docs/api.md: `Engine`, the operations and their results."""

import argparse
import inspect
import re
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any, is_typeddict

from generator import node
from generator.python import NOTICE
from generator.records import fields, records_in
from irseg_protocol.declaration import Operation, Parameter
from irseg_protocol.operations import OPERATIONS
from irseg_protocol.results import DaemonInfo
from irseg_protocol.shell.flags import add_operation

_INTRODUCTION = """\
# API reference

An operation and its parameters have the same names everywhere.

- **Python.** They are methods of `Engine`, and of the [clients](clients.md) `Client` and
  `AsyncClient`. A client's `_stream` methods take the parts of the text as their first argument.
- **The wire.** The operation is the `method` of a [request](protocol.md), and the parameters are
  its `params`. `True`, `False` and `None` are msgpack's true, false and nil.
- **Node.js.** They are methods of the [client](node.md). An array in place of `text` is a batch,
  `offset_unit` is `"utf16"` by default, and there is no `packed`.
- **Commands.** [`irseg`](cli.md) works alone, and `irsegctl` asks a daemon. `--help` also lists
  their flags for input and output. Only `irsegctl` has `--dictionary`.

```python
import irseg

engine = irseg.Engine()
engine.cut("今天的天气")  # ['今天', '的', '天气']
```"""

_ENGINE = """\
| Member | Meaning |
| --- | --- |
| `fingerprints` | The [`Fingerprints`](#fingerprints) of its model, dictionaries and synonyms. |
| `methods` | The values of the parameter `method`. |
| `with_words(words)` | A new engine that has [these words](dictionaries.md#from-memory) too. |
| `warm_up()` | Loads or compiles the kernels now, so that no later call waits for one. |

A text, parameter or file that cannot be used raises `irseg.InputError`, and a bad model raises
`irseg.ModelError`. Both are an `irseg.IrsegError`, whose `path`, `line` and `parameter` say where
the fault is, or are `None`."""

_KINDS = {bool: "Boolean", int: "Integer", str: "String", list: "List", dict: "Map"}


def page() -> str:
    operations = OPERATIONS.values()
    results = [kind for each in operations for kind in (each.result, *each.variants.values())]
    blocks = [
        f"<!-- {NOTICE} -->",
        _INTRODUCTION,
        _table(["Operation", "Use"], ([f"[`{o.name}`](#{o.name})", o.help] for o in operations)),
        *_engine(),
        *(block for each in operations for block in _operation(each)),
        "## Results",
        "Results are plain dicts in Python, maps on the wire and objects in Node.js. A tuple "
        "arrives as a\nlist. `Numbers` is a NumPy array from `Engine` and an `array.array` from a "
        "client.",
        *(block for each in records_in([*results, DaemonInfo]) for block in _record(each)),
    ]
    return "\n\n".join(blocks) + "\n"


def _engine() -> list[str]:
    from irseg import Engine  # Part of it is generated, so it may not import until now.

    signature = inspect.signature(Engine)
    bare = [each.replace(annotation=each.empty) for each in signature.parameters.values()]
    call = _filled(f"irseg.Engine{inspect.Signature(bare)}".replace("'", '"'), "    ")
    return ["## Engine", f"```python\n{call}\n```", inspect.getdoc(Engine) or "", _ENGINE]


def _operation(operation: Operation) -> list[str]:
    name = operation.name
    python = ", ".join([*operation.positional, "**options"])
    script = ", ".join([*(each.name for each in node.inputs(operation)), "options"])
    calls = [["Python", f"`{name}({python})`"], ["Node.js", f"`{name}({script})`"]]
    if operation.is_streamed:
        calls[0][1] += f", or `{name}_stream(**options)` for a text in parts"
        calls[1][1] += f", or `{name}Stream(parts, options)`"
    if operation.shortcut_for:
        calls.append(["Wire", "Ask for `{}` and take its `{}`".format(*operation.shortcut_for)])
    else:
        calls.append(["Wire", f"`{name}`" + ", also through `stream/open`" * operation.is_streamed])
        calls.append(["Commands", f"`irseg {name}`, `irsegctl {name}`"])
    rows = [
        [f"`{each.name}`", _values(each), _default(each), _flag(operation, each), each.help]
        for each in operation.parameters.values()
    ]
    returns = [f"It returns {_link(operation.result)}."]
    for names, result in reversed(list(operation.variants.items())):
        asked = [f"`{each}={not operation.parameters[each].default}`" for each in names]
        returns.append(f"With {' and '.join(asked)} it returns {_link(result)}.")
    return [
        f"## {name}",
        operation.help,
        _table(["Where", "Call"], calls),
        _table(["Parameter", "Values", "Default", "Flag", "Meaning"], rows),
        _filled(" ".join(returns)),
    ]


def _values(parameter: Parameter) -> str:
    if parameter.choices:
        return ", ".join(f"`{each}`" for each in parameter.choices)
    kind = _KINDS[parameter.kind] + " or bytes" * (parameter.name == "text")
    if parameter.maximum is None:
        return kind
    if parameter.kind is int:
        return f"0 to {parameter.maximum:,}"
    return f"{kind} of up to {parameter.maximum:,}" + " characters" * (parameter.kind is str)


def _default(parameter: Parameter) -> str:
    return "Required" if parameter.is_required else f"`{parameter.default!r}`".replace("'", '"')


def _flag(operation: Operation, parameter: Parameter) -> str:
    """As the commands' own parser has it."""
    parser = argparse.ArgumentParser()
    if not operation.shortcut_for:
        add_operation(parser, operation, "")
    actions = (each for each in parser._actions if each.dest == parameter.name)
    return ", ".join(f"`{flag}`" for each in actions for flag in each.option_strings)


def _record(record: Any) -> list[str]:
    rows = [
        [f"`{each.name}`", _link(each.kind) + ", optional" * (not each.is_required), each.help]
        for each in fields(record)
    ]
    table = _table(["Field", "Type", "Meaning"], rows)
    return [f"### {record.__name__}", inspect.getdoc(record) or "", table]


def _link(kind: Any) -> str:
    """A type as Python writes it, linked to the record that it holds."""
    written = kind.__name__ if is_typeddict(kind) or type(kind) is type else str(kind)
    code = "`{}`".format(re.sub(r"\w+\.|~", "", written))
    records = records_in([kind])
    return f"[{code}](#{records[0].__name__.lower()})" if records else code


def _table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Columns with nothing in them are left out."""
    columns = [column for column in zip(titles, *rows, strict=True) if any(column[1:])]
    lines = [[cell.replace("|", r"\|") for cell in row] for row in zip(*columns, strict=True)]
    lines.insert(1, ["---"] * len(columns))
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _filled(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, 100, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
    )
