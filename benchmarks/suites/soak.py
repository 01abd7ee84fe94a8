"""Mixed requests from 32 clients, beside faulty clients, spoilt files and reloads."""

import argparse
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from time import monotonic, sleep
from typing import Any

import msgpack
import psutil
import zmq

from benchmarks.faults import DESCRIPTORS, Faults, tear_kernels
from benchmarks.memory import sampled_megabytes
from benchmarks.report import Finding, render
from benchmarks.servers import REPLY_TIMEOUT_MS, Server, ask, dealer, request, running, sending
from benchmarks.texts import PAGE, Texts
from benchmarks.workload import DICTIONARY, Exchange, Script, Workload

REQUESTS = 1_000_000
MAX_SECONDS = 900
CLIENTS = 32
TURNS_BETWEEN_RELOADS = 100
SECONDS_BETWEEN_KILLS = 1.0
VICTIM_BYTES = 300_000  # Enough that its requests are on threads when it is killed.
STRAY_MS = 200  # How long to wait at the end for a reply that nothing asked for.
SAMPLE_SECONDS = 0.1
IDLE_SECONDS = 6.0


class Peer:
    """Plays a script on a socket, and judges each reply."""

    def __init__(self, socket: zmq.Socket[bytes], script: Script, faults: Counter[str]) -> None:
        self.socket = socket
        self.waiting: dict[int | None, Exchange] = {}
        self._script = script
        self._faults = faults
        self._replies: dict[int | None, Any] = {}

    def send_turn(self) -> int:
        replies = list(self._replies.values())
        turn = self._script.send(replies) if replies else next(self._script)
        self.waiting = {exchange.id: exchange for exchange in turn}
        self._replies = dict.fromkeys(self.waiting)
        for exchange in turn:
            self.socket.send(exchange.frame)
        return len(turn)

    def receive(self) -> None:
        reply = msgpack.unpackb(self.socket.recv())
        exchange = self.waiting.pop(reply["id"], None)
        if exchange is None:
            self._faults["a reply that nothing asked for"] += 1
            return
        self._replies[exchange.id] = reply
        if not exchange.is_right(reply):
            self._faults[reply["error"]["message"] if "error" in reply else "a wrong result"] += 1


def run(data: Path, share: float = 1.0) -> Iterator[Finding]:
    """`share` scales the requests and the faults down, for a quick run."""
    texts = Texts(data)
    wrong: Counter[str] = Counter()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        dictionary, model, cache = folder / "words.txt", folder / "model.irseg", folder / "cache"
        workload = Workload(texts, dictionary, model)
        faults = Faults(folder, texts.batches(PAGE, 1)[0][0], share)
        flags = [f"--user-dict={DICTIONARY}={dictionary}", f"--model={model}"]
        flags += [f"--config={faults.config}", f"--bind={faults.tcp}"]
        with running("irseg", *flags, NUMBA_CACHE_DIR=str(cache)):
            torn = tear_kernels(cache, share)
        server = stack.enter_context(running("irseg", *flags, NUMBA_CACHE_DIR=str(cache)))
        psutil.Process(server.pid).rlimit(psutil.RLIMIT_NOFILE, (DESCRIPTORS, DESCRIPTORS))
        scripts = [workload.operator(max(1, round(TURNS_BETWEEN_RELOADS * share)))]
        scripts += [workload.client(seed) for seed in range(2, CLIENTS + 1)]
        peers = [Peer(stack.enter_context(dealer(server.endpoint)), it, wrong) for it in scripts]
        document = texts.document(VICTIM_BYTES)
        start, tried, done = monotonic(), Event(), Event()
        with (
            sampled_megabytes(server.pid, SAMPLE_SECONDS) as megabytes,
            ThreadPoolExecutor(1) as troublemaker,
        ):
            trouble = troublemaker.submit(_make_trouble, server, faults, document, tried, done)
            try:
                sent = _play(peers, round(REQUESTS * share), lambda: not tried.is_set())
            finally:
                done.set()
        seconds = monotonic() - start
        killed, troubles = trouble.result()
        workload.mend()
        wrong.update([*troubles, *faults.removed_key(server)])
        sleep(IDLE_SECONDS)
        idle = psutil.Process(server.pid).memory_info().rss / 1e6
        stats = ask(stack.enter_context(dealer(server.endpoint)), "stats", {})
    yield Finding(
        "Requests",
        sent / 1e6,
        " million",
        at_least=REQUESTS * share / 1e6,
        detail=f"{seconds:.0f} s; {workload.streams:,} streams, {workload.malformed:,} malformed, "
        f"{workload.reloads} reloads and as many refused, {killed} clients killed, "
        f"{torn} kernel files torn",
    )
    yield Finding("Replies lost", sum(len(peer.waiting) for peer in peers), at_most=0)
    wrong["a stream that differs from one request"] += workload.wrong_streams
    commonest = "; ".join(f"{count} of {fault}" for fault, count in (+wrong).most_common(3))
    yield Finding("Replies wrong", wrong.total(), at_most=0, detail=commonest)
    yield Finding(
        "Resident memory when idle, over the start",
        idle - megabytes[0],
        " MB",
        at_most=50,
        detail=f"MB: {megabytes[0]:.0f} at the start, {max(megabytes):.0f} at the peak and "
        f"{idle:.0f} when idle; {stats['streams']} streams left open",
    )


def _play(peers: list[Peer], requests: int, is_due: Callable[[], bool]) -> int:
    """Return how many requests were sent. Those never answered stay in their peer's `waiting`.

    Play goes on past `requests` while a fault is still due.
    """
    poller = zmq.Poller()
    owners = {peer.socket: peer for peer in peers}
    for socket in owners:
        poller.register(socket, zmq.POLLIN)
    sent = sum(peer.send_turn() for peer in peers)
    deadline = monotonic() + MAX_SECONDS
    while ready := poller.poll(REPLY_TIMEOUT_MS if any(p.waiting for p in peers) else STRAY_MS):
        for socket, _ in ready:
            peer = owners[socket]
            peer.receive()
            if not peer.waiting and (sent < requests or is_due()) and monotonic() < deadline:
                sent += peer.send_turn()
    return sent


def _make_trouble(
    server: Server, faults: Faults, text: str, tried: Event, done: Event
) -> tuple[int, list[str]]:
    """Try each fault, and then kill clients, each with a stream open and requests in flight."""
    try:
        troubles = [trouble for fault in faults.all() for trouble in fault(server)]
    finally:
        tried.set()
    opening = request(0, "stream/open", {"method": "segment"})
    frames = [request(at, "segment", {"text": text if at % 2 else text[:12]}) for at in range(1, 9)]
    killed = 0
    while not killed or not done.wait(SECONDS_BETWEEN_KILLS):
        with sending(server.endpoint, opening, frames) as replies:
            replies.readline()
        killed += 1
    return killed, troubles


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("share", type=float, help="of the full run, from 0.05 to 1")
    print(*render(list(run(**vars(parser.parse_args())))).values(), sep="\n\n")
