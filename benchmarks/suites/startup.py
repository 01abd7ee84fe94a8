"""Time from starting the process to its first reply, and its memory after work."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import psutil

from benchmarks.report import Finding
from benchmarks.servers import running
from benchmarks.texts import PAGE, Texts

PEERS = ("rjieba", "jieba")
STARTS = 5
PAGES_PER_BATCH = 6  # About 200 pages in all, so that the mapped model has been read in.


def run(data: Path) -> Iterator[Finding]:
    pages = list(chain.from_iterable(Texts(data).batches(PAGE, PAGES_PER_BATCH)))
    seconds: dict[str, list[float]] = {kind: [] for kind in ("irseg", *PEERS)}
    megabytes: dict[str, list[float]] = {kind: [] for kind in seconds}
    with TemporaryDirectory() as cache:
        first_seconds, first_megabytes = _start("irseg", cache, pages)
        for _ in range(STARTS):
            for kind in seconds:
                elapsed, resident = _start(kind, cache, pages)
                seconds[kind].append(elapsed)
                megabytes[kind].append(resident)
    yield Finding("First start, which compiles", first_seconds, " s", at_most=30)
    yield _medians("Later starts", seconds, " s", at_most=1.5)
    yield Finding("Resident memory, first start", first_megabytes, " MB", at_most=200)
    yield _medians("Resident memory, later starts", megabytes, " MB", at_most=200)


def _start(kind: str, cache: str, pages: list[str]) -> tuple[float, float]:
    start = perf_counter()
    with running(kind, NUMBA_CACHE_DIR=cache) as server:
        elapsed = perf_counter() - start
        for page in pages:
            server.cut(page)
        return elapsed, psutil.Process(server.pid).memory_info().rss / 1e6


def _medians(name: str, values: dict[str, list[float]], unit: str, at_most: float) -> Finding:
    detail = ", ".join(f"{peer} {median(values[peer]):.2f}{unit}" for peer in PEERS)
    return Finding(name, median(values["irseg"]), unit, at_most=at_most, detail=detail)
