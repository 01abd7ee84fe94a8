"""Whole texts and word lists as unit codes, for the code that builds tables."""

from collections.abc import Sequence

import numpy as np

from irseg.jit import U16, entry
from irseg.text.alphabet import Alphabet, from_code_points, to_code_points
from irseg.text.units import PAD, Units, split_units

SEPARATOR = 0xFFFF  # above every code


def read_units(alphabet: Alphabet, text: str) -> tuple[Units, int]:
    """The units of a text, and the index after the last."""
    units = Units(len(text))
    return units, entry(split_units)(alphabet.address, to_code_points(text), 0, units.address)


def spell_joined(alphabet: Alphabet, words: Sequence[str]) -> U16:
    """Each word's codes and then SEPARATOR. Words must not start or end with white space."""
    text = "\n".join([*words, ""])
    units, end = read_units(alphabet, text)
    is_separator = to_code_points(text)[units.starts[PAD:end]] == ord("\n")
    return np.where(is_separator, SEPARATOR, units.codes[PAD:end]).astype(np.uint16)


def spell(alphabet: Alphabet, words: Sequence[str]) -> list[str]:
    """Each word as a string of `chr(code)`."""
    return from_code_points(spell_joined(alphabet, words)).split(chr(SEPARATOR))[:-1]
