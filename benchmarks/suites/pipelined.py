"""Pipelined 12-character requests, beside rjieba in a bare blocking loop."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import msgpack
import zmq

from benchmarks.report import Finding
from benchmarks.servers import Server, dealer, request, running
from benchmarks.texts import QUERY, Texts
from benchmarks.timing import interleave
from irseg_client import AsyncClient

WINDOW = 100
PER_ROUND = 3000

CALLERS = ("bare DEALER", "`AsyncClient`")
PEERS = ("rjieba in lock step", "rjieba pipelined")


def run(data: Path, per_round: int = PER_ROUND) -> Iterator[Finding]:
    # A contender is timed on a whole round at once, so a round is one string of queries.
    batches = [["".join(batch)] for batch in Texts(data).batches(QUERY, per_round)]
    with ExitStack() as stack:
        irseg, rjieba = (stack.enter_context(running(kind)) for kind in ("irseg", "rjieba"))
        runner = stack.enter_context(asyncio.Runner())
        client = runner.run(AsyncClient(irseg.endpoint).__aenter__())
        stack.callback(lambda: runner.run(client.__aexit__(None, None, None)))
        drivers: list[Callable[[str], object]] = [
            partial(_pipeline, stack.enter_context(dealer(irseg.endpoint))),
            lambda joined: runner.run(_gather(client, joined)),
            partial(_lock_step, rjieba),
            partial(_pipeline, stack.enter_context(dealer(rjieba.endpoint))),
        ]
        timings = interleave(dict(zip(CALLERS + PEERS, drivers, strict=True)), batches)
    for caller in CALLERS:
        for peer in PEERS:
            yield Finding(
                f"{caller} over {peer}",
                timings.ratio(peer, caller),
                "x",
                at_least=1.2,
                detail=f"{per_round / timings.seconds(caller):,.0f} against "
                f"{per_round / timings.seconds(peer):,.0f} a second; "
                f"{timings.spread(peer, caller)}",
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
