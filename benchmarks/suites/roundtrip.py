"""Median round trip over ipc, beside bare blocking loops."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from benchmarks.report import Finding
from benchmarks.servers import running
from benchmarks.texts import PAGE, QUERY, Texts
from benchmarks.timing import Timings, interleave, median_call
from irseg_client import Client

PAGES_PER_ROUND = 30
QUERIES_PER_ROUND = 300

# The bare client is the one that the peers get, so its rows compare the servers alone.
CALLERS = {"irseg": "bare client", "Client": "`Client.cut`"}
OFFSETS = {"offsets": "`Client.segment` with packed offsets"}

PAGE_TARGET = 2.5
OFFSETS_TARGET = 4.0
QUERY_TARGET = 1.25


def run(data: Path) -> Iterator[Finding]:
    texts = Texts(data)
    pages = _race(("rjieba", "jieba"), texts.batches(PAGE, PAGES_PER_ROUND))
    for caller, label in (CALLERS | OFFSETS).items():
        yield Finding(
            f"{PAGE:,} characters, speed over rjieba's, {label}",
            pages.ratio("rjieba", caller),
            "x",
            at_least=OFFSETS_TARGET if caller in OFFSETS else PAGE_TARGET,
            detail=f"{_medians(pages, caller, 'rjieba', 'jieba')}; "
            + pages.spread("rjieba", caller),
        )
    queries = _race(("echo", "rjieba", "jieba"), texts.batches(QUERY, QUERIES_PER_ROUND))
    for caller, label in CALLERS.items():
        yield Finding(
            f"{QUERY} characters, time over an echo's, {label}",
            queries.ratio(caller, "echo"),
            "x",
            at_most=QUERY_TARGET,
            detail=f"{_medians(queries, caller, 'echo', 'rjieba', 'jieba')}; "
            + queries.spread(caller, "echo"),
        )


def _race(peers: Sequence[str], batches: list[list[str]]) -> Timings:
    with ExitStack() as stack:
        servers = {kind: stack.enter_context(running(kind)) for kind in ("irseg", *peers)}
        contenders: dict[str, Callable[[str], object]] = {
            kind: server.cut for kind, server in servers.items()
        }
        client = stack.enter_context(Client(servers["irseg"].endpoint))
        contenders["Client"] = client.cut
        contenders["offsets"] = partial(client.segment, words=False, packed=True)
        return interleave(contenders, batches, median_call)


def _medians(timings: Timings, *names: str) -> str:
    return "us: " + ", ".join(f"{name} {timings.seconds(name) * 1e6:.0f}" for name in names)
