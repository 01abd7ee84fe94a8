"""One core's throughput on pages, and the core-hours that a billion of them take."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import mean

from benchmarks.report import Finding
from benchmarks.suites.html import ROUNDS, saved_pages
from benchmarks.texts import PAGE, Texts
from benchmarks.timing import interleave
from irseg import Engine

PAGES = 1e9
HOUR = 3600
TEXTS_PER_ROUND = 30


def core_hours(name: str, seconds: float, size: float) -> Finding:
    """From the `seconds` that a page of `size` bytes takes."""
    detail = (
        f"{1 / seconds:,.0f} pages/s, {size / 1e6 / seconds:.0f} MB/s, {size / 1e3:.1f} kB a page"
    )
    return Finding(name, PAGES * seconds / HOUR, " core-hours", detail=detail)


def workloads(data: Path) -> Iterator[tuple[str, bool, list[list[str]]]]:
    """Each kind of page, whether it is HTML, and its batches."""
    yield "saved pages", True, [saved_pages(data)] * (ROUNDS + 1)
    yield "plain text", False, Texts(data).batches(PAGE, TEXTS_PER_ROUND)


def run(data: Path) -> Iterator[Finding]:
    engine = Engine()
    for kind, html, batches in workloads(data):
        calls: dict[str, Callable[[str], object]] = {
            "segment": partial(engine.segment, html=html, packed=True),
            "analyze": partial(engine.analyze, html=html, packed=True),
        }
        timings = interleave(calls, batches)
        size = mean(len(page.encode()) for batch in batches for page in batch)
        for name in calls:
            yield core_hours(f"{name}, {kind}", timings.seconds(name), size)
        visible = mean(len("".join(engine.cut(page, html=html))) for page in batches[0])
        yield Finding(f"Visible characters a page, {kind}", visible)
