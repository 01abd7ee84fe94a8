"""Sending replies, holding those for which a peer has no room yet, and counting the unread ones.

ZeroMQ's queues count messages, not bytes, and it tells of a message's leaving only at a cost. So
one reply in every `TRACKED_BYTES` is tracked, and stands for those that went before it.
"""

import logging
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import zmq
from zmq.backend import Socket

from irseg_daemon.core.capacity import MIB, Capacity
from irseg_daemon.core.contracts import Envelope
from irseg_daemon.core.stats import Stats
from irseg_daemon.descriptors import hang_up

log = logging.getLogger(__name__)

# A full queue of replies this small is too little to count.
SMALL_REPLY_BYTES = 512
TRACKED_BYTES = 128 * 1024
# ZeroMQ is given no more for a peer while it holds this much.
LEAVING_BYTES = MIB

# Roughly what Python spends on a waiting reply besides its frames, so that tiny ones count too.
REPLY_OVERHEAD_BYTES = 256

# A peer that is told `busy` and goes on sending piles up errors. At this many times the limit it
# is given up at once. The same multiple bounds all peers' replies together.
BACKLOG_MULTIPLE = 4

# A reply that is younger than this is on its way, and does not show that its peer is slow.
IN_TRANSIT_SECONDS = 1.0

# A vanished peer can have many requests queued. Remembering it keeps that to one line of the log.
_VANISHED_REMEMBERED = 256

_LAST = int(zmq.DONTWAIT)
_MORE = int(zmq.DONTWAIT | zmq.SNDMORE)
_SOURCE = int(zmq.SRCFD)
_send = Socket.send


@dataclass(slots=True)
class _Connection:
    descriptor: int
    untracked: int = 0  # bytes sent since the last tracked reply


@dataclass
class _Backlog:
    replies: deque[tuple[Envelope, bytes]] = field(default_factory=deque)  # oldest first
    leaving: deque[tuple[Any, int]] = field(default_factory=deque)  # trackers, and their bytes
    size: int = 0  # of both
    leaving_size: int = 0
    last_read: float = field(default_factory=monotonic)


class Outbox:
    def __init__(
        self,
        socket: zmq.Socket[bytes],
        capacity: Capacity,
        stats: Stats,
        forget: Callable[[bytes], None],
    ) -> None:
        self.backlogs: dict[bytes, _Backlog] = {}
        self._forget = forget  # told of each peer given up
        self._socket, self._capacity, self._stats = socket, capacity, stats
        self._vanished: deque[bytes] = deque(maxlen=_VANISHED_REMEMBERED)
        self._connections: dict[bytes, _Connection] = {}
        self._peers: dict[int, bytes] = {}  # by descriptor

    def is_crowded(self) -> bool:
        """Whether all peers together are over their limit."""
        return self._stats.gauges["backlog_bytes"] > BACKLOG_MULTIPLE * self._capacity.backlog_bytes

    def is_full(self, peer: bytes) -> bool:
        """Slow peers are stopped at half of everyone's limit, which leaves the others room."""
        if (backlog := self.backlogs.get(peer)) is None:
            return False
        limit = self._capacity.backlog_bytes
        if backlog.replies and backlog.size > limit:
            return True
        if 2 * self._stats.gauges["backlog_bytes"] <= BACKLOG_MULTIPLE * limit:
            return False
        return bool(backlog.replies) or monotonic() - backlog.last_read > IN_TRANSIT_SECONDS

    def expect(self, peer: bytes, request: zmq.Frame) -> None:
        """Note the connection of a request whose reply may not be small.

        ZeroMQ does not say when a peer leaves, so its record goes when its descriptor is reused.
        """
        descriptor: Any = request.get(_SOURCE)
        if (previous := self._peers.get(descriptor)) != peer:
            self._peers[descriptor] = peer
            if previous and self._connections[previous].descriptor == descriptor:
                del self._connections[previous]
            if moved := self._connections.get(peer):  # It chose its identity, and came back.
                del self._peers[moved.descriptor]
            self._connections[peer] = _Connection(descriptor)

    def send(self, envelope: Envelope, reply: bytes) -> None:
        peer = envelope[0]
        try:
            if peer not in self.backlogs:
                if len(reply) <= SMALL_REPLY_BYTES:  # Nearly all are, and each call shows.
                    for frame in envelope:
                        _send(self._socket, frame, _MORE)
                    _send(self._socket, reply, _LAST)
                    return
                if not self._offer_untracked(envelope, reply):
                    return
        except zmq.Again:
            pass
        except zmq.ZMQError as error:
            self._lost(peer, error, 1)
            return
        backlog = self.backlogs.setdefault(peer, _Backlog())
        backlog.replies.append((envelope, reply))
        self._account(backlog, _footprint(envelope, reply))
        if len(backlog.replies) == 1:
            self._flush(peer, backlog)

    def flush(self) -> None:
        for peer, backlog in list(self.backlogs.items()):
            self._flush(peer, backlog)

    def _flush(self, peer: bytes, backlog: _Backlog) -> None:
        while backlog.leaving and backlog.leaving[0][0].done:
            _, size = backlog.leaving.popleft()
            backlog.leaving_size -= size
            self._account(backlog, -size)
            backlog.last_read = monotonic()
        try:
            with suppress(zmq.Again):
                while backlog.replies and self._hand_over(peer, backlog):
                    self._account(backlog, -_footprint(*backlog.replies.popleft()))
        except zmq.ZMQError as error:
            self._lost(peer, error, 0)
            return
        if not backlog.replies and not backlog.leaving:
            del self.backlogs[peer]
        elif self.is_full(peer):
            is_late = monotonic() - backlog.last_read > self._capacity.backlog_seconds
            overhead = len(backlog.replies) * REPLY_OVERHEAD_BYTES
            if is_late or overhead > BACKLOG_MULTIPLE * self._capacity.backlog_bytes:
                if backlog.leaving and (connection := self._connections.get(peer)):
                    hang_up(connection.descriptor)  # Nothing else empties ZeroMQ's queue.
                dropped = self._give_up(peer, 0)
                log.warning("gave up a peer that is not reading, and %d replies", dropped)

    def _hand_over(self, peer: bytes, backlog: _Backlog) -> bool:
        """Give ZeroMQ the oldest reply, unless it holds enough. May raise `zmq.Again`."""
        envelope, reply = backlog.replies[0]
        if size := self._offer_untracked(envelope, reply):
            if backlog.leaving_size >= LEAVING_BYTES:
                return False
            frame = zmq.Frame(reply, track=True, copy=False)
            self._offer(envelope, frame)
            if connection := self._connections.get(peer):
                connection.untracked = 0
            backlog.leaving.append((frame.tracker, size))
            backlog.leaving_size += size
            self._account(backlog, size)
        backlog.last_read = monotonic()
        return True

    def _offer_untracked(self, envelope: Envelope, reply: bytes) -> int:
        """Send a reply and return 0, or if it must be tracked, the bytes that it stands for."""
        if len(reply) <= SMALL_REPLY_BYTES:
            self._offer(envelope, reply)
            return 0
        connection = self._connections.get(envelope[0])
        size = len(reply) + (connection.untracked if connection else 0)
        if connection is None or size >= TRACKED_BYTES:
            return size
        self._offer(envelope, reply)
        connection.untracked = size
        return 0

    def _offer(self, envelope: Envelope, reply: Any) -> None:
        socket = self._socket
        for frame in envelope:
            _send(socket, frame, _MORE)
        _send(socket, reply, _LAST, type(reply) is bytes)

    def _lost(self, peer: bytes, error: zmq.ZMQError, unsent: int) -> None:
        if error.errno != zmq.EHOSTUNREACH:
            raise error
        if peer in self._vanished and peer not in self.backlogs:
            self._stats.events["replies_dropped"] += unsent
            return
        self._vanished.append(peer)
        dropped = self._give_up(peer, unsent)
        log.info("gave up a peer that has vanished, and %d replies", dropped)

    def _give_up(self, peer: bytes, unsent: int) -> int:
        backlog = self.backlogs.pop(peer, _Backlog())
        self._account(backlog, -backlog.size)
        dropped = unsent + len(backlog.replies)
        self._stats.events["peers_given_up"] += 1
        self._stats.events["replies_dropped"] += dropped
        self._forget(peer)
        return dropped

    def _account(self, backlog: _Backlog, size: int) -> None:
        backlog.size += size
        self._stats.gauges["backlog_bytes"] += size


def _footprint(envelope: Envelope, reply: bytes) -> int:
    return REPLY_OVERHEAD_BYTES + sum(map(len, envelope)) + len(reply)
