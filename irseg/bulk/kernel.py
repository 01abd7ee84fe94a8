"""From a block of UTF-8 texts to one output line for each, without the GIL.

Each text goes through the kernels of an engine call on its own, so the results are the same.
"""

from typing import Annotated

import numpy as np

from irseg.jit import I32, U8, Array, Bundle, as_int, inline, kernel
from irseg.segment.overrides import UserWords
from irseg.segment.pipeline import segment_document
from irseg.terms.indexer import Indexer, index_text
from irseg.terms.making import NO_CONTEXT
from irseg.terms.normal import NO_ROOM
from irseg.text.document import Document
from irseg.text.offsets import CODE_POINT, offset_table, utf8_width
from irseg.text.utf8 import NEWLINE, copy_spans, encode_utf8
from irseg.writers.json import write_numbers, write_strings

SETTINGS = np.dtype(
    [("method", "i8"), ("unit", "i8"), ("flags", "i8")]
    + [(flag, "?") for flag in ("terms", "as_json", "offsets")],
    align=True,
)

# Why `convert_block` returned.
DONE, NOT_UTF8, OUTPUT_FULL, TERMS_FULL = range(4)

# The most output for a character (\u0000), for a span (its quotes and three numbers, each with a
# comma and a space), and for a line (its keys, and what a block copy writes past the end).
_CHARACTER_BYTES, _SPAN_BYTES, _LINE_BYTES = 6, 40, 128
_BYTE_ORDER_MARK = 0xFEFF
_SPACE = ord(" ")


class Bench(Bundle):
    """All that one thread needs to convert blocks."""

    settings: Annotated[Array, SETTINGS]  # one record
    user: UserWords
    document: Document
    indexer: Indexer
    encoded: U8  # the text whose spans are written, with room for a block copy after it
    offsets: I32  # where each of its characters starts


@kernel
def convert_block(
    bench: Bench, block: U8, start: int, terminator: int, output: U8
) -> tuple[int, int, int, int]:
    """Convert texts from `start` on. Each ends with the byte `terminator`, the last one too.

    Return why it stopped and where, the number of texts converted, and the size of their output.
    """
    settings, document, indexer = bench.settings[0], bench.document, bench.indexer
    texts = size = 0
    while start < len(block):
        length, end = _read_text(bench, block, start, terminator)
        if block[end] != terminator:
            return NOT_UTF8, start, texts, size
        spans, method = document, settings.method
        if settings.terms:
            count, _, _, _ = index_text(
                indexer, bench.user, method, document, length, settings.flags, as_int(NO_CONTEXT)
            )
            if count == NO_ROOM:
                return TERMS_FULL, start, texts, size
            spans = indexer.terms.text
            encode_utf8(spans.chars[: indexer.terms.size[0]], bench.encoded, bench.offsets)
        else:
            scratch, overrides = indexer.scratch, indexer.overrides
            count, _ = segment_document(
                indexer.model, bench.user, scratch, overrides, document, length, method, True
            )
        if size + _most_output(spans, count) > len(output):
            return OUTPUT_FULL, start, texts, size
        if settings.as_json:
            size = _write_object(bench, spans, count, length, output, size)
        else:
            size = copy_spans(bench.encoded, bench.offsets, spans, count, _SPACE, output, size)
            size += count == 0
            output[size - 1] = NEWLINE
        start, texts = end + 1, texts + 1
    return DONE, start, texts, size


@inline
def _read_text(bench: Bench, block: U8, start: int, terminator: int) -> tuple[int, int]:
    """Decode up to the terminator or a fault. Return the characters, and where that is."""
    chars, offsets, encoded = bench.document.chars, bench.offsets, bench.encoded
    # Files joined with `cat` hold a byte order mark at the start of each part.
    if terminator == NEWLINE and _read_character(block, start)[0] == _BYTE_ORDER_MARK:
        start += 3
    at, length = start, 0
    while block[at] != terminator:
        char, width = _read_character(block, at)
        if width == 0:
            break
        chars[length], offsets[length] = char, at - start
        at, length = at + width, length + 1
    offsets[length] = at - start
    for copied in range(at - start):
        encoded[copied] = block[start + copied]
    return length, at


@inline
def _read_character(block: U8, at: int) -> tuple[int, int]:
    """A code point and its width, which is 0 for bytes that Python's decoder would refuse."""
    lead = as_int(block[at])
    if lead < 0x80:
        return lead, 1
    if lead >> 4 == 0xE and at + 2 < len(block):
        second, third = as_int(block[at + 1]) ^ 0x80, as_int(block[at + 2]) ^ 0x80
        char = (lead & 0xF) << 12 | second << 6 | third
        if second | third < 0x40 and char >= 0x800 and not 0xD800 <= char < 0xE000:
            return char, 3
        return 0, 0
    width = 2 if lead < 0xE0 else 4
    if not 0xC0 <= lead < 0xF8 or at + width >= len(block):
        return 0, 0
    char = lead & 0x7F >> width
    for following in range(at + 1, at + width):
        if block[following] >> 6 != 2:
            return 0, 0
        char = char << 6 | block[following] & 0x3F
    return (char, width) if utf8_width(char) == width and char <= 0x10FFFF else (0, 0)


@inline
def _most_output(spans: Document, count: int) -> int:
    characters = 0
    for span in range(count):
        characters += spans.ends[span] - spans.starts[span]
    return characters * _CHARACTER_BYTES + count * _SPAN_BYTES + _LINE_BYTES


@inline
def _write_object(
    bench: Bench, spans: Document, count: int, length: int, output: U8, size: int
) -> int:
    settings, document, terms = bench.settings[0], bench.document, bench.indexer.terms
    if settings.terms:
        size, starts, ends = write_literal(_TERMS, output, size), terms.starts, terms.ends
    else:
        size, starts, ends = write_literal(_WORDS, output, size), document.starts, document.ends
    joined = np.empty(_most_output(spans, count), np.uint8)
    end = copy_spans(bench.encoded, bench.offsets, spans, count, NEWLINE, joined, as_int(0))
    size = write_strings(joined[: max(end - 1, 0)], True, output, size)
    if settings.offsets:
        if settings.unit != CODE_POINT:
            table = offset_table(document.chars[:length], settings.unit)
            for span in range(count):
                starts[span], ends[span] = table[starts[span]], table[ends[span]]
        size = write_numbers(starts[:count], True, output, write_literal(_STARTS, output, size))
        size = write_numbers(ends[:count], True, output, write_literal(_ENDS, output, size))
        if settings.terms:
            size = write_literal(_POSITIONS, output, size)
            size = write_numbers(terms.positions[:count], True, output, size)
    return write_literal(_CLOSE, output, size)


@kernel
def write_literal(literal: bytes, output: U8, size: int) -> int:
    for at in range(len(literal)):
        output[size + at] = literal[at]
    return size + len(literal)


_WORDS, _TERMS, _CLOSE = b'{"words": [', b'{"terms": [', b"]}\n"
_STARTS, _ENDS, _POSITIONS = b'], "starts": [', b'], "ends": [', b'], "positions": ['
