"""The layout of the index that finds the words which contain a string."""

from collections.abc import Sequence

import numpy as np

from irseg.jit import I32, Bundle
from irseg.text.alphabet import to_code_points

# How many of the commonest words that contain a query word are weighed.
CANDIDATES = 64

SEPARATOR = ord("\n")
CHAR_BITS = 21


class CoveringIndex(Bundle):
    """The lexicon's second index: where in its words each character and each pair stands."""

    spelling: I32  # folded words, the commonest first, each between two separators
    by_character: I32  # offsets into `spelling`, sorted by the character there
    by_pair: I32  # and by the two characters there

    @classmethod
    def of(cls, words: Sequence[str]) -> "CoveringIndex":
        spelling = to_code_points("\n".join(["", *words, "", ""]))
        inside = spelling != SEPARATOR
        places = np.flatnonzero(inside)
        places = places[inside[places - 1] | inside[places + 1]]
        by_character = places[np.argsort(spelling[places], kind="stable")]
        characters = spelling[by_character]
        rank = np.arange(len(characters)) - np.searchsorted(characters, characters)
        places = places[inside[places + 1] & (inside[places - 1] | inside[places + 2])]
        keys = spelling[places].astype(np.int64) << CHAR_BITS | spelling[places + 1]
        return cls(
            spelling=spelling,
            by_character=by_character[rank < CANDIDATES].astype(np.int32),
            by_pair=places[np.argsort(keys, kind="stable")].astype(np.int32),
        )
