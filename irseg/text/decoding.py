"""Checking the text that a caller gives, and decoding it if it is bytes."""

import codecs
from collections.abc import Callable
from functools import partial

import webencodings

from irseg.errors import InputError
from irseg_protocol.charsets import ERRORS, codec_at, is_undecided, python_codec

# RFC 2978's limit on the name of a character set.
_MAX_NAME = 40


def codec_name(encoding: object, errors: object = "strict") -> str:
    """Python's codec for a label as browsers read it, or for a name that only Python knows."""
    if errors not in ERRORS:
        raise InputError(f"errors must be one of {', '.join(ERRORS)}")
    if not isinstance(encoding, str) or len(encoding) > _MAX_NAME or not encoding.isascii():
        raise InputError("encoding must be a name such as utf-8 or gb18030")
    found = webencodings.lookup(encoding)
    if found is None or found.name == "replacement":  # Browsers refuse HZ and ISO-2022-KR.
        name = encoding
    elif found.name == "gbk":
        name = "gb18030"  # The standard has one decoder for both, which webencodings overlooks.
    elif found.name == "utf-16le" and encoding.strip().lower() != found.name:
        name = "utf-16"  # The label names no byte order, so a mark is no part of the text.
    else:
        name = found.codec_info.name
    try:
        return python_codec(name)
    except ValueError as error:
        raise InputError(str(error)) from None


def as_text(text: object, encoding: str | None, errors: str = "strict") -> str:
    """`text` itself if it is a string, and otherwise its bytes decoded."""
    codec = _optional_codec(encoding, errors)
    if codec is None or not isinstance(text, bytes | bytearray):
        return _string(text)
    codec = codec_at(text, codec)
    return _decoded(partial(text.decode, codec, errors), codec)


class Decoder:
    """`as_text` for parts, which may end in the middle of a character."""

    def __init__(self, encoding: str | None, errors: str = "strict") -> None:
        self._codec, self._errors = _optional_codec(encoding, errors), errors
        self._head = b""  # held until it is known whether it is a byte order mark
        self._decoder: codecs.IncrementalDecoder | None = None
        self._received = 0

    def decode(self, part: object, final: bool = False) -> str:
        if self._codec is None or not isinstance(part, bytes | bytearray):
            text = _string(part)
            if self._held():
                raise InputError(
                    "a string cannot follow bytes that end in the middle of a character"
                )
            return text
        data = self._head + part
        if self._decoder is None:
            if not final and is_undecided(data, self._codec):
                self._head = data
                return ""
            self._head, self._codec = b"", codec_at(data, self._codec)
            self._decoder = codecs.getincrementaldecoder(self._codec)(self._errors)
        origin = self._received - self._held()  # from which the decoder counts
        text = _decoded(partial(self._decoder.decode, data, final), self._codec, origin)
        self._received += len(data)
        return text

    def finish(self) -> str:
        return "" if self._codec is None else self.decode(b"", final=True)

    def _held(self) -> int:
        return len(self._decoder.getstate()[0] if self._decoder else self._head)


def _optional_codec(encoding: str | None, errors: str) -> str | None:
    if encoding is not None:
        return codec_name(encoding, errors)
    if errors != "strict":
        codec_name("utf-8", errors)  # A misspelling is refused even where it has no effect.
    return None


def _string(text: object) -> str:
    if isinstance(text, str):
        return text
    hint = "; bytes need an encoding" if isinstance(text, bytes | bytearray) else ""
    raise InputError(f"text must be a string, not {type(text).__name__}{hint}")


def _decoded(decode: Callable[[], str], codec: str, origin: int = 0) -> str:
    try:
        return decode()
    except UnicodeDecodeError as error:
        cause = f"{error.reason} at byte {origin + error.start:,}"
    except UnicodeError as error:
        cause = str(error)
    # Raised out here, the error does not hold on to the first one, which has a copy of the data.
    raise InputError(f"the text does not decode as {codec}: {cause}")
