"""Which codes of a model are Chinese numerals. This follows from its alphabet when it opens."""

import numpy as np

from irseg.jit import Array
from irseg.text.alphabet import FIRST_CHARACTER, Alphabet, to_code_points

# A magnitude, or a zero, ties the numerals on both its sides into one number.
NO_NUMERAL, ORDINAL_SIGN, NUMERAL, MAGNITUDE = range(4)
_SPELLINGS = {ORDINAL_SIGN: "第", NUMERAL: "一二两三四五六七八九", MAGNITUDE: "十百千万亿零〇"}


def numeral_classes(alphabet: Alphabet) -> Array:
    classes = np.zeros(1 << 16, np.uint8)
    for number, spelling in _SPELLINGS.items():
        classes[alphabet.characters["code"][alphabet.rows(to_code_points(spelling))]] = number
    classes[:FIRST_CHARACTER] = NO_NUMERAL
    return classes
