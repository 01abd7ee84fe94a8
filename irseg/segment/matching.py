"""Maximum matching, and the sets of word lengths that it shares with `cdt`.

The lengths of the words at one unit are a bit set. Longer words have lower bits, so one
instruction finds the longest. A single unit always counts as a word.
"""

from irseg.jit import U8, U16, as_int, inline, kernel, lowest_bit
from irseg.segment.sizes import MAX_LEXICON_WORD
from irseg.text.units import PAD
from irseg.trie.cells import NOT_A_WORD, Cells, Matches, level, scan


@inline
def longest_of(lengths: int) -> int:
    return MAX_LEXICON_WORD - lowest_bit(as_int(lengths))


@inline
def no_longer_than(lengths: int, limit: int) -> int:
    return lengths & -1 << MAX_LEXICON_WORD - limit


@kernel
def find_lengths(
    cells: Cells, codes: U16, end: int, matches: Matches, by_last_unit: bool, lengths: U16
) -> None:
    """Note each word's length at its first unit, or at its last."""
    for unit in range(PAD, end):
        lengths[unit] = 1 << MAX_LEXICON_WORD - 1
    starts, found = matches.starts, matches.cells
    for length in range(2, scan(cells, codes, PAD, end, matches) + 1):
        shift = length - 1 if by_last_unit else 0
        for match in level(matches, length):
            is_word = as_int(cells[found[match]].value != NOT_A_WORD)
            lengths[starts[match] + shift] |= is_word << MAX_LEXICON_WORD - length


@inline
def cut_forward(lengths: U16, end: int, cuts: U8) -> None:
    unit = PAD
    while unit < end:
        cuts[unit] = 1
        unit += longest_of(lengths[unit])


@inline
def cut_backward(lengths: U16, end: int, cuts: U8) -> None:
    unit = end
    while unit > PAD:
        unit -= longest_of(lengths[unit - 1])
        cuts[unit] = 1
