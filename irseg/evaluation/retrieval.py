"""Rank a collection with BM25, and score the rankings with trec_eval's measures."""

import logging
from collections.abc import Callable
from importlib import import_module
from statistics import fmean
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from irseg.errors import InputError, IrsegError
from irseg.evaluation.bm25 import Analysis, Index
from irseg.evaluation.collection import Collection
from irseg_protocol.plans import MANY_DOCUMENTS, single_terms
from irseg_protocol.results import Plan, Ranking
from irseg_protocol.stages import Matched, search

log = logging.getLogger("irseg")

DEPTH = 1000  # TREC's length of a ranking, which bounds AP and interpolated precision.

# Our key for each measure, then its name in ir-measures.
MEASURES = {
    "ndcg@10": "nDCG@10",
    "recall@100": "R@100",
    "ap": "AP",
    "r_precision": "Rprec",
    "p@10": "P@10",
    "p@20": "P@20",
    "p@30": "P@30",
}
LABELS = MEASURES | {
    "recall@100": "Recall@100",
    "r_precision": "R-precision",
    "11_point": "11-point",
}
INTERPOLATED = {f"iprec@{tenths / 10}": f"IPrec@{tenths / 10}" for tenths in range(11)}


class Indexed(NamedTuple):
    bm25: Index
    numbers: dict[str, int]  # of the documents in it, by their ids
    texts: list[str]


class SecondStage(NamedTuple):
    rank: Callable[..., Ranking]
    loosest: Matched
    phonetic: bool = False


def score(
    collection: Collection,
    analyze: Callable[[str], Analysis],
    plan: Callable[..., Plan],
    second: SecondStage | None = None,
) -> dict[str, float]:
    """The index's size and each measure's mean. A query that finds nothing counts as zero."""
    _ir_measures()  # Indexing may take long, so a missing extra is named first.
    return measure(collection, read_index(collection, analyze), plan, second)


def read_index(collection: Collection, analyze: Callable[[str], Analysis]) -> Indexed:
    texts = dict(collection.documents())
    numbers = {name: number for number, name in enumerate(texts)}
    return Indexed(Index(map(analyze, texts.values())), numbers, [*texts.values()])


def measure(
    collection: Collection,
    indexed: Indexed,
    plan: Callable[..., Plan],
    second: SecondStage | None = None,
) -> dict[str, float]:
    """As `score`, with an index that serves several sets of queries."""
    ir_measures = _ir_measures()
    index, numbers, _ = indexed
    names = list(numbers)
    run = {}
    for query, text in collection.queries.items():
        judged = [numbers[name] for name in collection.judgements[query] if name in numbers]
        try:
            if second:
                stages = InMemory(indexed, text, plan, second.rank)
                hits = search(stages, DEPTH, second.loosest, second.phonetic).hits[:DEPTH]
                ranking = [(hit.key, float(DEPTH - place)) for place, hit in enumerate(hits)]
            else:
                ranking = _ranking(index.scores(plan(text)), judged)
        except InputError as error:
            log.warning("query %r counts as zero: %s", query, error)
            continue
        # An empty ranking is left out: ir-measures scores that as 0, but an empty one as NaN.
        if ranking:
            run[query] = {names[number]: value for number, value in ranking}

    wanted = {key: ir_measures.parse_measure(m) for key, m in (MEASURES | INTERPOLATED).items()}
    means = ir_measures.calc_aggregate(wanted.values(), collection.judgements, run)
    values = {key: float(means[measure]) for key, measure in wanted.items()}
    return {
        "documents": index.size,
        "queries": len(collection.queries),
        "postings": index.postings,
        **{key: values[key] for key in MEASURES},
        "11_point": fmean(values[key] for key in INTERPOLATED),
        **{key: values[key] for key in INTERPOLATED},
    }


def _ir_measures() -> ModuleType:
    try:
        return import_module("ir_measures")
    except ModuleNotFoundError:
        raise IrsegError(
            'scoring retrieval needs the extra "eval". Add it with: pip install ir-measures'
        ) from None


class InMemory(NamedTuple):
    """The stages of one query."""

    indexed: Indexed
    query: str
    planner: Callable[..., Plan]
    ranker: Callable[..., Ranking]

    def plan(self, match: str, homophones: bool) -> Plan:
        return self.planner(self.query, match=match, homophones=homophones)

    def holders(self, plan: Plan) -> tuple[int, dict[str, int]] | None:
        index = self.indexed.bm25
        if index.size < MANY_DOCUMENTS:
            return None
        return index.size, {lookup: index.holders(lookup) for lookup in single_terms(plan)}

    def top(self, plan: Plan, count: int) -> list[tuple[int, float]]:
        return self.indexed.bm25.top(plan, count)

    def rank(self, keys: list[int], scores: list[float], keep: int) -> Ranking:
        texts = [self.indexed.texts[number] for number in keys]
        return self.ranker(self.query, texts, scores=scores, keep=keep)


def _ranking(scores: NDArray[np.float64], judged: list[int]) -> list[tuple[int, float]]:
    """The best documents, down to the last judged one, as those below it change no measure."""
    scores = scores.astype(np.float32)  # trec_eval's precision, so that it sees the same ties
    found = scores[judged]
    kept = np.flatnonzero(scores >= found.min(where=found > 0, initial=np.inf))
    best = kept[np.argsort(-scores[kept], kind="stable")[:DEPTH]]
    return list(zip(best.tolist(), scores[best].tolist(), strict=True))
