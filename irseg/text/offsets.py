"""Offsets in the units by which other languages slice strings."""

import numpy as np

from irseg.jit import I32, Array, entry, inline, kernel
from irseg.text.alphabet import to_code_points

CODE_POINT, UTF8, UTF16 = range(3)
OFFSET_UNITS = {"codepoint": CODE_POINT, "utf8": UTF8, "utf16": UTF16}


@inline
def utf8_width(char: int) -> int:
    return 1 + (char >= 0x80) + (char >= 0x800) + (char >= 0x10000)


@kernel
def offset_table(chars: I32, unit: int) -> I32:
    """For each code point offset, and for the end, the offset in UTF-8 or UTF-16 units."""
    table = np.empty(len(chars) + 1, np.int32)
    table[0] = offset = 0
    for at in range(len(chars)):
        offset += utf8_width(chars[at]) if unit == UTF8 else 1 + (chars[at] >= 0x10000)
        table[at + 1] = offset
    return table


def offsets_in(unit: int, text: str, offsets: Array) -> Array:
    """Convert code point offsets into `text`, in an array of any shape, to `unit`."""
    if unit == CODE_POINT:
        return offsets
    return np.asarray(entry(offset_table)(to_code_points(text), unit)[offsets])


def length_in(unit: int, text: str) -> int:
    if unit == CODE_POINT:
        return len(text)
    return int(entry(offset_table)(to_code_points(text), unit)[-1])
