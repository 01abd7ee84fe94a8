"""Requests and replies to and from msgpack frames."""

import gc
from contextlib import suppress
from typing import Any

from msgpack import Packer, Unpacker, UnpackException, unpackb

from irseg_protocol.errors import (
    InvalidParamsError,
    InvalidRequestError,
    ParseError,
    ServiceError,
    error_from_code,
)
from irseg_protocol.limits import MAX_REQUEST_BYTES
from irseg_protocol.requests import Params, type_name

RequestId = int | str

# Python and JavaScript strings can hold half a surrogate pair. It travels as three bytes and comes
# back as it was, so that words stay slices of the text and offsets stay aligned.
UNICODE_ERRORS = "surrogatepass"

# What joins the strings of a packed column. No word or term holds it.
WORD_SEPARATOR = "\n"

# A frame this small cannot decode to much, even if its arrays claim more than it holds.
_HARMLESS_BYTES = 16 * 1024

# A packer's buffer never shrinks, so one that has grown past this is replaced.
_KEPT_BUFFER_BYTES = 1024 * 1024

# A request has three fields. The search for the id of a bad one gives up soon after that.
_FIELDS_SEARCHED = 8

_LARGE_REPLY_BYTES = 64 * 1024


class Encoder:
    """Makes frames, reusing one buffer. Each thread needs its own."""

    def __init__(self) -> None:
        self._packer = Packer(unicode_errors=UNICODE_ERRORS)

    def value(self, value: object) -> bytes:
        encoded: bytes = self._packer.pack(value)
        if len(encoded) > _KEPT_BUFFER_BYTES:
            self._packer = Packer(unicode_errors=UNICODE_ERRORS)
        return encoded

    def array_header(self, items: int) -> bytes:
        return self._packer.pack_array_header(items)

    def map_header(self, pairs: int) -> bytes:
        return self._packer.pack_map_header(pairs)

    def map(self, encoded_values: dict[str, bytes]) -> bytes:
        """Make a map of values that are already msgpack."""
        pieces = [self.map_header(len(encoded_values))]
        for key, encoded in encoded_values.items():
            pieces += self._packer.pack(key), encoded
        return b"".join(pieces)

    def request(self, request_id: RequestId, operation: str, params: Params) -> bytes:
        try:
            frame = self.value({"id": request_id, "method": operation, "params": params})
        except (TypeError, ValueError, OverflowError) as error:
            raise InvalidParamsError(f"a parameter cannot be sent: {error}") from None
        if len(frame) > MAX_REQUEST_BYTES:
            raise too_large(len(frame))
        return frame

    def result(self, request_id: RequestId, *parts: bytes) -> bytes:
        """Make {"id": ..., "result": ...} around the parts of a result that is already msgpack."""
        return b"".join((b"\x82\xa2id", self.value(request_id), b"\xa6result", *parts))

    def error(self, request_id: RequestId | None, error: ServiceError) -> bytes:
        return self.value({"id": request_id, "error": {"code": error.code, "message": str(error)}})


def decode_request(frame: bytes) -> tuple[RequestId | None, str, Any]:
    """Return the id (None for a notification), the operation and the unchecked parameters."""
    try:
        if len(frame) > _HARMLESS_BYTES:
            _unpacker(frame).skip()  # msgpack allocates an array before it reads the items.
        message = unpackb(frame, unicode_errors=UNICODE_ERRORS, max_ext_len=0)
    except UnicodeDecodeError:
        raise ParseError("a string in the request is not UTF-8") from None
    except (ValueError, IndexError, UnpackException):
        raise ParseError(
            "the frame is not exactly one msgpack value with string keys and no extension types"
        ) from None
    if type(message) is not dict:
        raise InvalidRequestError(f"a request must be a map, not {type_name(type(message))}")
    request_id = message.get("id")
    if type(request_id) is not int and type(request_id) is not str and "id" in message:
        raise InvalidRequestError(
            f"'id' must be an integer or a string, not {type_name(type(request_id))}"
        )
    operation = message.get("method")
    if type(operation) is not str:
        raise InvalidRequestError(f"'method' must be a string, not {type_name(type(operation))}")
    return request_id, operation, message.get("params")


def salvage_id(frame: bytes | memoryview) -> RequestId | None:
    """Find the id of a request that was refused, without decoding the rest of it."""
    unpacker = _unpacker(frame)
    with suppress(ValueError, UnpackException):
        for _ in range(min(unpacker.read_map_header(), _FIELDS_SEARCHED)):
            if unpacker.unpack() == "id":
                request_id = unpacker.unpack()
                return request_id if type(request_id) in (int, str) else None
            unpacker.skip()
    return None


def decode_reply(frame: bytes) -> tuple[RequestId | None, Any]:
    """Return the id, and the result or (not raised) the `ServiceError`."""
    # Making a million lists would set off full collections, and the time would not be linear.
    if is_paused := len(frame) > _LARGE_REPLY_BYTES and gc.isenabled():
        gc.disable()
    try:
        reply = unpackb(frame, unicode_errors=UNICODE_ERRORS)
        if "result" in reply:
            return reply["id"], reply["result"]
        return reply["id"], error_from_code(reply["error"]["code"], reply["error"]["message"])
    except (ValueError, TypeError, KeyError):
        return None, ParseError("the reply is not in irseg's protocol; is the peer an irsegd?")
    finally:
        if is_paused:
            gc.enable()


def _unpacker(frame: bytes | memoryview) -> Unpacker:
    """Return a reader that can step over arrays and maps, but refuses to build them."""
    unpacker = Unpacker(
        max_array_len=0, max_map_len=0, max_ext_len=0, unicode_errors=UNICODE_ERRORS
    )
    unpacker.feed(frame)
    return unpacker


def too_large(size: int) -> InvalidRequestError:
    return InvalidRequestError(
        f"the request is too large: {size:,} bytes, over the limit of "
        f"{MAX_REQUEST_BYTES:,} ({MAX_REQUEST_BYTES >> 20} MiB); send the text as a stream"
    )
