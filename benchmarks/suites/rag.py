"""Retrieval quality of sparse vectors and of bm25s, as docs/rag.md sets them up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from statistics import fmean

import bm25s
import ir_measures
import numpy as np
from numpy.typing import NDArray

from benchmarks.peers import quiet_jieba
from benchmarks.ranking import read_collections
from benchmarks.report import Output, Table
from irseg import Engine
from irseg.evaluation.bm25 import K1, Index
from irseg.evaluation.collection import Collection
from irseg_client.engines import any_word, sparse

Scores = NDArray[np.float64]  # of every document
Ranker = Callable[[str], Scores]


def run(data: Path) -> Iterator[Output]:
    engine, jieba = Engine(), quiet_jieba()
    contenders: dict[str, Callable[[list[str]], Ranker]] = {
        "`irseg eval --first-stage`": partial(_reference, engine),
        "Sparse vectors": partial(_vectors, engine),
        "bm25s, the recipe": partial(_recipe, engine),
        "bm25s, jieba's search mode": partial(_unweighted, jieba.cut_for_search),
        "bm25s, irseg's `cut` alone": partial(_unweighted, engine.cut),
    }
    collections = read_collections(data)
    rows = [["nDCG@10", *collections, "Mean"]]
    for name, make in contenders.items():
        values = [_ndcg(collection, make) for collection in collections.values()]
        rows.append([name, *(f"{value:.1f}" for value in [*values, fmean(values)])])
    yield Table(rows)


def _ndcg(collection: Collection, make: Callable[[list[str]], Ranker]) -> float:
    documents = dict(collection.documents())
    names, rank = list(documents), make(list(documents.values()))
    rankings = {}
    for query, text in collection.queries.items():
        scores = rank(text).astype(np.float32)  # trec_eval's precision
        tenth = np.sort(scores)[-10:][0]
        # All that tie with the tenth are kept, since trec_eval has its own order for them.
        if best := np.flatnonzero((scores >= tenth) & (scores > 0)).tolist():
            rankings[query] = {names[number]: float(scores[number]) for number in best}
    measure = ir_measures.nDCG @ 10
    means = ir_measures.calc_aggregate([measure], collection.judgements, rankings)
    return 100 * float(means[measure])


def _reference(engine: Engine, texts: list[str]) -> Ranker:
    index = Index(map(engine.analyze, texts))
    return lambda query: index.scores(engine.plan(query, match="any"))


def _vectors(engine: Engine, texts: list[str]) -> Ranker:
    """Exact dot products, which is what a store gives unless it is told to approximate."""
    analyses = [engine.analyze(text) for text in texts]
    average = fmean(len(analysis["terms"]) for analysis in analyses)
    holders, values = defaultdict(list), defaultdict(list)
    for number, analysis in enumerate(analyses):
        for index, value in sparse.document_vector(analysis, average).as_dict().items():
            holders[index].append(number)
            values[index].append(value)
    columns = {index: (np.array(holders[index]), np.array(values[index])) for index in holders}
    frequencies = Counter({index: len(numbers) for index, numbers in holders.items()})

    def rank(query: str) -> Scores:
        vector = sparse.query_vector(engine.expand(query))
        scores = np.zeros(len(texts))
        for index, weight in sparse.with_idf(vector, frequencies, len(texts)).as_dict().items():
            if index in columns:
                numbers, column = columns[index]
                scores[numbers] += weight * column
        return scores

    return rank


def _recipe(engine: Engine, texts: list[str]) -> Ranker:
    return _bm25s(
        [engine.analyze(text)["terms"] for text in texts],
        lambda query: any_word(engine.expand(query)).weights,
    )


def _unweighted(cut: Callable[[str], Iterable[str]], texts: list[str]) -> Ranker:
    def terms(text: str) -> list[str]:
        return [word.lower() for word in cut(text) if any(map(str.isalnum, word))]

    return _bm25s(list(map(terms, texts)), lambda query: Counter(terms(query)))


def _bm25s(documents: list[list[str]], weigh: Callable[[str], Mapping[str, float]]) -> Ranker:
    retriever = bm25s.BM25(k1=K1)
    retriever.index(documents, show_progress=False)

    def rank(query: str) -> Scores:
        scores = np.zeros(len(documents))
        for term, weight in weigh(query).items():
            scores += weight * retriever.get_scores([term])
        return scores

    return rank
