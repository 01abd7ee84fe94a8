"""Listing where a piece's terms are the query's symbols. Nothing else need be looked at again."""

import numpy as np

from irseg.highlight.alignment import Sightings
from irseg.jit import I32, Bundle, as_int, inline, kernel
from irseg.terms.term_list import PART, SOUND_SIGN, STEM_SIGN, Terms

_KEYS = 1 << 16
_NEWLINE, _SOUND_SIGN, _STEM_SIGN = ord("\n"), ord(SOUND_SIGN), ord(STEM_SIGN)


class Sights(Bundle):
    parts: Sightings  # Its tokens are the numbers of terms.
    terms: I32  # of any role that are a symbol, or may start with one
    term_symbols: I32  # or 0
    heads: I32  # by key: the first symbol that has it; zero between calls

    def __init__(self, terms: int) -> None:
        arrays = self.allocate(terms=terms, term_symbols=terms)
        super().__init__(parts=Sightings(terms), heads=np.zeros(_KEYS, np.int32), **arrays)


@kernel
def sight(
    sights: Sights, spelling: I32, terms: Terms, count: int, has_phrases: bool
) -> tuple[I32, int, int]:
    """Return where each symbol starts in `spelling`, and how many parts and terms were listed."""
    starts, chained = np.empty(len(spelling) + 2, np.int32), np.empty(len(spelling) + 2, np.int32)
    heads, seen, symbols = sights.heads, sights.parts, as_int(0)
    starts[1] = 0
    for at in range(len(spelling)):
        if spelling[at] == _NEWLINE:
            symbols += 1
            key, starts[symbols + 1] = _key(spelling, starts[symbols], at), at + 1
            chained[symbols], heads[key] = heads[key], symbols
    parts = listed = 0
    for term in range(count):
        start, end = terms.text.starts[term], terms.text.ends[term]
        symbol = as_int(heads[_key(terms.text.chars, start, end)])
        if symbol == 0:
            continue
        while symbol and not spells(spelling, starts, symbol, terms, term):
            symbol = as_int(chained[symbol])
        if symbol and terms.roles[term] & PART:
            seen.symbols[parts], seen.tokens[parts] = symbol, term
            seen.places[parts] = terms.positions[term]
            parts += 1
        sights.terms[listed], sights.term_symbols[listed] = term, symbol
        listed += has_phrases
    for symbol in range(1, symbols + 1):
        heads[_key(spelling, starts[symbol], starts[symbol + 1] - 1)] = 0
    return starts, parts, listed


@inline
def _key(chars: I32, start: int, end: int) -> int:
    """What a term shares with its prefixes: its first character, or the one after its sign."""
    first = as_int(chars[start])
    if (first == _SOUND_SIGN or first == _STEM_SIGN) and end > start + 1:
        first += as_int(chars[start + 1])
    return first % _KEYS


@inline
def spells(spelling: I32, starts: I32, symbol: int, terms: Terms, term: int) -> bool:
    """Whether a term is the symbol or, if its number is negated, starts with it."""
    first, start = starts[abs(symbol)], terms.text.starts[term]
    size, length = starts[abs(symbol) + 1] - 1 - first, terms.text.ends[term] - start
    if length < size or (length > size and symbol > 0):
        return False
    for at in range(size):  # noqa: SIM110
        if spelling[first + at] != terms.text.chars[start + at]:
            return False
    return True
