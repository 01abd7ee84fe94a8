"""Median round trip over ipc, beside bare blocking loops, and CPU use under a steady load."""

import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from itertools import islice
from pathlib import Path
from time import perf_counter, sleep

import psutil

from benchmarks.report import Finding
from benchmarks.servers import Server, running
from benchmarks.texts import PAGE, QUERY, Texts
from benchmarks.timing import Timings, interleave, median_call
from irseg_client import Client

PAGES_PER_ROUND = 30
QUERIES_PER_ROUND = 300

# The bare client is the one that the peers get, so its rows compare the servers alone.
CALLERS = {"irseg": "bare client", "Client": "`Client.cut`"}
ASLEEP = {"asleep": "bare client, polling off"}
OFFSETS = {"offsets": "`Client.segment` with packed offsets"}

PAGE_TARGET = 2.8
OFFSETS_TARGET = 4.0
QUERY_TARGET = 2.5
ECHO_TARGET = 1.25

STEADY_RATE, STEADY_SECONDS = 1000, 4
CORE_PERCENT_TARGET = 8


def run(data: Path) -> Iterator[Finding]:
    texts = Texts(data)
    pages = _race(("rjieba", "jieba"), texts.batches(PAGE, PAGES_PER_ROUND))
    for caller, label in (CALLERS | OFFSETS | ASLEEP).items():
        target = OFFSETS_TARGET if caller in OFFSETS else PAGE_TARGET
        yield _speed(PAGE, pages, caller, label, target)
    queries = _race(("echo", "rjieba", "jieba"), texts.batches(QUERY, QUERIES_PER_ROUND))
    for caller, label in (CALLERS | ASLEEP).items():
        yield _speed(QUERY, queries, caller, label, QUERY_TARGET)
    for caller, label in CALLERS.items():
        yield Finding(
            f"{QUERY} characters, time over an echo's, {label}",
            queries.ratio(caller, "echo"),
            "x",
            at_most=ECHO_TARGET,
            detail=f"{_medians(queries, caller, 'echo')}; {queries.spread(caller, 'echo')}",
        )
    yield from _steady_load(list(islice(texts.samples(QUERY), STEADY_RATE * STEADY_SECONDS)))


def _speed(size: int, timings: Timings, caller: str, label: str, target: float) -> Finding:
    return Finding(
        f"{size:,} characters, speed over rjieba's, {label}",
        timings.ratio("rjieba", caller),
        "x",
        at_least=None if caller in ASLEEP else target,
        detail=f"{_medians(timings, caller, 'rjieba', 'jieba')}; "
        + timings.spread("rjieba", caller),
    )


def _steady_load(queries: list[str]) -> Iterator[Finding]:
    chance = random.Random(0)
    spacings = {
        "evenly spaced": [1 / STEADY_RATE] * len(queries),
        "at random": [chance.expovariate(STEADY_RATE) for _ in queries],
    }
    with running("irseg") as usual, running("irseg", "--busy-poll", "0") as asleep:
        for spacing, gaps in spacings.items():
            yield Finding(
                f"Share of a core at {STEADY_RATE:,} requests a second, {spacing}",
                _core_percent(usual, queries, gaps),
                "%",
                at_most=CORE_PERCENT_TARGET,
                detail=f"{_core_percent(asleep, queries, gaps):.1f}% with polling off",
            )


def _core_percent(server: Server, queries: list[str], gaps: list[float]) -> float:
    process = psutil.Process(server.pid)
    process.cpu_percent()
    due = perf_counter()
    for query, gap in zip(queries, gaps, strict=True):
        due += gap
        sleep(max(0, due - perf_counter()))
        server.cut(query)
    return float(process.cpu_percent())


def _race(peers: Sequence[str], batches: list[list[str]]) -> Timings:
    with ExitStack() as stack:
        servers = {kind: stack.enter_context(running(kind)) for kind in ("irseg", *peers)}
        servers["asleep"] = stack.enter_context(running("irseg", "--busy-poll", "0"))
        contenders: dict[str, Callable[[str], object]] = {
            kind: server.cut for kind, server in servers.items()
        }
        client = stack.enter_context(Client(servers["irseg"].endpoint))
        contenders["Client"] = client.cut
        contenders["offsets"] = partial(client.segment, words=False, packed=True)
        return interleave(contenders, batches, median_call)


def _medians(timings: Timings, *names: str) -> str:
    return "us: " + ", ".join(f"{name} {timings.seconds(name) * 1e6:.0f}" for name in names)
