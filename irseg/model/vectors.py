"""What common words mean and how rare they are. It only orders candidates, so no index needs it."""

from pathlib import Path
from typing import Annotated

import numpy as np

from irseg.jit import I32, U8, Array, Bundle, as_int, inline
from irseg.text.alphabet import Alphabet
from irseg.text.word_table import ABSENT, WordTable, hash_word, look_up

DIMENSIONS = 64
LENGTH = 127  # of every vector
RARITY_STEPS = 8  # for each factor of e by which a word is rarer
_COMMON, _RAREST = 4.0, 14.0  # in factors of e
_LONGEST_WORD = 8

Rows = Annotated[Array, np.dtype(("i1", DIMENSIONS))]


class Vectors(Bundle):
    words: WordTable  # the row of each, in its normal form
    vectors: Rows
    rarities: U8
    # For a word of one character: its rarity as a character, also inside other words.
    character_rarities: U8


def vectors_path() -> Path:
    return Path(__file__).with_name("vectors.irseg")


@inline
def longest_known(
    table: Vectors, alphabet: Alphabet, chars: I32, start: int, stop: int
) -> tuple[int, int]:
    """The row of the longest word at `start`, or ABSENT, and where to go on."""
    for end in range(min(stop, start + _LONGEST_WORD), start, -1):
        row = look_up(table.words, hash_word(alphabet, chars, start, end))
        if row != ABSENT:
            return row, as_int(end)
    return as_int(ABSENT), start + 1


@inline
def information(rarity: int) -> float:
    """What a word says, like an IDF. The commonest say next to nothing, and the rarest alike."""
    return min(max(rarity / RARITY_STEPS, _COMMON + 0.5), _RAREST) - _COMMON
