"""The p99 of short requests, idle and while another process sends 10 MB documents."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, cycle
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter, sleep

import zmq

from benchmarks.report import Finding
from benchmarks.servers import ask, dealer, request, running, sending
from benchmarks.texts import QUERY, Texts
from irseg import IrsegError

DOCUMENT_BYTES = 10_000_000
ROUNDS = 5
SECONDS = 2.0  # for each pace, idle and loaded, in each round
PACES = {"closed loop": 0.0, "1,000 a second": 0.001}
SHORTEST_RESULT = 10_000  # A document's reply that is shorter than this is an error.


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
