"""The table of requests that have been accepted and are not yet done."""

from dataclasses import dataclass
from typing import Any

from irseg_daemon.core.capacity import Capacity
from irseg_daemon.core.contracts import Envelope, Transport
from irseg_daemon.core.stats import Stats
from irseg_protocol import BusyError, RequestId

# One peer may take half of each limit, so that it cannot shut the others out.
_PEER_SHARE = 2


@dataclass(eq=False, slots=True)
class PendingRequest:
    transport: Transport[Any]
    envelope: Envelope
    id: RequestId | None
    operation: str
    size: int
    started: float
    is_answered: bool = False

    def is_wanted(self) -> bool:
        return not self.is_answered


class Pending:
    """A cancelled request counts until its thread has let go of it, so the bounds hold."""

    def __init__(self, capacity: Capacity, stats: Stats) -> None:
        self._capacity, self._gauges = capacity, stats.gauges
        self._by_peer: dict[bytes, set[PendingRequest]] = {}
        self._bytes: dict[bytes, int] = {}

    def __bool__(self) -> bool:
        return bool(self._by_peer)

    def check_room(self, request: PendingRequest) -> None:
        peer, capacity, gauges = request.envelope[0], self._capacity, self._gauges
        count = max(gauges["pending_requests"], _PEER_SHARE * len(self._by_peer.get(peer, ())))
        size = max(gauges["pending_bytes"], _PEER_SHARE * self._bytes.get(peer, 0))
        if count >= capacity.pending_requests or size >= capacity.pending_bytes:
            raise BusyError("busy: too many large requests are waiting; try again later")

    def add(self, request: PendingRequest) -> None:
        self._by_peer.setdefault(request.envelope[0], set()).add(request)
        self._account(request, 1)

    def remove(self, request: PendingRequest) -> None:
        peer = request.envelope[0]
        self._by_peer[peer].remove(request)
        self._account(request, -1)
        if not self._by_peer[peer]:
            del self._by_peer[peer], self._bytes[peer]

    def of_peer(self, peer: bytes) -> list[PendingRequest]:
        return list(self._by_peer.get(peer, ()))

    def everyone(self) -> list[PendingRequest]:
        return [request for requests in self._by_peer.values() for request in requests]

    def _account(self, request: PendingRequest, sign: int) -> None:
        peer = request.envelope[0]
        self._bytes[peer] = self._bytes.get(peer, 0) + sign * request.size
        self._gauges["pending_requests"] += sign
        self._gauges["pending_bytes"] += sign * request.size
