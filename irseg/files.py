"""Reading users' text files and replacing files safely."""

import io
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from irseg.errors import InputError

StrPath = str | os.PathLike[str]


def read_lines(path: StrPath, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield each line's number and text, without its line ending or a byte order mark."""
    number = 0
    try:
        with Path(path).open(encoding=encoding) as lines:
            for number, line in enumerate(lines, 1):
                # Files joined with `cat` hold a mark at the start of each part.
                yield number, line.removesuffix("\n").removeprefix("\ufeff")
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except LookupError:
        raise InputError(f"{encoding!r} is not a known text encoding") from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            # The decoder works on blocks, so the fault lies beyond the last line read.
            before = error.object[: error.start].decode(encoding, "replace")
            number += io.StringIO(before, newline=None).read().count("\n")
        raise InputError(
            f"{path}, line {number + 1}: the text is not {encoding}. Save the file as UTF-8, or "
            "name its encoding, such as gb18030, big5 or utf-16, with the encoding option"
        ) from None


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Write beside `path` and rename on success, so that no reader sees half a file."""
    target = Path(path)
    partial = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        file = partial.open("xb")
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from None
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)
