"""The ROUTER socket on the event loop: frames in, replies out, none dropped unnoticed."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from os import sched_yield
from time import monotonic

import zmq
from zmq.backend import Socket

from irseg_protocol import MAX_FRAME_BYTES

log = logging.getLogger(__name__)

# The frames before the body: the peer's identity, then whatever a REQ socket or a proxy added.
Envelope = list[bytes]

# After a reply the next request is usually near. Waking a sleeping core costs more than a short
# request does, so the socket is polled for this long first, giving way to any other thread.
BUSY_POLL_MICROSECONDS = 400

# However busy the socket is, no new request is begun after this, so timers and signals get a turn.
TURN_SECONDS = 0.005

# ZeroMQ counts its queues in messages, for each peer. These can be large, so the queues are short.
QUEUED_MESSAGES = 128

# A peer loses its waiting replies once they hold this much memory.
MAX_BACKLOG_BYTES = 256 * 1024 * 1024

# Roughly what Python spends on a waiting reply besides its frames, so that tiny ones count too.
REPLY_OVERHEAD_BYTES = 256

# How long replies already handed to ZeroMQ may delay the exit.
LINGER_MS = 1_000

# pyzmq's enum flags and its Python wrapper of `send` cost more than a short segmentation.
_LAST = int(zmq.DONTWAIT)
_MORE = int(zmq.DONTWAIT | zmq.SNDMORE)
_EVENTS, _READABLE = int(zmq.EVENTS), int(zmq.POLLIN)
_send, _get = Socket.send, Socket.get


@dataclass
class _Backlog:
    """Replies for which one peer has no room yet, oldest first."""

    replies: deque[tuple[Envelope, bytes]] = field(default_factory=deque)
    size: int = 0


def router_socket(context: zmq.Context[zmq.Socket[bytes]]) -> zmq.Socket[bytes]:
    """Return an unbound socket with the options that `Router` relies on."""
    socket = context.socket(zmq.ROUTER)
    socket.router_mandatory = True  # Or a reply to a full peer is dropped silently.
    socket.maxmsgsize = MAX_FRAME_BYTES
    socket.rcvhwm = socket.sndhwm = QUEUED_MESSAGES
    socket.linger = LINGER_MS
    return socket


class Router:
    """Passes each request on a socket to `answer` and sends back what it returns."""

    def __init__(
        self,
        socket: zmq.Socket[bytes],
        answer: Callable[[bytes], bytes | None],
        busy_poll: int = BUSY_POLL_MICROSECONDS,
    ) -> None:
        self._poll_seconds = busy_poll / 1e6
        self._socket = socket
        self._answer = answer
        self._loop = asyncio.get_running_loop()
        self._backlogs: dict[bytes, _Backlog] = {}
        self._next_turn: asyncio.Handle | None = None

    async def serve_until(self, stop: asyncio.Event) -> None:
        descriptor = self._socket.fileno()
        self._loop.add_reader(descriptor, self._take_turn)
        self._take_turn()
        try:
            await stop.wait()
        finally:
            self._loop.remove_reader(descriptor)
            self._cancel_next_turn()

    def _take_turn(self) -> None:
        """Serve until the socket is quiet or the turn is over.

        The descriptor is edge-triggered and a send can swallow its edge. So a turn either ends on
        a look that found nothing, or schedules the next one.
        """
        self._cancel_next_turn()
        self._flush_backlogs()
        recv = self._socket.recv
        turn_end = monotonic() + TURN_SECONDS
        while monotonic() < turn_end:
            if not self._has_request():
                # ZeroMQ cannot say when one peer has room again, so a later turn tries.
                if self._backlogs:
                    self._next_turn = self._loop.call_later(TURN_SECONDS, self._take_turn)
                return
            envelope = [recv()]
            # A Frame (copy=False) knows whether more follow, which is dear to ask of the socket.
            frame = recv(0, False)
            while frame.more:
                envelope.append(frame.bytes)
                frame = recv(0, False)
            reply = self._answer(frame.bytes)
            if reply is None:
                continue
            if envelope[0] in self._backlogs or not self._offer(envelope, reply):
                self._hold(envelope, reply)
        self._next_turn = self._loop.call_soon(self._take_turn)

    def _has_request(self) -> bool:
        give_up = monotonic() + self._poll_seconds
        while not _get(self._socket, _EVENTS) & _READABLE:  # type: ignore[operator]
            if monotonic() >= give_up:
                return False
            sched_yield()
        return True

    def _cancel_next_turn(self) -> None:
        if self._next_turn is not None:
            self._next_turn.cancel()
            self._next_turn = None

    def _offer(self, envelope: Envelope, reply: bytes) -> bool:
        """Send a reply, or discard it if its peer has gone. Return False if the peer is full."""
        socket = self._socket
        try:
            for frame in envelope:
                _send(socket, frame, _MORE)
            _send(socket, reply, _LAST)
        except zmq.Again:
            return False
        except zmq.ZMQError as error:
            if error.errno != zmq.EHOSTUNREACH:
                raise
        return True

    def _hold(self, envelope: Envelope, reply: bytes) -> None:
        backlog = self._backlogs.setdefault(envelope[0], _Backlog())
        if backlog.size > MAX_BACKLOG_BYTES:
            log.warning("dropped %d replies to a peer that is not reading", len(backlog.replies))
            backlog.replies.clear()
            backlog.size = 0
        backlog.replies.append((envelope, reply))
        backlog.size += _footprint(envelope, reply)

    def _flush_backlogs(self) -> None:
        for peer, backlog in list(self._backlogs.items()):
            while backlog.replies and self._offer(*backlog.replies[0]):
                backlog.size -= _footprint(*backlog.replies.popleft())
            if not backlog.replies:
                del self._backlogs[peer]


def _footprint(envelope: Envelope, reply: bytes) -> int:
    return REPLY_OVERHEAD_BYTES + sum(map(len, envelope)) + len(reply)
