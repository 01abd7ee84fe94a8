"""Turning words into index terms.

A *part* is a Chinese character, a kana, an emoji, or a run of letters or of digits. Parts and their
positions depend only on the characters, never on the segmentation, so a phrase of parts finds a
text however the query and the document were cut. Longer terms take their first part's position.
"""

from irseg.jit import I32, Bundle, inline, kernel
from irseg.model.tables import Model
from irseg.text.alphabet import (
    DASH,
    DIGIT,
    LETTER,
    MARK,
    PUNCTUATION,
    SPACE,
    Alphabet,
    code_of,
    fold,
    kind_of,
)
from irseg.text.document import Document
from irseg.text.latin import latin_end
from irseg.trie.cells import NOT_A_WORD, root_for, step

# A term's roles. A one-character word is both a WORD and a PART.
WORD, PART, SUBWORD, VARIANT = 1, 2, 4, 8

# The context of a part: what the part before it was, and what has stood between them.
NO_CONTEXT, _AFTER_CHARACTER, _AFTER_LATIN, _SPACED, _PUNCTUATED, _NEW_LINE = 0, 1, 2, 4, 8, 16

NO_ROOM = -1
# A longer token with symbols in it is an address, which no one types without them.
_LONGEST_JOINED = 32
_NEWLINE, _COMMA = b"\n,"


class Terms(Bundle):
    text: Document  # the folded text, and after it the joined forms; its spans are the terms
    starts: I32  # in the document
    ends: I32
    positions: I32
    roles: I32

    def __init__(self, capacity: int) -> None:
        columns = self.allocate(starts=capacity, ends=capacity, positions=capacity, roles=capacity)
        super().__init__(text=Document(capacity), **columns)


@kernel
def make_terms(
    model: Model,
    document: Document,
    words: int,
    length: int,
    full: bool,
    context: int,
    terms: Terms,
) -> tuple[int, int, int, int]:
    """Make the terms of the words in the first `length` characters.

    Return their number or NO_ROOM, the size of their text, the next position and the context.
    """
    alphabet, chars, folded = model.alphabet, document.chars, terms.text.chars
    # A bigram can reach one character past the end.
    size = max(length, document.ends[words - 1] if words else 0)
    if size >= len(terms.roles):
        return NO_ROOM, 0, 0, 0
    for at in range(size):
        folded[at] = fold(alphabet, chars[at])
    count = position = at = 0
    for word in range(words + 1):
        start = end = stop = length
        if word < words:
            start, end = document.starts[word], document.ends[word]
            stop = min(end, document.starts[word + 1] if word + 1 < words else length)
        first, unit_end = count, start
        while at < stop:
            kind = kind_of(alphabet, chars[at])
            if is_separator(kind):
                context |= _separator_flag(kind, chars[at])
                at += 1
                continue
            is_latin = kind == LETTER or kind == DIGIT
            part_end = run_end(alphabet, chars, at, stop, kind) if is_latin else at + 1
            if full or count == first:
                position += _leaves_gap(context, is_latin)
                if count == first:
                    count = _add(terms, count, start, end, position, WORD)
                if full:
                    if end - at >= 2 and end - start > 2:
                        count = _add_subwords(model, chars, at, start, end, position, terms, count)
                    if is_latin and at >= unit_end:
                        unit_end, _ = latin_end(alphabet, chars[:end], at)
                        if unit_end > part_end and unit_end - at < end - start:
                            count = _add(terms, count, at, unit_end, position, VARIANT)
                        count, size = _add_joined(
                            alphabet, at, unit_end, position, terms, count, size
                        )
                    if part_end - at == end - start:
                        terms.roles[_slot(terms, first)] |= PART
                    else:
                        count = _add(terms, count, at, part_end, position, PART)
                position += 1
            context, at = _AFTER_LATIN if is_latin else _AFTER_CHARACTER, part_end
    if max(count, size) >= len(terms.roles):
        return NO_ROOM, 0, 0, 0
    return count, size, position, context


@inline
def is_separator(kind: int) -> bool:
    return kind == PUNCTUATION or kind == SPACE or kind == DASH or kind == MARK


@inline
def _separator_flag(kind: int, char: int) -> int:
    if kind == SPACE:
        return _NEW_LINE if char == _NEWLINE else _SPACED
    return 0 if kind == MARK else _PUNCTUATED


@inline
def _leaves_gap(context: int, is_latin: bool) -> bool:
    """A gap keeps 海南 from matching 大海。南方. There is none in Wi-Fi, New York or 48 口."""
    if context < _SPACED or context & (_AFTER_CHARACTER | _AFTER_LATIN) == 0:
        return False
    latin_sides = is_latin + (context & _AFTER_LATIN != 0)
    return context & _NEW_LINE != 0 or latin_sides < (2 if context & _PUNCTUATED else 1)


@inline
def run_end(alphabet: Alphabet, chars: I32, start: int, stop: int, kind: int) -> int:
    for at in range(start + 1, stop):
        following = kind_of(alphabet, chars[at])
        if following != kind and not (following == MARK and kind == LETTER):
            return at
    return stop


@inline
def _slot(terms: Terms, index: int) -> int:
    """Whatever does not fit goes to the last slot, so no write depends on a forecast of room."""
    return min(index, len(terms.roles) - 1)


@inline
def _add(terms: Terms, count: int, start: int, end: int, position: int, role: int) -> int:
    slot = _slot(terms, count)
    terms.text.starts[slot] = terms.starts[slot] = start
    terms.text.ends[slot] = terms.ends[slot] = end
    terms.positions[slot], terms.roles[slot] = position, role
    return count + 1


@kernel
def _add_subwords(
    model: Model, chars: I32, at: int, start: int, end: int, position: int, terms: Terms, count: int
) -> int:
    """Add the lexicon words that begin at `at`, within the word from `start` to `end`."""
    cells, cell = model.weights.cells, root_for(code_of(model.alphabet, chars[at + 1]))
    for last in range(at, end - 1 if at == start else end):
        cell, exists = step(cells, cell, code_of(model.alphabet, chars[last]))
        if not exists:
            break
        if cells[cell].value != NOT_A_WORD:
            count = _add(terms, count, at, last + 1, position, SUBWORD)
    return count


@kernel
def _add_joined(
    alphabet: Alphabet, start: int, end: int, position: int, terms: Terms, count: int, size: int
) -> tuple[int, int]:
    """Add wifi for Wi-Fi and 1000 for 1,000, but not 314 for 3.14 or c for C++."""
    if end - start > _LONGEST_JOINED:
        return count, size
    folded, joined = terms.text.chars, size
    is_broken = is_pending = has_point = False
    for at in range(start, end):
        kind = kind_of(alphabet, folded[at])
        if kind == LETTER or kind == DIGIT or kind == MARK:
            folded[_slot(terms, joined)] = folded[at]
            joined += 1
            is_broken |= is_pending
        else:
            is_pending = True
            between_digits = kind_of(alphabet, folded[at - 1]) == DIGIT and at + 1 < end
            between_digits = between_digits and kind_of(alphabet, folded[at + 1]) == DIGIT
            has_point |= between_digits and folded[at] != _COMMA
    if not is_broken or has_point:
        return count, size
    _add(terms, count, start, end, position, VARIANT)
    slot = _slot(terms, count)
    terms.text.starts[slot], terms.text.ends[slot] = size, joined
    return count + 1, joined
