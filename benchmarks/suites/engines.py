"""`Index` on each search engine: its cost beside rjieba's search mode in the same engine."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from time import perf_counter

from benchmarks.indexes import documents, new_name, questions, search_engines
from benchmarks.report import Finding
from benchmarks.texts import Texts
from benchmarks.timing import interleave
from irseg import Engine
from irseg_client.engines import Index

DOCUMENTS = 100_000
QUERIES, ROUNDS = 30, 5
KEYWORDS = 8  # characters at most
INDEXING_TARGET = 1.3
QUERY_TARGETS = {"SQLite": 0.5, "PostgreSQL": 0.5, "Tantivy": 3, "OpenSearch": 3}


def run(data: Path) -> Iterator[Finding]:
    analyzer, corpus = Engine(), list(documents(Texts(data), DOCUMENTS))
    analyzer.warm_up()
    asked, rounds = questions(data, 20 * QUERIES * (1 + ROUNDS)), 1 + ROUNDS
    kinds = {
        "keywords": [each for each in asked if len(each) <= KEYWORDS],
        "questions": [each for each in asked if len(each) > KEYWORDS],
    }
    batches = {x: [each[at::rounds][:QUERIES] for at in range(rounds)] for x, each in kinds.items()}
    for title, url, peer in search_engines():
        with Index(url, analyzer, new_name()) as index, closing(peer.Baseline(url)) as baseline:
            theirs, ours = (_seconds(partial(each.add, corpus)) for each in (baseline, index))
            detail = f"{ours:.1f} s against {theirs:.1f}"
            yield Finding(f"{title}, indexing", ours / theirs, "x", None, INDEXING_TARGET, detail)
            contenders: dict[str, Callable[[str], object]] = {
                "irseg": index.search,
                "rjieba": baseline.search,
            }
            for kind, each in batches.items():
                timings = interleave(contenders, each)
                ours, theirs = (1000 * timings.seconds(name) for name in contenders)
                ratio, detail = timings.ratio(*contenders), f"{ours:.1f} ms against {theirs:.1f}"
                yield Finding(f"{title}, {kind}", ratio, "x", None, QUERY_TARGETS[title], detail)
            index.drop()


def _seconds(action: Callable[[], object]) -> float:
    start = perf_counter()
    action()
    return perf_counter() - start
