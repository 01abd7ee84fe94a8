"""The blocking client."""

from collections.abc import Callable, Generator
from contextlib import ExitStack, suppress
from os import getpid
from typing import Any, Concatenate, ParamSpec, Self, cast

from irseg_client import calls
from irseg_client.broadcast import by_endpoint, submit_to_all
from irseg_client.calls import Call, Result
from irseg_client.dispatcher import Dispatcher
from irseg_client.errors import ClientClosedError
from irseg_client.keys import KeyFile
from irseg_client.settings import DEFAULT_CONNECT_TIMEOUT, DEFAULT_TIMEOUT, Endpoints, Settings
from irseg_client.signatures import (
    BlockingAnalyze,
    BlockingAnalyzeStream,
    BlockingHighlight,
    BlockingParts,
    BlockingSegment,
    BlockingSegmentStream,
)
from irseg_client.streams import RemoteStream, each_part
from irseg_protocol import Params

Arguments = ParamSpec("Arguments")


def _method(
    build: Callable[Arguments, Call[Result]],
) -> Callable[Concatenate["Client", Arguments], Result]:
    def run(self: "Client", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        method, params, finish = build(*args, **kwargs)
        return finish(self._request(method, params))

    return calls.described_as(build, run)


def _stream_method(method: str) -> Callable[..., Generator[Any, None, None]]:
    def run(self: "Client", /, parts: BlockingParts, **options: Any) -> Generator[Any, None, None]:
        """Send one text in parts, and yield the results as they become certain."""
        return self._stream(method, parts, options)

    return run


class Client:
    """Calls one irsegd or several. Threads can share it, and it survives a fork.

    `timeout` bounds each call, and `connect_timeout` its wait for a daemon to be there, in seconds.
    For CURVE, `key` is the client's secret certificate and `server_key` the daemons' public one.
    """

    call = _method(calls.call)
    initialize = _method(calls.initialize)
    ping = _method(calls.ping)
    cut = _method(calls.cut)
    segment = cast(BlockingSegment, _method(calls.segment))
    analyze = cast(BlockingAnalyze, _method(calls.analyze))
    expand = _method(calls.expand)
    highlight = cast(BlockingHighlight, _method(calls.highlight))
    segment_stream = cast(BlockingSegmentStream, _stream_method("segment"))
    analyze_stream = cast(BlockingAnalyzeStream, _stream_method("analyze"))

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
        # A call takes a dispatcher for itself. `pop` and `append` are atomic, so there is no lock
        # to pay for, or for a fork to leave held.
        self._idle: list[Dispatcher] = []
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the settings alone, so that a client can be passed to a worker process."""
        return type(self), (), {"_settings": self._settings}

    def close(self) -> None:
        """Refuse new calls and close the sockets. Calls under way in other threads finish."""
        self._is_closed = True
        with suppress(IndexError):
            while True:
                self._idle.pop().close()

    def stats(self, *, return_exceptions: bool = False) -> dict[str, Any]:
        """Return every daemon's counts and latencies, by endpoint."""
        return self._ask_all("stats", return_exceptions)

    def reload(self, *, return_exceptions: bool = False) -> dict[str, Any]:
        """Have every daemon read its files again, and return the new fingerprints by endpoint."""
        return self._ask_all("reload", return_exceptions)

    def _request(self, method: str, params: Params) -> Any:
        dispatcher = self._take()
        try:
            exchange = dispatcher.submit(method, params)
            dispatcher.wait(exchange)
        finally:
            self._give_back(dispatcher)
        return exchange.result()

    def _ask_all(self, method: str, return_exceptions: bool) -> dict[str, Any]:
        dispatcher = self._take()
        try:
            exchanges = submit_to_all(dispatcher, method)
            for exchange in exchanges.values():
                dispatcher.wait(exchange)
        finally:
            self._give_back(dispatcher)
        return by_endpoint(exchanges, return_exceptions)

    def _stream(
        self, method: str, parts: BlockingParts, options: Params
    ) -> Generator[Any, None, None]:
        with ExitStack() as cleanup:
            dispatcher = self._take()
            cleanup.callback(self._give_back, dispatcher)
            stream = RemoteStream(dispatcher, method, options)
            cleanup.callback(stream.abandon)
            dispatcher.wait(stream.opening)
            stream.begin()
            for part in each_part(parts):
                for exchange in stream.writes(part):
                    dispatcher.wait(exchange)
                    yield stream.result(exchange)
            exchange = stream.close()
            dispatcher.wait(exchange)
        yield stream.result(exchange)

    def _take(self) -> Dispatcher:
        while not self._is_closed:
            try:
                dispatcher = self._idle.pop()
            except IndexError:
                return Dispatcher(self._settings)
            if dispatcher.pid == getpid():
                return dispatcher
            dispatcher.close()
        raise ClientClosedError("the client is closed")

    def _give_back(self, dispatcher: Dispatcher) -> None:
        """Keep it, unless it was interrupted, or found no daemon and should look afresh."""
        if dispatcher.policy.pending or not dispatcher.policy.usable:
            dispatcher.close()
        else:
            self._idle.append(dispatcher)
            if self._is_closed:
                self.close()
