"""The weights of `rank`, fitted again on even-numbered queries, and nDCG@10 on the odd ones."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np

from benchmarks.indexes import collections
from benchmarks.rank_examples import TITLES, Example, of_collection, of_titles
from benchmarks.report import Table
from irseg import Engine
from irseg.jit import Array
from irseg.ranking.model import FEATURES, LEAST_SHARE, MOST_BEHIND, WEIGHTS

QUERIES = 1000  # of each collection
_MADE_SHARE, _DECAY = 0.5, 1e-4  # what made queries count beside real ones; the pull toward 0
# No feature may count against a text but its length. Three have floors, for what a search box needs
# and these queries hardly show: a heavier field's words win, as do a whole phrase over its words,
# and a word over its neighbours in meaning.
_LEAST = {"length": -np.inf, "early": 1.0, "phrase": 1.5, "words": 2.5}
_STEPS, _RATE = 1500, 0.05
_DISCOUNTS = 1 / np.log2(np.arange(2, 12))


def run(data: Path) -> Iterator[Table]:
    engine = Engine()
    real = {x.corpus.parent.name: of_collection(engine, x) for x in collections(data, QUERIES)}
    sets = real | {name: of_titles(engine, data.parent / "raw" / name) for name in TITLES}
    even = {name: examples[::2] for name, examples in sets.items()}
    alone, shipped = np.arange(len(FEATURES)) < len(FEATURES) - 1, np.array(WEIGHTS)
    fitted = _fit(even, _fit(even, shipped * 0, alone), ~alone)
    yield Table([["Feature", *FEATURES], ["Fitted", *(f"{each:.2f}" for each in fitted)]])
    others = {
        name: _fit({x: even[x] for x in even if x != name}, shipped * 0, alone) for name in sets
    }
    rows = [["nDCG@10", *sets, "Mean of the collections"]]
    for title, weights, drops in [
        ("BM25", dict.fromkeys(sets, 1.0 * ~alone), False),
        ("`rank`", dict.fromkeys(sets, shipped * alone), False),
        ("Fitted on the others", others, False),
        ("With `scores`", dict.fromkeys(sets, shipped), False),
        ("Leaving texts out", dict.fromkeys(sets, shipped * alone), True),
    ]:
        means = [fmean(_ndcg(each, weights[x], drops) for each in sets[x][1::2]) for x in sets]
        rows.append([title, *(f"{each:.1f}" for each in [*means, fmean(means[: len(real)])])])
    yield Table(rows)


def _fit(sets: Mapping[str, Sequence[Example]], start: Array, is_free: Array) -> Array:
    """Make a softmax over each query's candidates fall on the relevant ones, by Adam."""
    usable = [
        (each, (_MADE_SHARE if name in TITLES else 1) / len(examples) / len(sets))
        for name, examples in sets.items()
        for each in examples
        if each.grades.sum()
    ]
    rows = np.concatenate([each.features for each, _ in usable])
    wanted = np.concatenate([each.grades / each.grades.sum() for each, _ in usable])
    owners = np.repeat(np.arange(len(usable)), [len(each.grades) for each, _ in usable])
    shares = np.array([share for _, share in usable])[owners]
    weights, mean, spread = start, start * 0, start * 0
    for _ in range(_STEPS):
        odds = np.exp(rows @ weights)
        errors = odds / np.bincount(owners, odds)[owners] - wanted
        slope = (shares * errors) @ rows + 2 * _DECAY * weights
        mean, spread = 0.9 * mean + 0.1 * slope, 0.99 * spread + 0.01 * slope**2
        moved = weights - _RATE * mean / np.sqrt(spread + 1e-8)
        weights = np.where(is_free, np.maximum(moved, [_LEAST.get(x, 0) for x in FEATURES]), start)
    return weights


def _ndcg(example: Example, weights: Array, drops: bool) -> float:
    if not example.grades.any():
        return 0.0
    sums = example.features @ weights
    is_kept = (example.shares >= LEAST_SHARE) & (sums >= sums.max() - MOST_BEHIND) | (not drops)
    is_kept[: example.full] = True
    order = np.argsort(-sums, kind="stable")
    found, ideal = example.grades[order[is_kept[order]]][:10], example.ideal[:10]
    return float(100 * (found @ _DISCOUNTS[: len(found)]) / (ideal @ _DISCOUNTS[: len(ideal)]))
