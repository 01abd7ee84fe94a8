"""The published IRSeg method: long words first, crossings settled by CDT, then unknown words.

A gap has the index of the unit after it. docs/methods.md says which parts are rebuilt.
"""

import math
from typing import Annotated

import numpy as np

from irseg.jit import U8, U16, Array, Bundle, inline, kernel
from irseg.model.statistics import PairCounts, Statistics, coupling_and_dt, find_pair, pair_key
from irseg.segment.matching import longest_of, no_longer_than
from irseg.segment.sizes import MAX_LEXICON_WORD
from irseg.text.units import PAD

# Each cut searches this many units of a field at most, which keeps 哈哈哈… linear in time.
MAX_FIELD = 32
_ROWS_PER_PAIR = 3  # in the window's own table, so that few pairs collide

# What decided a gap.
LEXICON, LOOSEST, UNKNOWN_WORD, REPEATED_PAIR = range(4)


class Gaps(Bundle):
    """Scratch space, indexed by unit."""

    lengths: U16  # of the words here that no cut has ruled out
    scores: Annotated[Array, np.dtype("<f8")]  # CDT, or NaN where it has not been needed
    reasons: U8
    local_pairs: PairCounts

    def __init__(self, size: int) -> None:
        rows = _ROWS_PER_PAIR * size
        super().__init__(**self.allocate(lengths=size, scores=size, reasons=size, local_pairs=rows))


@kernel
def cut_cdt(statistics: Statistics, codes: U16, end: int, gaps: Gaps, cuts: U8) -> None:
    """Set `cuts[unit]` where a word starts, given the lengths of the words that start there."""
    scores, reasons = gaps.scores, gaps.reasons
    for gap in range(PAD, end):
        scores[gap], reasons[gap] = math.nan, LEXICON
    resolve_crossings(statistics, codes, end, gaps, cuts)
    _join_unknown_words(statistics, codes, end, gaps, cuts)


@kernel
def resolve_crossings(statistics: Statistics, codes: U16, end: int, gaps: Gaps, cuts: U8) -> None:
    """Take the longest word at each place, once no other word crosses it.

    Until then, cut the loosest doubtful gap of the field. That rules out the words over the gap,
    which forces the gaps that conflicted with it.
    """
    lengths, start = gaps.lengths, PAD
    while start < end:
        stop = start + longest_of(lengths[start])
        crossed = False
        for unit in range(start + 1, stop):
            crossed |= unit + longest_of(lengths[unit]) > stop
        if crossed:
            gap = _loosest_gap(statistics, codes, start, gaps)
            gaps.reasons[gap] = LOOSEST
            for unit in range(max(start, gap - MAX_LEXICON_WORD), gap):
                lengths[unit] = no_longer_than(lengths[unit], gap - unit)
        else:
            cuts[start], start = 1, stop


@inline
def _loosest_gap(statistics: Statistics, codes: U16, start: int, gaps: Gaps) -> int:
    """Where a word crosses the one before, its start and that one's end are doubtful."""
    lengths, scores = gaps.lengths, gaps.scores
    reach = start + longest_of(lengths[start])
    loosest, lowest, unit = reach, math.inf, start + 1
    while unit < min(reach, start + MAX_FIELD):
        stop = unit + longest_of(lengths[unit])
        if stop > reach:
            for gap in (unit, reach):
                if math.isnan(scores[gap]):
                    coupling, dt = coupling_and_dt(statistics.counts, codes, gap)
                    scores[gap] = coupling + statistics.settings[0].dt_weight * dt
                # A tie goes to the later gap, as in forward matching.
                if scores[gap] < lowest or (scores[gap] == lowest and gap > loosest):
                    loosest, lowest = gap, scores[gap]
            reach = stop
        unit += 1
    return loosest


@kernel
def _join_unknown_words(statistics: Statistics, codes: U16, end: int, gaps: Gaps, cuts: U8) -> None:
    """Join each run of singles that are seldom words, if it reads better as one word."""
    positions, settings = statistics.positions, statistics.settings[0]
    local_pairs = gaps.local_pairs[: _ROWS_PER_PAIR * end]
    counted, start = False, PAD
    while start < end:
        last = start
        while last + 1 < end and cuts[last] & cuts[last + 1] & cuts[last + 2]:
            alone = _mean_single(statistics, codes, last + 1)
            if alone >= settings.threshold:
                if alone >= settings.raised_threshold:
                    break
                if not counted:
                    _count_pairs(codes, end, local_pairs)
                    counted = True
                row = find_pair(local_pairs, pair_key(codes[last], codes[last + 1]))
                if local_pairs[row].seen <= settings.repeats:
                    break
            last += 1
        if start < last < start + MAX_LEXICON_WORD:
            odds = positions[codes[start]].begin + positions[codes[last]].end
            for unit in range(start + 1, last):
                odds += positions[codes[unit]].inside
            if odds > 0:
                for gap in range(start + 1, last + 1):
                    was_raised = _mean_single(statistics, codes, gap) >= settings.threshold
                    cuts[gap], gaps.reasons[gap] = 0, REPEATED_PAIR if was_raised else UNKNOWN_WORD
        start = last + 1


@inline
def _mean_single(statistics: Statistics, codes: U16, gap: int) -> float:
    positions = statistics.positions
    return float(positions[codes[gap - 1]].single + positions[codes[gap]].single) / 2


@inline
def _count_pairs(codes: U16, end: int, pairs: PairCounts) -> None:
    for row in range(len(pairs)):
        pairs[row].seen = 0
    for unit in range(PAD, end - 1):
        key = pair_key(codes[unit], codes[unit + 1])
        pair = pairs[find_pair(pairs, key)]
        pair.key, pair.seen = key, pair.seen + 1
