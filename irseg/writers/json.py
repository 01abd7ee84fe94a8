"""Columns as the items of JSON arrays, as `json.dumps` writes them with `ensure_ascii` off.

Each `write_` kernel starts at `at` in an output that has the room, and returns where it ends. If
`spaced`, a space follows each comma.
"""

from typing import Any

import numpy as np

from irseg.jit import I64, U8, as_int, entry, inline, kernel
from irseg.text.utf8 import NEWLINE

STRING_GROWTH, NUMBER_BYTES = 6, 21  # the most bytes for a byte, and for a number

_QUOTE, _BACKSLASH, _COMMA, _SPACE, _U, _ZERO = b'"\\, u0'
_HEX_DIGITS = b"0123456789abcdef"
# In UTF-8, half a surrogate pair starts with the first of these, and then at least the second.
_SURROGATE_LEAD, _SURROGATE_SECOND = 0xED, 0xA0

# For each byte that may need an escape, the letter after the backslash.
_ESCAPES = np.zeros(256, np.uint8)
_ESCAPES[[*range(_SPACE), _SURROGATE_LEAD]] = _U
_ESCAPES[list(b'"\\\b\f\r\t\n')] = list(b'"\\bfrt\0')


@inline
def write_strings(joined: U8, spaced: bool, out: U8, at: int) -> int:
    """For strings with newlines between them."""
    out[at] = _QUOTE
    at, index = at + 1, as_int(0)
    while index < len(joined):
        byte, index = joined[np.uint64(index)], index + 1
        if _ESCAPES[byte] and (byte != _SURROGATE_LEAD or joined[index] >= _SURROGATE_SECOND):
            unit = as_int(byte)
            if byte == _SURROGATE_LEAD:
                unit = 0xD000 | (joined[index] & 0x3F) << 6 | joined[index + 1] & 0x3F
                index += 2
            at = _write_escape(_ESCAPES[byte], unit, out, at)
            continue
        # A string's end takes no branch: what would follow it is always written.
        is_end = byte == NEWLINE
        out[np.uint64(at)] = byte + is_end * (_QUOTE - NEWLINE)
        out[np.uint64(at + 1)], out[np.uint64(at + 2)] = _COMMA, _SPACE
        out[np.uint64(at + 2 + spaced)] = _QUOTE
        at += 1 + (2 + spaced) * is_end
    out[at] = _QUOTE
    return at + 1 if len(joined) else at - 1


@kernel
def _write_escape(letter: int, unit: int, out: U8, at: int) -> int:
    out[at], out[at + 1] = _BACKSLASH, letter
    for index in range(4):
        out[at + 5 - index] = _HEX_DIGITS[unit >> 4 * index & 15]
    return at + (6 if letter == _U else 2)


@kernel
def write_numbers(numbers: I64, spaced: bool, out: U8, at: int) -> int:
    """For numbers of any width. None is negative."""
    for number in numbers:
        digits, limit = 1, 10
        while number >= limit:
            digits, limit = digits + 1, limit * 10
        for place in range(digits):
            out[at + digits - 1 - place] = _ZERO + number % 10
            number //= 10
        out[at + digits], out[at + digits + 1] = _COMMA, _SPACE
        at += digits + 1 + spaced
    return at - 1 - spaced if len(numbers) else at


@kernel
def json_strings(joined: bytes) -> U8:
    out = np.empty(STRING_GROWTH * (len(joined) + 1), np.uint8)
    return out[: write_strings(joined, False, out, as_int(0))]  # type: ignore[arg-type]


@kernel
def json_numbers(numbers: I64) -> U8:
    out = np.empty(NUMBER_BYTES * len(numbers), np.uint8)
    return out[: write_numbers(numbers, False, out, as_int(0))]


def json_items(column: Any) -> bytes:
    """For a packed column."""
    if type(column) is bytes:
        return bytes(entry(json_strings)(column).data)
    return bytes(entry(json_numbers)(column.astype(np.int64, copy=False)).data)
