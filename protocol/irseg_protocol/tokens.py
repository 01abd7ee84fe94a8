"""Terms as tokens: plain words that an engine's white space tokenizer takes as they are.

The operation `tokens` writes documents so, and the adapters write queries so.
"""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import filterfalse, pairwise

from irseg_protocol.results import Analysis

COLUMNS = PARTS, WORDS, SOUNDS = "parts", "words", "sounds"

# Stands where punctuation was. An empty position would let a phrase's comma match any character.
# No term holds a newline, so text cannot imitate it.
GAP, GAP_TOKEN = "\n", "。"
# With its escapes, a token then fits the 255 characters of Lucene's tokenizers.
LONGEST_TERM = 60
KEPT_TERMS = 1 << 13  # Queries are new, but their characters and words seldom are.
_FIRST_IDEOGRAPH, _SOUND_SIGN, _A, _Z = map(ord, "\u2e80♪az")

# What a tokenizer might cut at or fold, and the half surrogate pairs that databases refuse.
_ESCAPED = re.compile("[^\n0-9a-z\x80-\ud7ff\ue000-\U0010ffff]")
# Between two syllables stands a link with their initials: ♪bei ♫bj ♪jing. So initials are plain
# terms, and rare ones, and no engine has to expand them.
INITIALS_SIGN, MOST_INITIALS = "♫", 8
# Beside Chinese, a short Latin word is a sound too. With this sign after its first letter, as in
# ♪q·q, it has an initial but begins no syllable.
LATIN_SIGN = "·"
# How many neighbours a second reading needs in phrases, if it has the first's initial and if not.
_SYLLABLE_REACH, _INITIALS_REACH = 3, MOST_INITIALS - 1
GAP_INDEX = -1


def column_of(first: int, second: int) -> int:
    """The number of the column in which a term is sought, from its first two code points.

    `second` is -1 if it has only one. The engine compiles this function, for writing documents.
    """
    if first == _SOUND_SIGN and _A <= second <= _Z:  # The capital of a Soundex term keeps it out.
        return 2
    # A lone ideograph is only ever a part, so `words` need not repeat it.
    return 0 if second < 0 and first >= _FIRST_IDEOGRAPH else 1


def column_for(term: str) -> str:
    return COLUMNS[column_of(ord(term[0]), ord(term[1]) if term[1:] else -1)]


def escape(lines: str) -> str:
    """Spell the term on each line without ASCII signs or capitals: c++ becomes c_2b__2b_."""
    return _ESCAPED.sub(_as_number, lines)


def _as_number(found: re.Match[str]) -> str:
    return f"_{ord(found[0]):x}_"


@lru_cache(KEPT_TERMS)
def token(term: str) -> str:
    """The token for a term of an expansion, in which a newline stands for punctuation."""
    return GAP_TOKEN if term == GAP else escape(term)


def term_of(token: str) -> str:
    """The reverse of `token`."""
    return GAP if token == GAP_TOKEN else re.sub("_(.+?)_", lambda x: chr(int(x[1], 16)), token)


def terms_by_position(analysis: Analysis) -> list[list[str]]:
    """Group the terms. Each group ends with its part, of which phrases are made.

    大海，南 gives [["大海", "大"], ["海"], [GAP], ["南"]].
    """
    if isinstance(analysis["terms"], bytes):
        raise TypeError("the analysis is packed; call analyze without packed=True")
    groups: list[list[str]] = []
    previous = None
    for term, position in zip(analysis["terms"], analysis["positions"], strict=True):
        if position != previous:
            if previous is not None and position > previous + 1:
                groups.append([GAP])
            groups.append([])
            previous = position
        groups[-1].append(term)
    return groups


def sound_tokens(groups: Iterable[list[str]]) -> list[str]:
    """From the terms of each position, syllables in an order in which phrases can find them."""
    heard = [(at, x) for at, group in enumerate(groups) for x in group if column_for(x) == SOUNDS]
    order = sound_order([at for at, _ in heard], [ord(term[1]) for _, term in heard])
    return linked([GAP_TOKEN if index == GAP_INDEX else heard[index][1] for index in order])


def linked(sounds: Sequence[str]) -> list[str]:
    """The tokens of adjacent sounds. At either end, a link says all that an initial would."""
    tokens = [*sounds[:1]]
    for one, other in pairwise(sounds):
        tokens += (
            [other] if GAP_TOKEN in (one, other) else [INITIALS_SIGN + one[1] + other[1], other]
        )
    if len(tokens) < 2:
        return tokens
    return tokens[is_initial(tokens[0]) : len(tokens) - is_initial(tokens[-1])]


def unlinked(tokens: list[str]) -> list[str]:
    """The reverse, for an index that has the terms of `analyze` at their own positions."""
    first = [f"♪{tokens[0][1]}*"] if is_link(tokens[0]) else []
    last = [f"♪{tokens[-1][2]}*"] if is_link(tokens[-1]) else []
    return [*first, *filterfalse(is_link, tokens), *last]


def is_link(token: str) -> bool:
    return len(token) == 3 and token[0] == INITIALS_SIGN and token[1:].isascii()


def is_initial(token: str) -> bool:
    """Inside a phrase, the links on its sides imply it, so any token will do in its place."""
    return token[0] == "♪" and token[2:] == "*"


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
