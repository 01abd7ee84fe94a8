"""What the engine and the thin client share about turning bytes into text."""

import codecs
from collections.abc import Iterator
from itertools import chain

ERRORS = ("strict", "replace")

# Python calls these text encodings, but no document is in one, and punycode takes quadratic time.
_NOT_FOR_DOCUMENTS = {"idna", "punycode", "raw-unicode-escape", "unicode-escape"}

# Each byte order mark, the codec that keeps it as a character, and the one that drops it.
_MARKS = (
    (codecs.BOM_UTF8, "utf-8", "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16-le", "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16-be", "utf-16"),
)
MARK_BYTES = 3
# UTF-32's mark begins as UTF-16's does. UTF-8 has no such bytes, so it refuses them by itself.
_NEVER_OVERRULED = {"utf-8", "utf-8-sig", "utf-32", "utf-32-le", "utf-32-be"}


def python_codec(name: str) -> str:
    """The standard name of one of Python's codecs for documents."""
    try:
        "".encode(name)  # Unlike `lookup`, this refuses zlib, hex and the like.
        codec = codecs.lookup(name).name
    except (LookupError, ValueError):
        codec = None
    if codec is None or codec in _NOT_FOR_DOCUMENTS:
        raise ValueError(f"unknown encoding {name!r}; give one such as utf-8 or gb18030")
    return codec


def codec_at(head: bytes | bytearray, codec: str) -> str:
    """The codec for data that begins with `head`. As in a browser, a mark overrules a label."""
    if codec in _NEVER_OVERRULED:
        return codec
    for mark, keeping, dropping in _MARKS:
        if head.startswith(mark):
            return codec if codec == keeping else dropping
    return "utf-16-le" if codec == "utf-16" else codec


def decode_chunks(chunks: Iterator[bytes], codec: str, errors: str) -> Iterator[str]:
    """Decode each chunk as it comes, once it is known whether they begin with a mark."""
    head = b""
    while is_undecided(head, codec) and (chunk := next(chunks, b"")):
        head += chunk
    yield from codecs.iterdecode(chain([head], chunks), codec_at(head, codec), errors)


def is_undecided(head: bytes, codec: str) -> bool:
    """Could more bytes change what `codec_at` says?"""
    return codec not in _NEVER_OVERRULED and any(
        mark != head and mark.startswith(head) for mark, _, _ in _MARKS
    )
