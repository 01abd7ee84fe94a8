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
    results = result if type(result) is list else [result]
    for name in results[0] if results else ():  # All have the same columns.
        if name in NUMBER_COLUMNS:
            for each in results:
                numbers = array(number_type, each[name])
                if sys.byteorder == "big":
                    numbers.byteswap()
                each[name] = numbers if packed else numbers.tolist()
        elif not packed:
            for each in results:
                each[name] = split_strings(each[name])
    return result


def split_strings(joined: bytes) -> list[str]:
    return joined.decode("utf-8", UNICODE_ERRORS).split(WORD_SEPARATOR) if joined else []


def as_list(name: str, items: Iterable[Any]) -> list[Any]:
    if isinstance(items, str | bytes) or not isinstance(items, Iterable):
        raise InvalidParamsError(f"'{name}' must be a list of strings, not {type(items).__name__}")
    return list(items)
