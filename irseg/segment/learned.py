"""The learned method: the best path through a lattice of words (a semi-Markov CRF).

A path scores each of its cuts and each of its words. A cut is scored by the four characters and
three pairs around it. A lexicon word carries one weight, into which training has folded all that
is known of it. Any other span competes as an unknown word, scored by its characters.
"""

from typing import Annotated

import numpy as np

from irseg.jit import I16, U8, U16, U32, Array, Bundle, as_int, choose, inline, kernel
from irseg.jit.lanes import (
    LANES,
    NOTHING,
    add_picked,
    load_8_bytes,
    load_16_shorts,
    store_lanes,
    zero_lanes,
)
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

# What is scored at a unit: an unknown word of one, two or three units that ends with it; a longer
# one that it makes three long, goes on with or ends; its being a suffix; and a cut after it.
_ONE, _TWO, _THREE, _OPENS, _GOES_ON, _ENDS, _SUFFIX, _CUT = range(LANES)
_ = NOTHING
# Which weight of each character and pair around that unit goes into each of those scores.
_SECOND_BEFORE = (_, _, FIRST_OF_THREE, FIRST_OF_MANY, _, _, _, _)
_BEFORE = (BEFORE_SINGLE, FIRST_OF_TWO, MIDDLE_OF_THREE, MIDDLE_OF_MANY, _, _, _, SECOND_BEFORE_CUT)
_HERE = (SINGLE, LAST_OF_TWO, LAST_OF_THREE, _, MIDDLE_OF_MANY, LAST_OF_MANY, SUFFIX, BEFORE_CUT)
_AFTER = (AFTER_SINGLE, _, _, _, _, _, _, AFTER_CUT)
_SECOND_AFTER = (_, _, _, _, _, _, _, SECOND_AFTER_CUT)
_PAIR_BEFORE = (PAIR_INTO_SINGLE, _, PAIR_ENDS_UNKNOWN, _, _, PAIR_ENDS_UNKNOWN, _, PAIR_BEFORE_CUT)
_PAIR_HERE = (PAIR_FROM_SINGLE, _, _, _, _, _, _, PAIR_ACROSS_CUT)
_PAIR_AFTER = (_, _, _, _, _, _, _, PAIR_AFTER_CUT)


class Lattice(Bundle):
    """Scratch space, indexed by unit."""

    pair_rows: U32  # of the pair that starts here
    scores: Annotated[Array, np.dtype(("<i2", LANES))]
    words: Annotated[Array, np.dtype(("<i2", _SHORT))]  # ending here: lengths 2, 3, 4, and more
    long_lengths: I16
    paths: Annotated[Array, np.dtype("<i8")]

    def __init__(self, size: int) -> None:
        super().__init__(
            **self.allocate(pair_rows=size, scores=size, words=size, long_lengths=size, paths=size)
        )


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
    _score_units(weights, codes, end, lattice)
    _find_paths(end, lattice)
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
def _score_units(weights: Weights, codes: U16, end: int, lattice: Lattice) -> None:
    """Each character and pair is read once, and adds to the scores of the five units around it."""
    far_back = back = here = ahead = zero_lanes()
    for unit in range(PAD - 2, end + 2):
        character = load_16_shorts(weights.characters, codes[unit])
        pair = load_8_bytes(weights.pairs, lattice.pair_rows[unit - 1])
        done = add_picked(add_picked(far_back, character, _SECOND_AFTER), pair, _PAIR_AFTER)
        store_lanes(lattice.scores, unit - 2, done)
        far_back = add_picked(add_picked(back, character, _AFTER), pair, _PAIR_HERE)
        back = add_picked(add_picked(here, character, _HERE), pair, _PAIR_BEFORE)
        here = add_picked(ahead, character, _BEFORE)
        ahead = add_picked(zero_lanes(), character, _SECOND_BEFORE)


@inline
def _find_paths(end: int, lattice: Lattice) -> None:
    """Viterbi's algorithm. `paths[gap]` is the best way to cut the text up to that gap."""
    words, scores, paths = lattice.words, lattice.scores, lattice.paths
    # The best paths up to the last four gaps, each marked with its gap as the next word's start.
    back1, back2, back3, back4 = PAD, _IMPOSSIBLE, _IMPOSSIBLE, _IMPOSSIBLE
    paths[PAD] = 0
    open_word = _IMPOSSIBLE  # the best path within an unknown word of three characters or more
    for unit in range(PAD, end):
        # Words of four characters or more.
        best = _better(_extend(open_word, scores[unit, _ENDS]), _extend(back4, words[unit, 2]))
        if words[unit, _SHORT - 1] != NOT_A_WORD:
            start = unit + 1 - lattice.long_lengths[unit]
            long_word = _extend(_starting_at(paths[start], start), words[unit, _SHORT - 1])
            best = _better(best, long_word)
        opened = _extend(back3, scores[unit, _OPENS])
        open_word = _extend(_better(open_word, opened), scores[unit, _GOES_ON])

        suffix = choose(words[unit - 1, 0] != NOT_A_WORD, scores[unit, _SUFFIX], 0)
        three = _known_or(words[unit, 1], scores[unit, _THREE] + suffix)
        best = _better(best, _extend(back3, three))
        best = _better(best, _extend(back2, _known_or(words[unit, 0], scores[unit, _TWO])))
        best = _better(best, _extend(back1, scores[unit, _ONE]))
        paths[unit + 1] = best = _extend(best, scores[unit, _CUT])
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
