"""Turning spans of code points into UTF-8."""

import numpy as np

from irseg.jit import I32, U8, inline, kernel
from irseg.jit.bits import BLOCK, copy_block
from irseg.text.document import Document
from irseg.text.offsets import utf8_width

NEWLINE = ord("\n")


@kernel
def join_utf8(document: Document, length: int, count: int) -> U8:
    """The spans as UTF-8, with newlines between them. No span holds one.

    The text is encoded first, so that nearly every word is one fixed-size copy with no branch.
    """
    encoded, offsets = np.empty(4 * length + BLOCK, np.uint8), np.empty(length + 1, np.int32)
    encode_utf8(document.chars[:length], encoded, offsets)
    size = count + BLOCK
    for span in range(count):
        size += offsets[document.ends[span]] - offsets[document.starts[span]]
    output = np.empty(size, np.uint8)
    size = copy_spans(encoded, offsets, document, count, NEWLINE, output, 0)
    return output[: max(size - 1, 0)]


@inline
def copy_spans(
    encoded: U8, offsets: I32, document: Document, count: int, after: int, output: U8, size: int
) -> int:
    """Write each span and the byte `after`, from `size` on. Both arrays need a block to spare."""
    for span in range(count):
        start, end = offsets[document.starts[span]], offsets[document.ends[span]]
        copy_block(output, size, encoded, start)
        if end - start > BLOCK:
            for copied in range(BLOCK, end - start, BLOCK):
                copy_block(output, size + copied, encoded, start + copied)
        size += end - start + 1
        output[size - 1] = after
    return size


@inline
def encode_utf8(chars: I32, encoded: U8, offsets: I32) -> None:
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
