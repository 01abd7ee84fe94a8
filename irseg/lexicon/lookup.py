"""Looking whole words up in a trie."""

from collections.abc import Sequence

import numpy as np

from irseg.jit import I32, U8, Array, entry, kernel
from irseg.lexicon.trie import NOT_A_WORD, Cells, root_for, step
from irseg.model.tables import Model
from irseg.text.alphabet import FIRST_CHARACTER
from irseg.text.spelling import SEPARATOR, spell_joined


def in_lexicon(model: Model, words: Sequence[str]) -> Array:
    """Whether the model knows each word, in any script or case. It knows each of its characters."""
    known = np.empty(len(words), np.uint8)
    entry(mark_known)(model.weights.cells, spell_joined(model.alphabet, words), known)
    return known.view(bool)


@kernel
def mark_known(cells: Cells, spellings: I32, known: U8) -> None:
    word, cell, length, found = 0, 0, 0, True
    is_plain = True
    for at, code in enumerate(spellings):
        if code == SEPARATOR:
            is_word = length == 1 or (found and cells[cell].value != NOT_A_WORD)
            known[word] = is_plain and is_word
            word, cell, length, found, is_plain = word + 1, 0, 0, True, True
            continue
        if length == 0:
            cell = root_for(spellings[at + 1])
        length += 1
        # A class code stands for any number or Latin word, so it proves nothing about this one.
        is_plain &= code >= FIRST_CHARACTER
        if found:
            cell, found = step(cells, cell, code)
