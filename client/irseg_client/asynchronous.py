"""The asyncio client."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Coroutine
from os import getpid
from typing import Any, Self, cast

from irseg_client.async_api import AsyncClientMethods
from irseg_client.dispatcher import by_endpoint
from irseg_client.errors import ClientClosedError
from irseg_client.pipeline import Pipeline
from irseg_client.settings import BaseClient, Settings
from irseg_client.streams import AsyncParts, Parts, RemoteStream, each_part
from irseg_protocol import Params
from irseg_protocol.results import DaemonInfo


class AsyncClient(BaseClient, AsyncClientMethods):
    """Calls one irsegd or several from the tasks of one event loop at a time.

    `timeout` bounds each call, and `connect_timeout` its wait for a daemon to be there, in seconds.
    For CURVE, `key` is the client's secret certificate and `server_key` the daemons' public one.
    """

    def _begin(self, settings: Settings) -> None:
        self._settings = settings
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

    async def call(self, method: str, params: Params | None = None) -> Any:
        """Send any request, and return its result as it came."""
        return await self._request(method, params or {})

    async def initialize(self) -> DaemonInfo:
        """Return the daemon's versions, methods, limits and fingerprints."""
        return cast(DaemonInfo, await self._request("initialize", {}))

    async def ping(self) -> dict[str, Any]:
        """Return an empty dict once the daemon has answered."""
        return dict(await self._request("ping", {}))

    async def stats(self, *, return_exceptions: bool = False) -> dict[str, Any]:
        """Return every daemon's counts and latencies, by endpoint."""
        return await self._ask_all("stats", return_exceptions)

    async def reload(self, *, return_exceptions: bool = False) -> dict[str, Any]:
        """Have every daemon read its files again, and return the new fingerprints by endpoint."""
        return await self._ask_all("reload", return_exceptions)

    def _request(self, method: str, params: Params) -> Coroutine[Any, Any, Any]:
        return self._current_pipeline().request(method, params)

    async def _ask_all(self, method: str, return_exceptions: bool) -> dict[str, Any]:
        pipeline = self._current_pipeline()
        exchanges = pipeline.dispatcher.submit_to_all(method)
        await asyncio.gather(*map(pipeline.wait, exchanges.values()))
        return by_endpoint(exchanges, return_exceptions)

    async def _stream(
        self, method: str, parts: AsyncParts, params: Params, packed: bool
    ) -> AsyncGenerator[Any, None]:
        pipeline = self._current_pipeline()
        stream = RemoteStream(pipeline.dispatcher, method, params, packed)
        try:
            await pipeline.wait(stream.opening)
            stream.opening.result()  # It raises if the daemon refused.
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


async def _each_part(parts: Parts) -> AsyncIterator[str | bytes]:
    for part in each_part(parts):
        yield part
