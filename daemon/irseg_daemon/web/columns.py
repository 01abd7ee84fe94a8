"""The engine's packed columns as JSON, with no Python object for each token."""

from typing import Any

import numpy as np

from irseg.serving import I64, U8, Columns, entry, kernel
from irseg_daemon.core.contracts import Parts
from irseg_protocol import WORD_SEPARATOR

_SEPARATOR = ord(WORD_SEPARATOR)
_QUOTE, _BACKSLASH, _COMMA, _SPACE, _U, _ZERO, _A = b'"\\, u0a'
# In UTF-8, half a surrogate pair starts with the first of these, and then at least the second.
_SURROGATE_LEAD, _SURROGATE_SECOND = 0xED, 0xA0
_ESCAPE_BYTES, _NUMBER_BYTES = 6, 20

_IS_SPECIAL = np.zeros(256, np.bool_)
_IS_SPECIAL[[*range(_SPACE), _QUOTE, _BACKSLASH, _SURROGATE_LEAD]] = True
_IS_SPECIAL[_SEPARATOR] = False


@kernel
def _put_escape(out: U8, at: int, unit: int) -> int:
    out[at], out[at + 1] = _BACKSLASH, _U
    for index in range(4):
        digit = (unit >> 4 * index) & 15
        out[at + 5 - index] = _ZERO + digit if digit < 10 else _A + digit - 10
    return at + _ESCAPE_BYTES


@kernel
def string_items(joined: bytes) -> U8:
    """Turn separator-joined words, of which there is at least one, into `"a","b"`."""
    out = np.empty(_ESCAPE_BYTES * len(joined) + 4, np.uint8)
    out[0] = _QUOTE
    at, index = 1, 0
    while index < len(joined):
        byte = joined[np.uint64(index)]
        index += 1
        if _IS_SPECIAL[byte]:
            if byte != _SURROGATE_LEAD:
                at = _put_escape(out, at, byte)
                continue
            if joined[index] >= _SURROGATE_SECOND:
                unit = 0xD000 | (joined[index] & 0x3F) << 6 | joined[index + 1] & 0x3F
                at, index = _put_escape(out, at, unit), index + 2
                continue
        # A word's end takes no branch: what would follow it is always written.
        is_end = byte == _SEPARATOR
        out[np.uint64(at)] = byte + is_end * (_QUOTE - _SEPARATOR)
        out[np.uint64(at + 1)], out[np.uint64(at + 2)] = _COMMA, _QUOTE
        at += 1 + 2 * is_end
    out[at] = _QUOTE
    return out[: at + 1]


@kernel
def integer_items(numbers: I64) -> U8:
    """Turn numbers, at least one and none negative, into `1,2`. It writes from the end."""
    out = np.empty(_NUMBER_BYTES * len(numbers), np.uint8)
    at = len(out)
    for index in range(len(numbers) - 1, -1, -1):
        number = numbers[index]
        while True:
            at -= 1
            out[at] = _ZERO + number % 10
            number //= 10
            if not number:
                break
        at -= 1
        out[at] = _COMMA
    return out[at + 1 :]


def _items(column: Any) -> bytes:
    if not len(column):
        return b""
    if type(column) is bytes:
        return bytes(entry(string_items)(column).data)
    return bytes(entry(integer_items)(column.astype(np.int64, copy=False)).data)


class ColumnJoiner:
    """Encodes the results of a text's pieces as one, leaving the joining to the caller."""

    def __init__(self) -> None:
        self._parts: dict[str, Parts] = {}
        self.size = 0

    def add(self, columns: Columns) -> None:
        for name, column in columns.items():
            parts = self._parts.setdefault(name, [])
            if items := _items(column):
                parts += b",", items
                self.size += 1 + len(items)

    def encoded(self) -> Parts:
        pieces = [b"{"]
        for name, parts in self._parts.items():
            pieces += b'"%s":[' % name.encode(), *parts[1:], b"],"
        pieces[-1] = b"]}"
        return pieces
