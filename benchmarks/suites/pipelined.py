"""Many 12-character texts through the daemon, pipelined and as a batch, beside rjieba."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import Any

import msgpack
import rjieba
import zmq

from benchmarks.report import Finding
from benchmarks.servers import Server, dealer, request, running
from benchmarks.texts import QUERY, Texts
from benchmarks.timing import Timings, interleave
from irseg_client import AsyncClient, Client

WINDOW = 100
PER_ROUND = 3000
BATCH = 10_000

CALLERS = {"bare DEALER": 1.2, "`AsyncClient`": 1.0}  # with their targets
BATCH_TARGET = 3
PEERS = ("rjieba in lock step", "rjieba pipelined")


def run(data: Path, per_round: int = PER_ROUND) -> Iterator[Finding]:
    texts = Texts(data)
    yield from _pipelined(texts, per_round)
    yield from _batched(texts)


def _pipelined(texts: Texts, per_round: int) -> Iterator[Finding]:
    # A contender is timed on a whole round at once, so a round is one string of queries.
    batches = [["".join(batch)] for batch in texts.batches(QUERY, per_round)]
    with ExitStack() as stack:
        irseg, peer = (stack.enter_context(running(kind)) for kind in ("irseg", "rjieba"))
        runner = stack.enter_context(asyncio.Runner())
        client = runner.run(AsyncClient(irseg.endpoint).__aenter__())
        stack.callback(lambda: runner.run(client.__aexit__(None, None, None)))
        drivers: list[Callable[[str], object]] = [
            partial(_pipeline, stack.enter_context(dealer(irseg.endpoint))),
            lambda joined: runner.run(_gather(client, joined)),
            partial(_lock_step, peer),
            partial(_pipeline, stack.enter_context(dealer(peer.endpoint))),
        ]
        timings = interleave(dict(zip((*CALLERS, *PEERS), drivers, strict=True)), batches)
    for caller, target in CALLERS.items():
        for other in PEERS:
            yield _finding(timings, caller, other, per_round, target)


def _batched(texts: Texts) -> Iterator[Finding]:
    def seconds(function: Callable[[Any], object], batch: Sequence[str]) -> float:
        start = perf_counter()
        function(batch)
        return perf_counter() - start

    loop = "rjieba's loop in process"
    with running("irseg") as irseg, Client(irseg.endpoint) as client:
        callers: dict[str, Callable[[Any], object]] = {
            f"A batch of {BATCH:,} with `Client`": lambda batch: client.segment(texts=batch),
            "The same, packed,": lambda batch: client.segment(texts=batch, packed=True),
        }
        contenders = callers | {loop: lambda batch: [rjieba.cut(text) for text in batch]}
        timings = interleave(contenders, texts.batches(QUERY, BATCH), seconds)
    for caller in callers:
        yield _finding(timings, caller, loop, BATCH, BATCH_TARGET)


def _finding(timings: Timings, caller: str, peer: str, texts: int, target: float) -> Finding:
    return Finding(
        f"{caller} over {peer}",
        timings.ratio(peer, caller),
        "x",
        at_least=target,
        detail=f"{texts / timings.seconds(caller):,.0f} against "
        f"{texts / timings.seconds(peer):,.0f} a second; {timings.spread(peer, caller)}",
    )


def _queries(joined: str) -> list[str]:
    return [joined[at : at + QUERY] for at in range(0, len(joined), QUERY)]


def _lock_step(server: Server, joined: str) -> None:
    for query in _queries(joined):
        server.cut(query)


def _pipeline(socket: zmq.Socket[bytes], joined: str) -> None:
    """The bare loop's REP socket needs an empty frame before each message, so both get one."""
    queries = _queries(joined)
    more = int(zmq.SNDMORE)
    for number in range(len(queries) + WINDOW):
        if number >= WINDOW:
            socket.recv()
            msgpack.unpackb(socket.recv())["result"]["words"]
        if number < len(queries):
            socket.send(b"", more)
            socket.send(request(number, "segment", {"text": queries[number]}))


async def _gather(client: AsyncClient, joined: str) -> None:
    queries = iter(_queries(joined))

    async def work() -> None:
        for query in queries:
            await client.cut(query)

    await asyncio.gather(*(work() for _ in range(WINDOW)))
