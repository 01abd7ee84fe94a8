"""The standard input of `irsegctl`, in bounded memory however long a text is."""

import io
import sys
from collections.abc import Iterator
from functools import partial
from typing import cast

from irseg_protocol import MAX_REQUEST_BYTES
from irseg_protocol.charsets import decode_chunks, python_codec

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


def read_batches(encoding: str, is_whole: bool, errors: str = "strict") -> Iterator[list[str]]:
    """As `read_texts`, for an operation that has no stream."""
    for texts in read_texts(encoding, is_whole, errors):
        if isinstance(texts, list):
            yield texts
        else:
            # A text that this cuts short is too large for a request, and so is refused.
            text = io.StringIO()
            for part in texts:
                text.write(part)
                if text.tell() > MAX_REQUEST_BYTES:
                    break
            yield [text.getvalue()]


def _blocks(encoding: str, is_whole: bool, errors: str) -> Iterator[str]:
    """Decode input without waiting for more. Of lines, each block's first is yielded by itself."""
    codec = python_codec(_CHINESE_LABELS.get(encoding.strip().lower(), encoding))
    reads = iter(partial(cast(io.BufferedReader, sys.stdin.buffer).read1, BLOCK_BYTES), b"")
    newlines = io.IncrementalNewlineDecoder(None, not is_whole)
    try:
        for text in decode_chunks(reads, codec, errors):
            block = newlines.decode(text)
            first, ending, others = block.partition("\n")
            yield from [block] if is_whole else [first + ending, others]
    except UnicodeError:
        raise ValueError(
            f"the input is not {encoding.upper()}; "
            "name its encoding, such as gb18030, with --encoding"
        ) from None
    yield newlines.decode("", final=True)


def _parts(first: str, blocks: Iterator[str], is_whole: bool) -> Iterator[str]:
    yield first
    for block in blocks:
        if not is_whole and block.endswith("\n"):
            yield block.removesuffix("\n")
            return
        yield block
