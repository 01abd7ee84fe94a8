"""A table of bounded size that holds the possible keywords of one text."""

from typing import Annotated

import numpy as np

from irseg.jit import I32, Array, Bundle, as_int, entry, inline, kernel
from irseg.text.alphabet import Alphabet, fold
from irseg.text.document import Document
from irseg.text.word_table import ABSENT, mix

MAX_WORDS, MAX_LENGTH = 4, 48  # of a keyword, in words and in characters
CAPACITY = 1 << 15  # a power of two
NEW_KEY = 1
GAP = ord(" ")  # the only white space in a keyword
# Anything is said once, so one mention counts for this much less than the others.
_CHANCE = 0.4

F64 = Annotated[Array, np.dtype("<f8")]
CANDIDATE = np.dtype(
    [
        ("key", "<i8"),
        ("cuts", "<i8"),  # a bit for each place in the spelling where a word starts or ends
        ("evidence", "<f8"),  # the sum, over its mentions, of how much each looks like a term
        ("mentions", "<i8"),
        ("length", "<i4"),
        ("is_chosen", "<i4"),
    ]
)


class Candidates(Bundle):
    """In the order of their first mention."""

    rows: Annotated[Array, CANDIDATE]
    spellings: Document  # MAX_LENGTH characters for each row. Its spans are the chosen ones.
    slots: I32  # open addressing over the rows
    sizes: I32  # how many rows and how many slots are in use
    scores: F64  # a binary tree, whose leaves are the rows and whose nodes hold the best below
    weights: F64  # of the chosen

    def __init__(self) -> None:
        super().__init__(
            spellings=Document(CAPACITY * MAX_LENGTH),
            **self.allocate(
                rows=CAPACITY, slots=2 * CAPACITY, sizes=2, scores=2 * CAPACITY, weights=CAPACITY
            ),
        )

    def keep_better_half(self) -> None:
        rows, spellings = self.rows, self.spellings.chars[: len(self.rows) * MAX_LENGTH]
        best = np.argsort(-rows["evidence"][: self.sizes[0]], kind="stable")
        kept = np.sort(best[: len(rows) // 2])
        for table in rows, spellings.reshape(-1, MAX_LENGTH):
            table[: len(kept)] = table[kept]
        entry(reset)(self.address, len(kept), len(rows))


@kernel
def reset(table: Candidates, kept: int, length: int) -> None:
    """Keep the first rows, and clear no more slots than a text of this length can need."""
    slots = as_int(2)
    while slots < min(2 * MAX_WORDS * length, len(table.slots)):
        slots *= 2
    table.sizes[0], table.sizes[1] = kept, slots
    table.slots[:slots] = ABSENT
    for row in range(kept):
        table.slots[slot_for(table, table.rows[row].key)] = row


@inline
def slot_for(table: Candidates, key: int) -> int:
    """The slot that holds a key's row, or ABSENT if it has none."""
    mask = table.sizes[1] - 1
    slot = key & mask
    while table.slots[slot] != ABSENT and table.rows[table.slots[slot]].key != key:
        slot = slot + 1 & mask
    return as_int(slot)


@inline
def extend_key(alphabet: Alphabet, key: int, char: int) -> int:
    """A key depends on neither script, case, spacing nor where the text was cut."""
    return key if char == GAP else mix(key, fold(alphabet, char) + 1)


@inline
def score_of(table: Candidates, row: int) -> float:
    score: float = table.rows[row].evidence * (1 - _CHANCE / table.rows[row].mentions)
    return score
