"""Looking whole words up in the model's lexicon."""

from collections.abc import Sequence

import numpy as np

from irseg.jit import I32, U16, Array, entry, inline, kernel
from irseg.model.tables import Model
from irseg.text.alphabet import FIRST_CHARACTER, code_of
from irseg.text.spelling import SEPARATOR, spell_joined
from irseg.trie.cells import NOT_A_WORD, Cells, find_word, root_for, step

# In place of a cell.
UNKNOWN, CHARACTER = -1, 0


def in_lexicon(model: Model, words: Sequence[str]) -> Array:
    """Whether the model knows each word, in any script or case. It knows each of its characters."""
    return np.asarray(lexicon_cells(model, words) != UNKNOWN)


def lexicon_cells(model: Model, words: Sequence[str]) -> Array:
    found = np.empty(len(words), np.int32)
    if words:
        entry(find_cells)(model.weights.cells, spell_joined(model.alphabet, words), found)
    return found


@kernel
def find_cells(cells: Cells, spellings: U16, found: I32) -> None:
    stop = -1
    for word in range(len(found)):
        first = stop = stop + 1
        is_plain = True
        while spellings[stop] != SEPARATOR:
            # A class code stands for any number or Latin word, so it proves nothing about this one.
            is_plain &= spellings[stop] >= FIRST_CHARACTER
            stop += 1
        found[word] = UNKNOWN
        if is_plain and stop == first + 1:
            found[word] = CHARACTER
        elif is_plain and stop > first:
            cell, is_word = find_word(cells, spellings, first, stop)
            if is_word:
                found[word] = cell


@kernel
def is_common_pair(model: Model, chars: I32, at: int) -> bool:
    """Whether the two characters from `at` are a word of the corpus itself."""
    return _has_pair(model, model.statistics.cells, chars, at)


@inline
def is_known_pair(model: Model, chars: I32, at: int) -> bool:
    return _has_pair(model, model.weights.cells, chars, at)


@inline
def _has_pair(model: Model, cells: Cells, chars: I32, at: int) -> bool:
    first, second = code_of(model.alphabet, chars[at]), code_of(model.alphabet, chars[at + 1])
    cell, has_first = step(cells, root_for(second), first)
    cell, has_second = step(cells, cell, second)
    return has_first and has_second and bool(cells[cell].value != NOT_A_WORD)


@kernel
def known_reach(model: Model, chars: I32, start: int) -> int:
    """Where the lexicon's longest word from `start` ends. Another character must follow."""
    cells, cell = model.weights.cells, root_for(code_of(model.alphabet, chars[start + 1]))
    reach = start
    for at in range(start, len(chars)):
        cell, exists = step(cells, cell, code_of(model.alphabet, chars[at]))
        if not exists:
            break
        if cells[cell].value != NOT_A_WORD:
            reach = at + 1
    return reach
