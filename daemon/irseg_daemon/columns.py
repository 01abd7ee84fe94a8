"""The engine's packed columns as msgpack, with no Python object for each token."""

from typing import Any

import numpy as np

from irseg.jit import I32, U8, entry, kernel, load_entries
from irseg_protocol import WORD_SEPARATOR, Encoder

# A result of the engine: each column is joined UTF-8 words or an int32 array.
Columns = dict[str, Any]

_SEPARATOR = ord(WORD_SEPARATOR)
_FIXSTR, _STR8, _STR16, _STR32 = 0xA0, 0xD9, 0xDA, 0xDB
_UINT8, _UINT16, _UINT32 = 0xCC, 0xCD, 0xCE
_ARRAY32 = 0xDD
_FIXSTR_END, _FIXINT_END = 32, 128
_WIDEST_HEADER = 5


@kernel
def _put(out: U8, at: int, tag: int, number: int, width: int) -> int:
    """Write a tag and a big-endian number of `width` bytes. Return the position after them."""
    out[np.uint64(at)] = tag
    for byte in range(width):
        out[np.uint64(at + width - byte)] = (number >> (8 * byte)) & 0xFF
    return at + 1 + width


@kernel
def _string_array(joined: bytes) -> U8:
    """Turn separator-joined words into a msgpack array of strings."""
    size = len(joined)
    # A short word's header takes its separator's place. A longer header comes with 32 bytes of
    # word for each byte that it adds.
    out = np.empty(_WIDEST_HEADER + 1 + size + size // _FIXSTR_END, np.uint8)
    at, start, count = _WIDEST_HEADER, 0, 0
    while start < size:
        end = start
        while end < size and joined[np.uint64(end)] != _SEPARATOR:
            end += 1
        length = end - start
        if length < _FIXSTR_END:
            at = _put(out, at, _FIXSTR | length, 0, 0)
        elif length <= 0xFF:
            at = _put(out, at, _STR8, length, 1)
        elif length <= 0xFFFF:
            at = _put(out, at, _STR16, length, 2)
        else:
            at = _put(out, at, _STR32, length, 4)
        for byte in range(length):
            out[np.uint64(at + byte)] = joined[np.uint64(start + byte)]
        at += length
        start = end + 1
        count += 1
    _put(out, 0, _ARRAY32, count, 4)
    return out[:at]


@kernel
def _integer_array(numbers: I32) -> U8:
    """Turn numbers, none of them negative, into a msgpack array."""
    out = np.empty(_WIDEST_HEADER * (1 + len(numbers)), np.uint8)
    at = _put(out, 0, _ARRAY32, len(numbers), 4)
    for number in numbers:
        if number < _FIXINT_END:
            at = _put(out, at, number, 0, 0)
        elif number <= 0xFF:
            at = _put(out, at, _UINT8, number, 1)
        elif number <= 0xFFFF:
            at = _put(out, at, _UINT16, number, 2)
        else:
            at = _put(out, at, _UINT32, number, 4)
    return out[:at]


class ColumnEncoder:
    """Encodes one result of the engine. Creating it loads or compiles the kernels."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder
        load_entries([_string_array, _integer_array])
        self._strings, self._integers = entry(_string_array), entry(_integer_array)

    def as_arrays(self, columns: Columns) -> bytes:
        """Encode each column as an ordinary array of strings or of integers."""
        return self._encoder.map(
            {
                name: (self._strings if type(column) is bytes else self._integers)(column).tobytes()
                for name, column in columns.items()
            }
        )

    def as_binary(self, columns: Columns) -> bytes:
        """Encode each column as binary data: joined words, or little-endian int32."""
        for name, column in columns.items():
            if type(column) is not bytes:
                columns[name] = column.astype("<i4", copy=False).tobytes()
        return self._encoder.value(columns)
