"""Sorting terms into the columns `parts`, `words` and `sounds`, a term on each line."""

from typing import Any

import numpy as np

from irseg.jit import I32, as_int, inline, kernel
from irseg.terms.term_list import SOUND_SIGN
from irseg.text.document import Document
from irseg.text.utf8 import NEWLINE
from irseg_protocol.tokens import FIRST_IDEOGRAPH, GAP_INDEX, GAP_TOKEN, LONGEST_TERM, sound_order

_GAP, _FIRST_IDEOGRAPH, _SOUND = map(ord, (GAP_TOKEN, FIRST_IDEOGRAPH, SOUND_SIGN))
_A, _Z, _ZERO, _NINE = map(ord, "az09")

_sound_order: Any = kernel(sound_order)


@kernel
def sort_terms(terms: Document, positions: I32, count: int) -> tuple[I32, int, bool]:
    """Return both columns, where `words` starts, and whether anything may need an escape.

    Syllables go in neither. A part goes in both, unless it is one ideograph.
    """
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
        start = terms.starts[index]
        opening, is_lone = terms.chars[start], terms.ends[index] == start + 1
        if is_lone and opening >= _FIRST_IDEOGRAPH:
            continue
        if not _is_syllable(terms, index):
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
    """Return the column of syllables."""
    heard, places, initials = (
        np.empty(count, np.int32),
        np.empty(count, np.int32),
        np.empty(count, np.int32),
    )
    syllables = room = size = as_int(0)
    for index in range(count):
        if _is_syllable(terms, index):
            heard[syllables], places[syllables] = index, positions[index]
            initials[syllables] = terms.chars[terms.starts[index] + 1]
            syllables += 1
    order = _sound_order(places[:syllables], initials)
    for at in order:
        room += 2 if at == GAP_INDEX else terms.ends[heard[at]] - terms.starts[heard[at]] + 1
    output = np.empty(room, np.int32)
    for at in order:
        if at == GAP_INDEX:
            output[size], output[size + 1] = _GAP, NEWLINE
            size += 2
        else:
            size = _write_line(terms, heard[at], output, size)
    return output[: max(size - 1, 0)]


@inline
def _is_syllable(terms: Document, index: int) -> bool:
    start = terms.starts[index]
    has_sign = terms.chars[start] == _SOUND and terms.ends[index] > start + 1
    return bool(has_sign and _A <= terms.chars[start + 1] <= _Z)


@inline
def _write_line(terms: Document, index: int, output: I32, size: int) -> int:
    start = as_int(terms.starts[index])
    length = min(terms.ends[index] - start, LONGEST_TERM)
    for at in range(length):
        output[size + at] = terms.chars[start + at]
    output[size + length] = NEWLINE
    return as_int(size + length + 1)
