"""How well each measure decides the gaps of a segmented text."""

import numpy as np

from irseg.jit import Array, entry
from irseg.model.statistics import MEASURES, measure_gaps
from irseg.model.tables import Model
from irseg.segment.cdt import Gaps, resolve_crossings
from irseg.segment.matching import find_lengths
from irseg.segment.sizes import MAX_LEXICON_WORD
from irseg.text.alphabet import HAN
from irseg.text.spelling import read_units
from irseg.text.units import PAD
from irseg.trie.cells import Matches

# The model has no weight for dt beside mutual information, so that decider gets its best of these.
DT_WEIGHTS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 1, 2)


def deciders(model: Model, gold: list[list[str]]) -> dict[str, float]:
    """The percentage of gaps that each decides rightly."""
    statistics = model.statistics
    text = "".join("".join(words) + "\n" for words in gold)
    units, end = read_units(model.alphabet, text)
    codes = units.codes
    word_starts = np.cumsum([len(word) for words in gold for word in (*words, "\n")])
    is_cut = np.isin(units.starts[:end], word_starts)
    measures = np.zeros(end, MEASURES)
    entry(measure_gaps)(statistics.counts.address, codes, PAD, end, measures)
    coupling, dt, information = (measures[field] for field in ("coupling", "dt", "information"))

    gaps, matches = Gaps(end + PAD), Matches(end, MAX_LEXICON_WORD)
    entry(find_lengths)(statistics.cells, codes, end, matches.address, False, gaps.lengths)
    lengths = gaps.lengths.copy()

    def decide(scores: Array) -> Array:
        gaps.lengths[:], gaps.scores[:end] = lengths, scores
        cuts = np.zeros(end, np.uint8)
        entry(resolve_crossings)(statistics.address, codes, end, gaps.address, cuts)
        return cuts.view(bool)

    doubtful = _doubtful(lengths, end)

    def accuracy(scores: Array) -> float:
        return float(100 * np.mean((decide(scores) == is_cut)[doubtful]))

    is_han = units.kinds[:end] == HAN
    between = np.flatnonzero(is_han[:-1] & is_han[1:]) + 1
    return {
        "Doubtful gaps: coupling": accuracy(coupling),
        "Doubtful gaps: dt": accuracy(dt),
        "Doubtful gaps: mutual information with dt": max(
            accuracy(information + weight * dt) for weight in DT_WEIGHTS
        ),
        "Doubtful gaps: coupling with dt": accuracy(
            coupling + statistics.settings["dt_weight"][0] * dt
        ),
        **{
            f"All gaps between Chinese characters: {name}": _at_best_threshold(
                scores[between], is_cut[between]
            )
            for name, scores in (("coupling", coupling), ("mutual information", information))
        },
    }


def _doubtful(lengths: Array, end: int) -> Array:
    """The gaps where words cross, leaving out words that lie inside longer ones."""
    units, sets = np.arange(PAD, end), lengths[PAD:end].astype(np.int64)
    stops = units + MAX_LEXICON_WORD - np.log2(sets & -sets).astype(np.int64)
    reaches = np.concatenate([[PAD], np.maximum.accumulate(stops)[:-1]])
    crossing = (units < reaches) & (stops > reaches)
    return np.union1d(units[crossing], reaches[crossing])


def _at_best_threshold(scores: Array, is_cut: Array) -> float:
    """The accuracy of cutting below the threshold that suits these gaps best."""
    _, ranks = np.unique(scores, return_inverse=True)
    gains = np.bincount(ranks, np.where(is_cut, 1, -1)).cumsum()
    return float(100 * (np.sum(~is_cut) + max(0, gains.max())) / len(scores))
