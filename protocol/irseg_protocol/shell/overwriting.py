"""The check that keeps every command from writing to a file that it reads."""

import os
import stat
from collections.abc import Iterable

# A path, or the descriptor of a standard stream.
File = str | os.PathLike[str] | int

STDIN, STDOUT, STDERR = 0, 1, 2
_STREAMS = {STDIN: "standard input", STDOUT: "standard output", STDERR: "standard error"}


def check_outputs(
    outputs: Iterable[File], inputs: Iterable[File], error: type[ValueError] = ValueError
) -> None:
    """Raise `error` if an output is one of the inputs, under any name, link or redirection."""
    read = {_identity(file): file for file in inputs}
    for output in outputs:
        if (identity := _identity(output)) and identity in read:
            raise error(
                f"{_name(output)} is also an input ({_name(read[identity])}), "
                "and would be lost. Name another output"
            )


def _identity(file: File) -> tuple[int, int] | None:
    """Only regular files have one: a terminal or a socket is often both read and written."""
    try:
        status = os.stat(file)  # noqa: PTH116
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def _name(file: File) -> str:
    return _STREAMS[file] if isinstance(file, int) else os.fspath(file)
