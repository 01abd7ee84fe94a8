"""JSON replies, as the core's `Codec`. Requests reach it as the wire's frames: see `frames`."""

import json
from collections.abc import Mapping, Sequence
from http import HTTPStatus
from itertools import chain, repeat
from typing import Any, NamedTuple, Self

from irseg.serving import Columns, ShortTexts, json_items
from irseg_daemon.core.contracts import Body, Field, Parts
from irseg_daemon.core.texts import PIECE_BYTES
from irseg_daemon.packing.codec import MsgpackCodec
from irseg_daemon.web.frames import REQUEST_ID
from irseg_protocol import (
    BusyError,
    InternalError,
    MethodNotFoundError,
    RequestFailedError,
    RequestId,
    ServiceError,
)

_BRACKETS = (b"[", b"]"), (b'"', b'"')  # by kind: an array, and a string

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
        fields = (b'"%b":[%b]' % (name.encode(), json_items(x)) for name, x in columns.items())
        return b"{%b}" % b",".join(fields)

    def words(self, short: ShortTexts, texts: list[str], packed: bool) -> list[bytes]:
        return list(map(_encoded, short.segment_all([*texts], short.cut)))

    def items(self, value: Any, numbers: str | None) -> tuple[int, bytes, bytes, int]:
        is_string = type(value) is str
        data = _encoded(value)[1:-1] if is_string or type(value) is list else json_items(value)
        return is_string, b"" if is_string else b",", data, 0

    def record(self, fields: Mapping[str, Field]) -> Parts:
        pieces = []
        for name, (kind, parts, _) in fields.items():
            opening, closing = _BRACKETS[kind]
            pieces += [b",", _encoded(name), b":", opening, *parts, closing]
        return [b"{", *pieces[1:], b"}"]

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
