"""Results, read out of a workspace in the shape that the caller asked for."""

from typing import Any, NamedTuple

import numpy as np

from irseg.jit import Array, entry
from irseg.text.document import Document
from irseg.text.offsets import CODE_POINT, offset_table, offsets_in
from irseg.text.utf8 import join_utf8
from irseg.workspace import Workspace

# The wire's fields. Columns are lists, or when packed, UTF-8 joined by newlines and NumPy arrays.
Result = dict[str, Any]


class Shape(NamedTuple):
    offsets: bool
    unit: int
    packed: bool
    html: bool = False  # Strings are then visible text, and offsets index the source.
    words: bool = True
    arrays: bool = False  # Numbers are arrays even if strings are not packed.

    def strings(self, work: Workspace, spans: Document, size: int, count: int) -> bytes | list[str]:
        if self.packed:
            return bytes(entry(join_utf8)(spans.address, size, count).data)
        return work.strings(spans, count)

    def bounds(self, work: Workspace, text: str, starts: Array, ends: Array, count: int) -> Result:
        if (source := work.source) is not None:
            ranges = np.stack([source.starts[starts[:count]], source.ends[ends[:count] - 1]])
            starts, ends = offsets_in(self.unit, text, ranges)
        elif self.unit != CODE_POINT:
            table = entry(offset_table)(work.document.chars[: work.length], self.unit)
            starts, ends = table[starts[:count]], table[ends[:count]]
        return {
            "starts": self.numbers(work, starts, count),
            "ends": self.numbers(work, ends, count),
        }

    def numbers(self, work: Workspace, numbers: Array, count: int) -> Array | list[int]:
        if self.packed or self.arrays:
            return numbers[:count].copy()
        return work.integers(numbers, count)


WORDS_ONLY = Shape(offsets=False, unit=CODE_POINT, packed=False)
VISIBLE_WORDS = WORDS_ONLY._replace(html=True)
