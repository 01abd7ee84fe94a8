"""AdaGrad for the semi-Markov CRF that `segment.learned` decodes.

The corpus is taken a clause at a time. The weights that a clause touches are gathered into a small
table with a row for each unit, the gradient is found there, and then it is spread back.
"""

import math
from typing import Annotated

import numpy as np

from irseg.jit import F32, I32, I64, U8, U16, Array, Bundle, inline, kernel
from irseg.model.weights import (
    AFTER_CUT,
    AFTER_SINGLE,
    BEFORE_CUT,
    BEFORE_SINGLE,
    CHARACTER_ROLES,
    FIRST_OF_MANY,
    FIRST_OF_THREE,
    FIRST_OF_TWO,
    LAST_OF_MANY,
    LAST_OF_THREE,
    LAST_OF_TWO,
    MIDDLE_OF_MANY,
    MIDDLE_OF_THREE,
    PAIR_ACROSS_CUT,
    PAIR_AFTER_CUT,
    PAIR_BEFORE_CUT,
    PAIR_ENDS_UNKNOWN,
    PAIR_FROM_SINGLE,
    PAIR_INTO_SINGLE,
    PAIR_ROLES,
    SECOND_AFTER_CUT,
    SECOND_BEFORE_CUT,
    SINGLE,
    SUFFIX,
)
from irseg.segment.sizes import MAX_LEXICON_WORD

LEARNING_RATE = 0.07
# Hiding pairs at random makes the lexicon carry more, which is what new domains need.
PAIR_DROPOUT = 0.3
# A wrong word starts this far ahead, so that right answers have to win clearly.
MARGIN = 1.0
MAX_CLAUSE = 256
MAX_UNKNOWN = 9  # longer unknown words are too rare to learn from

_CONTEXT = 2  # units on each side of a clause, which its words' scores can see
_NEGLIGIBLE = 1e-4  # Most words are this unlikely, and their slopes are not worth adding.
_NO_WORD = -1

# The clause table has a row for each unit. Its columns are the roles of the character, those of the
# pair that starts there, and by length the lexicon words that end there.
_PAIR = CHARACTER_ROLES
_WORD = _PAIR + PAIR_ROLES
_WIDTH = _WORD + MAX_LEXICON_WORD + 1
Table = Annotated[Array, np.dtype(("<f4", _WIDTH))]
# Of the same shape: whether a unit has a pair, at _PAIR, and a lexicon word of each length.
Present = Annotated[Array, np.dtype(("?", _WIDTH))]


class Parameters(Bundle):
    """Weights, with the sums of squared gradients in the second half of each row."""

    characters: Annotated[Array, np.dtype(("<f4", 2 * CHARACTER_ROLES))]
    pairs: Annotated[Array, np.dtype(("<f4", 2 * PAIR_ROLES))]
    words: Annotated[Array, np.dtype(("<f4", 2))]


class Corpus(Bundle):
    codes: U16
    cuts: U8
    pair_rows: I32  # by unit
    first_occurrence: I32  # by unit: the first of the lexicon words that end with it
    lengths: I32  # by occurrence
    word_features: I32  # a row for each occurrence, flattened
    character_features: I32  # a row for each code, flattened


@kernel
def train_clauses(
    parameters: Parameters, corpus: Corpus, starts: I64, ends: I64, codes: int, seed: int
) -> None:
    np.random.seed(seed)
    for clause in range(len(starts)):
        origin, size = starts[clause] - _CONTEXT, ends[clause] - starts[clause] + 2 * _CONTEXT
        weights, present = _gather(parameters, corpus, codes, origin, size)
        right_starts = _right_starts(corpus.cuts[origin : origin + size])
        if _can_be_right(right_starts, present):
            gradient = _find_gradient(weights, present, right_starts)
            _spread(parameters, corpus, codes, origin, gradient, present)


@inline
def _row(features: I32, rows: int, row: int) -> I32:
    width = len(features) // rows
    return features[row * width : (row + 1) * width]


@kernel
def _gather(
    parameters: Parameters, corpus: Corpus, codes: int, origin: int, size: int
) -> tuple[Table, Present]:
    weights, present = np.zeros((size, _WIDTH), np.float32), np.zeros((size, _WIDTH), np.bool_)
    for place in range(size):
        unit = origin + place
        for feature in _row(corpus.character_features, codes, corpus.codes[unit]):
            for role in range(CHARACTER_ROLES):
                weights[place, role] += parameters.characters[feature, role]
        if corpus.pair_rows[unit] > 0 and np.random.random() >= PAIR_DROPOUT:
            present[place, _PAIR] = True
            for role in range(PAIR_ROLES):
                weights[place, _PAIR + role] = parameters.pairs[corpus.pair_rows[unit], role]
        for found in range(corpus.first_occurrence[unit], corpus.first_occurrence[unit + 1]):
            word = _WORD + corpus.lengths[found]
            present[place, word] = True
            for feature in _row(corpus.word_features, len(corpus.lengths), found):
                weights[place, word] += parameters.words[feature, 0]
    return weights, present


@inline
def _right_starts(cuts: U8) -> I64:
    """By gap, the start of the corpus's word that ends there."""
    starts, start = np.full(len(cuts), _NO_WORD), _CONTEXT
    for end in range(_CONTEXT + 1, len(cuts) - _CONTEXT + 1):
        if cuts[end]:
            starts[end], start = start, end
    return starts


@inline
def _can_be_right(right_starts: I64, present: Present) -> bool:
    for end, start in enumerate(right_starts):
        if start != _NO_WORD and not _is_candidate(present, start, end):
            return False
    return True


@inline
def _is_candidate(present: Present, start: int, end: int) -> bool:
    length = end - start
    if length <= MAX_UNKNOWN:
        return True
    return length <= MAX_LEXICON_WORD and present[end - 1, _WORD + length]


@kernel
def _find_gradient(weights: Table, present: Present, right_starts: I64) -> Table:
    """Forward-backward: each word's slope is whether it is right, less its probability."""
    size = len(weights)
    opening, close = _CONTEXT, size - _CONTEXT
    scores = np.empty((size, MAX_LEXICON_WORD + 1))  # by end and length
    # By gap, the log of the summed weight of all paths up to it, and of all paths on from it.
    forward, backward = np.full(size, -np.inf), np.full(size, -np.inf)
    forward[opening] = backward[close] = 0
    for end in range(opening + 1, close + 1):
        for start in range(max(opening, end - MAX_LEXICON_WORD), end):
            if _is_candidate(present, start, end):
                score = _sum_terms(weights, present, start, end, 0.0)
                score += 0.0 if start == right_starts[end] else MARGIN
                scores[end, end - start] = score
                forward[end] = _log_add(forward[end], forward[start] + score)
    gradient = np.zeros((size, _WIDTH), np.float32)
    for end in range(close, opening, -1):
        for start in range(end - 1, max(opening, end - MAX_LEXICON_WORD) - 1, -1):
            if _is_candidate(present, start, end):
                onward = scores[end, end - start] + backward[end]
                backward[start] = _log_add(backward[start], onward)
                probability = math.exp(forward[start] + onward - forward[close])
                slope = (start == right_starts[end]) - probability
                if abs(slope) > _NEGLIGIBLE:
                    _sum_terms(gradient, present, start, end, slope)
    return gradient


@inline
def _sum_terms(table: Table, present: Present, start: int, end: int, step: float) -> float:
    """Add `step` to each cell that scores a word or the cut after it, and return their sum.

    So one list of terms gives a word's score from the weights, and adds its slope to the gradient.
    """

    def term(place: int, column: int) -> float:
        if step:
            table[place, column] += step
        return np.float64(table[place, column])

    length, before, last, after = end - start, end - 2, end - 1, end
    cut = term(before, SECOND_BEFORE_CUT) + term(last, BEFORE_CUT)
    cut += term(after, AFTER_CUT) + term(after + 1, SECOND_AFTER_CUT)
    cut += term(before, _PAIR + PAIR_BEFORE_CUT) + term(last, _PAIR + PAIR_ACROSS_CUT)
    cut += term(after, _PAIR + PAIR_AFTER_CUT)
    if present[last, _WORD + length]:
        word = term(last, _WORD + length)
    elif length == 1:
        word = term(before, BEFORE_SINGLE) + term(last, SINGLE) + term(after, AFTER_SINGLE)
        word += term(before, _PAIR + PAIR_INTO_SINGLE) + term(last, _PAIR + PAIR_FROM_SINGLE)
    elif length == 2:
        word = term(start, FIRST_OF_TWO) + term(last, LAST_OF_TWO)
    elif length == 3:
        word = term(start, FIRST_OF_THREE) + term(before, MIDDLE_OF_THREE)
        word += term(last, LAST_OF_THREE) + term(before, _PAIR + PAIR_ENDS_UNKNOWN)
        if present[before, _WORD + 2]:
            word += term(last, SUFFIX)
    else:
        word = term(start, FIRST_OF_MANY) + term(last, LAST_OF_MANY)
        word += term(before, _PAIR + PAIR_ENDS_UNKNOWN)
        for middle in range(start + 1, last):
            word += term(middle, MIDDLE_OF_MANY)
    return cut + word


@inline
def _log_add(first: float, second: float) -> float:
    high, low = max(first, second), min(first, second)
    return high if high - low > 20 else high + math.log1p(math.exp(low - high))


@kernel
def _spread(
    parameters: Parameters,
    corpus: Corpus,
    codes: int,
    origin: int,
    gradient: Table,
    present: Present,
) -> None:
    for place in range(len(gradient)):
        unit, slopes = origin + place, gradient[place]
        for feature in _row(corpus.character_features, codes, corpus.codes[unit]):
            _update(parameters.characters[feature], slopes)
        if present[place, _PAIR]:
            _update(parameters.pairs[corpus.pair_rows[unit]], slopes[_PAIR:])
        for found in range(corpus.first_occurrence[unit], corpus.first_occurrence[unit + 1]):
            for feature in _row(corpus.word_features, len(corpus.lengths), found):
                if feature > 0:
                    _update(parameters.words[feature], slopes[_WORD + corpus.lengths[found] :])


@inline
def _update(row: F32, slopes: F32) -> None:
    roles = len(row) // 2
    for role in range(roles):
        row[roles + role] += slopes[role] * slopes[role]
        row[role] += (
            np.float32(LEARNING_RATE) * slopes[role] / np.sqrt(row[roles + role] + np.float32(1))
        )
