"""The asyncio client."""

import asyncio
from collections.abc import Callable, Coroutine
from os import getpid
from typing import Any, Concatenate, ParamSpec, Self, cast

import zmq

from irseg_client import calls
from irseg_client.calls import Call, Result
from irseg_client.connection import (
    CHECK_MS,
    DEFAULT_CONNECT_TIMEOUT,
    DEFAULT_TIMEOUT,
    NO_WAIT,
    Connection,
    Request,
    Settings,
)
from irseg_client.errors import ClientClosedError
from irseg_client.signatures import AsyncAnalyze, AsyncHighlight, AsyncSegment
from irseg_protocol import Params, RequestId, ServiceError, decode_reply

Arguments = ParamSpec("Arguments")


def _method(
    build: Callable[Arguments, Call[Result]],
) -> Callable[Concatenate["AsyncClient", Arguments], Coroutine[Any, Any, Result]]:
    async def run(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        method, params, finish = build(*args, **kwargs)
        return finish(await self._current_pipeline().request(method, params))

    return calls.described_as(build, run)


class AsyncClient:
    """Calls an irsegd from any number of tasks of one event loop at a time.

    `timeout` bounds each call, and `connect_timeout` its wait for a daemon to be there, in seconds.
    """

    call = _method(calls.call)
    initialize = _method(calls.initialize)
    ping = _method(calls.ping)
    cut = _method(calls.cut)
    segment = cast(AsyncSegment, _method(calls.segment))
    analyze = cast(AsyncAnalyze, _method(calls.analyze))
    expand = _method(calls.expand)
    highlight = cast(AsyncHighlight, _method(calls.highlight))

    def __init__(
        self,
        endpoint: str | None = None,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        connect_timeout: float = DEFAULT_CONNECT_TIMEOUT,
    ) -> None:
        self._settings = Settings(endpoint, timeout, connect_timeout)
        self._pipeline: _Pipeline | None = None
        self._is_closed = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Close the socket. Calls under way raise `ClientClosedError`."""
        self._is_closed = True
        self._drop_pipeline()

    def _current_pipeline(self) -> "_Pipeline":
        if self._is_closed:
            raise ClientClosedError("the client is closed")
        if self._pipeline is not None:
            if self._pipeline.connection.pid == getpid():
                if self._pipeline.loop is asyncio.get_running_loop():
                    return self._pipeline
                if self._pipeline.loop.is_running():
                    raise RuntimeError("an AsyncClient serves one event loop at a time")
            self._drop_pipeline()
        self._pipeline = _Pipeline(Connection(self._settings))
        return self._pipeline

    def _drop_pipeline(self) -> None:
        if self._pipeline is not None:
            self._pipeline.close()
            self._pipeline = None


class _Pipeline:
    """The requests in flight on one connection, matched to their replies by id."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.loop = asyncio.get_running_loop()
        self._waiting: dict[RequestId | None, tuple[Request, asyncio.Future[Any]]] = {}
        self._has_unsent = False
        self._next_check: asyncio.TimerHandle | None = None
        self.loop.add_reader(connection.socket.fileno(), self._pump)

    async def request(self, method: str, params: Params) -> Any:
        request = self.connection.prepare(method, params)
        future = self.loop.create_future()
        self._waiting[request.id] = request, future
        try:
            self.connection.offer(request, NO_WAIT)
            self._has_unsent |= not request.is_sent
            self._pump()
            self._schedule_check()
            outcome = await future
        finally:
            del self._waiting[request.id]
        if isinstance(outcome, ServiceError):
            raise outcome
        return outcome

    def close(self) -> None:
        # A forked child shares the loop's selector with its parent, and must not change it.
        if self.connection.pid == getpid() and not self.loop.is_closed():
            self.loop.remove_reader(self.connection.socket.fileno())
            if self._next_check is not None:
                self._next_check.cancel()
            for request_id in self._waiting:
                self._settle(request_id, ClientClosedError("the client was closed during the call"))
        self.connection.close()

    def _pump(self) -> None:
        """Send what waited for a daemon, and deliver the replies that have come.

        The descriptor is edge-triggered, and any use of the socket can swallow its edge. So every
        use is followed by this, which ends on a `recv` that found nothing.
        """
        if self._has_unsent and self.connection.is_connected():
            self._has_unsent = False
            for request, future in self._waiting.values():
                if not request.is_sent and not future.done():
                    self.connection.offer(request, NO_WAIT)
                    self._has_unsent |= not request.is_sent
        while True:
            try:
                frame = self.connection.socket.recv(NO_WAIT)
            except zmq.Again:
                return
            self._settle(*decode_reply(frame))

    def _settle(self, request_id: RequestId | None, outcome: Any) -> None:
        """Wake a request's caller, unless it has timed out or been cancelled."""
        if (waiting := self._waiting.get(request_id)) and not waiting[1].done():
            waiting[1].set_result(outcome)

    def _schedule_check(self) -> None:
        if self._next_check is None and self._waiting:
            self._next_check = self.loop.call_later(CHECK_MS / 1000, self._check)

    def _check(self) -> None:
        self._next_check = None
        self._pump()  # A reply that came while the loop was busy is not late.
        is_connected = self.connection.is_connected()
        for request, _ in self._waiting.values():
            try:
                self.connection.check(request, is_connected)
            except ServiceError as error:
                self._settle(request.id, error)
            self._has_unsent |= not request.is_sent
        self._pump()
        self._schedule_check()
