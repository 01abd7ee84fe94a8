"""Turning spans of code points into Python strings or UTF-8."""

import numpy as np

from irseg.jit import U8, inline, kernel, unsigned
from irseg.jit.cpython import UCS4, failed, new_list, new_string, release, set_item
from irseg.text.document import Document
from irseg.text.offsets import utf8_width

NEWLINE = ord("\n")


@kernel
def make_strings(document: Document, count: int) -> object:
    """The spans as a list of strings."""
    chars, starts, ends = document.chars, document.starts, document.ends
    strings = new_list(count)
    if failed(strings):
        return strings
    for span in range(count):
        string = new_string(UCS4, chars[starts[span] :].ctypes, ends[span] - starts[span])
        if failed(string):
            release(strings)
            return string
        set_item(strings, span, string)
    return strings


@kernel
def join_utf8(document: Document, count: int, output: U8) -> int:
    """Write the spans with newlines between them, and return the size. No span holds one."""
    chars, starts, ends = document.chars, document.starts, document.ends
    size = 0
    for span in range(count):
        for at in range(starts[span], ends[span]):
            size = _write_utf8(chars[unsigned(at)], output, size)
        output[unsigned(size)] = NEWLINE
        size += 1
    return max(size - 1, 0)


@inline
def _write_utf8(char: int, output: U8, at: int) -> int:
    if 0x800 <= char < 0x10000:
        output[unsigned(at)] = 0xE0 | char >> 12
        output[unsigned(at + 1)] = 0x80 | char >> 6 & 0x3F
        output[unsigned(at + 2)] = 0x80 | char & 0x3F
        return at + 3
    width = utf8_width(char)
    rest = np.int64(char)
    for following in range(width - 1, 0, -1):
        output[unsigned(at + following)] = 0x80 | rest & 0x3F
        rest >>= 6
    output[unsigned(at)] = rest if width == 1 else 0xF00 >> width | rest
    return at + width
