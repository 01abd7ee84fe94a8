"""Every place where a text spells a word of the lexicon or of a user's dictionary."""

import numpy as np

from irseg.jit import I32, as_int, entry, kernel
from irseg.model.tables import Model
from irseg.segment.overrides import NOTHING, UserWords
from irseg.text.alphabet import FIRST_CHARACTER, code_of, to_code_points
from irseg.trie.cells import NOT_A_WORD, root_for, step


def find_known(model: Model, user: UserWords, text: str) -> list[tuple[int, int]]:
    """The spans, in order, of the words of two or more characters that are not to be split."""
    chars, size = to_code_points(text).copy(), 2 * len(text)
    while True:
        spans = np.empty(size, np.int32)
        size = entry(list_known)(model.address, user.address, chars, spans)
        if size <= len(spans):
            return list(zip(spans[:size:2].tolist(), spans[1:size:2].tolist(), strict=True))


@kernel
def list_known(model: Model, user: UserWords, chars: I32, spans: I32) -> int:
    """Write starts and ends by turns, as far as there is room. Return the room that all need."""
    lexicon, size = model.weights.cells, as_int(0)
    for start in range(len(chars) - 1):
        in_lexicon, cell = True, root_for(code_of(model.alphabet, chars[start + 1]))
        in_user, own = len(user.codes) > 0, as_int(0)
        if in_user:
            own = root_for(as_int(user.codes[chars[start + 1]]))
        for at in range(start, len(chars)):
            if in_lexicon:
                code = code_of(model.alphabet, chars[at])
                cell, in_lexicon = step(lexicon, cell, code)
                in_lexicon &= code >= FIRST_CHARACTER
            if in_user:
                own, in_user = step(user.cells, own, as_int(user.codes[chars[at]]))
            if in_user and user.cells[own].value != NOT_A_WORD:
                is_word = user.cells[own].value < NOTHING
            elif in_lexicon or in_user:
                is_word = in_lexicon and lexicon[cell].value != NOT_A_WORD
            else:
                break
            if is_word and at > start:
                if size < len(spans):
                    spans[size], spans[size + 1] = start, at + 1
                size += 2
    return size
