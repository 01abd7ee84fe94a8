"""Finding the hits of each of a query's patterns, and merging them."""

import math
from typing import Annotated

import numpy as np

from irseg.highlight.alignment import NO_HIT, WORD_BITS, Sightings, scan, trace_minima
from irseg.highlight.tokens import KEYS, STOP, Tokens
from irseg.jit import I32, I64, U16, Array, Bundle, as_int, inline, kernel

# A pattern's columns: its span in the query's text, its kind, the bits that stand for its share
# of the query, whether it must not be taken apart, and whether the text has an exact hit of it.
START, END, KIND, SHARE, IS_LITERAL, IS_FOUND, COLUMNS = range(7)
Patterns = Annotated[Array, np.dtype(("<i8", COLUMNS))]
# Kinds. A query of one part has no WHOLE.
WHOLE, PART, WORD, SYNONYM = range(4)

# Modes. PARTS is EXACT over tokens that have been taken apart.
PARTS, EXACT, FUZZY = range(3)

# The source's least similarity, exp(-e / (m - e)), for patterns of under five tokens and the rest.
SHORT_PATTERN, SHORT_SIMILARITY, SIMILARITY = 5, 0.7, 0.54

_SENTENCE_JUMP = 1 << 20  # more than any pattern's errors


class Hits(Bundle):
    """By character of the text. Hits are written at their start, so overlaps cost nothing."""

    reach: I32  # the end of the longest hit that starts here, or 0
    shares: I64
    taken: I32  # by sighting: is it in a chosen inexact hit?
    seen: Sightings
    symbols: U16  # by key: which of the query's tokens has it; zero between calls

    def __init__(self, capacity: int) -> None:
        size = capacity + 1
        arrays = self.allocate(reach=size, shares=size, taken=size)
        super().__init__(**arrays, seen=Sightings(capacity), symbols=np.zeros(KEYS, np.uint16))


@inline
def allowed_errors(size: int) -> int:
    ratio = -math.log(SHORT_SIMILARITY if size < SHORT_PATTERN else SIMILARITY)
    return int(size * ratio / (1 + ratio))


@kernel
def clear_hits(hits: Hits, length: int) -> None:
    for at in range(length):
        hits.reach[at] = 0


@kernel
def add_hit(hits: Hits, start: int, end: int, share: int) -> None:
    hits.shares[start] = share | (hits.shares[start] if hits.reach[start] else 0)
    hits.reach[start] = max(hits.reach[start], end)


@kernel
def find_hits(query: Tokens, patterns: Patterns, text: Tokens, mode: int, hits: Hits) -> None:
    """Add each pattern's exact hits, and then, if FUZZY, the inexact ones of those with none."""
    size, seen = as_int(query.counts[0]), hits.seen
    symbols = np.empty(size, np.int32)
    count = _sight(query, text, hits, symbols)
    blocks = size // WORD_BITS + 1
    masks, column = np.zeros((size + 1) * blocks, np.int64), np.empty(size + 2, np.int64)
    has_every_part = True
    for pattern in patterns:
        first, stop = _token_range(query, pattern)
        is_sought = first < stop and not (mode == PARTS and pattern[IS_LITERAL])
        if is_sought and scan(symbols[first:stop], as_int(0), seen, count, masks, column) == 0:
            pattern[IS_FOUND] = 1
            _add_exact_hits(text, count, stop - first, pattern[SHARE], hits)
        has_every_part &= pattern[IS_FOUND] != 0 or pattern[KIND] != PART
    for pattern in patterns:
        if mode != FUZZY or pattern[IS_FOUND] or pattern[KIND] == SYNONYM:
            continue
        first, stop = _token_range(query, pattern)
        limit = allowed_errors(stop - first)
        if limit and scan(symbols[first:stop], limit, seen, count, masks, column) != NO_HIT:
            trace_minima(symbols[first:stop], limit, seen, count, column)
            # Where each part stands intact, the whole query may not bring in a variant of one.
            intact_size = stop - first if pattern[KIND] == WHOLE and has_every_part else 0
            _choose_hits(text, count, intact_size, pattern[SHARE], hits)


@inline
def _add_exact_hits(text: Tokens, count: int, size: int, share: int, hits: Hits) -> None:
    for last in range(count):
        if hits.seen.errors[last] == 0:
            token = hits.seen.tokens[last]
            add_hit(hits, as_int(text.starts[token + 1 - size]), as_int(text.ends[token]), share)


@inline
def _sight(query: Tokens, text: Tokens, hits: Hits, symbols: I32) -> int:
    """Number the query's distinct tokens from 1, and list where the text has them."""
    table, seen = hits.symbols, hits.seen
    for token in range(len(symbols)):
        table[query.keys[token]] = token + 1
    table[STOP] = 0
    for token in range(len(symbols)):
        symbols[token] = table[query.keys[token]]
    count = place = 0
    for token in range(text.counts[0]):
        key = text.keys[token]
        place += 1 + _SENTENCE_JUMP * (key == STOP)
        seen.symbols[count], seen.tokens[count], seen.places[count] = table[key], token, place
        count += table[key] != 0
    for token in range(len(symbols)):
        table[query.keys[token]] = 0
    return count


@kernel
def _token_range(query: Tokens, pattern: I64) -> tuple[int, int]:
    """A pattern's tokens. It has none if a sentence ends in it, or if it is a lone character."""
    start, end, first, stop = pattern[START], pattern[END], 0, 0
    for token in range(query.counts[0]):
        if query.starts[token] < end and start < query.ends[token] and query.keys[token] != STOP:
            if stop == 0:
                first = token
            elif stop != token:
                return 0, 0
            stop = token + 1
    is_character = stop - first == 1 and query.ends[first] - query.starts[first] == 1
    if is_character and pattern[KIND] == WORD:
        return 0, 0
    return first, stop


@kernel
def _choose_hits(text: Tokens, count: int, intact_size: int, share: int, hits: Hits) -> None:
    """Take the minima that overlap none taken before: the fewest errors first, then the longest."""
    seen, found = hits.seen, 0
    ranked = np.empty(count, np.int64)
    for last in range(count):
        hits.taken[last] = 0
        if seen.errors[last] != NO_HIT:
            length = seen.tokens[last] - seen.tokens[seen.firsts[last]] + 1
            if intact_size == 0 or length - seen.errors[last] == intact_size:
                ranked[found] = (seen.errors[last] * 0x10000 - length) << 32 | last
                found += 1
    ranked[:found].sort()
    for rank in ranked[:found]:
        last = rank & 0xFFFFFFFF
        first = clear = as_int(seen.firsts[last])
        while clear <= last and not hits.taken[clear] | hits.taken[last]:
            clear += 1
        if clear > last:
            for sighting in range(first, last + 1):
                hits.taken[sighting] = 1
            start, end = text.starts[seen.tokens[first]], text.ends[seen.tokens[last]]
            add_hit(hits, as_int(start), as_int(end), share)


@kernel
def merge_hits(hits: Hits, length: int) -> I64:
    """The start, end and share of the query of each run of hits that touch, one after another."""
    merged, count, end = np.empty(3 * (length // 2 + 1), np.int64), 0, -1
    for at in range(length):
        if hits.reach[at]:
            if at > end:
                merged[count], merged[count + 2] = at, 0
                count += 3
            merged[count - 2] = end = max(end, hits.reach[at])
            merged[count - 1] |= hits.shares[at]
    return merged[:count]
