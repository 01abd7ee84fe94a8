"""All that the core asks of a transport and of its codec."""

from collections.abc import Mapping, Sequence, Sized
from typing import Any, Protocol, Self, TypeVar

from irseg.serving import Columns, ShortTexts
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
# A value that is being joined: the codec's number for its kind, its parts, and how many it counts.
Field = tuple[int, Parts, int]

# How packed numbers travel. Only a stream's offsets can outgrow 32 bits.
REQUEST_NUMBERS, STREAM_NUMBERS = "<i4", "<i8"


class Codec(Protocol[Made]):
    """Used by one thread at a time. `packed` says whether the peer asked for packed columns."""

    def fresh(self) -> Self: ...
    def decode(self, envelope: Envelope, body: Body) -> Decoded: ...
    def find_id(self, body: Body) -> RequestId | None: ...
    def value(self, value: object) -> bytes: ...
    def array(self, items: Sequence[Sequence[bytes]]) -> Parts: ...
    def columns(self, columns: Columns, packed: bool) -> bytes: ...
    def words(self, short: ShortTexts, texts: list[str], packed: bool) -> list[bytes]: ...
    def record(self, fields: Mapping[str, Field]) -> Parts: ...
    def result(self, request_id: RequestId, *parts: bytes) -> Made: ...
    def error(self, request_id: RequestId | None, error: ServiceError) -> Made: ...

    def items(self, value: Any, numbers: str | None) -> tuple[int, bytes, bytes, int]:
        """A value's kind, what goes between two of its pieces, its content, and its count."""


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
