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
from irseg.evaluation.retrieval import SecondStage, score
from irseg_client.engines import Index
from irseg_protocol.stages import Matched

QUERIES = 400  # of each collection
BY_DEFAULT, WITH_ANY, UNRELATED = 78.8, 79.6, 5.5
BUILT_IN = {"OpenSearch": ("standard", "cjk")}
LOOSENESS: tuple[Matched, ...] = "close", "any"

Pages = dict[str, list[Any]]  # the first ten ids, by query


def run(data: Path) -> Iterator[Finding]:
    analyzer, judged = Engine(), collections(data, QUERIES)
    second = SecondStage(analyzer.rank, "close")
    ideal = fmean(score(x, analyzer.analyze, analyzer.plan, second)["ndcg@10"] for x in judged)
    yield Finding("irseg eval", 100 * ideal)
    first: list[list[Any]] = []
    for engine in search_engines():
        close, loose = zip(*(_own(engine, analyzer, each) for each in judged), strict=True)
        peers = {name: (name,) for name in BUILT_IN.get(engine.title, ())} | {"rjieba": ()}
        detail = ", ".join(
            f"{name} {fmean(_baseline(engine, each, *given) for each in judged):.2f}"
            for name, given in peers.items()
        )
        title, pages = engine.title, [page for each in close for page in each.values()]
        yield Finding(title, fmean(map(_ndcg, judged, close)), "", BY_DEFAULT, detail=detail)
        yield Finding(f"{title}, any", fmean(map(_ndcg, judged, loose)), "", WITH_ANY)
        if first:
            same = fmean(one == other for one, other in zip(first, pages, strict=True))
            yield Finding(f"{title}, the same first page", 100 * same, "%")
        else:
            first, unrelated = pages, fmean(map(_unrelated, judged, close))
            yield Finding(f"{title}, unrelated in the top ten", unrelated, at_most=UNRELATED)


def _own(engine: SearchEngine, analyzer: Engine, collection: Collection) -> list[Pages]:
    with Index(engine.url, analyzer, new_name()) as index:
        index.add({"id": name, "body": text} for name, text in collection.documents())

        def search(loosest: Matched, query: str) -> list[Any]:
            return [hit["id"] for hit in index.search(query, loosest=loosest)["hits"]]

        return [_pages(collection, partial(search, each)) for each in LOOSENESS]


def _baseline(engine: SearchEngine, collection: Collection, *analyzer: str) -> float:
    with closing(engine.peer.Baseline(engine.url, *analyzer)) as baseline:
        baseline.add({"id": name, "body": text} for name, text in collection.documents())
        return _ndcg(collection, _pages(collection, baseline.search))


def _pages(collection: Collection, search: Callable[[str], list[Any]]) -> Pages:
    return {query: search(text) for query, text in collection.queries.items()}


def _unrelated(collection: Collection, pages: Pages) -> float:
    grades = collection.judgements
    return fmean(sum(not grades[query].get(x) for x in page) for query, page in pages.items())


def _ndcg(collection: Collection, pages: Pages) -> float:
    run = {
        query: {name: 10.0 - rank for rank, name in enumerate(found)}
        for query, found in pages.items()
        if found
    }
    (mean,) = ir_measures.calc_aggregate(
        [ir_measures.nDCG @ 10], collection.judgements, run
    ).values()
    return 100 * float(mean)
