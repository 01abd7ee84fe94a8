"""Reading a large request without decoding its text, which would stall the event loop.

The text is cut out of the frame and an empty one is put in its place. The rest is then decoded and
checked as any request is, and workers decode the text a piece at a time.
"""

import codecs
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from msgpack import Unpacker, UnpackException

from irseg.jit import I64, U8, entry, kernel
from irseg_protocol import (
    MAX_BATCH_TEXTS,
    MAX_REQUEST_BYTES,
    UNICODE_ERRORS,
    ParseError,
    RequestId,
    decode_request,
)

# About a quarter of a millisecond of work, and small enough for the engine to reuse its memory.
PIECE_BYTES = 56 * 1024

# The fields before the text must fit in this, or the frame is decoded whole.
_HEAD_BYTES = 8192
_EMPTY_STRING, _EMPTY_ARRAY = b"\xa0", b"\x90"
_NIL, _FIXSTR, _STR8, _BIN8 = 0xC0, 0xA0, 0xD9, 0xC4


class RawText(NamedTuple):
    """A string or binary value, still in its frame."""

    data: memoryview
    is_binary: bool


Text = str | bytes | RawText


class RawTexts(Sequence[RawText]):
    def __init__(self, frame: memoryview, rows: I64) -> None:
        self._frame, self._rows = frame, rows.reshape(-1, 3)

    def __len__(self) -> int:
        return len(self._rows)

    def __getitem__(self, index: Any) -> Any:
        start, end, is_binary = self._rows[index].tolist()
        return RawText(self._frame[start:end], is_binary)


def size_of(text: Text) -> int:
    return len(text.data if isinstance(text, RawText) else text)


def whole(text: Text) -> str | bytes:
    if not isinstance(text, RawText):
        return text
    if text.is_binary:
        return bytes(text.data)
    return "".join(_decoded(text.data))


def pieces_of(text: Text) -> Iterator[str | bytes]:
    if isinstance(text, RawText) and not text.is_binary:
        return _decoded(text.data)
    data = text.data if isinstance(text, RawText) else text
    parts = (data[at : at + PIECE_BYTES] for at in range(0, len(data), PIECE_BYTES))
    return (part if isinstance(part, str) else bytes(part) for part in parts)


def _decoded(data: memoryview) -> Iterator[str]:
    at = 0
    while at < len(data):
        is_last = at + PIECE_BYTES >= len(data)
        try:
            piece, size = codecs.utf_8_decode(data[at : at + PIECE_BYTES], UNICODE_ERRORS, is_last)
        except UnicodeDecodeError:
            raise ParseError("a string in the request is not UTF-8") from None
        at += size
        yield piece


def decode_large(frame: memoryview) -> tuple[RequestId | None, str, Any, dict[str, Any]]:
    """As `decode_request`, and the `text` or `texts` to put back after checking the rest."""
    found = None
    if len(frame) <= MAX_REQUEST_BYTES:
        with suppress(ValueError, IndexError, UnpackException):
            found = _find_text(frame)
    if found is not None:
        name, start, first, count = found
        rows = np.empty(3 * count, np.int64)
        if (end := entry(locate_strings)(np.frombuffer(frame, np.uint8), first, rows)) >= 0:
            texts = RawTexts(frame, rows)
            empty = _EMPTY_ARRAY if name == "texts" else _EMPTY_STRING
            request_id, method, params = decode_request(
                b"".join([frame[:start], empty, frame[end:]])
            )
            # A key that comes twice has its later value.
            is_kept = isinstance(params, dict) and params.get(name) in ("", [])
            raw = {name: texts if name == "texts" else texts[0]} if is_kept else {}
            return request_id, method, params, raw
    return *decode_request(bytes(frame)), {}


def _find_text(frame: memoryview) -> tuple[str, int, int, int] | None:
    """The parameter's name, where its value and its first string start, and how many there are."""
    reader = Unpacker(max_array_len=0, max_map_len=0, max_ext_len=0)
    reader.feed(frame[:_HEAD_BYTES])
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
                return (name, start, reader.tell(), count) if count <= MAX_BATCH_TEXTS else None
    return None


@kernel
def locate_strings(frame: U8, at: int, rows: I64) -> int:
    """Fill in the start, end and type of each string or binary value, and return the last's end.

    Return -1 if some value is of another type or is cut short.
    """
    for row in range(0, len(rows), 3):
        if at >= len(frame):
            return -1
        tag, width, size = frame[at], 0, 0
        is_binary = _BIN8 <= tag < _BIN8 + 3
        if is_binary or _STR8 <= tag < _STR8 + 3:
            width = 1 << (tag - (_BIN8 if is_binary else _STR8))
        elif tag & 0xE0 == _FIXSTR:
            size = tag - _FIXSTR
        else:
            return -1
        for byte in frame[at + 1 : at + 1 + width]:
            size = size << 8 | byte
        rows[row], rows[row + 2] = at + 1 + width, is_binary
        rows[row + 1] = at = at + 1 + width + size
    return at if at <= len(frame) else -1
