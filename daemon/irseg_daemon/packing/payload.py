"""Reading a large request without decoding its text, which would stall the event loop.

The text is cut out of the frame and an empty one is put in its place. The rest is then decoded and
checked as any request is, and workers decode the text a piece at a time.
"""

import struct
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from msgpack import Unpacker, UnpackException, unpackb

from irseg.serving import I64, U8, entry, kernel
from irseg_daemon.core.contracts import Decoded
from irseg_daemon.core.texts import PIECE_BYTES, RawText, Text
from irseg_protocol import (
    MAX_BATCH_TEXTS,
    MAX_REQUEST_BYTES,
    UNICODE_ERRORS,
    InvalidParamsError,
    InvalidRequestError,
    ParseError,
    RequestId,
    decode_request,
)
from irseg_protocol.limits import MAX_FIELD_BYTES
from irseg_protocol.messages import salvage_id, too_large

# A frame up to this size is decoded whole.
SMALL_BYTES = 16 * 1024

HEADER, ARRAY32 = struct.Struct(">BI"), 0xDD
_EMPTY_STRING, _EMPTY_ARRAY = b"\xa0", b"\x90"
_CONTAINERS = frozenset([*range(0x80, 0xA0), *range(0xDC, 0xE0)])
_NIL, _FIXSTR, _STR8, _BIN8 = 0xC0, 0xA0, 0xD9, 0xC4


class RawTexts(Sequence[Text]):
    """The texts that follow each other in a frame from `first` on."""

    def __init__(self, frame: memoryview, first: int, rows: I64) -> None:
        self._frame, self._first, self._rows = frame, first, rows.reshape(-1, 3)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        """A slice of few bytes is decoded in one call."""
        if not isinstance(index, slice):
            start, end, is_binary = self._rows[index].tolist()
            return RawText(self._frame[start:end], is_binary)
        if indices := range(len(self))[index]:
            start = self._rows[indices[0] - 1, 1] if indices[0] else self._first
            items = self._frame[start : self._rows[indices[-1], 1]]
            if indices.step == 1 and len(items) <= PIECE_BYTES:
                array = HEADER.pack(ARRAY32, len(indices)) + items
                with suppress(UnicodeDecodeError):  # The text at fault reports it, when it is read.
                    return unpackb(array, unicode_errors=UNICODE_ERRORS)
        return [self[each] for each in indices]


def decode_large(frame: memoryview) -> Decoded:
    """As `decode_request`, and the `text` or `texts` to put back after checking the rest."""
    if len(frame) > MAX_REQUEST_BYTES:
        raise too_large(len(frame))
    found = None
    with suppress(ValueError, IndexError, UnpackException):
        found = _find_text(frame)
    if found is None:
        return *_decode_fields(frame), {}
    name, start, first, count = found
    if count > MAX_BATCH_TEXTS:
        raise InvalidParamsError(
            f"a batch of {count:,} texts is over the limit of {MAX_BATCH_TEXTS:,}"
        )
    rows = np.empty(3 * count, np.int64)
    located, end = entry(locate_strings)(np.frombuffer(frame, np.uint8), first, rows)
    if located < count or end > len(frame):
        if len(frame) > MAX_FIELD_BYTES:
            if end >= len(frame):
                raise ParseError("the frame ends in the middle of a msgpack value")
            if name == "texts" and frame[end] not in _CONTAINERS:
                raise InvalidParamsError(f"'texts[{located}]' must be a string")
        return *_decode_fields(frame), {}
    texts, empty = RawTexts(frame, first, rows), _EMPTY_ARRAY if name == "texts" else _EMPTY_STRING
    request_id, operation, params = _decode_fields(frame[:start], empty, frame[end:])
    # A key that comes twice has its later value.
    is_kept = isinstance(params, dict) and params.get(name) in ("", [])
    raw = {name: texts if name == "texts" else texts[0]} if is_kept else {}
    return request_id, operation, params, raw


def find_id(frame: bytes | memoryview) -> RequestId | None:
    """The id of a refused request. It nearly always comes first, and then the rest is not read."""
    request_id = salvage_id(frame[:MAX_FIELD_BYTES])
    if request_id is None and len(frame) > MAX_FIELD_BYTES:
        return salvage_id(frame)
    return request_id


def too_many_fields() -> InvalidRequestError:
    return InvalidRequestError(
        f"the request's values other than its text are over the limit of "
        f"{MAX_FIELD_BYTES >> 10} KiB"
    )


def _decode_fields(*parts: bytes | memoryview) -> tuple[RequestId | None, str, Any]:
    if sum(map(len, parts)) > MAX_FIELD_BYTES:
        raise too_many_fields()
    return decode_request(b"".join(parts))


def _find_text(frame: memoryview) -> tuple[str, int, int, int] | None:
    """The parameter's name, where its value and its first string start, and how many there are."""
    reader = Unpacker(max_array_len=0, max_map_len=0, max_ext_len=0)
    reader.feed(frame[:MAX_FIELD_BYTES])
    for _ in range(reader.read_map_header()):
        if reader.unpack() != "params":
            reader.skip()
            continue
        for _ in range(reader.read_map_header()):
            name, start = reader.unpack(), reader.tell()
            if name not in ("text", "texts") or frame[start] == _NIL:
                reader.skip()
            elif name == "text":
                return name, start, start, 1
            else:
                count = reader.read_array_header()
                return name, start, reader.tell(), count
    return None


@kernel
def locate_strings(frame: U8, at: int, rows: I64) -> tuple[int, int]:
    """Fill in the start, end and type of each string or binary value.

    Stop at a value of another type, or past the frame. Return how many were found, and their end.
    """
    for row in range(0, len(rows), 3):
        if at >= len(frame):
            return row // 3, at
        tag, width, size = frame[at], 0, 0
        is_binary = _BIN8 <= tag < _BIN8 + 3
        if is_binary or _STR8 <= tag < _STR8 + 3:
            width = 1 << (tag - (_BIN8 if is_binary else _STR8))
        elif tag & 0xE0 == _FIXSTR:
            size = tag - _FIXSTR
        else:
            return row // 3, at
        for byte in frame[at + 1 : at + 1 + width]:
            size = size << 8 | byte
        rows[row], rows[row + 2] = at + 1 + width, is_binary
        rows[row + 1] = at = at + 1 + width + size
    return len(rows) // 3, at
