"""Reading a source as blocks of whole lines, in UTF-8 and with LF for every line ending."""

import codecs
import io
import os
import select
import stat
import sys
from collections.abc import Callable, Iterator

from irseg.cli.inputs import PIECE_CHARACTERS, Source
from irseg.errors import InputError
from irseg.text.decoding import codec_name
from irseg_protocol.charsets import decode_chunks

# A few milliseconds of work: enough to hide the handing over between threads.
BLOCK_BYTES = 1 << 19

# A lone surrogate stands where another encoding failed. It makes its line invalid as UTF-8, so the
# fault is found in its turn, and the lines after it can still be read.
_MARK_FAULT, _FAULT = "irseg-mark-fault", "\ud800"


class BlockReader:
    """`wait` is called before a read that would block, and `advance` with each read's size.

    `wait` gets a function that says whether input has come since.
    """

    def __init__(
        self,
        source: Source,
        wait: Callable[[Callable[[], bool]], None],
        advance: Callable[[int], object],
    ) -> None:
        self._source, self._wait, self._advance = source, wait, advance
        self._is_slow = False

    def blocks(self) -> Iterator[bytes]:
        """Yield whole lines. A very long line comes in parts, and only its last ends with LF."""
        rest, in_line = b"", False
        for chunk in _with_lf(self._utf8_chunks()):
            if in_line:
                cut = chunk.find(b"\n") + 1
                yield chunk[:cut] if cut else chunk
                if not cut:
                    continue
                chunk, in_line = chunk[cut:], False
            if cut := chunk.rfind(b"\n") + 1:
                yield b"".join([rest, memoryview(chunk)[:cut]])
                rest = b""
            rest += chunk[cut:]
            if len(rest) >= (PIECE_CHARACTERS if self._is_slow else BLOCK_BYTES):
                yield rest
                rest, in_line = b"", True
        if in_line or rest.removeprefix(codecs.BOM_UTF8):
            yield rest + b"\n"

    def _utf8_chunks(self) -> Iterator[bytes]:
        source = self._source
        if source.is_text:
            return iter([source.argument.removesuffix("\n").encode() + b"\n"])
        codec = codec_name(source.encoding, source.errors)
        if codec == "utf-8" and source.errors == "strict":
            return self._chunks()
        return _transcoded(self._chunks(), codec, source.errors)

    def _chunks(self) -> Iterator[bytes]:
        source = self._source
        try:
            file = io.FileIO(source.file, closefd=not source.is_standard_input)
        except OSError as error:
            raise InputError(f"cannot read {source.name}: {error.strerror}") from None
        with file:
            while True:
                if not _has_input(file):
                    self._wait(lambda: _has_input(file))
                    _has_input(file, timeout=None)  # The descriptor may be non-blocking.
                if not (chunk := file.read(BLOCK_BYTES)):
                    return
                self._is_slow = not _has_input(file)
                self._advance(len(chunk))
                yield chunk


def _has_input(file: io.FileIO, timeout: float | None = 0) -> bool:
    if sys.platform == "win32":
        # Only sockets can be asked there, so any read of a pipe or a console may block.
        return stat.S_ISREG(os.fstat(file.fileno()).st_mode)
    return bool(select.select([file], [], [], timeout)[0])  # On macOS, `poll` fails on terminals.


def _transcoded(chunks: Iterator[bytes], codec: str, errors: str) -> Iterator[bytes]:
    if errors == "strict":
        errors = _MARK_FAULT
        codecs.register_error(errors, _mark_fault)
    try:
        for text in decode_chunks(chunks, codec, errors):
            yield text.encode(errors="surrogatepass")
    except UnicodeError as error:  # One that no handler is asked about, such as a missing mark.
        raise InputError(f"the text does not decode as {codec}: {error}") from None


def _mark_fault(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return _FAULT, error.end


def _with_lf(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A CR ends its line at once, since the sender may be waiting for the answer."""
    after_cr = False
    for chunk in filter(None, chunks):
        text = chunk.removeprefix(b"\n") if after_cr else chunk
        after_cr = chunk.endswith(b"\r")
        yield text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
