"""From the evidence in a query's candidates to their order. docs/ranking.md explains each part."""

import numpy as np

from irseg.highlight.patterns import BEGUN, HEARD, RESPELT, SOUNDED, TYPED
from irseg.jit import Array
from irseg.ranking.evidence import SIGNS
from irseg.ranking.reader import Reading
from irseg_protocol.results import Ranking
from irseg_protocol.stages import TITLE_SCORE

FEATURES = *SIGNS, "words", "meaning", "sense", "first_stage"
# `python -m benchmarks DATA rank_weights` fits these, and shows what the limits below cost.
WEIGHTS = 1.36, 3.99, 1.50, 1.00, 0.64, 2.44, -0.87, 2.50, 3.44, 2.60, 0.64
# A text that lacks a word is shown if it has this share of the query, and is this near the best.
LEAST_SHARE, MOST_BEHIND = 0.25, 5.5

_REAL = 0.8  # A credit like this shows that a word is no slip for its homophones.
_KIN = 0.6  # Words that are this close may stand in for each other.
_MIDDLE, _SPREAD = 8.0, 4.0  # of the sums of features, which become scores from 0 to 1
_HIGHEST, _TITLE = (
    TITLE_SCORE,
    0.99,
)  # Only a text that is the query, or has it as its title, has more.
_SPELT, _BY_SOUND = 1 << TYPED | 1 << RESPELT | 1 << BEGUN, 1 << SOUNDED | 1 << HEARD


def _is_real(shown: Array) -> Array:
    """Whether some text has each word."""
    return np.asarray((shown["credit"] >= _REAL).any(axis=0))


def features(reading: Reading, scores: Array | None) -> tuple[Array, Array]:
    """A row for each text, and the share of the query that each has."""
    shown, weights = reading.shown, reading.question.sought.weights
    credit, closest = (
        np.maximum(shown["credit"], shown["heard"] * ~_is_real(shown)),
        shown["closest"],
    )
    of_words = np.stack([credit, np.maximum(credit, closest), closest], axis=1) @ weights
    scores = np.zeros(len(shown)) if scores is None else scores - scores.min(initial=0)
    rows = np.column_stack([reading.signs, of_words, scores / (scores.max() or 1)])
    return rows, np.maximum(credit, closest * (closest >= _KIN)) @ weights


def ranking(reading: Reading, scores: Array | None, is_query: Array, keep: int) -> Ranking:
    rows, shares = features(reading, scores)
    sums, shown = rows @ WEIGHTS, reading.shown[:, reading.question.sought.is_required]
    ways, enough = shown["ways"], _SPELT | np.where(_is_real(shown), 1 << SOUNDED, _BY_SOUND)
    is_kept = (ways & enough).all(axis=1) & ways.any(axis=1)
    if scores is not None and reading.is_cut.any():
        # Only the first stage has seen all of a long text, so that keeps at least its place.
        places = np.argsort(np.argsort(-scores, kind="stable"))
        sums = np.where(reading.is_cut, np.maximum(sums, np.sort(sums)[::-1][places]), sums)
        shares[reading.is_cut] = 1
    best = sums[~reading.is_barred].max(initial=-np.inf)
    is_kept |= (shares >= LEAST_SHARE) & (sums >= best - MOST_BEHIND) | reading.is_title
    is_kept = is_kept & ~reading.is_barred | is_query
    is_kept[:keep] = True

    final = _HIGHEST / (1 + np.exp((_MIDDLE - sums) / _SPREAD))
    is_spelt = ways & _SPELT != 0
    is_typed, is_heard = is_spelt.all(axis=1), (~is_spelt & (ways & _BY_SOUND != 0)).any(axis=1)
    if (is_typed := is_typed & is_kept).any() and is_heard.any():
        final[is_heard] *= min(1, _HIGHEST * final[is_typed].min() / final[is_heard].max())
    final[reading.is_title] = _HIGHEST + (_TITLE - _HIGHEST) * final[reading.is_title]
    final[is_query] = 1
    order = np.argsort(-(final := final.round(6)), kind="stable")
    order = order[is_kept[order]]
    return {"order": order.tolist(), "scores": final[order].tolist()}
