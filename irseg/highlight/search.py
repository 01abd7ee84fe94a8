"""Finding a plan's patterns among the terms of one piece.

The kernel stops after a bounded amount of work, and returns the step from which to go on.
"""

import numpy as np

from irseg.highlight.alignment import NO_HIT, WORD_BITS, scan, trace_minima
from irseg.highlight.differences import spare_difference, spare_other_word
from irseg.highlight.edges import Edges, Vocabulary, belong_together, forget_edges, straddles
from irseg.highlight.hits import (
    Collector,
    add_hit,
    choose_hits,
    is_owned,
    log_hit,
    mark,
    propose_hit,
    settled_length,
)
from irseg.highlight.patterns import (
    CLEAN,
    FAIRLY,
    FIRST,
    LAST,
    MISTYPED,
    PHRASE,
    RUN,
    SCATTER_RANGE,
    SCATTERED,
    SECOND,
    STRADDLING,
    WELL,
    WHOLE,
    Rows,
)
from irseg.highlight.sighting import Sights, sight, spells
from irseg.jit import I32, U8, Bundle, as_int, inline, kernel
from irseg.terms.indexer import Indexer
from irseg.terms.term_list import PART, Terms

# In cells of the edit-distance table, or blocks of them: a few milliseconds.
_STEP_WORK = 1 << 20
_JUDGING_WORK = 32  # for a look at the words around a hit
_ERROR_COST = 0x10000  # more than any hit's length


class Search(Bundle):
    indexer: Indexer
    hits: Collector
    sights: Sights
    edges: Edges

    def __init__(self, indexer: Indexer, hits: Collector) -> None:
        sights = Sights(len(indexer.terms.roles))
        super().__init__(indexer=indexer, hits=hits, sights=sights, edges=Edges(indexer))


@kernel
def find_hits(
    search: Search,
    vocabulary: Vocabulary,
    patterns: Rows,
    symbols: I32,
    spelling: I32,
    found: U8,
    count: int,
    step: int,
    stop: int,
) -> int:
    """Take a step for each pattern in each of the `TURNS`.

    `count` is that of the indexer's terms, and `found` tells how well each row has been found.
    """
    rows, work, longest, highest, has_phrases = len(patterns), 0, 0, 0, False
    for pattern in patterns:
        has_phrases |= pattern.kind == PHRASE
        if pattern.kind != PHRASE:
            longest = max(longest, pattern.size)
            for symbol in symbols[pattern.first : pattern.first + pattern.size]:
                highest = max(highest, symbol)
    starts, parts, listed = sight(search.sights, spelling, search.indexer.terms, count, has_phrases)
    for sighting in range(parts):
        highest = max(highest, search.sights.parts.symbols[sighting])
    masks = np.zeros((highest + 1) * (longest // WORD_BITS + 1), np.int64)
    column, progress = np.empty(longest + 2, np.int64), search.hits.progress[0]
    seen = search.sights.parts
    forget_edges(search.edges, progress.origin, as_int(search.indexer.counts[0]))
    while step < stop and work < _STEP_WORK:
        row, turn = step % rows, step // rows
        pattern, step = patterns[row], step + 1
        own, size = symbols[pattern.first : pattern.first + pattern.size], as_int(pattern.size)
        if turn == LAST and pattern.scatters and not found[row]:
            work, progress.way = work + parts * size * _JUDGING_WORK, SCATTERED
            _add_scattered(search, vocabulary, own, parts, pattern.share)
        if turn == LAST and pattern.errors and not found[row]:
            limit, progress.way = as_int(pattern.errors), MISTYPED
            work += min(parts * (limit + 1), count) * size
            if size <= parts + limit and scan(own, limit, seen, parts, masks, column) != NO_HIT:
                trace_minima(own, limit, seen, parts, column)
                # Where each run stands intact, the whole query may not bring in a variant of one.
                is_intact = pattern.kind == WHOLE and _has_every_run(patterns, found)
                _propose_minima(search, vocabulary, own, spelling, parts, is_intact)
            frontier = _frontier(
                search.indexer.terms, count, settled_length(search.hits), size + limit
            )
            choose_hits(search.hits, row, frontier, pattern.share)
        may_straddle = pattern.kind != PHRASE and pattern.turn == FIRST and 1 < size <= STRADDLING
        if turn == pattern.turn:
            is_due = turn == FIRST or found[pattern.unless] <= LAST - turn
        else:
            is_due = turn == SECOND and may_straddle and found[row] == FAIRLY
        if not is_due:
            continue
        progress.way = pattern.way
        if pattern.kind == PHRASE:
            work += listed * size
            has_hit = _add_phrases(search, vocabulary, own, spelling, starts, listed, pattern.share)
            level = (LAST - turn) * has_hit
        else:
            work, level = work + parts * (size // WORD_BITS + 1 + _JUDGING_WORK * may_straddle), 0
            if size <= parts and scan(own, as_int(0), seen, parts, masks, column) == 0:
                is_choosy = may_straddle and turn == FIRST
                level = _add_exact_hits(search, vocabulary, parts, size, pattern.share, is_choosy)
        # A hit rules out only later turns, or the order within one would show.
        found[pattern.proves] = max(found[pattern.proves], min(level, LAST - turn))
    return step


@inline
def _has_every_run(patterns: Rows, found: U8) -> bool:
    missing = 0
    for row in range(len(patterns)):
        missing += patterns[row].kind == RUN and not found[row]
    return missing == 0


@inline
def _add_exact_hits(
    search: Search, vocabulary: Vocabulary, count: int, size: int, share: int, is_choosy: bool
) -> int:
    """Return how well the pattern was found. If it `is_choosy`, hits that straddle are left."""
    seen, terms, level = search.sights.parts, search.indexer.terms, 0
    for last in range(count):
        if seen.errors[last] == 0 and is_owned(search.hits, terms.ends[seen.tokens[last]]):
            first, final = as_int(seen.tokens[last + 1 - size]), as_int(seen.tokens[last])
            # Hits that overlap, as in 哈哈哈, are no accident of two words.
            may_be_chance = is_choosy and seen.errors[last - 1] != 0
            may_be_chance &= last + 1 == count or seen.errors[last + 1] != 0
            if may_be_chance and _straddles(search, vocabulary, first, final):
                level = max(level, FAIRLY)
            else:
                add_hit(search.hits, terms.starts[first], terms.ends[final], share)
                level = WELL
    return level


@inline
def _straddles(search: Search, vocabulary: Vocabulary, first: int, last: int) -> bool:
    """For the stretch from one term to another. Only their parts say where that is."""
    terms = search.indexer.terms
    while not terms.roles[first] & PART:
        first += 1
    while not terms.roles[last] & PART:
        last += 1
    start, end = as_int(terms.text.starts[first]), as_int(terms.text.ends[last])
    return straddles(search.edges, vocabulary, start, end)


@kernel
def _add_phrases(
    search: Search,
    vocabulary: Vocabulary,
    phrase: I32,
    spelling: I32,
    starts: I32,
    count: int,
    share: int,
) -> bool:
    sights, terms, has_any = search.sights, search.indexer.terms, False
    for first in range(count):
        position, matched, at = terms.positions[sights.terms[first]], 0, first
        while matched < len(phrase) and at < count:
            term, symbol = as_int(sights.terms[at]), as_int(phrase[matched])
            if terms.positions[term] > position + matched or (matched == 0 and at > first):
                break
            if terms.positions[term] == position + matched:
                is_prefixed = symbol < 0 and spells(spelling, starts, symbol, terms, term)
                matched += is_prefixed or symbol == sights.term_symbols[at]
            at += 1
        one, last = as_int(sights.terms[first]), as_int(sights.terms[at - 1])
        if matched < len(phrase) or not is_owned(search.hits, terms.ends[last]):
            continue
        if not (search.hits.progress[0].way & CLEAN and _straddles(search, vocabulary, one, last)):
            add_hit(search.hits, terms.starts[one], terms.ends[last], share)
            has_any = True
    return has_any


@kernel
def _add_scattered(
    search: Search, vocabulary: Vocabulary, word: I32, count: int, share: int
) -> None:
    """Add each character that has all the others shortly before it, and the nearest of those."""
    seen, terms, nearest = search.sights.parts, search.indexer.terms, np.empty(len(word), np.int64)
    nearest[:], places = -1, np.empty(len(word), np.int32)
    for last in range(count):
        # Each sighting takes the place of the oldest of its kind, as a character may come twice.
        oldest = -1
        for place in range(len(word)):
            if word[place] == seen.symbols[last] and (
                oldest < 0 or nearest[place] < nearest[oldest]
            ):
                oldest = place
        if oldest < 0:
            continue
        nearest[oldest] = last
        first = nearest.min()
        is_near = first >= 0 and seen.places[last] - seen.places[first] < SCATTER_RANGE
        if not (is_near and is_owned(search.hits, terms.ends[seen.tokens[last]])):
            continue
        for place in range(len(word)):
            places[place] = terms.text.starts[seen.tokens[nearest[place]]]
        if belong_together(search.edges, vocabulary, places):
            for sighting in nearest:
                term = seen.tokens[sighting]
                mark(search.hits, terms.starts[term], terms.ends[term], share)
            if nearest[0] == first and nearest[len(word) - 1] == last:
                start, end = terms.starts[seen.tokens[first]], terms.ends[seen.tokens[last]]
                log_hit(search.hits, as_int(start), as_int(end), share)


@inline
def _propose_minima(
    search: Search, vocabulary: Vocabulary, pattern: I32, spelling: I32, count: int, is_intact: bool
) -> None:
    """Those with the fewest errors are preferred, and then the longest."""
    seen, terms, hits = search.sights.parts, search.indexer.terms, search.hits
    examined = 0  # Hits overlap, and what lies between two sightings need be looked at only once.
    for last in range(count):
        errors, end = seen.errors[last], terms.ends[seen.tokens[last]]
        if errors == NO_HIT or not is_owned(hits, end):
            continue
        first = seen.firsts[last]
        length = seen.places[last] - seen.places[first] + 1
        if not is_intact or length - errors == len(pattern):
            propose_hit(hits, terms.starts[seen.tokens[first]], end, errors * _ERROR_COST - length)
            for gap in range(max(first, examined), last):
                before, after = as_int(seen.tokens[gap]), as_int(seen.tokens[gap + 1])
                spare_difference(search.indexer.model, spelling, terms, before, after, hits)
            examined = last
            for sighting, side in (as_int(first), -1), (as_int(last), 1):
                if seen.symbols[sighting] != pattern[0 if side < 0 else len(pattern) - 1]:
                    term = as_int(seen.tokens[sighting])
                    spare_other_word(search.edges, vocabulary, spelling, term, side, hits)


@inline
def _frontier(terms: Terms, count: int, settled: int, longest: int) -> int:
    """The least start of a hit of up to `longest` parts that ends after `settled`."""
    for term in range(count - 1, -1, -1):
        if terms.roles[term] & PART and terms.ends[term] <= settled:
            longest -= 1
            if longest == 0:
                return as_int(terms.starts[term])
    return 0
