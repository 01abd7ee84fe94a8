"""Writers of one output line for each input line, which may arrive in any number of parts.

A part is a packed result of the engine: words joined by newlines, and arrays of offsets.
"""

import json
import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack
from tempfile import SpooledTemporaryFile
from typing import IO, Any, BinaryIO

Part = Mapping[str, Any]

# A column of a JSON record moves to a temporary file at this size, which keeps memory constant.
SPOOL_BYTES = 1 << 20


def standard_output() -> BinaryIO:
    """Open a buffer of our own, so that a write error is raised here and not as Python exits."""
    return open(sys.stdout.fileno(), "wb", closefd=False)


class TextWriter:
    """The words or terms in `field`, with a space between them."""

    def __init__(self, output: BinaryIO, field: str) -> None:
        self._output = output
        self._field = field

    def write_line(self, result: Part) -> None:
        self._output.write(result[self._field].replace(b"\n", b" ") + b"\n")

    def write_long_line(self, parts: Iterable[Part]) -> None:
        separator = b""
        for part in parts:
            if part[self._field]:
                self._output.write(separator + part[self._field].replace(b"\n", b" "))
                separator = b" "
        self._output.write(b"\n")


class JsonWriter:
    """An object with an array for each field."""

    def __init__(self, output: BinaryIO, fields: Sequence[str]) -> None:
        self._output = output
        self._fields = fields

    def write_line(self, result: Part) -> None:
        record = {field: _values(result[field]) for field in self._fields}
        self._output.write(_json(record) + b"\n")

    def write_long_line(self, parts: Iterable[Part]) -> None:
        with ExitStack() as stack:
            columns: dict[str, IO[bytes]] = {
                field: stack.enter_context(SpooledTemporaryFile(SPOOL_BYTES))
                for field in self._fields
            }
            for part in parts:
                for field, column in columns.items():
                    if items := _json(_values(part[field]))[1:-1]:
                        column.write(b", " + items if column.tell() else items)
            opening = b"{"
            for field, column in columns.items():
                self._output.write(opening + _json(field) + b": [")
                column.seek(0)
                shutil.copyfileobj(column, self._output)
                opening = b"], "
            self._output.write(b"]}\n")


def _values(column: Any) -> list[str] | list[int]:
    if isinstance(column, bytes):
        return column.decode().split("\n") if column else []
    numbers: list[int] = column.tolist()
    return numbers


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()
