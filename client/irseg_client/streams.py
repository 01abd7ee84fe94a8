"""The requests of a stream, written once and without waiting."""

import os
from collections.abc import Iterable, Iterator
from typing import Any

from irseg_client.calls import columns
from irseg_client.connection import Connection
from irseg_client.dispatcher import Dispatcher
from irseg_client.errors import DaemonUnavailableError
from irseg_client.request import Request
from irseg_client.signatures import Text
from irseg_protocol import InvalidParamsError, Params

# At four bytes a character this is under the 256 KiB that a daemon never refuses as busy, provided
# that the stream has nothing else in flight.
MAX_WRITE_CHARACTERS = 64_000


class Stream:
    """Its owner waits for each request before it takes the next, and ends with `abandon`."""

    def __init__(self, dispatcher: Dispatcher, method: str, options: Params) -> None:
        self._dispatcher = dispatcher
        self._is_packed = bool(options.get("packed"))
        self._is_finished = False
        params = {"method": method, "params": {**options, "packed": True}}
        self.opening = dispatcher.submit("stream/open", params)
        self._address: tuple[Connection, int] | None = None

    def begin(self) -> None:
        """Take the outcome of `opening`. The stream is tied to the connection that answered."""
        stream_id = self.opening.result()["stream"]
        assert self.opening.connection is not None
        self._address = self.opening.connection, stream_id

    def writes(self, part: Text) -> Iterator[Request]:
        if not isinstance(part, str | bytes):
            raise InvalidParamsError(f"a part must be str or bytes, not {type(part).__name__}")
        for start in range(0, len(part), MAX_WRITE_CHARACTERS):
            yield self._submit("stream/write", text=part[start : start + MAX_WRITE_CHARACTERS])

    def close(self) -> Request:
        self._is_finished = True
        return self._submit("stream/close")

    def result(self, request: Request) -> Any:
        return columns(self._is_packed, "q", request.result())

    def abandon(self) -> None:
        if self._address is not None and not self._is_finished:
            connection, stream_id = self._address
            self._dispatcher.notify(connection, "stream/close", {"stream": stream_id})

    def _submit(self, method: str, **params: Text) -> Request:
        assert self._address is not None
        if self._dispatcher.pid != os.getpid():
            raise DaemonUnavailableError("a stream cannot be continued in a forked process")
        connection, stream_id = self._address
        return self._dispatcher.submit(method, {"stream": stream_id, **params}, connection)


def each_part(parts: Text | Iterable[Text]) -> Iterable[Text]:
    """Take a bare text as one part, not as a part for each character."""
    return [parts] if isinstance(parts, str | bytes) else parts
