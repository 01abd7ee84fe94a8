"""The requests of a stream, written once and without waiting."""

import os
from collections.abc import AsyncIterable, Iterable, Iterator
from typing import Any

from irseg_client.columns import read_result
from irseg_client.dealer import Dealer
from irseg_client.dispatcher import Dispatcher
from irseg_client.errors import DaemonUnavailableError
from irseg_client.exchange import Exchange
from irseg_protocol import InvalidParamsError, Params

Text = str | bytes
Parts = Text | Iterable[Text]
AsyncParts = Parts | AsyncIterable[Text]

# At four bytes a character this is under the 256 KiB that a daemon never refuses as busy, provided
# that the stream has nothing else in flight.
MAX_WRITE_CHARACTERS = 64_000


class RemoteStream:
    """Its owner waits for each request before it takes the next, and ends with `abandon`."""

    def __init__(self, dispatcher: Dispatcher, method: str, options: Params, packed: bool) -> None:
        self._dispatcher = dispatcher
        self._is_packed = packed
        self._is_finished = False
        params = {"method": method, "params": options}
        self.opening = dispatcher.submit("stream/open", params, opens_stream=True)

    def writes(self, part: Text) -> Iterator[Exchange[Dealer]]:
        if not isinstance(part, str | bytes):
            raise InvalidParamsError(f"a part must be str or bytes, not {type(part).__name__}")
        for start in range(0, len(part), MAX_WRITE_CHARACTERS):
            yield self._submit("stream/write", text=part[start : start + MAX_WRITE_CHARACTERS])

    def close(self) -> Exchange[Dealer]:
        self._is_finished = True
        return self._submit("stream/close")

    def result(self, exchange: Exchange[Dealer]) -> Any:
        return read_result(exchange.result(), self._is_packed, "q")

    def abandon(self) -> None:
        dealer, opened = self.opening.connection, self.opening.outcome
        if dealer is not None and isinstance(opened, dict):
            self._dispatcher.policy.end_stream(dealer)
            if not self._is_finished:
                dealer.notify("stream/close", {"stream": opened["stream"]})

    def _submit(self, method: str, **text: Text) -> Exchange[Dealer]:
        if self._dispatcher.pid != os.getpid():
            raise DaemonUnavailableError("a stream cannot be continued in a forked process")
        params = {"stream": self.opening.outcome["stream"], **text}
        return self._dispatcher.submit(method, params, pin=self.opening.connection)


def each_part(parts: Parts) -> Iterable[Text]:
    """Take a bare text as one part, not as a part for each character."""
    return [parts] if isinstance(parts, str | bytes) else parts
