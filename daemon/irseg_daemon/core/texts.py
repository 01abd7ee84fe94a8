"""A request's text, which if it is large stays in its frame and is decoded a piece at a time."""

import codecs
from collections.abc import Iterator
from typing import NamedTuple

from irseg_protocol import UNICODE_ERRORS, ParseError

# About a quarter of a millisecond of work, and small enough for the engine to reuse its memory.
PIECE_BYTES = 56 * 1024


class RawText(NamedTuple):
    """A string or binary value, still in its frame."""

    data: memoryview
    is_binary: bool


Text = str | bytes | RawText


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
