"""Putting marks into text, by offset and never by substitution."""

from collections.abc import Sequence
from html import escape
from itertools import pairwise

import numpy as np

from irseg.html.source import SourceMap
from irseg.jit import I32, I64, kernel
from irseg.text.alphabet import SPACE, Alphabet, kind_of
from irseg.text.document import Document


@kernel
def source_bounds(alphabet: Alphabet, text: Document, source: SourceMap, hits: I64) -> I32:
    """The start and end of each mark in the source. A hit closes before a tag and reopens after."""
    size = 0
    for hit in range(0, len(hits), 3):
        size += 2 * (hits[hit + 1] - hits[hit])
    bounds, count = np.empty(size, np.int32), 0
    for hit in range(0, len(hits), 3):
        reached = -1  # how far the open mark could stretch, white space included
        for at in range(hits[hit], hits[hit + 1]):
            continues = source.starts[at] <= max(reached, bounds[count - 1] if count else -1)
            if not source.markable[at]:
                reached = -1
            elif kind_of(alphabet, text.chars[at]) == SPACE:
                reached = source.ends[at] if continues else -1
            else:
                if not continues:
                    bounds[count] = source.starts[at]
                    count += 2
                bounds[count - 1] = reached = source.ends[at]
    return bounds[:count]


def insert_marks(text: str, bounds: Sequence[int], pre: str, post: str, escaped: bool) -> str:
    """`bounds` holds the start and the end of each mark in turn."""
    pieces = [text[start:end] for start, end in pairwise([0, *bounds, len(text)])]
    if escaped and ("&" in text or "<" in text or ">" in text or '"' in text or "'" in text):
        pieces = list(map(escape, pieces))
    joined = [pre, "", post, ""] * (len(bounds) // 2)
    joined[1::2] = pieces[1:]
    return pieces[0] + "".join(joined)
