"""Reading users' text files and replacing files safely."""

import io
import os
import secrets
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO, TextIO

from irseg.errors import InputError
from irseg.text.decoding import codec_name
from irseg_protocol.charsets import MARK_BYTES, codec_at

StrPath = str | os.PathLike[str]
Paths = Sequence[StrPath] | StrPath


def as_paths(paths: Paths | None) -> Sequence[StrPath]:
    """One path stands for a list of one."""
    return [paths] if isinstance(paths, str | os.PathLike) else paths or ()


def open_text(
    file: StrPath | int, encoding: str, errors: str, newline: str | None = None
) -> TextIO:
    """Open a path, or a descriptor that then stays open, for reading."""
    codec = codec_name(encoding, errors)
    binary = io.BufferedReader(io.FileIO(file, closefd=not isinstance(file, int)))
    return io.TextIOWrapper(binary, codec_at(binary.peek(MARK_BYTES), codec), errors, newline)


def read_lines(
    path: StrPath, encoding: str = "utf-8", errors: str = "strict"
) -> Iterator[tuple[int, str]]:
    """Yield each line's number and text, without its line ending or a byte order mark."""
    for number, line in enumerate(read_pieces(path, str(path), encoding, errors), 1):
        yield number, line.removesuffix("\n")


def read_pieces(
    file: StrPath | int, name: str, encoding: str, errors: str, limit: int = -1
) -> Iterator[str]:
    """Yield lines, with LF for every line ending, in pieces of at most `limit` characters."""
    number = 1
    at_line_start = True
    try:
        with open_text(file, encoding, errors) as text:
            while piece := text.readline(limit):
                # Files joined with `cat` hold a byte order mark at the start of each part.
                yield piece.removeprefix("\ufeff") if at_line_start else piece
                at_line_start = piece.endswith("\n")
                number += at_line_start
    except OSError as error:
        raise InputError(f"cannot read {name}: {error.strerror}", path=name) from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            # The decoder works on blocks, so the fault lies beyond the last line read.
            before = error.object[: error.start].decode(error.encoding, "replace")
            number += io.StringIO(before, newline=None).read().count("\n")
        raise wrong_encoding(name, encoding, number) from None


def wrong_encoding(name: str, encoding: str, line: int | None = None) -> InputError:
    """A command adds the flag that it has for the error's `parameter`."""
    subject = name if line is None else f"{name}, line {line}: the text"
    cure = "Save it as UTF-8, or name its encoding, such as gb18030, big5 or utf-16"
    message = f"{subject} is not {encoding}. {cure}"
    return InputError(message, path=name, line=line, parameter="encoding")


@contextmanager
def replacing(path: StrPath) -> Iterator[BinaryIO]:
    """Write beside `path` and rename on success, so that no reader sees half a file.

    A file that is replaced passes on its mode and, where that is allowed, its owner and group.
    """
    target = Path(path)
    old = target.stat() if target.exists() else None
    if old and not stat.S_ISREG(old.st_mode):
        raise InputError(f"cannot write {target}: it is not a regular file", path=target)
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        with _create(draft, target, 0o600 if old else 0o666) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        if old:
            _copy_access(old, draft)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _create(draft: Path, target: Path, mode: int) -> BinaryIO:
    try:
        return open(draft, "xb", opener=partial(os.open, mode=mode))
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}", path=target) from None


def _copy_access(old: os.stat_result, path: Path) -> None:
    if sys.platform != "win32":
        with suppress(OSError):
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)  # Only root may give a file away.
    with suppress(PermissionError):  # Some file systems have no modes.
        path.chmod(stat.S_IMODE(old.st_mode))
