"""JSON replies, as the core's `Codec`. Requests reach it as the wire's frames: see `frames`."""

import json
from collections.abc import Sequence
from http import HTTPStatus
from itertools import chain, repeat
from typing import NamedTuple, Self

from irseg.serving import Columns, Highlighted, ShortTexts, Steps
from irseg_daemon.core.contracts import Body, Parts
from irseg_daemon.core.texts import PIECE_BYTES
from irseg_daemon.packing.codec import MsgpackCodec
from irseg_daemon.web.columns import ColumnJoiner, integer_items, string_items
from irseg_daemon.web.frames import REQUEST_ID, copy_strings
from irseg_protocol import (
    BusyError,
    InternalError,
    MethodNotFoundError,
    RequestFailedError,
    RequestId,
    ServiceError,
)

KERNELS = string_items, integer_items, copy_strings

# Any other error is the sender's fault.
_STATUSES: dict[type[ServiceError], HTTPStatus] = {
    MethodNotFoundError: HTTPStatus.NOT_FOUND,
    InternalError: HTTPStatus.INTERNAL_SERVER_ERROR,
    BusyError: HTTPStatus.SERVICE_UNAVAILABLE,
    RequestFailedError: HTTPStatus.SERVICE_UNAVAILABLE,
}

_dumps = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


class Answer(NamedTuple):
    status: HTTPStatus
    body: bytes


class JsonCodec:
    decode = staticmethod(MsgpackCodec.decode)

    def fresh(self) -> Self:
        return self  # It has no state.

    def find_id(self, body: Body) -> RequestId:
        return REQUEST_ID

    def value(self, value: object) -> bytes:
        if type(value) is dict and any(map(_is_long, value.values())):
            parts = []
            for name, each in value.items():
                parts += [b",", _encoded(name), b":", *_in_pieces(each)]
            return b"".join([b"{", *parts[1:], b"}"])
        return _encoded(value)

    def array(self, items: Sequence[Sequence[bytes]]) -> Parts:
        parts = chain.from_iterable(chain.from_iterable(zip(repeat((b",",)), items)))
        next(parts, None)
        return [b"[", *parts, b"]"]

    def columns(self, columns: Columns, packed: bool) -> bytes:
        joiner = ColumnJoiner()
        joiner.add(columns)
        return b"".join(joiner.encoded())

    def words(self, short: ShortTexts, texts: list[str], packed: bool) -> list[bytes]:
        return [_encoded({"words": short.cut(text)}) for text in texts]

    def joiner(self, packed: bool, is_stream: bool) -> ColumnJoiner:
        return ColumnJoiner()

    def highlighting(self, outcome: Highlighted) -> Steps[Parts]:
        marked: Parts = []
        spans: Parts = []
        unpaired: list[int] = []
        for stretch, bounds in outcome.stretches:
            if marked:
                yield
            marked.append(_encoded(stretch)[1:-1])
            bounds[:0] = unpaired
            pairs = list(zip(bounds[::2], bounds[1::2], strict=False))
            unpaired = bounds[2 * len(pairs) :]
            if pairs:
                spans += b",", _encoded(pairs)[1:-1]
        return [
            *(b'{"marked":"', *marked),
            *(b'","spans":[', *spans[1:]),
            *(b'],"snippets":', _encoded(outcome.snippets), b"}"),
        ]

    def result(self, request_id: RequestId, *parts: bytes) -> Answer:
        return Answer(HTTPStatus.OK, b"".join(parts))

    def error(self, request_id: RequestId | None, error: ServiceError) -> Answer:
        body = _encoded({"error": {"code": error.code, "message": str(error)}})
        return Answer(_STATUSES.get(type(error), HTTPStatus.BAD_REQUEST), body)


def _encoded(value: object) -> bytes:
    """Python's escape for half a surrogate pair is also JSON's."""
    return _dumps(value).encode("utf-8", "backslashreplace")


def _is_long(value: object) -> bool:
    return type(value) is str and len(value) > PIECE_BYTES


def _in_pieces(value: object) -> Parts:
    """The event loop can take the GIL between the pieces of a long string."""
    if not isinstance(value, str):
        return [_encoded(value)]
    starts = range(0, len(value), PIECE_BYTES)
    return [b'"', *(_encoded(value[at : at + PIECE_BYTES])[1:-1] for at in starts), b'"']
