"""Deciding where each request runs, and seeing that it gets exactly one reply."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterable
from contextlib import nullcontext, suppress
from functools import partial
from time import monotonic
from typing import Any

from irseg.serving import Steps, run_through
from irseg_daemon.core.capacity import Capacity
from irseg_daemon.core.contracts import Body, Codec, Envelope, Parts, Reply, Request, Transport
from irseg_daemon.core.failures import check_reply_size, for_peer
from irseg_daemon.core.pending import Pending, PendingRequest
from irseg_daemon.core.service import Batch, Recipe, Service
from irseg_daemon.core.stats import INVALID, Stats
from irseg_daemon.core.streams import OpenStream, Streams
from irseg_daemon.core.workers import Workers
from irseg_protocol import (
    BusyError,
    Params,
    RequestCancelledError,
    RequestFailedError,
    RequestId,
    ServiceError,
    check_params,
)
from irseg_protocol.operations import SERVED

# A request within all of these takes less time than a trip to a thread and back is worth.
INLINE_BYTES, INLINE_TEXTS, INLINE_QUERY = 16 * 1024, 32, 64
# Marks are repeated for every hit, so their length counts once for each byte of the request.
INLINE_MARKS = 32 * INLINE_BYTES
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

Work = Callable[[], Awaitable[Parts]]
# Short requests that wait for the end of their burst. For each recipe: when the first was read, and
# each one's text, id and place among the replies.
Waiting = dict[Recipe, tuple[float, list[tuple[str, RequestId | None, int]]]]


class Scheduler:
    """Serves `service` to transports. Assigning another swaps it for the requests that follow."""

    def __init__(
        self,
        service: Service,
        capacity: Capacity,
        stats: Stats,
        reload: Callable[[], Awaitable[None]],
    ) -> None:
        self.service, self.pending = service, Pending(capacity, stats)
        self._capacity, self._stats, self._reload = capacity, stats, reload
        self._streams, self._workers = Streams(capacity, stats), Workers(capacity.threads)
        self._huge = asyncio.Semaphore(capacity.threads)
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_stopping = False

    async def serve_until(self, stop: asyncio.Event, *transports: Transport[Any]) -> None:
        """Serve, and once `stop` is set, finish what was accepted."""
        sys.setswitchinterval(SWITCH_SECONDS)
        while not stop.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), self._capacity.stream_idle_seconds / 4)
            self._streams.expire()
        began = monotonic()
        for transport in transports:
            await transport.drain(began + LAST_CALL_SECONDS)
        self._is_stopping = True
        while monotonic() < began + self._capacity.stop_seconds:
            is_streaming = self._streams.any_used_within(LAST_CALL_SECONDS)
            if not (self.pending or is_streaming or any(each.backlogs for each in transports)):
                break
            await asyncio.sleep(0.01)
        for request in self.pending.everyone():
            self._conclude(request, RequestFailedError("the daemon stopped before it had finished"))
        self._workers.close()

    def handle(self, transport: Transport[Reply], envelope: Envelope, body: Body) -> Reply | None:
        """Return the reply, unless there is none or it comes later. Never raises."""
        return self.handle_all(transport, [(envelope, body, None)])[0]

    def handle_all(
        self, transport: Transport[Reply], requests: Iterable[Request]
    ) -> list[Reply | None]:
        """`handle` each of a burst. Short texts with the same options share one kernel call."""
        replies: list[Reply | None] = []
        waiting: Waiting = {}
        for envelope, body, refusal in requests:
            if refusal:
                replies.append(self.refuse(transport.codec, body, refusal))
            else:
                replies.append(self._take(transport, envelope, body, waiting, replies))
        self._answer_waiting(transport.codec, waiting, replies)
        return replies

    def _take(
        self,
        transport: Transport[Reply],
        envelope: Envelope,
        body: Body,
        waiting: Waiting,
        replies: list[Reply | None],
    ) -> Reply | None:
        """Answer a quick request, add a short one to those `waiting`, and dispatch any other."""
        codec, started, size = transport.codec, monotonic(), len(body)
        try:
            request_id, operation, params, raw = codec.decode(envelope, body)
        except ServiceError as error:
            return self.refuse(codec, body, error)
        try:
            params = check_params(operation, params)
            if raw or operation not in SERVED or not _is_quick(params, size):
                self._answer_waiting(codec, waiting, replies)  # `stats` must count them.
                request = PendingRequest(transport, envelope, request_id, operation, size, started)
                if (result := self._dispatch(request, params | (raw or {}))) is None:
                    return None
            else:
                if self._is_stopping or transport.backlogs:
                    self._check_open(transport, envelope[0])
                recipe, subject, inputs = self.service.take(operation, params)
                if recipe.can_join([subject]):
                    asked = waiting.setdefault(recipe, (started, []))[1]
                    asked.append((subject, request_id, len(replies)))
                    return None
                result = recipe.answer(codec, subject, inputs)
        except Exception as error:
            if operation == "stream/write":
                self._fail_stream(envelope[0], params)
            failure = self._failed(operation, started, error)
            return None if request_id is None else codec.error(request_id, failure)
        self._stats.operations[operation].add(monotonic() - started)
        return None if request_id is None else codec.result(request_id, result)

    def refuse(self, codec: Codec[Reply], body: Body, error: ServiceError) -> Reply:
        """Return the reply to a request that must not be served."""
        return codec.error(codec.find_id(body), self._failed(INVALID, monotonic(), error))

    def forget(self, peer: bytes) -> None:
        """Drop the streams and the requests of a peer that is gone."""
        self._streams.forget(peer)
        for request in self.pending.of_peer(peer):
            self._stats.events["replies_dropped"] += not request.is_answered
            request.is_answered = True

    def _answer_waiting(
        self, codec: Codec[Reply], waiting: Waiting, replies: list[Reply | None]
    ) -> None:
        while waiting:
            recipe, (started, asked) = waiting.popitem()
            operation = recipe.job.operation.name
            try:
                results = recipe.answer_all(codec, [text for text, _, _ in asked], ())
            except Exception as error:  # No string is bad input, so the fault is the daemon's.
                for _, request_id, place in asked:
                    failure = self._failed(operation, started, error)
                    if request_id is not None:
                        replies[place] = codec.error(request_id, failure)
                continue
            self._stats.operations[operation].add(monotonic() - started, len(asked))
            for (_, request_id, place), result in zip(asked, results, strict=True):
                if request_id is not None:
                    replies[place] = codec.result(request_id, result)

    def _dispatch(self, request: PendingRequest, params: Params) -> bytes | None:
        """Return the result, or None if the request has been deferred."""
        peer, operation = request.envelope[0], request.operation
        encode = request.transport.codec.value
        if operation == "$/cancelRequest":
            for other in self.pending.of_peer(peer):
                if other.id == params["id"]:
                    self._conclude(other, RequestCancelledError("the request was cancelled"))
            return encode({})
        if operation in ("stream/write", "stream/close"):
            return self._advance(request, self._streams.get(peer, params["stream"]), params)
        if operation == "stats":
            return encode(self._stats.report())
        self._check_open(request.transport, peer)
        if operation == "ping":
            return encode({})
        if operation == "initialize":
            return encode(self.service.describe())
        if operation == "stream/open":
            recipe = self.service.recipe(params["method"], params["params"])
            return encode({"stream": self._streams.add(peer, recipe.job.stream(), recipe.packed)})
        self._check_room(request)
        if operation == "reload":
            self._defer(request, partial(self._reloaded, request.transport.codec))
        else:
            self._defer(request, partial(self._compute, request, self.service, params))
        return None

    def _advance(self, request: PendingRequest, stream: OpenStream, params: Params) -> bytes | None:
        codec = request.transport.codec
        if request.operation == "stream/close":
            self._streams.remove(stream)
        elif request.transport.is_full(stream.peer):
            raise BusyError("busy: too many replies are unread, so the stream has ended")
        elif stream.in_flight or request.size > RESERVED_WRITE_BYTES:
            self._check_room(request)
        if not stream.in_flight and request.size <= INLINE_BYTES:
            return b"".join(run_through(stream.advance(codec, params.get("text"))))

        async def in_turn() -> Parts:
            try:
                async with stream.turn:
                    pieces = stream.advance(codec.fresh(), params.get("text"))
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

    async def _compute(self, request: PendingRequest, service: Service, params: Params) -> Parts:
        codec = request.transport.codec
        async with self._huge if request.size > HUGE_BYTES else nullcontext():
            if "texts" not in params or not SERVED[request.operation].is_batched:
                steps = service.answer_in_steps(codec.fresh(), request.operation, params)
                return await self._workers.run(steps, request.is_wanted)
            is_parallel = request.size > PARALLEL_TEXT_BYTES * len(params["texts"])
            threads = self._workers.threads if is_parallel else 1
            batch = Batch(*service.take(request.operation, params), request.size)
            lanes = (batch.work(codec.fresh()) for _ in range(threads))
            await self._workers.run_all(lanes, request.is_wanted)
            return codec.array(batch.results)

    async def _reloaded(self, codec: Codec[Any]) -> Parts:
        await self._reload()
        return [codec.value({"fingerprints": self.service.engine.fingerprints})]

    def _defer(self, request: PendingRequest, work: Work) -> None:
        self.pending.add(request)
        task = asyncio.create_task(self._complete(request, work))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _complete(self, request: PendingRequest, work: Work) -> None:
        try:
            framing = _framed(request.transport.codec.fresh(), request.id, await work())
            self._conclude(request, await self._workers.run(framing, request.is_wanted))
        except Exception as error:
            self._conclude(request, error)
        finally:
            self.pending.remove(request)

    def _conclude(self, request: PendingRequest, outcome: object) -> None:
        """Send a deferred request's reply or error, unless it has had one."""
        if request.is_answered:
            return
        request.is_answered = True
        if isinstance(outcome, Exception):
            failure = self._failed(request.operation, request.started, outcome)
            outcome = request.transport.codec.error(request.id, failure)
        else:
            self._stats.operations[request.operation].add(monotonic() - request.started)
        if request.id is not None:
            request.transport.reply(request.envelope, outcome)

    def _failed(self, operation: str, started: float, error: Exception) -> ServiceError:
        """Count a failure, and return what the peer is told of it."""
        failure, operations = for_peer(error), self._stats.operations
        operations.get(operation, operations[INVALID]).add(monotonic() - started)
        self._stats.errors[failure.code or 0] += 1
        return failure

    def _check_open(self, transport: Transport[Any], peer: bytes) -> None:
        if self._is_stopping:
            raise BusyError("busy: the daemon is stopping")
        if transport.is_full(peer):
            raise BusyError("busy: too many replies to this connection are unread")

    def _check_room(self, request: PendingRequest) -> None:
        self.pending.check_room(request)
        if request.size > INLINE_BYTES and request.transport.is_crowded():
            raise BusyError("busy: too many replies are unread; try again later")

    def _fail_stream(self, peer: bytes, params: object) -> None:
        if isinstance(params, dict) and type(params.get("stream")) is int:
            with suppress(RequestFailedError):
                # Writes sent before this one are still good, but none after it is taken.
                self._streams.remove(self._streams.get(peer, params["stream"]))


def _is_quick(params: Params, size: int) -> bool:
    if size > INLINE_BYTES or ("texts" in params and len(params["texts"]) > INLINE_TEXTS):
        return False
    return "query" not in params or (
        len(params["query"]) <= INLINE_QUERY
        and size * (len(params.get("pre", "")) + len(params.get("post", ""))) <= INLINE_MARKS
    )


def _framed(codec: Codec[Reply], request_id: RequestId | None, parts: Parts) -> Steps[Reply | None]:
    """One piece of work: joining a large reply takes milliseconds, and does so without the GIL."""
    yield from ()
    check_reply_size(sum(map(len, parts)))
    return None if request_id is None else codec.result(request_id, *parts)
