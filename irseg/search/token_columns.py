"""Sorting terms into the columns `parts` and `words`, a term on each line."""

import numpy as np

from irseg.jit import I32, as_int, inline, kernel
from irseg.search.term_list import SOUND_SIGN
from irseg.text.document import Document
from irseg.text.utf8 import NEWLINE
from irseg_protocol.tokens import FIRST_IDEOGRAPH, GAP_TOKEN, LONGEST_TERM

_GAP, _FIRST_IDEOGRAPH, _SOUND = map(ord, (GAP_TOKEN, FIRST_IDEOGRAPH, SOUND_SIGN))
_A, _Z, _ZERO, _NINE = map(ord, "az09")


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
        if is_lone or opening != _SOUND or not _A <= terms.chars[start + 1] <= _Z:
            size = _write_line(terms, index, output, size)
    for at in range(size):
        char = output[at]
        is_plain = (
            (char >= _A) & (char <= _Z) | (char >= _ZERO) & (char <= _NINE) | (char == NEWLINE)
        )
        has_signs |= (char < 0x80) & (not is_plain) | (char & ~0x7FF == 0xD800)
    return output[:size], in_parts, has_signs


@inline
def _write_line(terms: Document, index: int, output: I32, size: int) -> int:
    start = as_int(terms.starts[index])
    length = min(terms.ends[index] - start, LONGEST_TERM)
    for at in range(length):
        output[size + at] = terms.chars[start + at]
    output[size + length] = NEWLINE
    return as_int(size + length + 1)
