"""The types of results, read from their annotations."""

from collections.abc import Iterable
from typing import Annotated, Any, NamedTuple, NotRequired, get_args, get_origin, is_typeddict


class Field(NamedTuple):
    name: str
    kind: Any
    help: str
    is_required: bool


def fields(record: Any) -> list[Field]:
    """Those of a TypedDict, with the inherited ones."""
    found = []
    for name, kind in record.__annotations__.items():
        help_text = ""
        while get_origin(kind) in (Annotated, NotRequired):
            kind, *notes = get_args(kind)
            help_text = notes[0] if notes else help_text
        found.append(Field(name, kind, help_text, name in record.__required_keys__))
    return found


def records_in(kinds: Iterable[Any]) -> list[Any]:
    """Every TypedDict that these types hold at any depth, once and in order."""
    found = []
    for kind in kinds:
        if is_typeddict(kind):
            found += [kind, *records_in(field.kind for field in fields(kind))]
        else:
            found += records_in(get_args(kind))
    return list(dict.fromkeys(found))
