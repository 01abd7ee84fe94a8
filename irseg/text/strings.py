"""Turning spans of code points into Python strings or UTF-8."""

import numpy as np

from irseg.jit import I32, I64, U8, Bundle, inline, kernel
from irseg.jit.bits import BLOCK, copy_block
from irseg.jit.cpython import (
    UCS4,
    failed,
    get_item,
    new_list,
    new_string,
    object_at,
    release,
    retain,
    set_item,
)
from irseg.text.document import Document
from irseg.text.offsets import utf8_width

NEWLINE = ord("\n")

_RECENT_BITS = 14
_CHAR_BITS = 21
_LONGEST_KEYED = 3  # as many characters as fit one 64-bit key
_NO_KEY = -1
_KEY_MULTIPLIER = 0x2545F4914F6CDD1D


class RecentWords(Bundle):
    """The strings last made for short words, in a direct-mapped table.

    Making and freeing a string costs more than finding the word did, and most words recur.
    """

    keys: I64
    list_id: I64

    def __init__(self) -> None:
        self._strings = [None] * (1 << _RECENT_BITS)
        keys = np.full(len(self._strings), _NO_KEY)
        super().__init__(keys=keys, list_id=np.array([id(self._strings)]))


@kernel
def make_strings(document: Document, count: int, recent: RecentWords) -> object:
    """The spans as a list of strings."""
    strings = new_list(count)
    if failed(strings):
        return strings
    for span in range(count):
        start = document.starts[span]
        string = _string(document.chars, start, document.ends[span] - start, recent)
        if failed(string):
            release(strings)
            return string
        set_item(strings, span, string)
    return strings


@inline
def _string(chars: I32, start: int, length: int, recent: RecentWords) -> object:
    if length > _LONGEST_KEYED:
        return new_string(UCS4, chars[start:].ctypes, length)
    # Adding one keeps NUL apart from the end of the word.
    key = 0
    for place in range(_LONGEST_KEYED):
        key |= (chars[start + place] + 1) << (place * _CHAR_BITS)
    key &= ~(-1 << length * _CHAR_BITS)
    slot = np.uint64(key) * np.uint64(_KEY_MULTIPLIER) >> np.uint64(64 - _RECENT_BITS)
    strings = object_at(recent.list_id[0])
    if recent.keys[slot] == key:
        return retain(get_item(strings, slot))
    string = new_string(UCS4, chars[start:].ctypes, length)
    if not failed(string):
        set_item(strings, slot, retain(string))
        recent.keys[slot] = key
    return string


@kernel
def join_utf8(document: Document, length: int, count: int, output: U8) -> int:
    """Write the spans with newlines between them, and return the size. No span holds one.

    The text is encoded first, so that nearly every word is one fixed-size copy with no branch.
    """
    encoded, offsets = np.empty(4 * length + BLOCK, np.uint8), np.empty(length + 1, np.int32)
    _encode(document.chars[:length], encoded, offsets)
    size = 0
    for span in range(count):
        start, end = offsets[document.starts[span]], offsets[document.ends[span]]
        copy_block(output, size, encoded, start)
        if end - start > BLOCK:
            for copied in range(BLOCK, end - start, BLOCK):
                copy_block(output, size + copied, encoded, start + copied)
        size += end - start + 1
        output[size - 1] = NEWLINE
    return max(size - 1, 0)


@inline
def _encode(chars: I32, encoded: U8, offsets: I32) -> None:
    size = offsets[0] = 0
    for at in range(len(chars)):
        size = offsets[at + 1] = _write_utf8(chars[at], encoded, size)


@inline
def _write_utf8(char: int, output: U8, at: int) -> int:
    if 0x800 <= char < 0x10000:
        output[at] = 0xE0 | char >> 12
        output[at + 1] = 0x80 | char >> 6 & 0x3F
        output[at + 2] = 0x80 | char & 0x3F
        return at + 3
    width = utf8_width(char)
    rest = np.int64(char)
    for following in range(width - 1, 0, -1):
        output[at + following] = 0x80 | rest & 0x3F
        rest >>= 6
    output[at] = rest if width == 1 else 0xF00 >> width | rest
    return at + width
