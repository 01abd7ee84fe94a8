"""All that the core asks of a transport and of its codec."""

from collections.abc import Sequence, Sized
from typing import Any, Protocol, Self, TypeVar

from irseg.serving import Columns, Highlighted, ShortTexts, Steps
from irseg_protocol import Params, RequestId, ServiceError

Reply = TypeVar("Reply")
Made = TypeVar("Made", covariant=True)

# The peer's name, which no other transport may use, and then whatever came beside the body.
Envelope = list[bytes]
Body = bytes | memoryview
# With an error if the transport will not have it served.
Request = tuple[Envelope, Body, ServiceError | None]
# A result is made in parts, which are joined once, off the event loop if they are large.
Parts = list[bytes]
# The id (None for a notification), the operation, the unchecked parameters, and for a large
# request, the `text` or `texts` that were left undecoded and replaced by empty ones.
Decoded = tuple[RequestId | None, str, Any, Params | None]


class Joiner(Protocol):
    """Encodes the packed columns of a text's pieces as one result."""

    size: int  # in bytes, so far

    def add(self, columns: Columns) -> None: ...
    def encoded(self) -> Parts: ...


class Codec(Protocol[Made]):
    """Used by one thread at a time. `packed` says whether the peer asked for packed columns."""

    def fresh(self) -> Self: ...
    def decode(self, envelope: Envelope, body: Body) -> Decoded: ...
    def find_id(self, body: Body) -> RequestId | None: ...
    def value(self, value: object) -> bytes: ...
    def array(self, items: Sequence[Sequence[bytes]]) -> Parts: ...
    def columns(self, columns: Columns, packed: bool) -> bytes: ...
    def words(self, short: ShortTexts, texts: list[str], packed: bool) -> list[bytes]: ...
    def joiner(self, packed: bool, is_stream: bool) -> Joiner: ...
    def highlighting(self, outcome: Highlighted) -> Steps[Parts]: ...
    def result(self, request_id: RequestId, *parts: bytes) -> Made: ...
    def error(self, request_id: RequestId | None, error: ServiceError) -> Made: ...


class Transport(Protocol[Reply]):
    """It passes requests to the scheduler, and calls `forget` for a peer that is gone."""

    @property
    def codec(self) -> Codec[Reply]: ...

    @property
    def backlogs(self) -> Sized:
        """The peers that have replies still to read."""

    def is_full(self, peer: bytes) -> bool:
        """Whether this peer has too much unread."""

    def is_crowded(self) -> bool:
        """Whether all peers together have too much unread."""

    def reply(self, envelope: Envelope, reply: Reply) -> None:
        """Send a reply that was not ready at once."""

    async def drain(self, deadline: float) -> None:
        """Pass on the requests that have already come, as the daemon is about to stop."""
