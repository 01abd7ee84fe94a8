"""Finding a query's patterns in the tokens or the syllables of one piece.

The kernels stop after a bounded amount of work, and return the step from which to go on.
"""

import math

import numpy as np

from irseg.highlight.alignment import NO_HIT, WORD_BITS, Sightings, scan, trace_minima
from irseg.highlight.hits import (
    PIECE,
    Collector,
    add_hit,
    choose_hits,
    is_owned,
    propose_hit,
    settled_length,
)
from irseg.highlight.pinyin import spelling_end
from irseg.highlight.query import MAX_PATTERN_TEXT, PART, PATTERN, SYNONYM, WHOLE, WORD, Patterns
from irseg.highlight.tokens import KEYS, STOP, Tokens
from irseg.jit import I32, I64, U8, U16, Bundle, as_int, inline, kernel
from irseg.model.readings import Readings

# The source's least similarity, exp(-e / (m - e)), for patterns of under five tokens and the rest.
SHORT_PATTERN, SHORT_SIMILARITY, SIMILARITY = 5, 0.7, 0.54

_SENTENCE_JUMP = 1 << 20  # more than any pattern's errors
# In cells of the edit-distance table, or blocks of them: a few milliseconds.
_STEP_WORK = 1 << 19
_ERROR_COST = 0x10000  # more than any hit's length


class Search(Bundle):
    hits: Collector
    seen: Sightings
    table: U16  # by key: which of the query's tokens has it; zero between calls
    symbols: I32  # the query's tokens, as the table numbers them
    masks: I64
    column: I64

    def __init__(self, hits: Collector) -> None:
        size = MAX_PATTERN_TEXT + 2
        super().__init__(
            hits=hits,
            seen=Sightings(PIECE),
            table=np.zeros(KEYS, np.uint16),
            masks=np.zeros(size * (size // WORD_BITS + 1), np.int64),
            **self.allocate(symbols=size, column=size),
        )


@inline
def allowed_errors(size: int) -> int:
    ratio = -math.log(SHORT_SIMILARITY if size < SHORT_PATTERN else SIMILARITY)
    return int(size * ratio / (1 + ratio))


@kernel
def place_patterns(query: Tokens, patterns: Patterns, are_parts: bool) -> tuple[Patterns, I32]:
    """The patterns with their places among these tokens, and the tokens' keys."""
    placed, keys = np.empty(len(patterns), PATTERN), np.empty(query.counts[0], np.int32)
    for token in range(len(keys)):
        keys[token] = query.keys[token]
    for row in range(len(patterns)):
        placed[row] = patterns[row]
        pattern = placed[row]
        first, stop = _token_range(query, pattern.start, pattern.end)
        is_character = stop - first == 1 and query.ends[first] - query.starts[first] == 1
        if (is_character and pattern.kind == WORD) or (are_parts and pattern.is_literal):
            stop = first
        pattern.first, pattern.tokens = first, stop - first
        pattern.errors = 0 if pattern.kind == SYNONYM else allowed_errors(stop - first)
    return placed, keys


@inline
def _token_range(query: Tokens, start: int, end: int) -> tuple[int, int]:
    """A pattern's tokens. It has none if a sentence ends in it."""
    first = stop = 0
    for token in range(query.counts[0]):
        if query.starts[token] < end and start < query.ends[token] and query.keys[token] != STOP:
            if stop == 0:
                first = token
            elif stop != token:
                return 0, 0
            stop = token + 1
    return first, stop


@kernel
def find_hits(
    search: Search,
    patterns: Patterns,
    keys: I32,
    text: Tokens,
    found: U8,
    contests: int,
    step: int,
    stop: int,
) -> int:
    """Take a step for each pattern's exact hits, then one for the inexact hits of each with none.

    `found` tells which patterns have an exact hit. Contests are numbered from `contests`.
    """
    count, rows, work = _sight(search, keys, text), len(patterns), 0
    while step < stop and work < _STEP_WORK:
        row = step % rows
        pattern = patterns[row]
        size, limit = as_int(pattern.tokens), as_int(pattern.errors) if step >= rows else 0
        symbols = search.symbols[pattern.first : pattern.first + size]
        is_inexact = limit > 0 and not found[row]
        is_sought = (step < rows or is_inexact) and 0 < size <= count + limit
        if is_sought:
            work += min(count * (limit + 1), text.counts[0]) * (size // WORD_BITS + 1)
        if is_sought and (
            scan(symbols, limit, search.seen, count, search.masks, search.column) != NO_HIT
        ):
            if is_inexact:
                work += min(count * (limit + 1), text.counts[0]) * size
                trace_minima(symbols, limit, search.seen, count, search.column)
                # Where each part stands intact, the whole query may not bring in a variant of one.
                is_intact = pattern.kind == WHOLE and _has_every_part(patterns, found)
                _propose_minima(search, text, count, size if is_intact else 0)
            elif _add_exact_hits(search, text, count, size, pattern.share):
                found[row] = True
        if is_inexact:
            frontier = _frontier(text, settled_length(search.hits), size + limit)
            choose_hits(search.hits, contests + row, frontier, pattern.share)
        step += 1
    return step


@inline
def _sight(search: Search, keys: I32, text: Tokens) -> int:
    """Number the query's distinct tokens from 1, and list where the text has them."""
    table, seen = search.table, search.seen
    for token in range(len(keys)):
        table[keys[token]] = token + 1
    table[STOP] = 0
    for token in range(len(keys)):
        search.symbols[token] = table[keys[token]]
    count = place = 0
    for token in range(text.counts[0]):
        key = text.keys[token]
        place += 1 + _SENTENCE_JUMP * (key == STOP)
        seen.symbols[count], seen.tokens[count], seen.places[count] = table[key], token, place
        count += table[key] != 0
    for token in range(len(keys)):
        table[keys[token]] = 0
    return count


@inline
def _has_every_part(patterns: Patterns, found: U8) -> bool:
    missing = 0
    for row in range(len(patterns)):
        missing += patterns[row].kind == PART and not found[row]
    return missing == 0


@inline
def _add_exact_hits(search: Search, text: Tokens, count: int, size: int, share: int) -> bool:
    seen, has_any = search.seen, False
    for last in range(count):
        token = seen.tokens[last]
        if seen.errors[last] == 0 and is_owned(search.hits, text.ends[token]):
            add_hit(search.hits, text.starts[token + 1 - size], text.ends[token], share)
            has_any = True
    return has_any


@inline
def _propose_minima(search: Search, text: Tokens, count: int, intact_size: int) -> None:
    """Those with the fewest errors are preferred, and then the longest."""
    seen = search.seen
    for sighting in range(count):
        errors, last = seen.errors[sighting], seen.tokens[sighting]
        if errors != NO_HIT and is_owned(search.hits, text.ends[last]):
            first = seen.tokens[seen.firsts[sighting]]
            length = last - first + 1
            if intact_size == 0 or length - errors == intact_size:
                cost = errors * _ERROR_COST - length
                propose_hit(search.hits, text.starts[first], text.ends[last], cost)


@inline
def _frontier(text: Tokens, settled: int, longest: int) -> int:
    """The least start of a hit of up to `longest` tokens that ends after `settled`."""
    token = as_int(text.counts[0])
    while token > 0 and text.ends[token - 1] > settled:
        token -= 1
    return as_int(text.starts[token - longest]) if token >= longest else 0


@kernel
def find_typed(
    hits: Collector,
    readings: Readings,
    patterns: Patterns,
    letters: U8,
    sounds: I32,
    found: U8,
    contests: int,
    row: int,
) -> int:
    """Add the runs of characters that spell each pattern, from the left and without overlap."""
    work = 0
    while row < len(patterns) and work < _STEP_WORK:
        pattern = patterns[row]
        if pattern.tokens:
            typed = letters[pattern.first : pattern.first + pattern.tokens]
            work += len(sounds) * len(typed)
            for start in range(len(sounds)):
                end = spelling_end(readings, typed, sounds, start)
                if end > start and is_owned(hits, end):
                    propose_hit(hits, start, end, 0)
                    found[row] = True
            choose_hits(hits, contests + row, settled_length(hits) - len(typed), pattern.share)
        row += 1
    return row
