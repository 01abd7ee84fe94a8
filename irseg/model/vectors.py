"""What common words mean and how rare they are. No index depends on it."""

import math
from pathlib import Path
from typing import Annotated

import numpy as np

from irseg.jit import F32, I32, U8, Array, Bundle, as_int, inline, kernel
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


@kernel
def add_meaning(table: Vectors, alphabet: Alphabet, chars: I32, meaning: F32) -> None:
    """Add the vectors of the words that make a text, each by how much it says."""
    at = as_int(0)
    while at < len(chars):
        row, at = longest_known(table, alphabet, chars, at, len(chars))
        for place in range(DIMENSIONS if row != ABSENT else 0):
            meaning[place] += information(table.rarities[row]) * table.vectors[row, place]


@kernel
def closeness(table: Vectors, alphabet: Alphabet, one: I32, other: I32) -> float:
    both = np.zeros(2 * DIMENSIONS, np.float32)
    add_meaning(table, alphabet, one, both[:DIMENSIONS])
    add_meaning(table, alphabet, other, both[DIMENSIONS:])
    return cosine(both[:DIMENSIONS], both[DIMENSIONS:])


@inline
def cosine(one: F32, other: F32) -> float:
    along = squares = other_squares = 0.0
    for place in range(DIMENSIONS):
        along += one[place] * other[place]
        squares += one[place] ** 2
        other_squares += other[place] ** 2
    return along / math.sqrt(squares * other_squares + 1)
