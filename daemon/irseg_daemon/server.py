"""Deciding where each request runs, and seeing that it gets exactly one reply."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from contextlib import nullcontext, suppress
from functools import partial
from time import monotonic

from irseg_daemon.columns import check_reply_size
from irseg_daemon.failures import for_peer
from irseg_daemon.limits import Limits
from irseg_daemon.outbox import Envelope
from irseg_daemon.payload import decode_large, find_id
from irseg_daemon.pending import Pending, Request
from irseg_daemon.router import Body, Router
from irseg_daemon.service import Batch, Service
from irseg_daemon.stats import INVALID, Stats
from irseg_daemon.streams import OpenStream, Streams
from irseg_daemon.workers import Pieces, Workers
from irseg_protocol import (
    BusyError,
    Encoder,
    Params,
    RequestCancelledError,
    RequestFailedError,
    RequestId,
    ServiceError,
    check_params,
    decode_request,
)

# A request within all of these takes less time than a trip to a thread and back is worth.
INLINE_BYTES, INLINE_TEXTS, INLINE_QUERY = 16 * 1024, 32, 64
# A reply can be ten times its request, so only a few requests above this size run at a time.
HUGE_BYTES = 1024 * 1024
# An idle stream always has room for a write of this size, so that overload does not break it.
RESERVED_WRITE_BYTES = 256 * 1024
# Threads that share a batch of shorter texts than this only wait for each other's GIL.
PARALLEL_TEXT_BYTES = 1024
# The longest that the event loop waits for the GIL. Python's default is 5 ms.
SWITCH_SECONDS = 0.0001
# When stopping: how long queued requests are still taken, and how long a quiet stream is awaited.
LAST_CALL_SECONDS = 1.0

_ENGINE_METHODS = frozenset(["segment", "analyze", "expand", "highlight"])

# Makes the pieces of a result.
Work = Callable[[], Awaitable[list[bytes]]]


class Server:
    """Serves `service` to a router. Assigning another one swaps it for the requests that follow."""

    def __init__(
        self,
        router: Router,
        service: Service,
        limits: Limits,
        stats: Stats,
        reload: Callable[[], Awaitable[None]],
    ) -> None:
        self.service = service
        self._limits, self._stats, self._reload = limits, stats, reload
        self._encoder = Encoder()
        self._router, self._outbox = router, router.outbox
        self._pending, self._streams = Pending(limits, stats), Streams(limits, stats)
        self._workers = Workers(limits.threads)
        self._huge = asyncio.Semaphore(limits.threads)
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_stopping = False

    async def serve_until(self, stop: asyncio.Event) -> None:
        """Serve, and once `stop` is set, finish what was accepted."""
        sys.setswitchinterval(SWITCH_SECONDS)
        self._set_polling()
        with self._router.serving(self._handle, self._refuse, self._forget):
            while not stop.is_set():
                with suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), self._limits.stream_idle_seconds / 4)
                self._streams.expire()
            await self._finish()
        self._workers.close()

    async def _finish(self) -> None:
        began = monotonic()
        self._router.take_turn()
        while not self._router.is_quiet and monotonic() < began + LAST_CALL_SECONDS:
            await asyncio.sleep(0)
        self._is_stopping = True
        while monotonic() < began + self._limits.stop_seconds:
            is_streaming = self._streams.any_used_within(LAST_CALL_SECONDS)
            if not (self._pending or self._outbox.is_waiting() or is_streaming):
                break
            await asyncio.sleep(0.01)
        for request in self._pending.everyone():
            self._conclude(request, RequestFailedError("the daemon stopped before it had finished"))
        self._router.take_turn()

    def _handle(self, envelope: Envelope, frame: Body) -> bytes | None:
        """Return the reply, unless there is none or it comes later. Never raises."""
        started, size, raw = monotonic(), len(frame), None
        try:
            if size <= INLINE_BYTES:
                request_id, method, params = decode_request(bytes(frame))
            else:
                request_id, method, params, raw = decode_large(memoryview(frame))
        except ServiceError as error:
            return self._refuse(frame, error)
        try:
            params = check_params(method, params)
            # Nearly every request takes this path, so it makes no object that it can do without.
            if raw is None and method in _ENGINE_METHODS and _is_quick(params):
                if self._is_stopping or self._outbox.backlogs:
                    self._check_open(envelope[0])
                result = self.service.answer(self._encoder, method, params)
            else:
                request = Request(envelope, request_id, method, size, started)
                if (ready := self._dispatch(request, params | (raw or {}))) is None:
                    return None
                result = ready
        except Exception as error:
            if method == "stream/write":
                self._fail_stream(envelope[0], params)
            reply = self._refusal(request_id, method, started, error)
            return None if request_id is None else reply
        self._stats.methods[method].add(monotonic() - started)
        return None if request_id is None else self._encoder.result(request_id, result)

    def _refuse(self, frame: Body, error: ServiceError) -> bytes:
        started = monotonic()
        return self._refusal(find_id(frame), INVALID, started, error)

    def _dispatch(self, request: Request, params: Params) -> bytes | None:
        """Return the result, or None if the request has been deferred."""
        peer, method, encode = request.envelope[0], request.method, self._encoder.value
        if method == "$/cancelRequest":
            for other in self._pending.of_peer(peer):
                if other.id == params["id"]:
                    self._conclude(other, RequestCancelledError("the request was cancelled"))
            return encode({})
        if method in ("stream/write", "stream/close"):
            return self._advance(request, self._streams.get(peer, params["stream"]), params)
        if method == "stats":
            return encode(self._stats.report())
        self._check_open(peer)
        if method == "ping":
            return encode({})
        if method == "initialize":
            return encode(self.service.describe())
        if method == "stream/open":
            options = params.get("params", {})
            stream = self.service.open_stream(params["method"], options)
            return encode({"stream": self._streams.add(peer, stream, options.get("packed", False))})
        self._check_room(request)
        if method == "reload":
            self._defer(request, self._reloaded)
        else:
            self._defer(request, partial(self._compute, request, self.service, params))
        return None

    def _advance(self, request: Request, stream: OpenStream, params: Params) -> bytes | None:
        if request.method == "stream/close":
            self._streams.remove(stream)
        elif self._outbox.is_full(stream.peer):
            raise BusyError("busy: too many replies are unread, so the stream has ended")
        elif stream.in_flight or request.size > RESERVED_WRITE_BYTES:
            self._check_room(request)
        if not stream.in_flight and request.size <= INLINE_BYTES:
            return b"".join(_run_through(stream.advance(self._encoder, params.get("text"))))

        async def in_turn() -> list[bytes]:
            try:
                async with stream.turn:
                    pieces = stream.advance(Encoder(), params.get("text"))
                    return await self._workers.run(pieces, request.is_wanted)
            except Exception:
                self._streams.fail(stream)
                raise
            finally:
                stream.in_flight -= 1
                stream.last_used = monotonic()
                if request.is_answered:  # It was cancelled, so the peer has missed its result.
                    self._streams.fail(stream)

        stream.in_flight += 1
        self._defer(request, in_turn)
        return None

    async def _compute(self, request: Request, service: Service, params: Params) -> list[bytes]:
        async with self._huge if request.size > HUGE_BYTES else nullcontext():
            if "texts" not in params:
                pieces = service.answer_in_pieces(Encoder(), request.method, params)
                return await self._workers.run(pieces, request.is_wanted)
            batch = Batch(service, request.method, params)
            is_parallel = request.size > PARALLEL_TEXT_BYTES * len(params["texts"])
            lanes = self._workers.threads if is_parallel else 1
            await self._workers.run_all((batch.work() for _ in range(lanes)), request.is_wanted)
            return batch.encoded(self._encoder)

    async def _reloaded(self) -> list[bytes]:
        await self._reload()
        return [self._encoder.value({"fingerprints": self.service.engine.fingerprints})]

    def _defer(self, request: Request, work: Work) -> None:
        self._pending.add(request)
        self._set_polling()
        task = asyncio.create_task(self._complete(request, work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _complete(self, request: Request, work: Work) -> None:
        try:
            parts = await work()
            self._conclude(
                request, await self._workers.run(_framed(request.id, parts), request.is_wanted)
            )
        except Exception as error:
            self._conclude(request, error)
        finally:
            self._pending.remove(request)
            self._set_polling()

    def _conclude(self, request: Request, outcome: bytes | Exception) -> None:
        """Send a deferred request's reply, unless it has had one."""
        if request.is_answered:
            return
        request.is_answered = True
        if isinstance(outcome, Exception):
            outcome = self._refusal(request.id, request.method, request.started, outcome)
        else:
            self._stats.methods[request.method].add(monotonic() - request.started)
        if request.id is not None:
            self._router.reply(request.envelope, outcome)

    def _refusal(
        self, request_id: RequestId | None, method: str, started: float, error: Exception
    ) -> bytes:
        failure, methods = for_peer(error), self._stats.methods
        methods.get(method, methods[INVALID]).add(monotonic() - started)
        self._stats.errors[failure.code or 0] += 1
        return self._encoder.error(request_id, failure)

    def _check_open(self, peer: bytes) -> None:
        if self._is_stopping:
            raise BusyError("busy: the daemon is stopping")
        if self._outbox.is_full(peer):
            raise BusyError("busy: too many replies to this connection are unread")

    def _check_room(self, request: Request) -> None:
        self._pending.check_room(request)
        if request.size > INLINE_BYTES and self._outbox.is_crowded():
            raise BusyError("busy: too many replies are unread; try again later")

    def _fail_stream(self, peer: bytes, params: object) -> None:
        if isinstance(params, dict) and type(params.get("stream")) is int:
            with suppress(RequestFailedError):
                # Writes sent before this one are still good, but none after it is taken.
                self._streams.remove(self._streams.get(peer, params["stream"]))

    def _forget(self, peer: bytes) -> None:
        self._streams.forget(peer)
        for request in self._pending.of_peer(peer):
            self._stats.events["replies_dropped"] += not request.is_answered
            request.is_answered = True

    def _set_polling(self) -> None:
        """Polling holds the GIL and a core, so it stops while the threads have work."""
        microseconds = 0 if self._pending else self._limits.busy_poll_microseconds
        self._router.poll_seconds = microseconds / 1e6


def _is_quick(params: Params) -> bool:
    return (
        len(params.get("texts", "")) <= INLINE_TEXTS
        and len(params.get("query", "")) <= INLINE_QUERY
    )


def _run_through(pieces: Pieces[list[bytes]]) -> list[bytes]:
    while True:
        try:
            next(pieces)
        except StopIteration as end:
            return list(end.value)


def _framed(request_id: RequestId | None, parts: list[bytes]) -> Pieces[bytes]:
    """One piece of work: joining a large reply takes milliseconds, and does so without the GIL."""
    yield from ()
    check_reply_size(sum(map(len, parts)))
    return b"" if request_id is None else Encoder().result(request_id, *parts)
