"""The asyncio client."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Coroutine
from os import getpid
from typing import Any, Concatenate, ParamSpec, Self, cast

from irseg_client import calls
from irseg_client.broadcast import by_endpoint, submit_to_all
from irseg_client.calls import Call, Result
from irseg_client.errors import ClientClosedError
from irseg_client.keys import KeyFile
from irseg_client.pipeline import Pipeline
from irseg_client.settings import DEFAULT_CONNECT_TIMEOUT, DEFAULT_TIMEOUT, Endpoints, Settings
from irseg_client.signatures import (
    AsyncAnalyze,
    AsyncAnalyzeStream,
    AsyncHighlight,
    AsyncParts,
    AsyncSegment,
    AsyncSegmentStream,
    BlockingParts,
    Text,
)
from irseg_client.streams import RemoteStream, each_part
from irseg_protocol import Params

Arguments = ParamSpec("Arguments")


def _method(
    build: Callable[Arguments, Call[Result]],
) -> Callable[Concatenate["AsyncClient", Arguments], Coroutine[Any, Any, Result]]:
    async def run(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        method, params, finish = build(*args, **kwargs)
        pipeline = self._current_pipeline()
        exchange = pipeline.dispatcher.submit(method, params)
        await pipeline.wait(exchange)
        return finish(exchange.result())

    return calls.described_as(build, run)


def _stream_method(method: str) -> Callable[..., AsyncGenerator[Any, None]]:
    def run(self: "AsyncClient", /, parts: AsyncParts, **options: Any) -> AsyncGenerator[Any, None]:
        """Send one text in parts, and yield the results as they become certain."""
        return self._stream(method, parts, options)

    return run


class AsyncClient:
    """Calls one irsegd or several from the tasks of one event loop at a time.

    `timeout` bounds each call, and `connect_timeout` its wait for a daemon to be there, in seconds.
    For CURVE, `key` is the client's secret certificate and `server_key` the daemons' public one.
    """

    call = _method(calls.call)
    initialize = _method(calls.initialize)
    ping = _method(calls.ping)
    cut = _method(calls.cut)
    segment = cast(AsyncSegment, _method(calls.segment))
    analyze = cast(AsyncAnalyze, _method(calls.analyze))
    expand = _method(calls.expand)
    highlight = cast(AsyncHighlight, _method(calls.highlight))
    segment_stream = cast(AsyncSegmentStream, _stream_method("segment"))
    analyze_stream = cast(AsyncAnalyzeStream, _stream_method("analyze"))

    def __init__(
        self,
        endpoint: Endpoints | None = None,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        connect_timeout: float = DEFAULT_CONNECT_TIMEOUT,
        key: KeyFile | None = None,
        server_key: KeyFile | None = None,
    ) -> None:
        self._settings = Settings(endpoint, timeout, connect_timeout, key, server_key)
        self._pipeline: Pipeline | None = None
        self._is_closed = False

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Close the sockets. Calls under way raise `ClientClosedError`."""
        self._is_closed = True
        self._drop_pipeline()

    async def stats(self, *, return_exceptions: bool = False) -> dict[str, Any]:
        """Return every daemon's counts and latencies, by endpoint."""
        return await self._ask_all("stats", return_exceptions)

    async def reload(self, *, return_exceptions: bool = False) -> dict[str, Any]:
        """Have every daemon read its files again, and return the new fingerprints by endpoint."""
        return await self._ask_all("reload", return_exceptions)

    async def _ask_all(self, method: str, return_exceptions: bool) -> dict[str, Any]:
        pipeline = self._current_pipeline()
        exchanges = submit_to_all(pipeline.dispatcher, method)
        await asyncio.gather(*map(pipeline.wait, exchanges.values()))
        return by_endpoint(exchanges, return_exceptions)

    async def _stream(
        self, method: str, parts: AsyncParts, options: Params
    ) -> AsyncGenerator[Any, None]:
        pipeline = self._current_pipeline()
        stream = RemoteStream(pipeline.dispatcher, method, options)
        try:
            await pipeline.wait(stream.opening)
            stream.begin()
            async for part in parts if isinstance(parts, AsyncIterable) else _each_part(parts):
                for exchange in stream.writes(part):
                    await pipeline.wait(exchange)
                    yield stream.result(exchange)
            exchange = stream.close()
            await pipeline.wait(exchange)
            yield stream.result(exchange)
        finally:
            stream.abandon()
            pipeline.receive_soon()

    def _current_pipeline(self) -> Pipeline:
        if self._is_closed:
            raise ClientClosedError("the client is closed")
        if self._pipeline is not None:
            if self._pipeline.dispatcher.pid == getpid():
                if self._pipeline.loop is asyncio.get_running_loop():
                    return self._pipeline
                if self._pipeline.loop.is_running():
                    raise RuntimeError("an AsyncClient serves one event loop at a time")
            self._drop_pipeline()
        self._pipeline = Pipeline(self._settings)
        return self._pipeline

    def _drop_pipeline(self) -> None:
        if self._pipeline is not None:
            self._pipeline.close()
            self._pipeline = None


async def _each_part(parts: BlockingParts) -> AsyncIterator[Text]:
    for part in each_part(parts):
        yield part
