"""Sorting packed terms into the columns `parts` and `words`, a term on each line."""

import numpy as np

from irseg.jit import I32, U8, inline, kernel
from irseg.search.term_list import SOUND_SIGN
from irseg.text.utf8 import NEWLINE
from irseg_protocol.tokens import FIRST_IDEOGRAPH, GAP_TOKEN, LONGEST_TERM

_GAP_LINE = tuple(f"{GAP_TOKEN}\n".encode())
# In UTF-8, the first three bytes compare as the characters do.
_FIRST_IDEOGRAPH, _SOUND = (
    int.from_bytes(char.encode(), "big") for char in (FIRST_IDEOGRAPH, SOUND_SIGN)
)
_SMALL_A = ord("a")


@kernel
def sort_terms(terms: U8, positions: I32) -> tuple[U8, U8]:
    """Syllables go in neither. A part goes in both, unless it is one ideograph."""
    parts = np.empty(len(terms) + 1 + len(_GAP_LINE) * len(positions), np.uint8)
    words = np.empty(len(terms) + 1, np.uint8)
    in_parts = in_words = start = 0
    for index in range(len(positions)):
        end, kept, length = start, start, 0
        while end < len(terms) and terms[end] != NEWLINE:
            length += terms[end] & 0xC0 != 0x80
            end += 1
            kept = end if length <= LONGEST_TERM else kept
        opening = (
            terms[start] << 16 | terms[start + 1] << 8 | terms[start + 2] if end - start > 2 else 0
        )
        step = positions[index + 1] - positions[index] if index + 1 < len(positions) else 1
        is_syllable = opening == _SOUND and length > 1 and terms[start + 3] >= _SMALL_A
        if step:
            in_parts = _write_line(terms, start, kept, parts, in_parts)
        if step > 1:
            for byte in _GAP_LINE:
                parts[in_parts] = byte
                in_parts += 1
        if not is_syllable and (length > 1 or opening < _FIRST_IDEOGRAPH):
            in_words = _write_line(terms, start, kept, words, in_words)
        start = end + 1
    return parts[: max(in_parts - 1, 0)], words[: max(in_words - 1, 0)]


@inline
def _write_line(terms: U8, start: int, end: int, output: U8, size: int) -> int:
    for at in range(end - start):
        output[size + at] = terms[start + at]
    output[size + end - start] = NEWLINE
    return size + end - start + 1
