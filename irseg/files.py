"""Reading users' text files and replacing files safely."""

import io
import os
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO

from irseg.errors import InputError

StrPath = str | os.PathLike[str]
Paths = Sequence[StrPath] | StrPath


def as_paths(paths: Paths | None) -> Sequence[StrPath]:
    """One path stands for a list of one."""
    return [paths] if isinstance(paths, str | os.PathLike) else paths or ()


def read_lines(
    path: StrPath, encoding: str = "utf-8", errors: str = "strict"
) -> Iterator[tuple[int, str]]:
    """Yield each line's number and text, without its line ending or a byte order mark."""
    pieces = read_pieces(
        partial(Path(path).open, encoding=encoding, errors=errors), str(path), encoding
    )
    # Only a last line with no ending comes as two pieces, of which the second is empty.
    for number, (line, is_whole) in enumerate(pieces, 1):
        yield number, line
        if not is_whole:
            return


def read_pieces(
    open_file: Callable[[], TextIO], name: str, encoding: str, limit: int = -1
) -> Iterator[tuple[str, bool]]:
    """Yield lines in pieces of at most `limit` characters, with whether each ends its line."""
    number = 1
    at_line_start = True
    try:
        with open_file() as file:
            while piece := file.readline(limit):
                if at_line_start:
                    # Files joined with `cat` hold a byte order mark at the start of each part.
                    piece = piece.removeprefix("\ufeff")
                at_line_start = piece.endswith("\n")
                number += at_line_start
                yield piece.removesuffix("\n"), at_line_start
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}") from None
    except LookupError:
        raise InputError(f"{encoding!r} is not a known text encoding") from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            # The decoder works on blocks, so the fault lies beyond the last line read.
            before = error.object[: error.start].decode(encoding, "replace")
            number += io.StringIO(before, newline=None).read().count("\n")
        raise InputError(f"{name}, line {number}: {wrong_encoding(encoding)}") from None
    if not at_line_start:
        yield "", True


def wrong_encoding(encoding: str) -> str:
    return (
        f"the text is not {encoding}. Save it as UTF-8, or "
        "name its encoding, such as gb18030, big5 or utf-16, with --encoding"
    )


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Write beside `path` and rename on success, so that no reader sees half a file."""
    target = Path(path)
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        file = draft.open("xb")
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}") from None
    try:
        with file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
