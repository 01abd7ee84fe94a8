"""Amending any method's cuts with a user dictionary.

A word that the lexicon has is joined only where the method cut at both its ends, so a general
list does no harm. The lexicon's own scan finds those. The rest have a trie of their own.
"""

from irseg.jit import I32, U8, U16, Bundle, as_int, inline, kernel
from irseg.segment.sizes import MAX_USER_WORD, WINDOW
from irseg.text.units import PAD, Units
from irseg.text.word_table import WordTable
from irseg.trie.cells import Cells, Matches, find_word, level, scan

# A word's value in the user's trie. A value above zero means "split after this many characters".
FORCE, NEW, NOTHING = -2, -1, 0
NO_CODE = 0
_NONE = -1


class UserWords(Bundle):
    listed: U8  # by cell of the lexicon: is this word to be joined? Empty if there are no words
    # The other words, spelt in characters rather than units, as they can hold anything.
    codes: U16  # by code point, with folding applied
    cells: Cells
    shortest: I32  # one number
    read: WordTable  # the words that have pinyin, with its place in `syllables`
    syllables: U16  # Those of each word end in a silent one.


class Overrides(Bundle):
    """Scratch space for one window."""

    codes: U16  # by character
    matches: Matches
    cuts_before: I32  # by unit
    taken: U8  # by unit: is it in a user's word that is already settled?

    def __init__(self) -> None:
        size = WINDOW + 2 * PAD
        super().__init__(
            matches=Matches(WINDOW, MAX_USER_WORD),
            **self.allocate(codes=size, cuts_before=size, taken=size),
        )


@kernel
def join_listed(
    user: UserWords, matches: Matches, longest: int, end: int, found: Overrides, cuts: U8
) -> None:
    """Join the listed words among the lexicon's matches, the longest first."""
    cuts_before, count = found.cuts_before, 0
    for unit in range(end + 1):
        cuts_before[unit] = count
        count += cuts[unit]
    for length in range(longest, 1, -1):
        for match in level(matches, length):
            first = as_int(matches.starts[match])
            stop = first + length
            # Few matches need a change, so one product leaves one predictable branch.
            inner_cuts = cuts_before[stop] - cuts_before[first + 1]
            if cuts[first] * cuts[stop] * inner_cuts and user.listed[matches.cells[match]]:
                _join(cuts, first, stop)


@kernel
def impose_words(
    user: UserWords, lexicon: Cells, chars: I32, units: Units, end: int, found: Overrides, cuts: U8
) -> None:
    """Apply the new, forced and split words, the longest and then the earliest first."""
    origin, size = units.starts[PAD], units.starts[end] - units.starts[PAD]
    for at in range(size):
        found.codes[at] = user.codes[chars[origin + at]]
    found.codes[size] = NO_CODE
    for unit in range(end):
        found.taken[unit] = 0
    longest = scan(user.cells, found.codes, 0, size, found.matches)
    for length in range(longest, user.shortest[0] - 1, -1):
        for match in level(found.matches, length):
            action = user.cells[found.matches.cells[match]].value
            if action < FORCE:
                continue
            start = origin + found.matches.starts[match]
            after = start + length
            if after < origin + size and _is_variation_selector(chars[after]):
                after += 1
            first, stop = _unit_at(units, end, start), _unit_at(units, end, after)
            # Longer words came first, so any that overlaps this one covers one of its ends.
            if first == _NONE or stop == _NONE or found.taken[first] or found.taken[stop - 1]:
                continue
            if action > NOTHING:
                middle = _unit_at(units, end, start + action)
                if _word_around(cuts, first) == (first, stop) and middle != _NONE:
                    cuts[middle] = 1
            elif action == FORCE or (
                action == NEW and not _yields(user, lexicon, units.codes, cuts, first, stop)
            ):
                _join(cuts, first, stop)
                for unit in range(first, stop):
                    found.taken[unit] = 1


@inline
def _is_variation_selector(char: int) -> bool:
    """It is invisible and only picks a glyph, so a word that ends just before it takes it in."""
    return 0xFE00 <= char <= 0xFE0F or 0xE0100 <= char <= 0xE01EF


@kernel
def _unit_at(units: Units, end: int, offset: int) -> int:
    """The unit that starts at an offset, if one does."""
    low, high = PAD, end
    while low < high:
        middle = (low + high) // 2
        if units.starts[middle] < offset:
            low = middle + 1
        else:
            high = middle
    return low if units.starts[low] == offset else _NONE


@inline
def _yields(user: UserWords, lexicon: Cells, codes: U16, cuts: U8, first: int, stop: int) -> bool:
    """Whether a longer listed word, which has come out whole, overlaps these units."""
    for unit in first, stop - 1:
        other_first, other_stop = _word_around(cuts, unit)
        if other_stop - other_first > stop - first:
            cell, is_word = find_word(lexicon, codes, other_first, other_stop)
            if is_word and user.listed[cell]:
                return True
    return False


@kernel
def _word_around(cuts: U8, unit: int) -> tuple[int, int]:
    first, stop = unit, unit + 1
    while not cuts[first]:
        first -= 1
    while not cuts[stop]:
        stop += 1
    return first, stop


@inline
def _join(cuts: U8, first: int, stop: int) -> None:
    for unit in range(first + 1, stop):
        cuts[unit] = 0
    cuts[first] = cuts[stop] = 1
