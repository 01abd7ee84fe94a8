"""The double-array trie, and the scan that finds every word of a text.

From the cell for 中, the cell for 中国 is at `base + code(国)` if its label is `code(国)`. No two
nodes share a base, so the 16-bit label proves the parent as a full `check` array would, and base,
check and the word's value fit in eight bytes.

A character such as 大 starts a thousand words, and nodes that wide cannot be packed closely. So the
first cells are several roots, and a word hangs under the one that its second code picks. That
divides each wide node among them, at no extra step for a look-up.
"""

from typing import Annotated

import numpy as np

from irseg.jit import I32, U16, U32, Array, Bundle, as_int, entry, inline, kernel
from irseg.jit.bits import prefetch

CELL = np.dtype([("base", "<u4"), ("label", "<u2"), ("value", "<i2")])
Cells = Annotated[Array, CELL]

ROOTS = 4  # a power of two; 2 and 8 both fill the shipped lexicon less well
NO_LABEL = 0xFFFF
NOT_A_WORD = -0x8000  # the value of a cell that only starts longer words


class Matches(Bundle):
    """Each place where the text spells a word or may start one, the shortest first.

    Those of length `n` are at `range(level_ends[n - 1], level_ends[n])`, in text order.
    """

    starts: U32
    cells: U32
    level_ends: I32

    def __init__(self, positions: int, longest: int) -> None:
        size = positions * (longest + 1) + 1  # The step beyond the longest is tried too.
        super().__init__(**self.allocate(starts=size, cells=size, level_ends=longest + 1))


@inline
def root_for(second_code: int) -> int:
    """The cell to start from. If the text has one code only, any code can stand for the second."""
    return second_code & ROOTS - 1


@inline
def step(cells: Cells, cell: int, code: int) -> tuple[int, bool]:
    """The cell that `code` leads to, and whether that move exists."""
    child = as_int(cells[cell].base) + code
    return child, cells[child].label == code


@kernel
def scan(cells: Cells, codes: U16, first: int, end: int, matches: Matches) -> int:
    """Find all matches in `codes[first:end]`, and return the length of the longest.

    All positions advance together, one level at a time. Every candidate is written and only a
    success is counted, so there is no branch to mispredict.
    `codes[end]` must be a code that no word holds.
    """
    starts, found, level_ends = matches.starts, matches.cells, matches.level_ends
    count = level_ends[0] = 0
    for start in range(first, end):
        child, exists = step(cells, root_for(codes[start + 1]), codes[start])
        _fetch_ahead(cells, child, codes[start + 1])
        starts[count], found[count] = start, child
        count += exists
    length = 0
    while count > level_ends[length] and length + 1 < len(level_ends):
        length += 1
        level_ends[length] = count
        for match in range(level_ends[length - 1], count):
            start = starts[match]
            child, exists = step(cells, found[match], codes[start + length])
            _fetch_ahead(cells, child, codes[min(start + length + 1, end)])
            starts[count], found[count] = start, child
            count += exists
    return length


def list_words(cells: Array, codes: Array, first: int, end: int, limit: int) -> tuple[Array, ...]:
    """The starts, lengths and cells of the words of up to `limit` codes that `scan` finds."""
    matches = Matches(end, limit)
    longest = entry(scan)(cells, codes, first, end, matches.address)
    lengths = np.repeat(np.arange(1, longest + 1), np.diff(matches.level_ends[: longest + 1]))
    words = np.flatnonzero(cells["value"][matches.cells[: len(lengths)]] != NOT_A_WORD)
    return matches.starts[words], lengths[words], matches.cells[words]


@inline
def _fetch_ahead(cells: Cells, cell: int, code: int) -> None:
    """Where a match is written depends on the one before, so cache misses would queue up."""
    prefetch(cells, as_int(cells[cell].base) + code)


@inline
def level(matches: Matches, length: int) -> range:
    """The indices of the matches of one length."""
    return range(matches.level_ends[length - 1], matches.level_ends[length])


@kernel
def find_word(cells: Cells, codes: U16, first: int, stop: int) -> tuple[int, bool]:
    """The cell that `codes[first:stop]` leads to, and whether that is a word.

    One more code is read if there is only one.
    """
    cell = root_for(codes[first + 1])
    for at in range(first, stop):
        cell, exists = step(cells, cell, codes[at])
        if not exists:
            return 0, False
    return cell, cells[cell].value != NOT_A_WORD
