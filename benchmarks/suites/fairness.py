"""The p99 of short requests, idle and while 10 MB documents are sent; the worst requests."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, cycle
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter, sleep
from typing import Any

import zmq

from benchmarks.memory import sampled_megabytes
from benchmarks.report import Finding
from benchmarks.servers import ask, dealer, request, running, sending
from benchmarks.texts import PAGE, QUERY, Texts
from irseg import IrsegError
from irseg_protocol import MAX_BATCH_TEXTS, MAX_REQUEST_BYTES

DOCUMENT_BYTES = 10_000_000
ROUNDS = 5
SECONDS = 2.0  # for each pace, idle and loaded, in each round
PACES = {"closed loop": 0.0, "1,000 a second": 0.001}
SHORTEST_RESULT = 10_000  # A document's reply that is shorter than this is an error.
RELEASE_SECONDS = 2.5  # for the daemon to give back the last request's memory
_REPLACING = {"encoding": "gb18030", "errors": "replace"}


def run(data: Path, rounds: int = ROUNDS) -> Iterator[Finding]:
    texts = Texts(data)
    queries = chain.from_iterable(texts.batches(QUERY, 100))
    frames = cycle([request(1, "segment", {"text": text}) for text in queries])
    document = request(1, "segment", {"text": texts.document(DOCUMENT_BYTES)})
    idle: dict[str, list[float]] = defaultdict(list)
    loaded: dict[str, list[float]] = defaultdict(list)
    documents = 0
    with running("irseg") as server, dealer(server.endpoint) as socket:
        _latencies(socket, frames, 0.0)
        for _ in range(rounds):
            for pace, interval in PACES.items():
                idle[pace] += _latencies(socket, frames, interval)
            before = _segmented(socket)
            short = 0
            with sending(server.endpoint, document, [document]) as replies:
                for pace, interval in PACES.items():
                    latencies = _latencies(socket, frames, interval)
                    loaded[pace] += latencies
                    short += len(latencies)
                if int(replies.readline() or 0) < SHORTEST_RESULT:
                    raise IrsegError("the daemon refused the document")
            documents += _segmented(socket) - before - short
            while ask(socket, "stats", {})["pending_requests"]:
                sleep(0.05)
    for pace in PACES:
        yield Finding(
            f"p99 loaded over idle, {pace}",
            _p99(loaded[pace]) / _p99(idle[pace]),
            "x",
            at_most=5,
            detail=f"us, p50/p99/most: idle {_summary(idle[pace])}, "
            f"loaded {_summary(loaded[pace])}; {len(loaded[pace]):,} requests",
        )
    yield Finding("Documents answered in each round", documents / rounds)
    yield from worst_requests(texts)


def worst_requests(texts: Texts) -> Iterator[Finding]:
    """Send each of the dearest requests that the limits allow, alone, and ping meanwhile."""
    megabytes: dict[str, float] = {}
    delays: dict[str, float] = {}
    with running("irseg") as server, dealer(server.endpoint) as socket:
        for name, method, params in _dearest(texts):
            with dealer(server.endpoint) as sender, sampled_megabytes(server.pid, 0.005) as sizes:
                sender.send(request(1, method, params), copy=False)
                delays[name] = 0.0
                while not sender.poll(1):
                    start = perf_counter()
                    ask(socket, "ping", {})
                    delays[name] = max(delays[name], 1000 * (perf_counter() - start))
            megabytes[name] = max(sizes) - sizes[0]
            sleep(RELEASE_SECONDS)
    for title, figures, unit, target in [
        ("Most memory of one request", megabytes, " MB", 500),
        ("Longest ping beside one request", delays, " ms", 50),
    ]:
        detail = ", ".join(f"{name} {figure:.0f}" for name, figure in figures.items())
        yield Finding(title, max(figures.values()), unit, at_most=target, detail=detail)


def _dearest(texts: Texts) -> Iterator[tuple[str, str, dict[str, Any]]]:
    def filled(unit: str, parts: int = 1) -> str:
        return unit * ((MAX_REQUEST_BYTES - 4096 - 5 * parts) // len(unit.encode()) // parts)

    page = texts.batches(PAGE, 1)[0][0]
    yield "prose", "analyze", {"text": filled(page)}
    yield "mixed tokens", "analyze", {"text": filled("a1")}
    yield "packed", "analyze", {"text": filled("a1 "), "packed": True}
    yield "symbols", "segment", {"text": filled("!?"), "offsets": True}
    yield "one tag", "analyze", {"text": f"<a {filled('x')}>", "html": True}
    yield "two texts", "analyze", {"texts": [filled("a1 ", 2)] * 2}
    yield "batch", "analyze", {"texts": [filled("a1 ", MAX_BATCH_TEXTS)] * MAX_BATCH_TEXTS}
    yield "bad bytes", "analyze", {"text": b"\xff" * (16 * 10**6), **_REPLACING}
    yield "query", "expand", {"query": page[:1000], "granularity": "words"}
    yield "marks", "highlight", {"text": filled("a    "), "query": "a", "snippets": 100}
    yield "sounds", "highlight", {"text": filled("啊"), "query": "a" * 99 + "b", "phonetic": True}


def _latencies(socket: zmq.Socket[bytes], frames: Iterator[bytes], interval: float) -> list[float]:
    """A paced request that a slow reply holds up is timed from when it was due."""
    latencies = []
    due = perf_counter()
    end = due + SECONDS
    owed = 0.0  # How late earlier replies have made this request. Oversleeping is not counted.
    while due < end:
        frame = next(frames)
        if (pause := due - perf_counter()) > 0:
            sleep(pause)
        start = perf_counter()
        socket.send(frame)
        reply = socket.recv()
        latencies.append(owed + perf_counter() - start)
        if b"\xa6result" not in reply:
            raise IrsegError("the daemon refused a short request")
        due = due + interval if interval else perf_counter()
        owed = max(0.0, latencies[-1] - interval) if interval else 0.0
    return latencies


def _segmented(socket: zmq.Socket[bytes]) -> int:
    return int(ask(socket, "stats", {})["methods"]["segment"]["count"])


def _p99(latencies: list[float]) -> float:
    return quantiles(latencies, n=100)[-1]


def _summary(latencies: list[float]) -> str:
    figures = median(latencies), _p99(latencies), max(latencies)
    return "/".join(f"{seconds * 1e6:.0f}" for seconds in figures)
