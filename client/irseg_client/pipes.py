"""The standard input and output of `irsegctl`, in bounded memory however long a text is."""

import io
import json
import sys
from codecs import getincrementaldecoder
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from itertools import chain
from tempfile import TemporaryFile
from typing import IO, Any, cast

from irseg_protocol import MAX_REQUEST_BYTES, UNICODE_ERRORS
from irseg_protocol.charsets import codec_at, is_undecided, python_codec

BOM = "\ufeff"

# A text still unfinished at this many characters is streamed. Any other fits in a request.
PART_CHARACTERS = MAX_REQUEST_BYTES // 16

# Lines travel in batches of what one read gives. Even blank ones then stay under MAX_BATCH_TEXTS.
BLOCK_BYTES = 64 * 1024

# The Chinese labels that browsers read otherwise than Python does. The thin client cannot have the
# engine's library of labels, so a test holds these to it.
_CHINESE_LABELS = {
    **dict.fromkeys(["big5", "cn-big5", "csbig5", "x-x-big5"], "big5hkscs"),
    **dict.fromkeys(["gbk", "x-gbk", "gb2312", "gb_2312", "gb_2312-80", "chinese"], "gb18030"),
    **dict.fromkeys(["csgb2312", "csiso58gb231280", "iso-ir-58"], "gb18030"),
}

# The result of one request, or those of a stream.
Results = dict[str, Any] | Iterator[dict[str, Any]]


def read_texts(
    encoding: str, is_whole: bool, errors: str = "strict"
) -> Iterator[list[str] | Iterator[str]]:
    """Yield the lines of standard input as they arrive, in lists, or all of it as one text.

    A long text comes as an iterator of its parts, which must be taken before the next text is.
    """
    blocks = _blocks(encoding, is_whole, errors)
    rest = ""
    for block in blocks:
        rest += block
        if not is_whole:
            *lines, rest = rest.split("\n")
            if lines:
                yield [line.removeprefix(BOM) for line in lines]
        if len(rest) >= PART_CHARACTERS:
            yield _parts(rest.removeprefix(BOM), blocks, is_whole)
            if is_whole:
                return
            rest = ""
    if rest or is_whole:
        yield [rest.removeprefix(BOM)]


def read_requests(encoding: str, is_whole: bool, errors: str = "strict") -> Iterator[str]:
    """Yield the texts for a method that has no stream."""
    for texts in read_texts(encoding, is_whole, errors):
        if isinstance(texts, list):
            yield from texts
        else:
            # A text that this cuts short is too large for a request, and so is refused.
            text = io.StringIO()
            for part in texts:
                text.write(part)
                if text.tell() > MAX_REQUEST_BYTES:
                    break
            yield text.getvalue()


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


def _blocks(encoding: str, is_whole: bool, errors: str) -> Iterator[str]:
    """Decode input without waiting for more. Of lines, each block's first is yielded by itself."""
    codec = python_codec(_CHINESE_LABELS.get(encoding.strip().lower(), encoding))
    reads = iter(partial(cast(io.BufferedReader, sys.stdin.buffer).read1, BLOCK_BYTES), b"")
    head = b""
    while is_undecided(head, codec) and (data := next(reads, b"")):
        head += data
    characters = getincrementaldecoder(codec_at(head, codec))(errors)
    decoder = io.IncrementalNewlineDecoder(characters, not is_whole)
    for data in chain([head] if head else [], reads, [b""]):
        try:
            block = decoder.decode(data, not data)
        except UnicodeError:
            raise ValueError(
                f"the input is not {encoding}; name its encoding, such as gb18030, with --encoding"
            ) from None
        first, ending, others = block.partition("\n")
        yield from [block] if is_whole else [first + ending, others]


def _parts(first: str, blocks: Iterator[str], is_whole: bool) -> Iterator[str]:
    yield first
    for block in blocks:
        if not is_whole and block.endswith("\n"):
            yield block.removesuffix("\n")
            return
        yield block


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=bytes.hex)
