"""The learned method: the best path through a lattice of words (a semi-Markov CRF).

A path scores each of its cuts and each of its words. A cut is scored by the four characters and
three pairs around it. A lexicon word carries one weight, into which training has folded all that
is known of it. Any other span competes as an unknown word, scored by its characters.
"""

from typing import Annotated

import numpy as np

from irseg.jit import I16, U8, U16, U32, Array, Bundle, as_int, choose, inline, kernel
from irseg.model.weights import (
    AFTER_CUT,
    AFTER_SINGLE,
    BEFORE_CUT,
    BEFORE_SINGLE,
    FIRST_OF_MANY,
    FIRST_OF_THREE,
    FIRST_OF_TWO,
    LAST_OF_MANY,
    LAST_OF_THREE,
    LAST_OF_TWO,
    MIDDLE_OF_MANY,
    MIDDLE_OF_THREE,
    NO_PAIR,
    PAIR_ACROSS_CUT,
    PAIR_AFTER_CUT,
    PAIR_BEFORE_CUT,
    PAIR_ENDS_UNKNOWN,
    PAIR_FROM_SINGLE,
    PAIR_INTO_SINGLE,
    SECOND_AFTER_CUT,
    SECOND_BEFORE_CUT,
    SINGLE,
    SUFFIX,
    Weights,
    hash_pair,
)
from irseg.text.units import PAD
from irseg.trie.cells import NOT_A_WORD, Cells, Matches, level

# A path's score and the start of its last word share one integer, so one comparison picks both.
_START_BITS = 16
_START_MASK = (1 << _START_BITS) - 1
_IMPOSSIBLE = -(1 << 60)

# Lexicon words up to this length have a column each in the lattice, and longer ones share one.
_SHORT = 4


class Lattice(Bundle):
    """Scratch space, indexed by unit."""

    pair_rows: U32  # of the pair that starts here
    words: Annotated[Array, np.dtype(("<i2", _SHORT))]  # ending here: lengths 2, 3, 4, and more
    long_lengths: I16
    paths: Annotated[Array, np.dtype("<i8")]

    def __init__(self, size: int) -> None:
        super().__init__(**self.allocate(pair_rows=size, words=size, long_lengths=size, paths=size))


@kernel
def cut_learned(
    weights: Weights,
    codes: U16,
    end: int,
    matches: Matches,
    longest: int,
    lattice: Lattice,
    cuts: U8,
) -> None:
    """Set `cuts[unit]` where a word starts."""
    _find_pairs(weights, codes, end, lattice)
    _place_words(weights.cells, end, matches, longest, lattice)
    _find_paths(weights, codes, end, lattice)
    paths, unit = lattice.paths, end
    while unit > PAD:
        unit = paths[unit] & _START_MASK
        cuts[unit] = 1


@inline
def _find_pairs(weights: Weights, codes: U16, end: int, lattice: Lattice) -> None:
    pairs, pair_rows = weights.pairs, lattice.pair_rows
    for unit in range(1, end + 2):
        row, tag = hash_pair(int(codes[unit]), int(codes[unit + 1]), len(pairs))
        pair_rows[unit] = choose(pairs[row].tag == tag, row, NO_PAIR)


@inline
def _place_words(cells: Cells, end: int, matches: Matches, longest: int, lattice: Lattice) -> None:
    words, starts, found = lattice.words, matches.starts, matches.cells
    for unit in range(end):
        for column in range(_SHORT):
            words[unit, column] = NOT_A_WORD
    for length in range(2, longest + 1):
        for match in level(matches, length):
            last, weight = starts[match] + length - 1, cells[found[match]].value
            if length <= _SHORT:
                words[last, length - 2] = weight
            elif weight > words[last, _SHORT - 1]:
                words[last, _SHORT - 1], lattice.long_lengths[last] = weight, length


@inline
def _find_paths(weights: Weights, codes: U16, end: int, lattice: Lattice) -> None:
    """Viterbi's algorithm. `paths[gap]` is the best way to cut the text up to that gap."""
    chars, pairs = weights.characters, weights.pairs
    words, pair_rows, paths = lattice.words, lattice.pair_rows, lattice.paths
    # The best paths up to the last four gaps, each marked with its gap as the next word's start.
    back1, back2, back3, back4 = PAD, _IMPOSSIBLE, _IMPOSSIBLE, _IMPOSSIBLE
    paths[PAD] = 0
    open_word = _IMPOSSIBLE  # the best path within an unknown word of three characters or more
    for unit in range(PAD, end):
        before2, before, here = chars[codes[unit - 2]], chars[codes[unit - 1]], chars[codes[unit]]
        pair_before = pairs[pair_rows[unit - 1]].weights
        ending = pair_before[PAIR_ENDS_UNKNOWN]

        # Words of four characters or more.
        best = _better(
            _extend(open_word, here[LAST_OF_MANY] + ending), _extend(back4, words[unit, 2])
        )
        if words[unit, _SHORT - 1] != NOT_A_WORD:
            start = unit + 1 - lattice.long_lengths[unit]
            long_word = _extend(_starting_at(paths[start], start), words[unit, _SHORT - 1])
            best = _better(best, long_word)
        opened = _extend(back3, before2[FIRST_OF_MANY] + before[MIDDLE_OF_MANY])
        open_word = _extend(_better(open_word, opened), here[MIDDLE_OF_MANY])

        three = before2[FIRST_OF_THREE] + before[MIDDLE_OF_THREE] + here[LAST_OF_THREE] + ending
        three += choose(words[unit - 1, 0] != NOT_A_WORD, here[SUFFIX], 0)
        best = _better(best, _extend(back3, _known_or(words[unit, 1], three)))

        two = _known_or(words[unit, 0], before[FIRST_OF_TWO] + here[LAST_OF_TWO])
        best = _better(best, _extend(back2, two))

        after, pair_here = chars[codes[unit + 1]], pairs[pair_rows[unit]].weights
        one = before[BEFORE_SINGLE] + here[SINGLE] + after[AFTER_SINGLE]
        one += pair_before[PAIR_INTO_SINGLE] + pair_here[PAIR_FROM_SINGLE]
        best = _better(best, _extend(back1, one))

        after2, pair_after = chars[codes[unit + 2]], pairs[pair_rows[unit + 1]].weights
        cut = before[SECOND_BEFORE_CUT] + here[BEFORE_CUT] + after[AFTER_CUT]
        cut += after2[SECOND_AFTER_CUT] + pair_before[PAIR_BEFORE_CUT]
        cut += pair_here[PAIR_ACROSS_CUT] + pair_after[PAIR_AFTER_CUT]
        paths[unit + 1] = best = _extend(best, cut)
        back1, back2, back3, back4 = _starting_at(best, unit + 1), back1, back2, back3


@inline
def _known_or(lexicon_weight: int, unknown_weight: int) -> int:
    return choose(lexicon_weight != NOT_A_WORD, lexicon_weight, unknown_weight)


@inline
def _better(path: int, other: int) -> int:
    """`max`, in a form that LLVM does not turn into a jump, which would be mispredicted."""
    return choose(path | 1 > other, path, other)


@inline
def _extend(path: int, score: int) -> int:
    return path + (as_int(score) << _START_BITS)


@inline
def _starting_at(path: int, gap: int) -> int:
    return path & ~_START_MASK | gap
