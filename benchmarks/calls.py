"""A call of every operation with each of its options in turn, read from their declarations."""

from collections.abc import Iterator
from typing import Any

from irseg_protocol.declaration import Parameter
from irseg_protocol.operations import SERVED


def every_call(text: str, query: str) -> Iterator[tuple[str, dict[str, Any]]]:
    given = {"text": text, "texts": [text, query], "query": query, "dialect": "opensearch"}
    for name, operation in SERVED.items():
        inputs = {each.name: given[each.name] for each in operation.inputs if each.name in given}
        changes = [{each.name: value} for each in operation.options for value in _values(each)]
        for left_out in ("texts", "text") if operation.is_batched else ("",):
            chosen = {key: value for key, value in inputs.items() if key != left_out}
            for change in [{}, *changes]:
                offsets = {"offsets": True} if name == "segment" and "offset_unit" in change else {}
                table = {"table": "goods"} if "dialect" in change else {}
                yield name, chosen | change | offsets | table


def _values(option: Parameter) -> list[Any]:
    if option.choices:
        return [choice for choice in option.choices if choice != option.default]
    others: dict[object, list[Any]] = {bool: [not option.default], int: [2], list: [["n"]]}
    return others.get(option.kind, [])
