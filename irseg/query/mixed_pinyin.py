"""Reading letters as an input method does: any mix of syllables, their beginnings and Latin words.

A reading is a phrase of sounds, in which a beginning is a prefix: wangxm is ♪wang ♪x* ♪m*.
"""

from collections.abc import Iterator

from irseg.query.plan import Phrase
from irseg.terms.syllables import LONGEST_SYLLABLE, Syllables
from irseg.terms.term_list import LONGEST_HEARD, SOUND_SIGN
from irseg_protocol.tokens import LATIN_SIGN, MOST_INITIALS

_MOST_LETTERS = 24
# What a piece costs. Few people stop in the middle of a syllable and go on to the next. Each
# letter of a Latin word costs one more.
_PIECE, _BROKEN_OFF = 2, 3
_MOST_OF_PINYIN, _MOST_WITH_LATIN = 4, 5  # readings

Reading = tuple[int, Phrase]  # with its cost


def initials(table: Syllables, letters: str) -> Phrase:
    """Or nothing, if they cannot be."""
    can_be = 1 < len(letters) <= MOST_INITIALS and table.beginnings.issuperset(letters)
    return tuple([f"{SOUND_SIGN}{letter}*" for letter in letters]) if can_be else ()


def mixed_readings(table: Syllables, letters: str, is_unfinished: bool) -> list[Phrase]:
    """Those with the fewest pieces or one more, and then the best that hold a Latin word."""
    if (size := len(letters)) > _MOST_LETTERS or not letters.isalpha():
        return []
    pieces = [[*_pieces(table, letters, first, is_unfinished)] for first in range(size)]
    # By offset, the best readings of what is before it, and of what is after it.
    before: list[list[Reading]] = [[(0, ())], *([] for _ in letters)]
    after: list[list[Reading]] = [*([] for _ in letters), [(0, ())]]
    for first in range(size):
        for stop, cost, sound in pieces[first] if before[first] else ():
            so_far, head = min(before[first])
            before[stop].append((so_far + cost, (*head, sound)))
    for first in reversed(range(size)):
        longer = [
            (c + x, (sound, *rest)) for stop, c, sound in pieces[first] for x, rest in after[stop]
        ]
        after[first] = sorted(longer)[:_MOST_OF_PINYIN]
    with_latin = [
        (head[0] + stop - first + tail[0], (*head[1], _latin(letters[first:stop]), *tail[1]))
        for first in range(size)
        for head in sorted(before[first])[:1]
        for stop in range(first + 1, min(size, first + LONGEST_HEARD) + 1)
        for tail in after[stop][:1]
        # A beginning finds a word of that one letter anyway.
        if stop - first < size and (stop > first + 1 or letters[first] not in table.beginnings)
    ]
    readings = [each for each in after[0] if each[0] <= after[0][0][0] + _PIECE]
    return [phrase for _, phrase in readings + sorted(with_latin)[:_MOST_WITH_LATIN] if phrase[1:]]


def _pieces(
    table: Syllables, letters: str, first: int, is_unfinished: bool
) -> Iterator[tuple[int, int, str]]:
    """The stop, cost and sound of each that starts at `first`."""
    for stop in range(first + 1, min(len(letters), first + LONGEST_SYLLABLE) + 1):
        piece, is_last = letters[first:stop], stop == len(letters)
        is_open = piece in table.initials or (is_last and is_unfinished)
        if piece in table.beginnings and (is_open or piece not in table.heard):
            yield stop, _PIECE if is_open or is_last else _BROKEN_OFF, f"{SOUND_SIGN}{piece}*"
        elif piece in table.heard:
            yield stop, _PIECE, table.heard[piece][0]


def _latin(word: str) -> str:
    return f"{SOUND_SIGN}{word[0]}{LATIN_SIGN}{word[1:]}"
