"""Results, read out of a document's spans in the shape that the caller asked for."""

from typing import Any, NamedTuple

import numpy as np

from irseg.jit import Array, entry
from irseg.jit.bits import BLOCK
from irseg.text.offsets import CODE_POINT, offset_table
from irseg.text.strings import join_utf8, make_strings
from irseg.workspace import Workspace

# The wire's fields. Columns are lists, or when packed, UTF-8 joined by newlines and NumPy arrays.
Result = dict[str, Any]

# A character's four bytes at most, and the newline after it.
_BYTES_PER_CHARACTER = 5


class Shape(NamedTuple):
    offsets: bool
    unit: int
    packed: bool

    def read(self, field: str, work: Workspace, length: int, count: int) -> Result:
        document = work.document
        if self.packed:
            output = np.empty(_BYTES_PER_CHARACTER * length + BLOCK, np.uint8)
            size = entry(join_utf8)(document.address, length, count, output)
            result: Result = {field: output[:size].tobytes()}
        else:
            result = {field: entry(make_strings)(document.address, count, work.recent.address)}
        if self.offsets:
            starts, ends = document.starts[:count], document.ends[:count]
            if self.unit != CODE_POINT:
                table = entry(offset_table)(document.chars[:length], self.unit)
                starts, ends = table[starts], table[ends]
            result["starts"], result["ends"] = self.column(starts), self.column(ends)
        return result

    def column(self, numbers: Array) -> Array | list[int]:
        return numbers.copy() if self.packed else numbers.tolist()


WORDS_ONLY = Shape(offsets=False, unit=CODE_POINT, packed=False)
