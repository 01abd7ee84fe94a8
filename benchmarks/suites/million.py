"""`Index` with a million documents on each search engine."""

from collections.abc import Iterator
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

import psutil

from benchmarks.indexes import documents, new_name, questions, search_engines
from benchmarks.report import Table
from benchmarks.texts import Texts
from benchmarks.timing import mean_call
from irseg import Engine
from irseg_client.engines import Index

DOCUMENTS, QUERIES = 1_000_000, 100
TITLES = ("Engine", "Indexing", "Size", "Median query", "p99", "Memory in each fifth")


def run(data: Path) -> Iterator[Table]:
    analyzer, texts, asked = Engine(), Texts(data), questions(data, QUERIES)
    rows: list[tuple[str, ...]] = [TITLES]
    for title, url, peer in search_engines():
        name, peaks = new_name(), [0] * 5
        with Index(url, analyzer, name) as index:
            start = perf_counter()
            index.add(_watched(documents(texts, DOCUMENTS), peaks))
            seconds = perf_counter() - start
            times = [1000 * mean_call(index.search, [query]) for query in asked]
        rows.append(
            (
                *(title, f"{seconds:.0f} s", f"{peer.size(url, name) / 1e6:,.0f} MB"),
                *(
                    f"{median(times):.0f} ms",
                    f"{quantiles(times, n=100, method='inclusive')[-1]:,.0f} ms",
                ),
                ", ".join(f"{peak / 1e6:.0f}" for peak in peaks) + " MB",
            )
        )
    yield Table(rows)


def _watched(stream: Iterator[dict[str, str]], peaks: list[int]) -> Iterator[dict[str, str]]:
    """Note the most memory that this process holds, apart from files that it has mapped."""
    process = psutil.Process()
    for number, document in enumerate(stream):
        if number % 5000 == 0:
            memory, part = process.memory_info(), number * len(peaks) // DOCUMENTS
            peaks[part] = max(peaks[part], memory.rss - memory.shared)
        yield document
