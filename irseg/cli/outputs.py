"""Where output goes, and writers of one output line that arrives in any number of parts.

A part is a packed result of the engine: words joined by newlines, and arrays of offsets.
"""

import json
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, BinaryIO

from irseg.files import replacing

Part = Mapping[str, Any]

# A column of a JSON record moves to a temporary file at this size, which keeps memory constant.
SPOOL_BYTES = 1 << 20

# It is not JSON and has no line ending, so that neither a parser nor a person takes it for output.
FAILURE_MARK = b"[irseg failed: this output is incomplete]"


def standard_output() -> BinaryIO:
    """Open a buffer of our own, so that a write error is raised here and not as Python exits."""
    return open(sys.stdout.fileno(), "wb", closefd=False)


def open_output(path: Path | None) -> AbstractContextManager[BinaryIO]:
    """Standard output, or a file that takes the name `path` only once it is complete."""
    if path is None:
        return standard_output()
    return replacing(path.resolve() if path.is_symlink() else path)


@contextmanager
def marking_failure(output: BinaryIO, is_needed: Callable[[], bool]) -> Iterator[None]:
    """What went to a pipe cannot be taken back, and a pipeline hides the exit status."""
    try:
        yield
    except BaseException:
        if is_needed() and not output.isatty():
            with suppress(OSError):
                output.write(FAILURE_MARK)
        raise


def write_text(output: BinaryIO, fields: Sequence[str], parts: Iterable[Part]) -> None:
    """The words or terms in the first field, with a space between them."""
    separator = b""
    for part in parts:
        if strings := part[fields[0]]:
            output.write(separator + strings.replace(b"\n", b" "))
            separator = b" "
    output.write(b"\n")


def write_json(output: BinaryIO, fields: Sequence[str], parts: Iterable[Part]) -> None:
    """An object with an array for each field."""
    with ExitStack() as stack:
        columns: dict[str, IO[bytes]] = {
            field: stack.enter_context(SpooledTemporaryFile(SPOOL_BYTES)) for field in fields
        }
        for part in parts:
            for field, column in columns.items():
                if items := _json(_values(part[field]))[1:-1]:
                    column.write(b", " + items if column.tell() else items)
        opening = b"{"
        for field, column in columns.items():
            output.write(opening + _json(field) + b": [")
            column.seek(0)
            shutil.copyfileobj(column, output)
            opening = b"], "
        output.write(b"]}\n")


def _values(column: Any) -> list[str] | list[int]:
    if isinstance(column, bytes):
        return column.decode().split("\n") if column else []
    numbers: list[int] = column.tolist()
    return numbers


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode()
