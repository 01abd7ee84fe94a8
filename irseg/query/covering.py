"""Covering ambiguity: the longer words that contain a query word, as 中国科学院 does 科学院."""

import math

import numpy as np

from irseg.jit import F32, I32, as_int, inline, kernel
from irseg.jit.cpython import UCS4, copy_code_points, new_list, new_string, set_item, string_length
from irseg.model.covering import CANDIDATES, CHAR_BITS, SEPARATOR, CoveringIndex
from irseg.model.statistics import Statistics, mutual_information
from irseg.text.alphabet import DIGIT, LETTER, Alphabet, code_of, kind_of
from irseg.trie.cells import NOT_A_WORD, Cells, root_for, step

# The weight of a covering word that falls apart freely at the query word's ends.
TOP_WEIGHT = 0.2
# The mutual information, in bits, at which a gap halves that weight, and how gradually it does.
TIGHT, TIGHT_SCALE = 8.0, 3.0


@kernel
def covering_words(
    alphabet: Alphabet, statistics: Statistics, index: CoveringIndex, word: str, weights: F32
) -> object:
    """The words that contain a folded word. `weights` must hold CANDIDATES numbers."""
    length, spelling = string_length(word), index.spelling
    query, spans = np.empty(length + 1, np.int32), np.empty((CANDIDATES, 2), np.int64)
    copy_code_points(word, query.ctypes, len(query), 0)
    places = index.by_character if length == 1 else index.by_pair
    key, count = _key(query, 0, length), 0
    for entry in range(_first_not_below(spelling, places, key, length), len(places)):
        first = start = as_int(places[entry])
        stop = end = first + length
        if count == CANDIDATES or _key(spelling, first, length) != key:
            break
        if _stands_at(alphabet, query[:length], spelling, first):
            while spelling[start - 1] != SEPARATOR:
                start -= 1
            while spelling[end] != SEPARATOR:
                end += 1
            if end - start > length:
                spans[count, 0], spans[count, 1] = start, end
                cover = spelling[start:end]
                weights[count] = _weight(alphabet, statistics, cover, first - start, stop - start)
                count += 1
    found = new_list(count)
    for number in range(count):
        start, end = spans[number, 0], spans[number, 1]
        set_item(found, number, new_string(UCS4, spelling[start:].ctypes, end - start))
    return found


@inline
def _key(chars: I32, at: int, length: int) -> int:
    return as_int(chars[at]) << CHAR_BITS | (as_int(chars[at + 1]) if length > 1 else 0)


@inline
def _first_not_below(spelling: I32, places: I32, key: int, length: int) -> int:
    low, high = 0, len(places)
    while low < high:
        middle = (low + high) // 2
        if _key(spelling, places[middle], length) < key:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def _stands_at(alphabet: Alphabet, query: I32, spelling: I32, first: int) -> bool:
    """Whether the query is spelt there, other than inside a run of letters or digits."""
    for at in range(len(query)):
        if spelling[first + at] != query[at]:
            return False
    for gap in first, first + len(query):
        kind = kind_of(alphabet, spelling[gap])
        if (kind == LETTER or kind == DIGIT) and kind == kind_of(alphabet, spelling[gap - 1]):
            return False
    return True


@kernel
def _weight(alphabet: Alphabet, statistics: Statistics, cover: I32, first: int, stop: int) -> float:
    """The looser the gaps that cut `cover[first:stop]` out, the higher the weight.

    A word that crosses one of those gaps is a rival reading. Its own edge then lies inside the
    query word, and the weight falls towards zero if that gap is the looser one: 中华/人民.
    """
    weight = TOP_WEIGHT
    for gap in first, stop:
        if 0 < gap < len(cover):
            information = _information(alphabet, statistics, cover, gap)
            weight *= _logistic((TIGHT - information) / TIGHT_SCALE)
            loosest = math.inf
            for inner in range(first + 1, stop):
                if _is_crossed(alphabet, statistics.cells, cover, inner, gap):
                    loosest = min(loosest, _information(alphabet, statistics, cover, inner))
            weight *= _logistic(loosest - information)
    return weight


@kernel
def _is_crossed(alphabet: Alphabet, cells: Cells, cover: I32, edge: int, gap: int) -> bool:
    """Whether a word with one end at `edge` spans `gap`."""
    for start in range(edge, edge + 1) if edge < gap else range(gap):
        cell = root_for(code_of(alphabet, cover[start + 1]))
        for last in range(start, len(cover) if edge < gap else edge):
            cell, exists = step(cells, cell, code_of(alphabet, cover[last]))
            if not exists:
                break
            if cells[cell].value != NOT_A_WORD and last >= max(gap, edge - 1):
                return True
    return False


@kernel
def _information(alphabet: Alphabet, statistics: Statistics, chars: I32, gap: int) -> float:
    before, after = code_of(alphabet, chars[gap - 1]), code_of(alphabet, chars[gap])
    return mutual_information(statistics.counts, before, after)


@inline
def _logistic(value: float) -> float:
    return 1 / (1 + math.exp(-value))
