"""The table of requests that have been accepted and are not yet done."""

from dataclasses import dataclass

from irseg_daemon.limits import Limits
from irseg_daemon.outbox import Envelope
from irseg_daemon.stats import Stats
from irseg_protocol import BusyError, RequestId

# One peer may take half of each limit, so that it cannot shut the others out.
_PEER_SHARE = 2


@dataclass(eq=False, slots=True)
class Request:
    envelope: Envelope
    id: RequestId | None
    method: str
    size: int
    started: float
    is_answered: bool = False

    def is_wanted(self) -> bool:
        return not self.is_answered


class Pending:
    """A cancelled request counts until its thread has let go of it, so the bounds hold."""

    def __init__(self, limits: Limits, stats: Stats) -> None:
        self._limits, self._gauges = limits, stats.gauges
        self._by_peer: dict[bytes, set[Request]] = {}
        self._bytes: dict[bytes, int] = {}

    def __bool__(self) -> bool:
        return bool(self._by_peer)

    def check_room(self, request: Request) -> None:
        peer, limits, gauges = request.envelope[0], self._limits, self._gauges
        count = max(gauges["pending_requests"], _PEER_SHARE * len(self._by_peer.get(peer, ())))
        size = max(gauges["pending_bytes"], _PEER_SHARE * self._bytes.get(peer, 0))
        if count >= limits.pending_requests or size >= limits.pending_bytes:
            raise BusyError("busy: too many large requests are waiting; try again later")

    def add(self, request: Request) -> None:
        self._by_peer.setdefault(request.envelope[0], set()).add(request)
        self._account(request, 1)

    def remove(self, request: Request) -> None:
        peer = request.envelope[0]
        self._by_peer[peer].remove(request)
        self._account(request, -1)
        if not self._by_peer[peer]:
            del self._by_peer[peer], self._bytes[peer]

    def of_peer(self, peer: bytes) -> list[Request]:
        return list(self._by_peer.get(peer, ()))

    def everyone(self) -> list[Request]:
        return [request for requests in self._by_peer.values() for request in requests]

    def _account(self, request: Request, sign: int) -> None:
        peer = request.envelope[0]
        self._bytes[peer] = self._bytes.get(peer, 0) + sign * request.size
        self._gauges["pending_requests"] += sign
        self._gauges["pending_bytes"] += sign * request.size
