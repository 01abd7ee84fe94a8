"""Finding a plan's patterns among the terms of one piece.

The kernel stops after a bounded amount of work, and returns the step from which to go on.
"""

import numpy as np

from irseg.highlight.alignment import NO_HIT, WORD_BITS, scan, trace_minima
from irseg.highlight.differences import spare_difference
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
    ALWAYS,
    MISTYPED,
    PHRASE,
    RUN,
    SCATTER_RANGE,
    SCATTERED,
    WHOLE,
    Rows,
)
from irseg.highlight.sighting import Sights, sight, spells
from irseg.jit import I32, U8, Bundle, as_int, inline, kernel
from irseg.terms.indexer import Indexer
from irseg.terms.term_list import PART, Terms

# In cells of the edit-distance table, or blocks of them: a few milliseconds.
_STEP_WORK = 1 << 20
_ERROR_COST = 0x10000  # more than any hit's length


class Search(Bundle):
    indexer: Indexer
    hits: Collector
    sights: Sights

    def __init__(self, indexer: Indexer, hits: Collector) -> None:
        super().__init__(indexer=indexer, hits=hits, sights=Sights(len(indexer.terms.roles)))


@kernel
def find_hits(
    search: Search,
    patterns: Rows,
    symbols: I32,
    spelling: I32,
    count: int,
    found: U8,
    step: int,
    stop: int,
) -> int:
    """Take a step for each pattern's exact hits, then one for each that depends on those.

    `count` is that of the indexer's terms, and `found` tells which rows have an exact hit.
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
    while step < stop and work < _STEP_WORK:
        row, is_late = step % rows, step >= rows
        pattern, step = patterns[row], step + 1
        own, size = symbols[pattern.first : pattern.first + pattern.size], as_int(pattern.size)
        if is_late and pattern.scatters and not found[row]:
            work, progress.way = work + parts * size, SCATTERED
            _add_scattered(search, own, parts, pattern.share)
        if is_late and pattern.errors and not found[row]:
            limit, progress.way = as_int(pattern.errors), MISTYPED
            work += min(parts * (limit + 1), count) * size
            seen = search.sights.parts
            if size <= parts + limit and scan(own, limit, seen, parts, masks, column) != NO_HIT:
                trace_minima(own, limit, seen, parts, column)
                # Where each run stands intact, the whole query may not bring in a variant of one.
                is_intact = pattern.kind == WHOLE and _has_every_run(patterns, found)
                _propose_minima(search, spelling, parts, size if is_intact else 0)
            frontier = _frontier(
                search.indexer.terms, count, settled_length(search.hits), size + limit
            )
            choose_hits(search.hits, row, frontier, pattern.share)
        elif is_late == (pattern.unless != ALWAYS) and not (is_late and found[pattern.unless]):
            progress.way = pattern.way
            if pattern.kind == PHRASE:
                work += listed * size
                has_hit = _add_phrases(search, own, spelling, starts, listed, pattern.share)
            else:
                work += parts * (size // WORD_BITS + 1)
                seen = search.sights.parts
                has_hit = size <= parts and scan(own, as_int(0), seen, parts, masks, column) == 0
                has_hit = has_hit and _add_exact_hits(search, parts, size, pattern.share)
            # What is sought late may not rule out other things that are, or their order would show.
            if has_hit and not is_late:
                found[pattern.proves] = 1
    return step


@inline
def _has_every_run(patterns: Rows, found: U8) -> bool:
    missing = 0
    for row in range(len(patterns)):
        missing += patterns[row].kind == RUN and not found[row]
    return missing == 0


@inline
def _add_exact_hits(search: Search, count: int, size: int, share: int) -> bool:
    seen, terms, has_any = search.sights.parts, search.indexer.terms, False
    for last in range(count):
        end = terms.ends[seen.tokens[last]]
        if seen.errors[last] == 0 and is_owned(search.hits, end):
            add_hit(search.hits, terms.starts[seen.tokens[last + 1 - size]], end, share)
            has_any = True
    return has_any


@kernel
def _add_phrases(
    search: Search, phrase: I32, spelling: I32, starts: I32, count: int, share: int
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
        end = terms.ends[sights.terms[at - 1]]
        if matched == len(phrase) and is_owned(search.hits, end):
            add_hit(search.hits, terms.starts[sights.terms[first]], end, share)
            has_any = True
    return has_any


@kernel
def _add_scattered(search: Search, word: I32, count: int, share: int) -> None:
    """Add each character that has all the others shortly before it, and the nearest of those."""
    seen, terms, nearest = search.sights.parts, search.indexer.terms, np.empty(len(word), np.int64)
    nearest[:] = -1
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
        if is_near and is_owned(search.hits, terms.ends[seen.tokens[last]]):
            for sighting in nearest:
                term = seen.tokens[sighting]
                mark(search.hits, terms.starts[term], terms.ends[term], share)
            if nearest[0] == first and nearest[len(word) - 1] == last:
                start, end = terms.starts[seen.tokens[first]], terms.ends[seen.tokens[last]]
                log_hit(search.hits, as_int(start), as_int(end), share)


@inline
def _propose_minima(search: Search, spelling: I32, count: int, intact_size: int) -> None:
    """Those with the fewest errors are preferred, and then the longest."""
    seen, terms, hits = search.sights.parts, search.indexer.terms, search.hits
    examined = 0  # Hits overlap, and what lies between two sightings need be looked at only once.
    for last in range(count):
        errors, end = seen.errors[last], terms.ends[seen.tokens[last]]
        if errors == NO_HIT or not is_owned(hits, end):
            continue
        first = seen.firsts[last]
        length = seen.places[last] - seen.places[first] + 1
        if intact_size == 0 or length - errors == intact_size:
            propose_hit(hits, terms.starts[seen.tokens[first]], end, errors * _ERROR_COST - length)
            for gap in range(max(first, examined), last):
                before, after = as_int(seen.tokens[gap]), as_int(seen.tokens[gap + 1])
                spare_difference(search.indexer.model, spelling, terms, before, after, hits)
            examined = last


@inline
def _frontier(terms: Terms, count: int, settled: int, longest: int) -> int:
    """The least start of a hit of up to `longest` parts that ends after `settled`."""
    for term in range(count - 1, -1, -1):
        if terms.roles[term] & PART and terms.ends[term] <= settled:
            longest -= 1
            if longest == 0:
                return as_int(terms.starts[term])
    return 0
