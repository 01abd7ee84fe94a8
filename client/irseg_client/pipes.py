"""The standard input and output of `irsegctl`, in bounded memory however long a text is."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import islice
from tempfile import TemporaryFile
from typing import IO, Any

from irseg_protocol import MAX_REQUEST_BYTES, UNICODE_ERRORS

# A text of this many characters is streamed. Any shorter one fits in a request.
PART_CHARACTERS = MAX_REQUEST_BYTES // 16

# The result of one request, or those of a stream.
Results = dict[str, Any] | Iterator[dict[str, Any]]


def read_texts(encoding: str, is_whole: bool) -> Iterator[str | Iterator[str]]:
    """Yield each line of standard input, or all of it with its line endings as they are.

    A long text comes as its parts, which must be taken before the next text is.
    """
    try:
        file = io.TextIOWrapper(sys.stdin.buffer, encoding, newline="" if is_whole else None)
    except LookupError:
        raise ValueError(f"{encoding!r} is not a known text encoding") from None
    ending = "" if is_whole else "\n"

    def read() -> tuple[str, bool]:
        """Return a part, and whether it is its text's last."""
        try:
            part = file.read(PART_CHARACTERS) if is_whole else file.readline(PART_CHARACTERS)
        except UnicodeError:
            raise ValueError(
                f"the input is not {encoding}; name its encoding, such as gb18030, with --encoding"
            ) from None
        return part, len(part) < PART_CHARACTERS or (not is_whole and part.endswith("\n"))

    while True:
        part, is_last = read()
        if not part and not is_whole:
            return
        first = part.removeprefix("\ufeff").removesuffix(ending)
        yield first if is_last else _parts(first, read, ending)
        if is_whole:
            return


def read_requests(encoding: str, is_whole: bool) -> Iterator[str]:
    """Yield the texts for a method that has no stream."""
    for text in read_texts(encoding, is_whole):
        if isinstance(text, str):
            yield text
        else:
            # A text that this cuts short is too large for a request, and so is refused.
            yield "".join(islice(text, MAX_REQUEST_BYTES // PART_CHARACTERS + 1))


def json_line(result: object) -> str:
    """Write a result as one line, with any binary data in hexadecimal."""
    return f"{_json(result)}\n"


def spaced_words(results: Results) -> Iterator[str]:
    if isinstance(results, dict):
        yield " ".join(results["words"]) + "\n"
        return
    separator = ""
    for result in results:
        if result["words"]:
            yield separator + " ".join(result["words"])
            separator = " "
    yield "\n"


def json_columns(results: Results) -> Iterator[str]:
    """Write a stream's results as one request's. Each column waits in a file for its turn."""
    if isinstance(results, dict):
        yield json_line(results)
        return
    with ExitStack() as cleanup:
        files: dict[str, IO[str]] = {}
        for result in results:
            for name, column in result.items():
                if name not in files:
                    files[name] = cleanup.enter_context(
                        TemporaryFile("w+", encoding="utf-8", errors=UNICODE_ERRORS)
                    )
                if column:
                    files[name].write((", " if files[name].tell() else "") + _json(column)[1:-1])
        opening = "{"
        for name, file in files.items():
            yield f'{opening}"{name}": ['
            file.seek(0)
            yield from iter(partial(file.read, PART_CHARACTERS), "")
            opening = "], "
        yield "]}\n"


def _parts(first: str, read: Callable[[], tuple[str, bool]], ending: str) -> Iterator[str]:
    yield first
    is_last = False
    while not is_last:
        part, is_last = read()
        yield part.removesuffix(ending)


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=bytes.hex)
