"""Sorting terms into the columns `parts`, `words` and `sounds`, a term on each line."""

from typing import Any

import numpy as np

from irseg.jit import I32, as_int, inline, kernel
from irseg.text.document import Document
from irseg.text.utf8 import NEWLINE
from irseg_protocol import tokens
from irseg_protocol.tokens import GAP_INDEX, LONGEST_TERM

_GAP, _INITIALS_SIGN = ord(tokens.GAP_TOKEN), ord(tokens.INITIALS_SIGN)
_A, _Z, _ZERO, _NINE = b"az09"
_WORDS, _SOUNDS = map(tokens.COLUMNS.index, (tokens.WORDS, tokens.SOUNDS))

_sound_order: Any = kernel(tokens.sound_order)
_column_of: Any = inline(tokens.column_of)


@kernel
def sort_terms(terms: Document, positions: I32, count: int) -> tuple[I32, int, bool]:
    """Return both columns, where `words` starts, and whether anything may need an escape."""
    room = 0
    for index in range(count):
        room += 2 * (terms.ends[index] - terms.starts[index] + 2)
    output, size = np.empty(room, np.int32), as_int(0)
    for index in range(count):
        step = positions[index + 1] - positions[index] if index + 1 < count else 1
        if step:
            size = _write_line(terms, index, output, size)
        output[size], output[size + 1] = _GAP, NEWLINE
        size += 2 * (step > 1)
    in_parts, has_signs = size, False
    for index in range(count):
        if _column(terms, index) == _WORDS:
            size = _write_line(terms, index, output, size)
    for at in range(size):
        char = output[at]
        is_plain = (
            (char >= _A) & (char <= _Z) | (char >= _ZERO) & (char <= _NINE) | (char == NEWLINE)
        )
        has_signs |= (char < 0x80) & (not is_plain) | (char & ~0x7FF == 0xD800)
    return output[:size], in_parts, has_signs


@kernel
def sort_sounds(terms: Document, positions: I32, count: int) -> I32:
    """Return the column of syllables, with a link between each two."""
    heard, places, initials = (
        np.empty(count, np.int32),
        np.empty(count, np.int32),
        np.empty(count, np.int32),
    )
    syllables = room = size = as_int(0)
    for index in range(count):
        if _column(terms, index) == _SOUNDS:
            heard[syllables], places[syllables] = index, positions[index]
            initials[syllables] = terms.chars[terms.starts[index] + 1]
            syllables += 1
    order = _sound_order(places[:syllables], initials)
    for at in order:
        room += 2 if at == GAP_INDEX else terms.ends[heard[at]] - terms.starts[heard[at]] + 5
    output = np.empty(room, np.int32)
    last = GAP_INDEX
    for at in order:
        if at == GAP_INDEX:
            output[size], output[size + 1] = _GAP, NEWLINE
            size += 2
        else:
            if last != GAP_INDEX:
                output[size], output[size + 1] = _INITIALS_SIGN, initials[last]
                output[size + 2], output[size + 3] = initials[at], NEWLINE
                size += 4
            size = _write_line(terms, heard[at], output, size)
        last = at
    return output[: max(size - 1, 0)]


@inline
def _column(terms: Document, index: int) -> int:
    start = terms.starts[index]
    second = terms.chars[start + 1] if terms.ends[index] > start + 1 else -1
    return as_int(_column_of(as_int(terms.chars[start]), as_int(second)))


@inline
def _write_line(terms: Document, index: int, output: I32, size: int) -> int:
    start = as_int(terms.starts[index])
    length = min(terms.ends[index] - start, LONGEST_TERM)
    for at in range(length):
        output[size + at] = terms.chars[start + at]
    output[size + length] = NEWLINE
    return as_int(size + length + 1)
