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

# The columns of the clause table: a character's roles, its pair's, and the lexicon words by length.
_PAIR = CHARACTER_ROLES
_WORD = _PAIR + PAIR_ROLES
_WIDTH = _WORD + MAX_LEXICON_WORD + 1
_CONTEXT = 2
_MAX_TERMS = MAX_UNKNOWN + 12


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
    rows = MAX_CLAUSE + 2 * _CONTEXT
    table, gradient = np.zeros(rows * _WIDTH, np.float32), np.zeros(rows * _WIDTH, np.float32)
    present = np.zeros(rows * _WIDTH, np.uint8)
    terms = np.zeros((MAX_CLAUSE * MAX_LEXICON_WORD, _MAX_TERMS), np.int32)
    edges = np.zeros((len(terms), 4), np.int32)
    for clause in range(len(starts)):
        origin, size = starts[clause] - _CONTEXT, ends[clause] - starts[clause] + 2 * _CONTEXT
        for slot in range(size * _WIDTH):
            table[slot] = gradient[slot] = present[slot] = 0
        _gather(parameters, corpus, codes, origin, size, table, present)
        count = _list_edges(corpus.cuts[origin:], size, present, edges, terms)
        if count > 0:
            _find_gradient(edges[:count], terms, size, table, gradient)
            _spread(parameters, corpus, codes, origin, size, gradient, present)


@inline
def _row(features: I32, rows: int, row: int) -> I32:
    width = len(features) // rows
    return features[row * width : (row + 1) * width]


@kernel
def _gather(
    parameters: Parameters,
    corpus: Corpus,
    codes: int,
    origin: int,
    size: int,
    table: F32,
    present: U8,
) -> None:
    for place in range(size):
        unit, slot = origin + place, place * _WIDTH
        for feature in _row(corpus.character_features, codes, corpus.codes[unit]):
            for role in range(CHARACTER_ROLES):
                table[slot + role] += parameters.characters[feature, role]
        if corpus.pair_rows[unit] > 0 and np.random.random() >= PAIR_DROPOUT:
            present[slot + _PAIR] = 1
            for role in range(PAIR_ROLES):
                table[slot + _PAIR + role] = parameters.pairs[corpus.pair_rows[unit], role]
        for found in range(corpus.first_occurrence[unit], corpus.first_occurrence[unit + 1]):
            word = slot + _WORD + corpus.lengths[found]
            present[word] = 1
            for feature in _row(corpus.word_features, len(corpus.lengths), found):
                table[word] += parameters.words[feature, 0]


@kernel
def _list_edges(cuts: U8, size: int, present: U8, edges: I32, terms: I32) -> int:
    """List each candidate word as (start, end, is it right, its number of terms), by end.

    Return 0 if some right word is not among them.
    """
    count, word_start = 0, _CONTEXT
    for end in range(_CONTEXT + 1, size - _CONTEXT + 1):
        missing = cuts[end] == 1
        for start in range(max(_CONTEXT, end - MAX_LEXICON_WORD), end):
            if end - start <= MAX_UNKNOWN or present[(end - 1) * _WIDTH + _WORD + end - start]:
                is_right = cuts[end] == 1 and start == word_start
                missing &= not is_right
                edges[count, 0], edges[count, 1], edges[count, 2] = start, end, is_right
                edges[count, 3] = _list_terms(start, end, present, terms[count])
                count += 1
        if missing:
            return 0
        if cuts[end]:
            word_start = end
    return count


@kernel
def _list_terms(start: int, end: int, present: U8, terms: I32) -> int:
    """The slots of the clause table that sum to the score of a word and the cut after it."""
    length, first, last = end - start, start * _WIDTH, (end - 1) * _WIDTH
    before, after = last - _WIDTH, last + _WIDTH
    terms[0], terms[1] = before + SECOND_BEFORE_CUT, last + BEFORE_CUT
    terms[2], terms[3] = after + AFTER_CUT, after + _WIDTH + SECOND_AFTER_CUT
    terms[4], terms[5] = before + _PAIR + PAIR_BEFORE_CUT, last + _PAIR + PAIR_ACROSS_CUT
    terms[6] = after + _PAIR + PAIR_AFTER_CUT
    if present[last + _WORD + length]:
        terms[7] = last + _WORD + length
        return 8
    if length == 1:
        terms[7], terms[8], terms[9] = before + BEFORE_SINGLE, last + SINGLE, after + AFTER_SINGLE
        terms[10], terms[11] = before + _PAIR + PAIR_INTO_SINGLE, last + _PAIR + PAIR_FROM_SINGLE
        return 12
    if length == 2:
        terms[7], terms[8] = first + FIRST_OF_TWO, last + LAST_OF_TWO
        return 9
    terms[7] = before + _PAIR + PAIR_ENDS_UNKNOWN
    if length == 3:
        terms[8], terms[9] = first + FIRST_OF_THREE, before + MIDDLE_OF_THREE
        terms[10], terms[11] = last + LAST_OF_THREE, last + SUFFIX
        return 12 if present[before + _WORD + 2] else 11
    terms[8], terms[9] = first + FIRST_OF_MANY, last + LAST_OF_MANY
    for middle in range(1, length - 1):
        terms[9 + middle] = first + middle * _WIDTH + MIDDLE_OF_MANY
    return 8 + length


@kernel
def _find_gradient(edges: I32, terms: I32, size: int, table: F32, gradient: F32) -> None:
    """Forward-backward: each word's gradient is whether it is right, less its probability."""
    scores = np.empty(len(edges))
    forward, backward = np.full(size, -np.inf), np.full(size, -np.inf)
    forward[_CONTEXT] = backward[size - _CONTEXT] = 0
    for edge in range(len(edges)):
        start, end = edges[edge, 0], edges[edge, 1]
        scores[edge] = 0 if edges[edge, 2] else MARGIN
        for term in range(edges[edge, 3]):
            scores[edge] += table[terms[edge, term]]
        forward[end] = _log_add(forward[end], forward[start] + scores[edge])
    for edge in range(len(edges) - 1, -1, -1):
        start, end = edges[edge, 0], edges[edge, 1]
        onward = scores[edge] + backward[end]
        backward[start] = _log_add(backward[start], onward)
        slope = edges[edge, 2] - math.exp(forward[start] + onward - forward[size - _CONTEXT])
        if abs(slope) > 1e-4:
            for term in range(edges[edge, 3]):
                gradient[terms[edge, term]] += slope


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
    size: int,
    gradient: F32,
    present: U8,
) -> None:
    for place in range(size):
        unit, slot = origin + place, place * _WIDTH
        for feature in _row(corpus.character_features, codes, corpus.codes[unit]):
            _update(parameters.characters[feature], gradient[slot:])
        if present[slot + _PAIR]:
            _update(parameters.pairs[corpus.pair_rows[unit]], gradient[slot + _PAIR :])
        for found in range(corpus.first_occurrence[unit], corpus.first_occurrence[unit + 1]):
            for feature in _row(corpus.word_features, len(corpus.lengths), found):
                if feature > 0:
                    _update(
                        parameters.words[feature], gradient[slot + _WORD + corpus.lengths[found] :]
                    )


@inline
def _update(row: F32, slopes: F32) -> None:
    roles = len(row) // 2
    for role in range(roles):
        row[roles + role] += slopes[role] * slopes[role]
        row[role] += (
            np.float32(LEARNING_RATE) * slopes[role] / np.sqrt(row[roles + role] + np.float32(1))
        )
