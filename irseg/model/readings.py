"""The layout of the table of how characters sound."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import numpy as np

from irseg.jit import U16, Array, Bundle
from irseg.trie.builder import build_trie
from irseg.trie.cells import Cells

SILENT = 0
# The longest syllable, zhuang, and a space.
WIDTH = 7
# The table ends with the basic Chinese block, so that a character can be its own code in the trie.
CHARACTERS = 0xA000
_SPACE, _E, _U, _V = b" euv"


class Readings(Bundle):
    syllables: Annotated[Array, np.dtype(("u1", WIDTH))]  # a space, the letters, then spaces
    usual: U16  # by folded character
    cells: Cells  # words in which some character is read otherwise; a value indexes `in_words`
    in_words: U16

    @classmethod
    def of(cls, usual: Mapping[str, str], words: Mapping[str, Sequence[str]]) -> "Readings":
        """Take the usual syllable of each folded character, and the syllables of some words."""
        names = ["#", *sorted({*usual.values(), *(name for w in words.values() for name in w)})]
        numbers = {name: number for number, name in enumerate(names)}
        table = [numbers[usual.get(chr(char), "#")] for char in range(CHARACTERS)]
        unusual = sorted(
            word
            for word, read in words.items()
            if ord(max(word)) < CHARACTERS and list(read) != [usual.get(char) for char in word]
        )
        cells, word_cells = build_trie(unusual, CHARACTERS)
        cells["value"][word_cells] = np.cumsum([0, *map(len, unusual)])[:-1].tolist()
        letters = "".join(f" {name}".ljust(WIDTH) for name in names).encode()
        return cls(
            syllables=np.frombuffer(letters, np.uint8).reshape(-1, WIDTH),
            usual=np.array(table, np.uint16),
            cells=cells,
            in_words=np.array([numbers[name] for w in unusual for name in words[w]], np.uint16),
        )

    def letters(self, sound: int) -> str:
        return bytes(self.syllables[sound]).decode().strip()
