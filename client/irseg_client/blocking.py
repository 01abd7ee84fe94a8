"""The blocking client."""

from collections.abc import Callable
from contextlib import suppress
from os import getpid
from typing import Any, Concatenate, ParamSpec, Self, cast

import zmq

from irseg_client import calls
from irseg_client.calls import Call, Result
from irseg_client.connection import DEFAULT_CONNECT_TIMEOUT, DEFAULT_TIMEOUT, Connection, Settings
from irseg_client.errors import ClientClosedError
from irseg_client.signatures import BlockingAnalyze, BlockingHighlight, BlockingSegment
from irseg_protocol import Params, ServiceError, decode_reply

Arguments = ParamSpec("Arguments")


def _method(
    build: Callable[Arguments, Call[Result]],
) -> Callable[Concatenate["Client", Arguments], Result]:
    def run(self: "Client", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        method, params, finish = build(*args, **kwargs)
        return finish(self._request(method, params))

    return calls.described_as(build, run)


class Client:
    """Calls an irsegd. It can be shared between threads, and used on both sides of a fork.

    `timeout` bounds each call, and `connect_timeout` its wait for a daemon to be there, in seconds.
    """

    call = _method(calls.call)
    initialize = _method(calls.initialize)
    ping = _method(calls.ping)
    cut = _method(calls.cut)
    segment = cast(BlockingSegment, _method(calls.segment))
    analyze = cast(BlockingAnalyze, _method(calls.analyze))
    expand = _method(calls.expand)
    highlight = cast(BlockingHighlight, _method(calls.highlight))

    def __init__(
        self,
        endpoint: str | None = None,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        connect_timeout: float = DEFAULT_CONNECT_TIMEOUT,
    ) -> None:
        self._settings = Settings(endpoint, timeout, connect_timeout)
        # A call takes a connection for itself. `pop` and `append` are atomic, so there is no lock
        # to pay for, or for a fork to leave held.
        self._idle: list[Connection] = []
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

    def _request(self, method: str, params: Params) -> Any:
        connection = self._take_connection()
        try:
            outcome = _exchange(connection, method, params)
        except BaseException:
            connection.close()  # Its reply may still come, and must find nobody there.
            raise
        self._idle.append(connection)
        if self._is_closed:
            self.close()
        if isinstance(outcome, ServiceError):
            raise outcome
        return outcome

    def _take_connection(self) -> Connection:
        while not self._is_closed:
            try:
                connection = self._idle.pop()
            except IndexError:
                return Connection(self._settings)
            if connection.pid == getpid():
                return connection
            connection.close()
        raise ClientClosedError("the client is closed")


def _exchange(connection: Connection, method: str, params: Params) -> Any:
    """Return the result or the error with which the daemon answers."""
    request = connection.prepare(method, params)
    while True:
        if not request.is_sent:
            connection.offer(request)
        if request.is_sent:
            try:
                reply_id, outcome = decode_reply(connection.socket.recv())
            except zmq.Again:
                pass
            else:
                # An error with no id can only be about this request, the only one in flight.
                if reply_id == request.id or reply_id is None:
                    return outcome
        connection.check(request, connection.is_connected())
