"""Checking the text that a caller gives, and decoding it if it is bytes."""

import codecs
from collections.abc import Callable

from irseg.errors import InputError

# Python calls these text encodings, but no document is in one, and punycode takes quadratic time.
_NOT_FOR_DOCUMENTS = {"idna", "punycode", "raw-unicode-escape", "unicode-escape"}
# RFC 2978's limit on the name of a character set.
_MAX_NAME = 40


def as_text(text: object, encoding: str | None, errors: str = "strict") -> str:
    """`text` itself if it is a string, and otherwise its bytes decoded."""
    if encoding is None:
        return _string(text)
    name = _codec_name(encoding)
    return _decoded(text, name, lambda data: data.decode(name, _checked(errors)))


class Decoder:
    """`as_text` for parts, which may end in the middle of a character."""

    def __init__(self, encoding: str | None, errors: str = "strict") -> None:
        self._name = "" if encoding is None else _codec_name(encoding)
        self._decoder = (
            codecs.getincrementaldecoder(self._name)(_checked(errors)) if self._name else None
        )
        self._received = 0

    def decode(self, part: object) -> str:
        if self._decoder is None:
            return _string(part)
        if isinstance(part, str) and self._decoder.getstate()[0]:
            raise InputError("a string cannot follow bytes that end in the middle of a character")
        text = _decoded(part, self._name, self._decoder.decode, self._settled())
        self._received += len(part) if isinstance(part, bytes | bytearray) else 0
        return text

    def finish(self) -> str:
        if (decoder := self._decoder) is None:
            return ""
        return _decoded(b"", self._name, lambda data: decoder.decode(data, True), self._settled())

    def _settled(self) -> int:
        """The bytes before those that the decoder still holds, from which it counts."""
        return self._received - len(self._decoder.getstate()[0]) if self._decoder else 0


def _checked(errors: str) -> str:
    if errors not in ("strict", "replace"):
        raise InputError("errors must be one of strict, replace")
    return errors


def _string(text: object) -> str:
    if isinstance(text, str):
        return text
    hint = "; bytes need an encoding" if isinstance(text, bytes | bytearray) else ""
    raise InputError(f"text must be a string, not {type(text).__name__}{hint}")


def _decoded(text: object, name: str, decode: Callable[[bytes], str], origin: int = 0) -> str:
    if not isinstance(text, bytes | bytearray):
        return _string(text)
    try:
        return decode(bytes(text))
    except UnicodeDecodeError as error:
        raise InputError(
            f"the text does not decode as {name}: {error.reason} at byte {origin + error.start:,}"
        ) from None
    except UnicodeError as error:
        raise InputError(f"the text does not decode as {name}: {error}") from None


def _codec_name(encoding: object) -> str:
    if not isinstance(encoding, str) or len(encoding) > _MAX_NAME:
        raise InputError("encoding must be a name such as utf-8 or gb18030")
    try:
        "".encode(encoding)  # Unlike `lookup`, this refuses zlib, hex and the like.
        name = codecs.lookup(encoding).name
    except (LookupError, ValueError):
        name = None
    if name is None or name in _NOT_FOR_DOCUMENTS:
        raise InputError(f"unknown encoding {encoding!r}; give one such as utf-8 or gb18030")
    return name
