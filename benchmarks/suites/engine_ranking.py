"""Mean nDCG@10 of `Index.search` on each search engine, beside `irseg eval` and other analyzers."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import ir_measures

from benchmarks.indexes import SearchEngine, collections, new_name, search_engines
from benchmarks.report import Finding
from irseg import Engine
from irseg.evaluation.collection import Collection
from irseg.evaluation.retrieval import score
from irseg_client.engines import Index

QUERIES = 400  # of each collection
ALLOWED_LOSS, LEAST_GAIN = 1.0, 3.0
BUILT_IN = {"OpenSearch": ("standard", "cjk")}


def run(data: Path) -> Iterator[Finding]:
    analyzer, judged = Engine(), collections(data, QUERIES)
    ideal = 100 * fmean(
        score(each, analyzer.analyze, partial(analyzer.plan, match="any"))["ndcg@10"]
        for each in judged
    )
    yield Finding("irseg eval", ideal)
    for engine in search_engines():
        own = fmean(_own(engine, analyzer, each) for each in judged)
        built_in = {
            name: fmean(_baseline(engine, each, name) for each in judged)
            for name in BUILT_IN.get(engine.title, ())
        }
        peers = {"rjieba": fmean(_baseline(engine, each) for each in judged), **built_in}
        target = max([ideal - ALLOWED_LOSS, *(value + LEAST_GAIN for value in built_in.values())])
        detail = ", ".join(f"{name} {value:.2f}" for name, value in peers.items())
        yield Finding(engine.title, own, at_least=round(target, 2), detail=detail)


def _own(engine: SearchEngine, analyzer: Engine, collection: Collection) -> float:
    with Index(engine.url, analyzer, new_name()) as index:
        index.add({"id": name, "body": text} for name, text in collection.documents())
        return _ndcg(collection, lambda query: [hit["id"] for hit in index.search(query)["hits"]])


def _baseline(engine: SearchEngine, collection: Collection, *analyzer: str) -> float:
    with closing(engine.peer.Baseline(engine.url, *analyzer)) as baseline:
        baseline.add({"id": name, "body": text} for name, text in collection.documents())
        return _ndcg(collection, baseline.search)


def _ndcg(collection: Collection, search: Callable[[str], list[Any]]) -> float:
    run = {
        query: {name: 10.0 - rank for rank, name in enumerate(found)}
        for query, text in collection.queries.items()
        if (found := search(text))
    }
    (mean,) = ir_measures.calc_aggregate(
        [ir_measures.nDCG @ 10], collection.judgements, run
    ).values()
    return 100 * float(mean)
