"""What a segmented corpus says of characters and their pairs, and the measures drawn from that."""

import math
from typing import Annotated

import numpy as np

from irseg.jit import U16, Array, Bundle, as_int, inline, kernel
from irseg.trie.cells import Cells

# `single` is P(c,S). The next three are log(P(c,B) / P(c,S)), and likewise for I and E.
POSITIONS = np.dtype([(name, "<f4") for name in ("single", "begin", "inside", "end")])
# A row that was never seen is free. Coupling is kept in steps of 1 / FULL_COUPLING.
PAIR_COUNT = np.dtype([("key", "<u4"), ("seen", "<u4"), ("coupling", "u1")])
FULL_COUPLING = 255
SETTINGS = np.dtype(
    [
        ("dt_weight", "<f8"),  # CDT = coupling + dt_weight * dt
        ("threshold", "<f8"),  # two singles may join if their mean P(S) is under this
        ("raised_threshold", "<f8"),  # or under this, if their pair is in the window
        ("repeats", "<f8"),  # more than this many times
    ]
)
MEASURES = np.dtype([(name, "<f8") for name in ("coupling", "dt", "information")])

PairCounts = Annotated[Array, PAIR_COUNT]

# Added to every count, so that an unseen pair or character has finite measures.
SMOOTHING = 0.5
_KEY_MULTIPLIER = 0x9E3779B1


class Counts(Bundle):
    characters: Annotated[Array, np.dtype("<i8")]  # by code
    total: Annotated[Array, np.dtype("<i8")]  # one number, their sum
    pairs: PairCounts  # a hash table with linear probing


class Statistics(Bundle):
    cells: Cells  # the core lexicon: the corpus's own words
    counts: Counts
    positions: Annotated[Array, POSITIONS]  # by code
    settings: Annotated[Array, SETTINGS]  # one row


@inline
def pair_key(first: int, second: int) -> int:
    return as_int(first) << 16 | as_int(second)


@inline
def find_pair(pairs: PairCounts, key: int) -> int:
    """The row that holds `key`, or else the free row where it belongs. One must be free."""
    row = (key * _KEY_MULTIPLIER & 0xFFFFFFFF) * len(pairs) >> 32
    while pairs[row].seen != 0 and pairs[row].key != key:
        row = row + 1 if row + 1 < len(pairs) else 0
    return row


@kernel
def mutual_information(counts: Counts, first: int, second: int) -> float:
    """log2(p(xy) / (p(x) p(y))) for the characters with these codes."""
    together = counts.pairs[find_pair(counts.pairs, pair_key(first, second))].seen + SMOOTHING
    apart = (counts.characters[first] + SMOOTHING) * (counts.characters[second] + SMOOTHING)
    return math.log2(together * (counts.total[0] + SMOOTHING) / apart)


@kernel
def coupling_and_dt(counts: Counts, codes: U16, gap: int) -> tuple[float, float]:
    """For the gap x:y in vxyw, which is the one before `codes[gap]`. Higher means tighter."""
    coupling, across, across_variance = _transition(counts, codes[gap - 1], codes[gap])
    _, before, before_variance = _transition(counts, codes[gap - 2], codes[gap - 1])
    _, after, after_variance = _transition(counts, codes[gap], codes[gap + 1])
    t_left = (across - before) / math.sqrt(across_variance + before_variance)
    t_right = (after - across) / math.sqrt(after_variance + across_variance)
    return coupling, t_left - t_right


@inline
def _transition(counts: Counts, first: int, second: int) -> tuple[float, float, float]:
    """The pair's coupling, p(second | first), and the variance of that estimate."""
    pair = counts.pairs[find_pair(counts.pairs, pair_key(first, second))]
    share = 1 / (counts.characters[first] + SMOOTHING)
    return pair.coupling / FULL_COUPLING, pair.seen * share, (pair.seen + SMOOTHING) * share * share


@kernel
def measure_gaps(
    counts: Counts, codes: U16, first: int, end: int, measures: Annotated[Array, MEASURES]
) -> None:
    """Measure every gap in a range. Segmenting measures only the doubtful ones."""
    for gap in range(first, end):
        row = measures[gap]
        row.coupling, row.dt = coupling_and_dt(counts, codes, gap)
        row.information = mutual_information(counts, codes[gap - 1], codes[gap])
