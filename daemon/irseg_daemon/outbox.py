"""Sending replies, and holding those for which a peer has no room yet."""

import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

import zmq
from zmq.backend import Socket

from irseg_daemon.limits import Limits
from irseg_daemon.stats import Stats

log = logging.getLogger(__name__)

# The frames before the body: the peer's identity, then whatever a REQ socket or a proxy added.
Envelope = list[bytes]

# ZeroMQ's queues count messages, not bytes. So it is given one larger reply at a time for each
# peer, which is sent without a copy and tracked until it has left.
LARGE_REPLY_BYTES = 64 * 1024

# Roughly what Python spends on a waiting reply besides its frames, so that tiny ones count too.
REPLY_OVERHEAD_BYTES = 256

# A peer that is told `busy` and goes on sending piles up errors. At this many times the limit it
# is given up at once. The same multiple bounds all peers' replies together.
BACKLOG_MULTIPLE = 4

# A vanished peer can have many requests queued. Remembering it keeps that to one line of the log.
_VANISHED_REMEMBERED = 256

_LAST = int(zmq.DONTWAIT)
_MORE = int(zmq.DONTWAIT | zmq.SNDMORE)
_send = Socket.send


@dataclass
class _Backlog:
    replies: deque[tuple[Envelope, bytes]] = field(default_factory=deque)  # oldest first
    size: int = 0
    last_read: float = field(default_factory=monotonic)
    leaving: zmq.MessageTracker | None = None  # the large reply that ZeroMQ holds


class Outbox:
    def __init__(
        self,
        socket: zmq.Socket[bytes],
        limits: Limits,
        stats: Stats,
        forget: Callable[[bytes], None],
    ) -> None:
        """`forget` is told of each peer that is given up."""
        self.backlogs: dict[bytes, _Backlog] = {}
        self._socket, self._limits, self._stats, self._forget = socket, limits, stats, forget
        self._vanished: deque[bytes] = deque(maxlen=_VANISHED_REMEMBERED)

    def is_waiting(self) -> bool:
        return bool(self.backlogs)

    def is_full(self, peer: bytes) -> bool:
        backlog, limit = self.backlogs.get(peer), self._limits.backlog_bytes
        if backlog is None or not backlog.replies:
            return False
        return (
            backlog.size > limit or self._stats.gauges["backlog_bytes"] > BACKLOG_MULTIPLE * limit
        )

    def send(self, envelope: Envelope, reply: bytes) -> None:
        peer = envelope[0]
        try:
            if peer not in self.backlogs and len(reply) <= LARGE_REPLY_BYTES:
                self._offer(envelope, reply)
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
        if backlog.leaving is not None and backlog.leaving.done:
            backlog.leaving = None
        try:
            while backlog.replies:
                envelope, reply = backlog.replies[0]
                if len(reply) <= LARGE_REPLY_BYTES:
                    self._offer(envelope, reply)
                elif backlog.leaving is None:
                    frame = zmq.Frame(reply, track=True, copy=False)
                    self._offer(envelope, frame)
                    backlog.leaving = frame.tracker
                else:
                    break
                self._account(backlog, -_footprint(*backlog.replies.popleft()))
                backlog.last_read = monotonic()
        except zmq.Again:
            pass
        except zmq.ZMQError as error:
            self._lost(peer, error, 0)
            return
        if not backlog.replies and backlog.leaving is None:
            del self.backlogs[peer]
        elif self.is_full(peer):
            is_late = monotonic() - backlog.last_read > self._limits.backlog_seconds
            overhead = len(backlog.replies) * REPLY_OVERHEAD_BYTES
            if is_late or overhead > BACKLOG_MULTIPLE * self._limits.backlog_bytes:
                dropped = self._give_up(peer, 0)
                log.warning("gave up a peer that is not reading, and %d replies", dropped)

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
