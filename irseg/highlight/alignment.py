"""Approximate matching of one pattern, over the places where a text has the query's tokens.

Myers's bit-parallel scan gives the last row of the edit-distance table, 64 rows at a time. Only
around its inexact minima is the table itself filled in, to find where each hit starts.
"""

import numpy as np

from irseg.jit import I32, I64, Bundle, as_int, inline, kernel

WORD_BITS = 64
NO_HIT = 1 << 30

# A cell of the table holds the errors and, below them, where the first matching token stands.
_ERROR = 1 << 32
_UNMATCHED = _ERROR - 1


class Sightings(Bundle):
    """The text's tokens that the query has too. Any other token can only be an error."""

    symbols: I32  # which of the query's distinct tokens it is
    tokens: I32  # its number in the text
    places: I64  # the same, but with a long jump at each sentence end
    errors: I32  # of the best match that ends here, or NO_HIT
    firsts: I32  # the sighting at which that match starts

    def __init__(self, capacity: int) -> None:
        super().__init__(**self.allocate(**dict.fromkeys(self.fields(), capacity + 1)))


@kernel
def scan(pattern: I32, limit: int, seen: Sightings, count: int, masks: I64, state: I64) -> int:
    """Fill in `errors` for matches with at most `limit`, and return the fewest that any has.

    `masks` is zero on entry and on return. It and `state` need room for the pattern's blocks.
    """
    size, fewest = len(pattern), NO_HIT
    blocks = (size + WORD_BITS - 1) // WORD_BITS
    for row in range(size):
        masks[pattern[row] * blocks + row // WORD_BITS] |= 1 << row % WORD_BITS
    errors, place = size, -NO_HIT
    for sighting in range(count):
        skipped = seen.places[sighting] - place - 1
        place = seen.places[sighting]
        if skipped > limit:
            # No match can span so many errors, so the column starts afresh.
            for block in range(blocks):
                state[2 * block], state[2 * block + 1] = -1, 0
            errors, skipped = size, 0
        for _ in range(skipped):
            errors += _advance(masks, 0, size, state)
        errors += _advance(masks, seen.symbols[sighting] * blocks, size, state)
        seen.errors[sighting] = errors if errors <= limit else NO_HIT
        fewest = min(fewest, seen.errors[sighting])
    for row in range(size):
        masks[pattern[row] * blocks + row // WORD_BITS] = 0
    return fewest


@inline
def _advance(masks: I64, first_mask: int, size: int, state: I64) -> int:
    """Move one column on, and return the change in the last row.

    `rises` and `falls` have a bit for each row that is one more, or one less, than the row above.
    """
    gained = lost = 0  # along the row above this block
    for block in range((size + WORD_BITS - 1) // WORD_BITS):
        equal, rises, falls = masks[first_mask + block], state[2 * block], state[2 * block + 1]
        down = equal | falls
        equal |= lost
        across = as_int(np.uint64(equal & rises) + np.uint64(rises)) ^ rises | equal
        gains, losses = falls | ~(across | rises), rises & across
        gains_above, losses_above = gains << 1 | gained, losses << 1 | lost
        state[2 * block] = losses_above | ~(down | gains_above)
        state[2 * block + 1] = gains_above & down
        last_row = min(size - 1 - block * WORD_BITS, WORD_BITS - 1)
        gained, lost = gains >> last_row & 1, losses >> last_row & 1
    return gained - lost


@kernel
def trace_minima(pattern: I32, limit: int, seen: Sightings, count: int, column: I64) -> None:
    """Keep in `errors` only the local minima that end on a matching token, and set `firsts`."""
    size, filled, before = len(pattern), -1, NO_HIT
    for last in range(count):
        errors = as_int(seen.errors[last])
        touches = seen.places[last + 1] == seen.places[last] + 1 and last + 1 < count
        is_minimum = errors <= min(before, limit) and not (
            touches and seen.errors[last + 1] < errors
        )
        before = errors if touches else NO_HIT
        seen.errors[last] = NO_HIT
        if not is_minimum:
            continue
        # Carry on from the last minimum where that is near, so that no column is filled twice.
        first = last
        while first > filled + 1 and seen.places[last] - seen.places[first - 1] < size + limit:
            first -= 1
        best = _UNMATCHED
        for sighting in range(first, last + 1):
            skipped = limit + 1
            if sighting == filled + 1 and sighting > 0:
                skipped = seen.places[sighting] - seen.places[filled] - 1
            if skipped > limit:
                for row in range(size + 1):
                    column[row] = row * _ERROR + _UNMATCHED
            else:
                for _ in range(skipped):
                    _fill_column(pattern, 0, 0, column)
            best, filled = _fill_column(pattern, seen.symbols[sighting], sighting, column), sighting
        if best // _ERROR == errors:
            seen.errors[last], seen.firsts[last] = errors, best % _ERROR


@kernel
def _fill_column(pattern: I32, symbol: int, sighting: int, column: I64) -> int:
    """Return the best whole alignment in which this token is the last to match."""
    diagonal, best = as_int(column[0]), NO_HIT * _ERROR
    for row in range(1, len(pattern) + 1):
        cell = min(diagonal, column[row], column[row - 1]) + _ERROR
        if pattern[row - 1] == symbol:
            matched = min(diagonal, diagonal - diagonal % _ERROR + sighting)
            cell, best = min(cell, matched), min(best, matched + (len(pattern) - row) * _ERROR)
        diagonal, column[row] = column[row], cell
    return best
