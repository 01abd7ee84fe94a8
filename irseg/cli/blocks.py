"""Reading a source as blocks of whole lines, in UTF-8 and with LF for every line ending."""

import codecs
import io
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress

from irseg.cli.inputs import PIECE_CHARACTERS, Source
from irseg.errors import InputError

# A few milliseconds of work: enough to hide the handing over between threads.
BLOCK_BYTES = 1 << 19

# Stands where another encoding failed, so that the fault is found in its turn, on its line.
_NOT_UTF8 = b"\xff"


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
        try:
            "".encode(source.encoding)  # Unlike `lookup`, this refuses zlib, hex and the like.
        except LookupError:
            raise InputError(f"{source.encoding!r} is not a known text encoding") from None
        codec = codecs.lookup(source.encoding)
        if codec.name == "utf-8":
            return self._chunks()
        return _transcoded(self._chunks(), codec.incrementaldecoder())

    def _chunks(self) -> Iterator[bytes]:
        source = self._source
        target = sys.stdin.fileno() if source.is_standard_input else source.argument
        try:
            file = io.FileIO(target, closefd=not source.is_standard_input)
        except OSError as error:
            raise InputError(f"cannot read {source.name}: {error.strerror}") from None
        with file:
            poller = select.poll()
            poller.register(file, select.POLLIN)
            while True:
                if not poller.poll(0):
                    self._wait(lambda: bool(poller.poll(0)))
                    poller.poll()
                if not (chunk := file.read(BLOCK_BYTES)):
                    return
                self._is_slow = not poller.poll(0)
                self._advance(len(chunk))
                yield chunk


def _transcoded(chunks: Iterator[bytes], decoder: codecs.IncrementalDecoder) -> Iterator[bytes]:
    chunk, state = b"", decoder.getstate()
    try:
        for chunk in chunks:
            state = decoder.getstate()
            yield decoder.decode(chunk).encode()
        chunk = b""
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError:
        decoder.setstate(state)
        before = bytearray()
        with suppress(UnicodeError):
            for at in range(len(chunk)):
                before += decoder.decode(chunk[at : at + 1]).encode()
        yield bytes(before) + _NOT_UTF8 + b"\n"


def _with_lf(chunks: Iterator[bytes]) -> Iterator[bytes]:
    """A CR ends its line at once, since the sender may be waiting for the answer."""
    after_cr = False
    for chunk in filter(None, chunks):
        text = chunk.removeprefix(b"\n") if after_cr else chunk
        after_cr = chunk.endswith(b"\r")
        yield text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text
