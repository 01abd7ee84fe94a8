"""`kill -9` of one of two daemons, under load from the Python clients."""

import asyncio
import os
import signal
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import chain, cycle
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from benchmarks.report import Finding
from benchmarks.servers import Server, ask, dealer, running
from benchmarks.texts import PAGE, PARAGRAPH, Texts
from irseg import Engine, IrsegError
from irseg_client import AsyncClient, Client
from irseg_protocol import ServiceError

ROUNDS = 6
SECONDS = 1.0  # of load before the kill, and again after it
THREADS = 4
TASKS = 32
STREAMS = 8
STREAM_PARTS = 3


@dataclass
class Tally:
    """Threads only append."""

    seconds: list[float] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def add(self, start: float, outcome: object, words: list[str]) -> None:
        self.seconds.append(monotonic() - start)
        if outcome != words:
            self.failures.append(repr(outcome) if isinstance(outcome, Exception) else "wrong words")


class Trial:
    def __init__(self, texts: Texts) -> None:
        engine = Engine()
        paragraphs = chain.from_iterable(texts.batches(PARAGRAPH, 10))
        self._known = [(text, engine.cut(text)) for text in paragraphs]
        # Each part is long enough to give words, so that a stream can be paused after its first.
        self._parts = texts.batches(30 * PAGE, STREAM_PARTS)[0]
        self._stream_words = engine.cut("".join(self._parts))
        self.tallies = {"Client": Tally(), "AsyncClient": Tally()}
        self.streams: Counter[str] = Counter()
        self.doomed_streams = 0
        self.stream_error = ""

    def kill_one(self, servers: list[Server], victim: Server) -> None:
        endpoints = [server.endpoint for server in servers]
        with Client(endpoints) as client, ThreadPoolExecutor(THREADS + 1) as pool:
            streams = [client.segment_stream(self._parts) for _ in range(STREAMS)]
            firsts = [next(stream) for stream in streams]
            end = monotonic() + 2 * SECONDS
            loads = [pool.submit(self._call, client, end) for _ in range(THREADS)]
            loads.append(pool.submit(asyncio.run, self._call_concurrently(endpoints, end)))
            sleep(SECONDS)
            with dealer(victim.endpoint) as socket:
                stats = ask(socket, "stats", {})
            os.kill(victim.pid, signal.SIGKILL)
            if stats["methods"]["segment"]["count"] <= 1:
                raise IrsegError("the clients sent nothing to the daemon that was killed")
            self.doomed_streams += stats["streams"]
            for load in loads:
                load.result()
            for first, stream in zip(firsts, streams, strict=True):
                self._finish(chain([first], stream))

    def _finish(self, stream: Iterator[Any]) -> None:
        try:
            words = [word for part in stream for word in part["words"]]
        except ServiceError as error:
            self.streams["ended"] += 1
            self.stream_error = type(error).__name__
        else:
            self.streams["right" if words == self._stream_words else "wrong"] += 1

    def _call(self, client: Client, end: float) -> None:
        known = cycle(self._known)
        while (start := monotonic()) < end:
            text, words = next(known)
            try:
                self.tallies["Client"].add(start, client.cut(text), words)
            except ServiceError as error:
                self.tallies["Client"].add(start, error, words)

    async def _call_concurrently(self, endpoints: list[str], end: float) -> None:
        known = cycle(self._known)

        async def work() -> None:
            while (start := monotonic()) < end:
                text, words = next(known)
                try:
                    self.tallies["AsyncClient"].add(start, await client.cut(text), words)
                except ServiceError as error:
                    self.tallies["AsyncClient"].add(start, error, words)

        async with AsyncClient(endpoints) as client:
            await asyncio.gather(*(work() for _ in range(TASKS)))


def run(data: Path, rounds: int = ROUNDS) -> Iterator[Finding]:
    trial = Trial(Texts(data))
    for number in range(rounds):
        with running("irseg") as first, running("irseg") as second:
            trial.kill_one([first, second], victim=second if number % 2 else first)
    for name, tally in trial.tallies.items():
        yield Finding(
            f"Failed calls, `{name}`",
            len(tally.failures),
            at_most=0,
            detail=f"{len(tally.seconds):,} calls, {rounds} kills; the slowest took "
            f"{max(tally.seconds) * 1e3:.0f} ms {' '.join(tally.failures[:1])}",
        )
    streams = trial.streams
    yield Finding(
        "Streams with the wrong outcome",
        streams["wrong"] + abs(streams["ended"] - trial.doomed_streams),
        at_most=0,
        detail=f"{trial.doomed_streams} were on a killed daemon, {streams['ended']} ended with "
        f"{trial.stream_error or 'an error'}, {streams['right']} finished right",
    )
