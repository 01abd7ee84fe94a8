"""The weights of the learned method: of characters, of their pairs, and of lexicon words."""

from typing import Annotated

import numpy as np

from irseg.jit import Array, Bundle, inline
from irseg.trie.cells import Cells

# The columns of a character's weights, named for the role that the character plays.
(
    SECOND_BEFORE_CUT,
    BEFORE_CUT,
    AFTER_CUT,
    SECOND_AFTER_CUT,
    SINGLE,
    BEFORE_SINGLE,
    AFTER_SINGLE,
    FIRST_OF_TWO,
    LAST_OF_TWO,
    FIRST_OF_THREE,
    MIDDLE_OF_THREE,
    LAST_OF_THREE,
    FIRST_OF_MANY,
    MIDDLE_OF_MANY,
    LAST_OF_MANY,
    SUFFIX,  # last of three, where the first two are a lexicon word: 消费/者
    CHARACTER_ROLES,
) = range(17)

# The columns of a pair's weights. The last two bytes of its row hold a tag, to tell it from the
# other pairs that hash there.
(
    PAIR_BEFORE_CUT,
    PAIR_ACROSS_CUT,
    PAIR_AFTER_CUT,
    PAIR_INTO_SINGLE,
    PAIR_FROM_SINGLE,
    PAIR_ENDS_UNKNOWN,
    PAIR_ROLES,
) = range(7)

PAIR = np.dtype([("weights", "i1", PAIR_ROLES), ("tag", "<u2")])
NO_PAIR = 0  # a row of zeros
_PAIR_MULTIPLIER = 0x9E3779B1


class Weights(Bundle):
    characters: Annotated[Array, np.dtype(("<i2", CHARACTER_ROLES))]
    pairs: Annotated[Array, PAIR]  # a hash table whose size is a power of two
    cells: Cells  # the lexicon; a word's value is its weight


@inline
def hash_pair(first: int, second: int, rows: int) -> tuple[int, int]:
    """A pair's row and tag. The multiplication is one-to-one, so the two identify the pair."""
    mixed = (first * 0x10000 + second) * _PAIR_MULTIPLIER & 0xFFFFFFFF
    return mixed * rows >> 32, mixed & 0xFFFF
