"""Counting the corpus for `cdt`, and fitting its thresholds on a part that is held out."""

from collections.abc import Iterator

import numpy as np

from irseg.jit import I64, U8, Array, entry, kernel
from irseg.model.statistics import (
    FULL_COUPLING,
    PAIR_COUNT,
    POSITIONS,
    SETTINGS,
    Counts,
    PairCounts,
    Statistics,
    find_pair,
    pair_key,
)
from irseg.segment.cdt import Gaps, cut_cdt
from irseg.segment.matching import find_lengths
from irseg.segment.sizes import MAX_LEXICON_WORD, WINDOW
from irseg.text.alphabet import BOUNDARY, LATIN_WORD
from irseg.text.units import PAD
from irseg.training.examples import Examples, corpus_words
from irseg.trie.builder import build_trie
from irseg.trie.cells import Matches

HELD_OUT_SHARE = 0.1
MAX_HELD_OUT = 200_000  # units; more would slow the search without changing its result
PAIR_TABLE_LOAD = 0.75
# P(S), P(B), P(I) and P(E) of an unseen character, which is most often part of a name.
# They weigh as much as one occurrence.
UNSEEN_POSITIONS = np.array([0.1, 0.3, 0.3, 0.3])

# The first of each is the default, which stays when the held-out text prefers no other.
CANDIDATES = {
    "dt_weight": (0.02, 0, 0.001, 0.0025, 0.005, 0.01, 0.015, 0.03, 0.05, 0.1, 0.2),
    "threshold": (0.3, *np.arange(0.05, 0.7, 0.025)),
    "raised_threshold": (0.5, *np.arange(0.05, 1, 0.05)),
    "repeats": (2, 1, 3, 4, 6),
}
SEARCH_ROUNDS = 2


def fit_statistics(examples: Examples) -> Statistics:
    codes = np.pad(examples.codes[: examples.gold_units], (0, PAD), constant_values=BOUNDARY)
    cuts = np.pad(examples.cuts[: examples.gold_units], (0, PAD), constant_values=True)
    never_joined = examples.isolated.copy()
    never_joined[LATIN_WORD] = True
    wanted = min(MAX_HELD_OUT, int(len(codes) * HELD_OUT_SHARE))
    split = int(np.flatnonzero(cuts[: len(cuts) - wanted])[-1])
    trial = count_statistics(codes[: split + 1], cuts[: split + 1], never_joined)
    _tune(trial, codes[split:], cuts[split:])
    statistics = count_statistics(codes, cuts, never_joined)
    statistics.settings[:] = trial.settings
    return statistics


def count_statistics(codes: Array, cuts: Array, never_joined: Array) -> Statistics:
    """`cuts` is true at each unit that starts a word. `never_joined` is indexed by code."""
    size = len(never_joined)
    words = {word for word in set(corpus_words(codes, cuts)) if 2 <= len(word) <= MAX_LEXICON_WORD}
    return Statistics(
        cells=build_trie(sorted(words), size).cells,
        counts=Counts(
            characters=np.bincount(codes, minlength=size),
            total=np.array([len(codes)]),
            pairs=_pair_table(codes, cuts),
        ),
        positions=_positions(codes, cuts, never_joined),
        settings=np.array([tuple(values[0] for values in CANDIDATES.values())], SETTINGS),
    )


def _pair_table(codes: Array, cuts: Array) -> Array:
    _, firsts, pair_of, seen = np.unique(
        codes[:-1].astype(np.uint32) << 16 | codes[1:], True, True, True
    )
    couplings = np.rint(np.bincount(pair_of, ~cuts[1:]) / seen * FULL_COUPLING).astype(np.uint8)
    # The commonest go in first, so that they are found at the first probe.
    order = np.argsort(-seen, kind="stable")
    pairs = np.zeros(int(len(seen) / PAIR_TABLE_LOAD) + 1, PAIR_COUNT)
    left, right = (codes[firsts[order] + side].astype(np.int64) for side in (0, 1))
    entry(_insert_pairs)(left, right, seen[order], couplings[order], pairs)
    return pairs


@kernel
def _insert_pairs(left: I64, right: I64, seen: I64, couplings: U8, pairs: PairCounts) -> None:
    for index in range(len(seen)):
        key = pair_key(left[index], right[index])
        pair = pairs[find_pair(pairs, key)]
        pair.key, pair.seen, pair.coupling = key, seen[index], couplings[index]


def _positions(codes: Array, cuts: Array, never_joined: Array) -> Array:
    starts, ends = cuts[:-1], cuts[1:]
    places = starts & ends, starts & ~ends, ~starts & ~ends, ~starts & ends
    tallies = [np.bincount(codes[:-1][place], minlength=len(never_joined)) for place in places]
    single, *others = counts = np.array(tallies) + UNSEEN_POSITIONS[:, None]
    positions = np.empty(len(never_joined), POSITIONS)
    # Infinity puts the mean with any neighbour above every threshold.
    positions["single"] = np.where(never_joined, np.inf, single / counts.sum(axis=0))
    positions["begin"], positions["inside"], positions["end"] = np.log(others / single)
    return positions


def _tune(statistics: Statistics, codes: Array, gold: Array) -> None:
    """Choose each setting in turn for the best word F1 on the text given."""
    settings = statistics.settings
    best = _word_f1(statistics, codes, gold)
    for name, values in [*CANDIDATES.items()] * SEARCH_ROUNDS:
        kept = settings[name][0]
        for value in values:
            settings[name] = value
            if (f1 := _word_f1(statistics, codes, gold)) > best:
                best, kept = f1, value
        settings[name] = kept


def _word_f1(statistics: Statistics, codes: Array, gold: Array) -> float:
    cuts = np.concatenate([*_cut_windows(statistics, codes)])
    # A word is right when two shared cuts have no other cut between them.
    shared = (cuts & gold)[cuts | gold]
    return float(2 * np.sum(shared[:-1] & shared[1:]) / (cuts.sum() + gold.sum()))


def _cut_windows(statistics: Statistics, codes: Array) -> Iterator[Array]:
    matches, gaps = Matches(WINDOW, MAX_LEXICON_WORD), Gaps(WINDOW + 2 * PAD)
    for start in range(0, len(codes), WINDOW):
        window = np.pad(codes[start : start + WINDOW], PAD, constant_values=BOUNDARY)
        end, cuts = len(window) - PAD, np.zeros(len(window), np.uint8)
        cuts[end] = 1
        entry(find_lengths)(statistics.cells, window, end, matches.address, False, gaps.lengths)
        entry(cut_cdt)(statistics.address, window, end, gaps.address, cuts)
        yield cuts[PAD:end].view(bool)
