"""Terms as tokens: plain words that an engine's white space tokenizer takes as they are.

The operation `tokens` writes documents so, and the adapters write queries so.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise

COLUMNS = PARTS, WORDS, SOUNDS = "parts", "words", "sounds"

# Stands where punctuation was. An empty position would let a phrase's comma match any character.
GAP_TOKEN = "。"
# With its escapes, a token then fits the 255 characters of Lucene's tokenizers.
LONGEST_TERM = 60
# A lone character from here on is only ever a part, so `words` need not repeat it.
FIRST_IDEOGRAPH = "\u2e80"

# What a tokenizer might cut at or fold, and the half surrogate pairs that databases refuse.
_ESCAPED = re.compile("[^\n0-9a-z\x80-\ud7ff\ue000-\U0010ffff]")
_SYLLABLE = re.compile("♪[a-z]")  # The capital of a Soundex term keeps it out.
# A phrase of sounds is two syllables, or up to eight initials.
_SYLLABLE_REACH, _INITIALS_REACH = 1, 7

is_syllable = _SYLLABLE.match


def escape(lines: str) -> str:
    """Spell the term on each line without ASCII signs or capitals: c++ becomes c_2b__2b_."""
    return _ESCAPED.sub(_as_number, lines)


def _as_number(found: re.Match[str]) -> str:
    return f"_{ord(found[0]):x}_"


def token(term: str) -> str:
    """The token for a term of an expansion, in which a newline stands for punctuation."""
    return GAP_TOKEN if term == "\n" else escape(term)


def sound_tokens(groups: Iterable[list[str]]) -> list[str]:
    """From the terms of each position, syllables in an order in which phrases can find them."""
    tokens: list[str] = []
    readings = (list(filter(is_syllable, group)) for group in groups)
    for is_heard, stretch in groupby(readings, bool):
        for run in _runs(list(stretch)) if is_heard else ():
            tokens += [*run, GAP_TOKEN]
    return tokens


def _runs(readings: list[list[str]]) -> Iterator[list[str]]:
    """The first readings of adjacent characters, then each other reading among its neighbours."""
    usual = [each[0] for each in readings]
    yield usual
    for at, (first, *others) in enumerate(readings):
        for other in others:
            reach = _SYLLABLE_REACH if other[:2] == first[:2] else _INITIALS_REACH
            yield [*usual[max(at - reach, 0) : at], other, *usual[at + 1 : at + 1 + reach]]
    for left, right in pairwise(readings):
        yield from ([first, second] for first in left[1:] for second in right[1:])
