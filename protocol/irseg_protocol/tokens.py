"""Terms as tokens: plain words that an engine's white space tokenizer takes as they are.

The operation `tokens` writes documents so, and the adapters write queries so.
"""

import re
from collections.abc import Iterable, Sequence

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
GAP_INDEX = -1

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
    heard = [(at, term) for at, group in enumerate(groups) for term in filter(is_syllable, group)]
    order = sound_order([at for at, _ in heard], [ord(term[1]) for _, term in heard])
    return [GAP_TOKEN if index == GAP_INDEX else heard[index][1] for index in order]


def sound_order(positions: Sequence[int], initials: Sequence[int]) -> list[int]:
    """The indices of a text's syllables, with `GAP_INDEX` after each run.

    For each stretch of adjacent characters, their first readings make one run. Then each other
    reading makes one among its neighbours, and so does each adjacent pair of other readings.
    The engine compiles this function, so it keeps to loops over numbers.
    """
    # The readings of each character start at one of these, and stop at the next.
    firsts = [at for at in range(len(positions)) if at == 0 or positions[at] != positions[at - 1]]
    characters, start = len(firsts), 0
    firsts.append(len(positions))
    order = firsts[:0]
    for stop in range(1, characters + 1):
        if stop < characters and positions[firsts[stop]] == positions[firsts[stop] - 1] + 1:
            continue
        for at in range(start, stop):
            order.append(firsts[at])
        order.append(GAP_INDEX)
        for at in range(start, stop):
            for other in range(firsts[at] + 1, firsts[at + 1]):
                is_alike = initials[other] == initials[firsts[at]]
                reach = _SYLLABLE_REACH if is_alike else _INITIALS_REACH
                for near in range(max(at - reach, start), min(at + 1 + reach, stop)):
                    order.append(other if near == at else firsts[near])
                order.append(GAP_INDEX)
        for at in range(start + 1, stop):
            for left in range(firsts[at - 1] + 1, firsts[at]):
                for right in range(firsts[at] + 1, firsts[at + 1]):
                    order.append(left)
                    order.append(right)
                    order.append(GAP_INDEX)
        start = stop
    return order
