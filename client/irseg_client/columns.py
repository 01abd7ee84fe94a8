"""Reading the packed columns that the clients ask for."""

import sys
from array import array
from collections.abc import Iterable, MutableSequence
from typing import Any

from irseg_protocol import UNICODE_ERRORS, WORD_SEPARATOR, InvalidParamsError
from irseg_protocol.results import NUMBER_COLUMNS

Numbers = MutableSequence[int]  # an `array`


def read_result(result: Any, packed: bool, number_type: str = "i") -> Any:
    """Read one result or a batch of them. `number_type` is a type code of `array`."""
    if type(result) is list:
        return [read_result(each, packed) for each in result]
    for name, column in result.items():
        if name in NUMBER_COLUMNS:
            numbers = array(number_type, column)
            if sys.byteorder == "big":
                numbers.byteswap()
            result[name] = numbers if packed else numbers.tolist()
        elif not packed:
            result[name] = split_strings(column)
    return result


def split_strings(joined: bytes) -> list[str]:
    return joined.decode("utf-8", UNICODE_ERRORS).split(WORD_SEPARATOR) if joined else []


def as_list(name: str, items: Iterable[Any]) -> list[Any]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InvalidParamsError(f"'{name}' must be a list of strings, not {type(items).__name__}")
    return list(items)
