"""The ROUTER socket on the event loop: taking requests off it, with no wake-up lost."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from os import sched_yield
from time import monotonic

import zmq
from zmq.backend import Socket

from irseg_daemon.core.capacity import Capacity
from irseg_daemon.core.contracts import Envelope, Request
from irseg_daemon.core.scheduler import Scheduler
from irseg_daemon.core.stats import Stats
from irseg_daemon.packing.codec import MsgpackCodec
from irseg_daemon.zeromq.curve import Gate
from irseg_daemon.zeromq.outbox import SMALL_REPLY_BYTES, Outbox
from irseg_daemon.zeromq.polling import Polling
from irseg_protocol import MAX_FRAME_BYTES, InvalidRequestError, RequestFailedError, ServiceError
from irseg_protocol.limits import MAX_ROUTING_BYTES, MAX_ROUTING_FRAMES

# A request up to this size is copied, which costs less than a view of it.
COPIED_BYTES = 16 * 1024

# However busy the socket is, no new request is begun after this, so other work gets a turn.
TURN_SECONDS = 0.002

# How long a reply may wait for those of the requests behind it.
BURST_SECONDS = 0.00015

# ZeroMQ counts its queues in messages, for each peer. These can be large, so the queues are short.
QUEUED_MESSAGES = 256

# ZeroMQ shares the peers among these, so moving one's megabytes holds up fewer of the others.
IO_THREADS = 2

# How long replies already handed to ZeroMQ may delay the exit.
LINGER_MS = 1_000

# pyzmq's enums and Python wrappers cost more than a short segmentation.
_EVENTS, _READABLE, _NO_WAIT = int(zmq.EVENTS), int(zmq.POLLIN), int(zmq.DONTWAIT)
_get = Socket.get

_TOO_MUCH_ROUTING = (
    f"a request is one frame, after at most {MAX_ROUTING_FRAMES} routing frames "
    f"of {MAX_ROUTING_BYTES:,} bytes in all"
)
_REVOKED = "this connection's key is no longer among the daemon's client_keys"


def router_socket(context: zmq.Context[zmq.Socket[bytes]]) -> zmq.Socket[bytes]:
    """Return an unbound socket with the options that `Router` relies on."""
    socket = context.socket(zmq.ROUTER)
    socket.router_mandatory = True  # Or a reply to a full peer is dropped silently.
    socket.maxmsgsize = MAX_FRAME_BYTES
    socket.rcvhwm = socket.sndhwm = QUEUED_MESSAGES
    socket.linger = LINGER_MS
    return socket


class Router:
    """A `Transport`. An envelope is the peer's identity, then what a REQ socket or proxy added."""

    def __init__(
        self,
        socket: zmq.Socket[bytes],
        scheduler: Scheduler,
        capacity: Capacity,
        stats: Stats,
        gate: Gate | None = None,
    ) -> None:
        self.codec = MsgpackCodec()
        self._outbox = outbox = Outbox(socket, capacity, stats, scheduler.forget)
        self.backlogs = outbox.backlogs
        self.is_full, self.is_crowded = outbox.is_full, outbox.is_crowded
        self._socket, self._scheduler, self._gate = socket, scheduler, gate
        self._polling = Polling(capacity.busy_poll_microseconds / 1e6)
        self._is_quiet = False
        self._loop = asyncio.get_running_loop()
        self._next_turn: asyncio.Handle | None = None

    @contextmanager
    def serving(self) -> Iterator[None]:
        self._loop.add_reader(self._socket.fileno(), self.take_turn)
        try:
            self.take_turn()
            yield
            self.take_turn()
        finally:
            self._loop.remove_reader(self._socket.fileno())
            self._schedule(None)

    async def drain(self, deadline: float) -> None:
        self.take_turn()
        while not self._is_quiet and monotonic() < deadline:
            await asyncio.sleep(0)

    def reply(self, envelope: Envelope, reply: bytes) -> None:
        self._outbox.send(envelope, reply)
        self._schedule(self._loop.call_soon(self.take_turn))

    def take_turn(self) -> None:
        """Serve until the socket is quiet or the turn is over.

        The descriptor is edge-triggered and a send can swallow its edge. So a turn either ends on
        a look that found nothing, or schedules the next one.
        """
        self._outbox.flush()
        turn_end = monotonic() + TURN_SECONDS
        while (now := monotonic()) < turn_end:
            if _get(self._socket, _EVENTS) & _READABLE:  # type: ignore[operator]
                # One that came while the last was being served is likely to have others behind it.
                self._serve(0 if self._is_quiet else now + BURST_SECONDS)
            elif self._await_request():
                self._serve(0)
            else:
                self._is_quiet = True
                # ZeroMQ cannot say when one peer has room again, so a later turn tries.
                self._schedule(
                    self._loop.call_later(TURN_SECONDS, self.take_turn) if self.backlogs else None
                )
                return
        self._schedule(self._loop.call_soon(self.take_turn))

    def _serve(self, burst_end: float) -> None:
        """Serve one request, and more until `burst_end`. Replies sent together share a wake-up."""
        self._is_quiet = False
        self._polling.end_wait()
        taken: list[tuple[Envelope, zmq.Frame]] = []
        replies = self._scheduler.handle_all(self, self._requests(burst_end, taken))
        self._polling.note_burst(len(taken))
        send = self._outbox.send
        for (envelope, frame), reply in zip(taken, replies, strict=True):
            if reply is None or len(reply) > SMALL_REPLY_BYTES:
                self._outbox.expect(envelope[0], frame)
            if reply is not None:
                send(envelope, reply)

    def _requests(
        self, burst_end: float, taken: list[tuple[Envelope, zmq.Frame]]
    ) -> Iterator[Request]:
        """Each is read once the last has been handled, so that slow ones end the burst."""
        recv = self._socket.recv
        gate = self._gate if self._gate and self._gate.revoked else None
        while True:
            try:
                envelope = [recv(_NO_WAIT)]
            except zmq.Again:
                return
            # A Frame (copy=False) knows whether more follow, which is dear to ask of the socket.
            frame = recv(_NO_WAIT, False)
            room = MAX_ROUTING_BYTES
            refusal: ServiceError | None = None
            while frame.more:
                room -= len(frame)
                if room < 0 or len(envelope) > MAX_ROUTING_FRAMES:
                    refusal = refusal or InvalidRequestError(_TOO_MUCH_ROUTING)
                else:
                    envelope.append(frame.bytes)
                frame = recv(_NO_WAIT, False)
            if gate and not refusal and gate.is_revoked(frame):
                refusal = RequestFailedError(_REVOKED)
            taken.append((envelope, frame))
            yield envelope, frame.bytes if len(frame) <= COPIED_BYTES else frame.buffer, refusal
            if monotonic() >= burst_end:
                return

    def _await_request(self) -> bool:
        if self._is_quiet:
            return False
        give_up = self._polling.begin_wait()
        # Polling holds the GIL and a core, so it stops while the threads have work.
        while monotonic() < give_up and not self._scheduler.pending:
            sched_yield()
            if _get(self._socket, _EVENTS) & _READABLE:  # type: ignore[operator]
                return True
        return False

    def _schedule(self, turn: asyncio.Handle | None) -> None:
        if self._next_turn is not None:
            self._next_turn.cancel()
        self._next_turn = turn
