"""Cutting one long text on several cores."""

import os
import re
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate

import numpy as np

from irseg.runtime.columns import Columns, Shape, joined
from irseg.runtime.workspace import REUSED_CAPACITY
from irseg.segment.sizes import MARGIN
from irseg.text.offsets import length_in
from irseg_protocol.results import NUMBER_COLUMNS

LONG_TEXT = 2 * REUSED_CAPACITY
# Making strings needs the GIL and is a third of the work, so more threads would only wait.
_MOST_THREADS = 3
# A piece is a little longer than this, and so still fits a workspace's own memory.
_PIECE = REUSED_CAPACITY * 7 // 8


def in_pieces(
    step: Callable[[str], Columns], text: str, shape: Shape, has_user_words: bool
) -> Columns:
    """What `step` gives for the whole text, from its results for pieces."""
    pieces = list(_pieces(text, has_user_words))
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    threads = ThreadPoolExecutor(min(usable or 1, _MOST_THREADS), "irseg")
    try:
        results = threads.map(step, pieces)
        if shape.offsets:
            starts = accumulate((length_in(shape.unit, each) for each in pieces), initial=0)
            results = map(_shifted, results, starts)
        return joined(results, shape.packed, np.int32)
    finally:
        threads.shutdown(cancel_futures=True)


def _shifted(columns: Columns, by: int) -> Columns:
    return columns | {name: columns[name] + by for name in NUMBER_COLUMNS & columns.keys()}


def _pieces(text: str, has_user_words: bool) -> Iterator[str]:
    """Divide it where windows can start: at a sentence end, and clear of any very long sentence."""
    end = "\n" if has_user_words else "\n|。(?=[一-鿿])"  # A user's word can hold a full stop.
    place = re.compile(f"(?:{end})(?s:.{{{MARGIN},{4 * MARGIN}}}?)(?:{end})")
    start = 0
    while found := place.search(text, start + _PIECE):
        yield text[start : found.end()]
        start = found.end()
    yield text[start:]
