"""One line of output for each result, whether it comes whole or as the parts of a stream."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from itertools import chain
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from irseg_protocol import UNICODE_ERRORS

Result = Mapping[str, Any]

# A column of a stream moves to a temporary file at this size, which keeps memory constant.
SPOOL_BYTES = 1 << 20

_encode = json.JSONEncoder(ensure_ascii=False, check_circular=False, default=bytes.hex).encode


def to_json(value: object) -> bytes:
    """Binary data is written in hexadecimal. Python's escape for a surrogate is also JSON's."""
    return _encode(value).encode(errors="backslashreplace")


class Form(NamedTuple):
    is_plain: bool = False  # A lone column is written with spaces. Anything else is JSON.
    only: str | None = None  # the column to keep

    def kept(self, result: Result) -> Result:
        return {self.only: result[self.only]} if self.only else result

    def line(self, result: Result) -> bytes:
        result = self.kept(result)
        if self.is_plain and len(result) == 1:
            return " ".join(*result.values()).encode(errors="backslashreplace") + b"\n"
        return to_json(result) + b"\n"

    def streamed(self, packed: Iterable[Result]) -> Iterator[bytes]:
        """Yield in pieces the line for all the packed results of a stream."""
        parts = map(self.kept, packed)
        first = next(parts)
        write = _spaced if self.is_plain and len(first) == 1 else _joined_columns
        return write(chain([first], parts))


def _spaced(parts: Iterable[Result]) -> Iterator[bytes]:
    separator = b""
    for part in parts:
        for strings in filter(None, part.values()):
            yield separator + strings.replace(b"\n", b" ")
            separator = b" "
    yield b"\n"


def _joined_columns(parts: Iterable[Result]) -> Iterator[bytes]:
    """Each column waits in a file for its turn."""
    with ExitStack() as cleanup:
        files: dict[str, IO[bytes]] = {}
        for part in parts:
            for name, column in part.items():
                if name not in files:
                    files[name] = cleanup.enter_context(SpooledTemporaryFile(SPOOL_BYTES))
                if len(column):
                    items = to_json(_unpacked(column))[1:-1]
                    files[name].write(b", " + items if files[name].tell() else items)
        opening = b"{"
        for name, file in files.items():
            yield opening + to_json(name) + b": ["
            file.seek(0)
            yield from iter(partial(file.read, SPOOL_BYTES), b"")
            opening = b"], "
        yield b"]}\n"


def _unpacked(column: Any) -> object:
    if isinstance(column, bytes):
        return column.decode(errors=UNICODE_ERRORS).split("\n")
    return column.tolist()
