"""Building the alphabet: folding and kinds from Unicode, and codes from the training text."""

import unicodedata
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from irseg.jit import Array
from irseg.text import alphabet as symbols
from irseg.text.alphabet import CODE_POINTS, Alphabet, to_code_points

# Codes are 16-bit. This leaves room for every character that real corpora hold.
MAX_CODES = 50_000

STANDALONE_KINDS = (symbols.PUNCTUATION, symbols.SYMBOL, symbols.DASH)

_FORM_VARIANTS = ("<wide>", "<narrow>", "<font>", "<small>", "<vertical>")
_RADICALS = range(0x2E80, 0x2FE0)  # PDF files often spell 人 and 一 with these
_RANGES = (
    (symbols.HAN, [(0x3005, 0x3007), (0x25CB, 0x25CB), (0x3400, 0x4DBF), (0x4E00, 0x9FFF)]),
    (symbols.HAN, [(0xF900, 0xFAFF), (0x20000, 0x3FFFF)]),
    (symbols.HIRAGANA, [(0x3041, 0x3096), (0x309D, 0x309F)]),
    (symbols.KATAKANA, [(0x30A1, 0x30FA), (0x30FC, 0x30FF), (0x31F0, 0x31FF)]),
    (symbols.HANGUL, [(0x1100, 0x11FF), (0x3131, 0x318E), (0xAC00, 0xD7FB)]),
    (symbols.FLAG, [(0x1F1E6, 0x1F1FF)]),
    (symbols.DASH, [(0x2E, 0x2E), (0x2014, 0x2015), (0x2026, 0x2026), (0x2500, 0x2500)]),
    # The soft hyphen, the joiners, skin tones and the tags of regional flags.
    (symbols.MARK, [(0xAD, 0xAD), (0x200C, 0x200D), (0x1F3FB, 0x1F3FF), (0xE0020, 0xE007F)]),
)


class Folding(NamedTuple):
    """Two arrays indexed by code point."""

    folds: Array
    kinds: Array

    @classmethod
    def of(cls, alphabet: Alphabet) -> "Folding":
        everything = np.arange(CODE_POINTS)
        kinds = alphabet.characters["kind"][alphabet.rows(everything)]
        return cls(alphabet.fold_all(everything), kinds)

    @classmethod
    def from_unicode(cls, simplified: Mapping[str, str]) -> "Folding":
        characters = [chr(code_point) for code_point in range(CODE_POINTS)]
        folds = np.array([ord(_fold(char, simplified)) for char in characters])
        # A variant can fold to a Traditional form, so follow each chain to its end.
        for _ in range(3):
            folds = folds[folds]
        kinds = np.array([_kind(char) for char in characters])
        for kind, ranges in _RANGES:
            for first, last in ranges:
                kinds[first : last + 1] = kind
        return cls(folds, kinds[folds])


def _fold(char: str, simplified: Mapping[str, str]) -> str:
    decomposition = unicodedata.decomposition(char)
    is_duplicate = decomposition and " " not in decomposition
    if is_duplicate or decomposition.startswith(_FORM_VARIANTS) or ord(char) in _RADICALS:
        normal = unicodedata.normalize("NFKC", char)
        char = normal if len(normal) == 1 else char
    char = char.casefold() if len(char.casefold()) == 1 else char.lower()[0]
    return simplified.get(char, char)


def _kind(char: str) -> int:
    category = unicodedata.category(char)
    if char.isspace():
        return symbols.SPACE
    if category == "Nd":
        return symbols.DIGIT
    # The other symbols, such as emoji, ℃ and ①, are things that people search for.
    if (
        category[0] == "P"
        or category in ("Cc", "Cf", "Cs", "Sk")
        or (char.isascii() and not char.isalpha())
    ):
        return symbols.PUNCTUATION
    return {"L": symbols.LETTER, "M": symbols.MARK}.get(category[0], symbols.SYMBOL)


def build_alphabet(folding: Folding, corpus_text: str, listed_text: str) -> tuple[Alphabet, str]:
    """Give codes to the characters in use, commonest first. Also return them in code order."""
    folds, kinds = folding
    counts, listed = (
        np.bincount(folds[to_code_points(text)], minlength=CODE_POINTS)
        for text in (corpus_text, listed_text)
    )
    in_words = np.isin(kinds, [symbols.HAN, symbols.LETTER]) & (counts + listed > 0)
    wanted = in_words | (np.isin(kinds, STANDALONE_KINDS) & (counts > 0))
    wanted[to_code_points(symbols.SENTENCE_ENDS)] = False
    chosen = np.flatnonzero(wanted)
    chosen = chosen[np.lexsort((-listed[chosen], -counts[chosen]))][:MAX_CODES]

    codes = np.full(CODE_POINTS, symbols.OTHER)
    codes[kinds == symbols.HAN] = symbols.RARE_HAN
    codes[kinds == symbols.LETTER] = symbols.LATIN_WORD
    codes[kinds == symbols.SPACE] = codes[to_code_points(symbols.SENTENCE_ENDS)] = symbols.BOUNDARY
    codes[chosen] = symbols.FIRST_CHARACTER + np.arange(len(chosen))
    by_code = " " * symbols.FIRST_CHARACTER + symbols.from_code_points(chosen)
    return Alphabet.from_tables(folds, kinds, codes[folds]), by_code
