"""Mixed requests from 32 clients, with reloads, killed clients and malformed frames."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from threading import Event
from time import monotonic
from typing import Any

import msgpack
import zmq

from benchmarks.memory import sampled_megabytes
from benchmarks.report import Finding
from benchmarks.servers import REPLY_TIMEOUT_MS, ask, dealer, request, running, sending
from benchmarks.texts import Texts
from benchmarks.workload import DICTIONARY, Exchange, Script, Workload

REQUESTS = 1_000_000
MAX_SECONDS = 900
CLIENTS = 32
TURNS_BETWEEN_RELOADS = 100
SECONDS_BETWEEN_KILLS = 1.0
VICTIM_BYTES = 300_000  # Enough that its requests are on threads when it is killed.
STRAY_MS = 200  # How long to wait at the end for a reply that nothing asked for.
SAMPLE_SECONDS = 0.1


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


def run(data: Path, requests: int = REQUESTS) -> Iterator[Finding]:
    texts = Texts(data)
    faults: Counter[str] = Counter()
    with ExitStack() as stack:
        dictionary = Path(stack.enter_context(TemporaryDirectory()), "words.txt")
        workload = Workload(texts, dictionary)
        server = stack.enter_context(running("irseg", f"--user-dict={DICTIONARY}={dictionary}"))
        scripts = [workload.operator(TURNS_BETWEEN_RELOADS)]
        scripts += [workload.client(seed) for seed in range(2, CLIENTS + 1)]
        peers = [Peer(stack.enter_context(dealer(server.endpoint)), it, faults) for it in scripts]
        done = Event()
        killer = stack.enter_context(ThreadPoolExecutor(1))
        stack.callback(done.set)
        kills = killer.submit(_kill_clients, server.endpoint, texts.document(VICTIM_BYTES), done)
        start = monotonic()
        with sampled_megabytes(server.pid, SAMPLE_SECONDS) as megabytes:
            sent = _play(peers, requests)
        seconds = monotonic() - start
        done.set()
        killed = kills.result()
        stats = ask(stack.enter_context(dealer(server.endpoint)), "stats", {})
    yield Finding(
        "Requests",
        sent / 1e6,
        " million",
        at_least=REQUESTS / 1e6,
        detail=f"{seconds:.0f} s; {workload.streams:,} streams, {workload.malformed:,} malformed, "
        f"{workload.reloads} reloads and as many refused, {killed} clients killed",
    )
    yield Finding("Replies lost", sum(len(peer.waiting) for peer in peers), at_most=0)
    faults["a stream that differs from one request"] += workload.wrong_streams
    commonest = "; ".join(f"{count} of {fault}" for fault, count in (+faults).most_common(3))
    yield Finding("Replies wrong", faults.total(), at_most=0, detail=commonest)
    size = len(megabytes)
    fifths = [median(megabytes[at * size // 5 : (at + 1) * size // 5]) for at in range(5)]
    yield Finding(
        "Resident memory, last fifth over second",
        fifths[-1] / fifths[1],
        "x",
        at_most=1.05,
        detail=f"MB by fifth: {', '.join(f'{each:.0f}' for each in fifths)}; "
        f"peak {max(megabytes):.0f}; {stats['streams']} streams left open",
    )


def _play(peers: list[Peer], requests: int) -> int:
    """Return how many requests were sent. Those never answered stay in their peer's `waiting`."""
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
            if not peer.waiting and sent < requests and monotonic() < deadline:
                sent += peer.send_turn()
    return sent


def _kill_clients(endpoint: str, text: str, done: Event) -> int:
    """Kill one process after another, each with a stream open and requests in flight."""
    opening = request(0, "stream/open", {"method": "segment"})
    frames = [request(at, "segment", {"text": text if at % 2 else text[:12]}) for at in range(1, 9)]
    killed = 0
    while not done.wait(SECONDS_BETWEEN_KILLS):
        with sending(endpoint, opening, frames) as replies:
            replies.readline()
        killed += 1
    return killed
