"""Results that are columns of equal length, read out of a workspace in the shape that is wanted."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from irseg.jit import Array, entry
from irseg.runtime.workspace import Workspace
from irseg.terms.making import NO_CONTEXT
from irseg.text.document import Document
from irseg.text.offsets import CODE_POINT, offset_table, offsets_in
from irseg.text.utf8 import join_utf8
from irseg_protocol.results import NUMBER_COLUMNS

# Lists, or when packed, UTF-8 joined by newlines and NumPy arrays.
Columns = dict[str, Any]


@dataclass(slots=True)
class Progress:
    """What one step over a stream's text hands to the next."""

    final: bool = False
    settled: int = 0  # characters that the step's result covers
    positions: int = 0  # that its terms took up
    context: int = NO_CONTEXT  # for the next term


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

    def bounds(self, work: Workspace, text: str, starts: Array, ends: Array, count: int) -> Columns:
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


def joined(pieces: Iterable[Columns], packed: bool, numbers: type) -> Columns:
    """One result from those of a text's pieces, whose numbers are arrays."""
    columns: Columns = {}
    for piece in pieces:
        for name, column in piece.items():
            is_list = isinstance(column, list)  # It is taken now, while its strings are in cache.
            columns.setdefault(name, []).extend(column if is_list else [column])
    for name, parts in columns.items():
        if name in NUMBER_COLUMNS:
            array: Array = np.concatenate(parts, dtype=numbers)
            columns[name] = array if packed else array.tolist()
        elif packed:
            columns[name] = b"\n".join(filter(None, parts))
    return columns
