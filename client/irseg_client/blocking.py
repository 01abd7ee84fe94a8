"""The blocking client."""

from collections.abc import Generator
from contextlib import ExitStack, suppress
from functools import partial
from os import getpid
from typing import Any, Self, cast

from irseg_client.blocking_api import ClientMethods
from irseg_client.dispatcher import Dispatcher, by_endpoint
from irseg_client.errors import ClientClosedError
from irseg_client.settings import BaseClient, Settings
from irseg_client.streams import Parts, RemoteStream, each_part
from irseg_protocol import Params
from irseg_protocol.pool import Pool
from irseg_protocol.results import DaemonInfo


class Client(BaseClient, ClientMethods):
    """Calls one irsegd or several. Threads can share it, and it survives a fork.

    `timeout` bounds each call, and `connect_timeout` its wait for a daemon to be there, in seconds.
    For CURVE, `key` is the client's secret certificate and `server_key` the daemons' public one.
    """

    def _begin(self, settings: Settings) -> None:
        self._settings = settings
        self._dispatchers = Pool(partial(Dispatcher, self._settings))  # Each call takes its own.
        self._is_closed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> Settings:
        """Pickle the settings alone, so that a client can be passed to a worker process."""
        return self._settings

    __setstate__ = _begin

    def close(self) -> None:
        """Refuse new calls and close the sockets. Calls under way in other threads finish."""
        self._is_closed = True
        with suppress(IndexError):
            while True:
                self._dispatchers.idle.pop().close()

    def call(self, method: str, params: Params | None = None) -> Any:
        """Send any request, and return its result as it came."""
        return self._request(method, params or {})

    def initialize(self) -> DaemonInfo:
        """Return the daemon's versions, methods, limits and fingerprints."""
        return cast(DaemonInfo, self._request("initialize", {}))

    def ping(self) -> dict[str, Any]:
        """Return an empty dict once the daemon has answered."""
        return dict(self._request("ping", {}))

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
            exchanges = dispatcher.submit_to_all(method)
            for exchange in exchanges.values():
                dispatcher.wait(exchange)
        finally:
            self._give_back(dispatcher)
        return by_endpoint(exchanges, return_exceptions)

    def _stream(
        self, method: str, parts: Parts, params: Params, packed: bool
    ) -> Generator[Any, None, None]:
        with ExitStack() as cleanup:
            dispatcher = self._take()
            cleanup.callback(self._give_back, dispatcher)
            stream = RemoteStream(dispatcher, method, params, packed)
            cleanup.callback(stream.abandon)
            dispatcher.wait(stream.opening)
            stream.opening.result()  # It raises if the daemon refused.
            for part in each_part(parts):
                for exchange in stream.writes(part):
                    dispatcher.wait(exchange)
                    yield stream.result(exchange)
            exchange = stream.close()
            dispatcher.wait(exchange)
        yield stream.result(exchange)

    def _take(self) -> Dispatcher:
        while not self._is_closed:
            dispatcher = self._dispatchers.borrow()
            if dispatcher.pid == getpid():
                return dispatcher
            dispatcher.close()
        raise ClientClosedError("the client is closed")

    def _give_back(self, dispatcher: Dispatcher) -> None:
        """Keep it, unless it was interrupted, or found no daemon and should look afresh."""
        if dispatcher.policy.pending or not dispatcher.policy.usable:
            dispatcher.close()
        else:
            self._dispatchers.give_back(dispatcher)
            if self._is_closed:
                self.close()
