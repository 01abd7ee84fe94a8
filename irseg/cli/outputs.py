"""Where output goes."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from irseg.files import replacing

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
