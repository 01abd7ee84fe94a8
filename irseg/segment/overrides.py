"""Applying a user dictionary around any method.

New words are settled before the method runs, and are hidden from it. Words that the lexicon has
are joined afterwards, and only where the method cut at both ends, so a general list does no harm.
"""

from irseg.jit import I32, U8, U16, Bundle, as_int, choose, inline, kernel
from irseg.lexicon.trie import Cells, Matches, level, scan
from irseg.segment.limits import MAX_USER_WORD, WINDOW
from irseg.text.alphabet import BOUNDARY
from irseg.text.units import PAD, Units

# A word's value in the trie. A value above zero means "split, after this many characters".
FORCE, JOIN = -1, 0
NO_CODE = 0
_NONE = -1


class UserWords(Bundle):
    """A trie over characters rather than units, as a user's word can hold anything."""

    codes: U16  # by code point, with folding applied; empty if there are no words
    cells: Cells


class Overrides(Bundle):
    """Scratch space, indexed by the characters of a window."""

    codes: U16
    matches: Matches
    unit_at: I32  # the unit that starts here, or _NONE
    word_at: I32  # the number of the word that starts here, or _NONE
    taken: U8  # is this character in a word that is already settled?
    forced: I32  # the first unit and the end of each forced word

    def __init__(self) -> None:
        size = WINDOW + 1
        super().__init__(
            matches=Matches(WINDOW, MAX_USER_WORD),
            **self.allocate(codes=size, unit_at=size, word_at=size, taken=size, forced=2 * size),
        )


@kernel
def hide_forced_words(
    user: UserWords, chars: I32, units: Units, end: int, found: Overrides
) -> tuple[int, int]:
    """Find the user's words in a window. Return the longest match, and how many are forced."""
    for at in range(len(chars)):
        found.codes[at] = user.codes[chars[at]]
    found.codes[len(chars)] = NO_CODE
    for at in range(len(chars) + 1):
        found.unit_at[at], found.word_at[at], found.taken[at] = _NONE, _NONE, 0
    for unit in range(PAD, end + 1):
        found.unit_at[units.starts[unit] - units.starts[PAD]] = unit

    longest, count = scan(user.cells, found.codes, 0, len(chars), found.matches), 0
    for length in range(longest, 0, -1):
        for match in level(found.matches, length):
            if user.cells[found.matches.cells[match]].value == FORCE:
                start = as_int(found.matches.starts[match])
                first, stop = found.unit_at[start], found.unit_at[start + length]
                if first != _NONE and stop != _NONE and _take(found.taken, start, length):
                    for unit in range(first, stop):
                        units.codes[unit] = BOUNDARY
                    found.forced[2 * count], found.forced[2 * count + 1] = first, stop
                    count += 1
    return longest, count


@kernel
def amend_cuts(
    user: UserWords, units: Units, end: int, found: Overrides, longest: int, forced: int, cuts: U8
) -> None:
    for word in range(forced):
        _join(cuts, found.forced[2 * word], found.forced[2 * word + 1])
    word_at, words = found.word_at, 0
    for unit in range(PAD, end + 1):
        word_at[units.starts[unit] - units.starts[PAD]] = choose(cuts[unit] != 0, words, _NONE)
        words += cuts[unit]

    for length in range(longest, 1, -1):
        for match in level(found.matches, length):
            start = as_int(found.matches.starts[match])
            action = user.cells[found.matches.cells[match]].value
            first, following = word_at[start], word_at[start + length]
            # Few matches need a change, and joining the tests leaves one predictable branch.
            is_aligned = (first != _NONE) & (following != _NONE)
            is_whole = following - first == 1
            if is_aligned & (((action == JOIN) & ~is_whole) | (action > JOIN)):
                _amend(found, cuts, start, length, action)


@kernel
def _amend(found: Overrides, cuts: U8, start: int, length: int, action: int) -> None:
    first, stop = found.unit_at[start], found.unit_at[start + length]
    if action == JOIN:
        _join(cuts, first, stop)
        for inner in range(start + 1, start + length):
            found.word_at[inner] = _NONE
        return
    for inner in range(start + 1, start + length):
        if found.word_at[inner] != _NONE:
            return
    if found.unit_at[start + action] != _NONE:
        cuts[found.unit_at[start + action]] = 1
        # The parts may be split in turn. This number makes neither look like several words.
        found.word_at[start + action] = found.word_at[start]


@inline
def _take(taken: U8, start: int, length: int) -> bool:
    """Claim a span. Longer ones came first, so any that overlaps it covers one of its ends."""
    if taken[start] or taken[start + length - 1]:
        return False
    for at in range(start, start + length):
        taken[at] = 1
    return True


@inline
def _join(cuts: U8, first: int, stop: int) -> None:
    for unit in range(first + 1, stop):
        cuts[unit] = 0
    cuts[first] = cuts[stop] = 1
