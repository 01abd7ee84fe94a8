"""What search knows of the language whatever the model: spellings, numerals, units and sounds.

These tables have a file of their own, so that a model trained long ago gains their improvements.
"""

import re
import unicodedata
from typing import Annotated

import numpy as np

from irseg.jit import I32, U8, U16, Array, Bundle, as_int, inline
from irseg.text.alphabet import Alphabet, code_of
from irseg.trie.cells import Cells

# A character's trait, which is its code in `Language.characters`.
PLAIN = 0
ZERO = 1  # The other Chinese digits follow.
TEN, HUNDRED, THOUSAND, MYRIAD, HUNDRED_MILLION, ORDINAL = range(ZERO + 10, ZERO + 16)
STARTS_UNIT = ORDINAL + 1
# From here on, a character may be dropped or become several. BLANK matters only to `reflow`.
BLANK, INVISIBLE, ACCENT, JOINER, COMMA, RAISED, FIRST_EXPANSION = range(
    STARTS_UNIT + 1, STARTS_UNIT + 8
)

# Both are in characters. Shorter ones end in zeros.
LONGEST_EXPANSION = LONGEST_UNIT = 4
SILENT = 0
# The longest syllable, zhuang, and a zero.
SYLLABLE_WIDTH = 7
# Listed words keep to the basic Chinese block, so that a character can be its own code in the trie.
IN_WORDS, READ_CHARACTERS = 0xA000, 0x32400
SYLLABLE_BITS = 16  # A sound is a syllable's number, and above it that of a second reading.


class Readings(Bundle):
    """Syllables have no tones, and ü is v. They are given by their numbers."""

    syllables: Annotated[Array, np.dtype(("u1", SYLLABLE_WIDTH))]
    usual: U16  # by normal character
    other: U16  # its reading as a surname, or another that is common
    cells: Cells  # words in which some character is read otherwise; a value indexes `in_words`
    in_words: I32  # sounds


class Language(Bundle):
    characters: Alphabet  # It folds to the normal form, which keeps the case of ASCII letters.
    expansions: Annotated[Array, np.dtype(("<i4", LONGEST_EXPANSION))]  # ㎏ is kg
    # A spelling and then its symbol, as 毫升 and ml. The longest spellings come first.
    units: Annotated[Array, np.dtype(("<i4", 2 * LONGEST_UNIT))]
    readings: Readings
    twins: U8  # UTF-8 lines, each of words that mean the same: 鼠标 滑鼠
    cantonese: U8  # its function words, in UTF-8 with spaces between


def syllable_names(readings: Readings) -> list[str]:
    return [row.tobytes().rstrip(b"\0").decode() for row in readings.syllables]


def toneless(pinyin: str) -> str:
    marked = unicodedata.normalize("NFD", pinyin.lower())
    return re.sub("[^a-z]", "", re.sub("u[\u0308:]", "v", marked))


@inline
def read_code(char: int) -> int:
    """For `usual` and `other`."""
    return as_int(char) if char < READ_CHARACTERS else 0


@inline
def trait_of(language: Language, char: int) -> int:
    return code_of(language.characters, char)


@inline
def padded_length(row: I32) -> int:
    length = 0
    while length < len(row) and as_int(row[length]):
        length += 1
    return length
