"""Every tokenizer's retrieval scores on every collection."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.peers import quiet_jieba
from benchmarks.report import Table
from irseg import Engine, InputError
from irseg.evaluation.bm25 import Analysis
from irseg.evaluation.collection import Collection, read_collection
from irseg.evaluation.retrieval import LABELS, score
from irseg_protocol.plans import make_plan
from irseg_protocol.results import Clause, Plan

MAX_QUERIES = 2000  # of each collection, to keep the run short

FULL = "full"
EXPANDED = "words"
UNEXPANDED = "words, no expansion"
LARGEST = "characters with bigrams"

Contender = tuple[Callable[[str], Analysis], Callable[[str], Plan]]


@dataclass(frozen=True)
class Comparison:
    scores: dict[str, dict[str, dict[str, float]]]  # by contender, collection and measure

    def mean(self, name: str, measure: str) -> float:
        """In percent, with the collections weighing alike."""
        return 100 * fmean(each[measure] for each in self.scores[name].values())

    def postings(self, name: str) -> float:
        return sum(each["postings"] for each in self.scores[name].values())

    def relative_size(self, name: str) -> float:
        return 100 * self.postings(name) / self.postings(LARGEST)

    def tables(self) -> list[Table]:
        """nDCG@10 on each collection with the index's size, then the other measures."""
        quality = [["nDCG@10", *self.scores[FULL], "Mean", "Postings", "Size"]]
        others = [measure for measure in LABELS if measure != "ndcg@10"]
        means = [["Mean", *(LABELS[measure] for measure in others)]]
        for name, collections in self.scores.items():
            ndcg = [100 * each["ndcg@10"] for each in collections.values()]
            size = f"{self.postings(name):,}", f"{self.relative_size(name):.0f}%"
            quality.append([name, *(f"{value:.1f}" for value in [*ndcg, fmean(ndcg)]), *size])
            means.append([name, *(f"{self.mean(name, measure):.1f}" for measure in others)])
        return [Table(quality), Table(means)]


def read_collections(data: Path) -> dict[str, Collection]:
    folders = [path.parent for path in sorted(data.glob("retrieval/*/corpus.jsonl"))]
    if not folders:
        raise InputError(f"{data / 'retrieval'} holds no BEIR folders")
    return {path.name: read_collection(path, max_queries=MAX_QUERIES) for path in folders}


def compare(data: Path) -> Comparison:
    collections = read_collections(data)
    return Comparison(
        {
            name: {title: score(each, *contender) for title, each in collections.items()}
            for name, contender in _contenders(Engine()).items()
        }
    )


def _contenders(engine: Engine) -> dict[str, Contender]:
    def weighted(covering: bool = True, **options: Any) -> Contender:
        return (
            partial(engine.analyze, **options),
            partial(engine.plan, match="any", covering=covering, **options),
        )

    def characters(text: str) -> list[str]:
        return list(engine.analyze(text, granularity="words", method="char")["terms"])

    def bigrams(text: str) -> list[str]:
        return list(engine.analyze(text, granularity="words", method="bigram")["terms"])

    jieba = quiet_jieba()
    return {
        FULL: weighted(),
        EXPANDED: weighted(granularity="words"),
        UNEXPANDED: weighted(granularity="words", covering=False),
        "cdt": weighted(granularity="words", method="cdt"),
        "fmm": weighted(granularity="words", method="fmm"),
        "bigrams": _unweighted(bigrams),
        "characters": _unweighted(characters),
        # A Latin word is in both lists. Counting it twice makes this the stronger baseline.
        LARGEST: _unweighted(lambda text: characters(text) + bigrams(text)),
        "jieba": _unweighted(partial(_as_terms, jieba.cut)),
        "jieba, search mode": _unweighted(partial(_as_terms, jieba.cut_for_search)),
    }


def _unweighted(tokenize: Callable[[str], list[str]]) -> Contender:
    """A query is tokenized as a document is, and each of its terms weighs 1."""

    def analyze(text: str) -> Analysis:
        terms = tokenize(text)
        return {"terms": terms, "positions": range(len(terms))}

    def plan(query: str) -> Plan:
        terms = [(term, 1.0) for term in tokenize(query)]
        clause: Clause = {"required": False, "terms": terms, "phrases": []}
        return make_plan({"clauses": [clause]}, "any", room=None)

    return analyze, plan


def _as_terms(cut: Callable[[str], Iterable[str]], text: str) -> list[str]:
    """Lower the case and drop punctuation, as a search engine's filters would."""
    return [word.lower() for word in cut(text) if any(map(str.isalnum, word))]
