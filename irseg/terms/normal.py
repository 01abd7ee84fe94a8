"""The one normalisation that indexing, queries and highlighting share.

It folds width, script, accents and variant forms, spells out ㎏ and ﬁ, and drops what cannot be
seen. ASCII letters keep their case, which shows the words of getUserName. Each rule looks only at
the source, and not far, so a text gives the same result however it is divided.
"""

import numpy as np

from irseg.jit import I32, Array, Bundle, as_int, entry, inline, kernel
from irseg.model.language import (
    ACCENT,
    BLANK,
    COMMA,
    FIRST_EXPANSION,
    INVISIBLE,
    JOINER,
    LONGEST_EXPANSION,
    RAISED,
    Language,
    padded_length,
    trait_of,
)
from irseg.text.alphabet import (
    DIGIT,
    HAN,
    LETTER,
    SPACE,
    SYMBOL,
    from_code_points,
    kind_of,
    row_of,
    to_code_points,
)
from irseg.text.document import Document
from irseg.text.latin import groups_thousands

NO_ROOM = -1
# `reflow` leaves a longer run of white space alone.
_LONGEST_BLANK = 60
_MOST_ACCENTED = 8  # characters in the range of one
LOOK_BEHIND, LOOK_AHEAD = 2, _LONGEST_BLANK + 4

_NEWLINE, _SPACE, _HYPHEN, _ZERO = b"\n -0"
_SOFT_HYPHEN, _RAISED_ZERO = 0xAD, 0xB0


class NormalText(Bundle):
    text: Document
    starts: I32  # of each character in the source
    ends: I32

    def __init__(self, capacity: int) -> None:
        size = capacity + 4  # as a document has
        super().__init__(text=Document(capacity), **self.allocate(starts=size, ends=size))
        self.capacity = capacity


@kernel
def normalize(
    language: Language, source: I32, first: int, stop: int, reflow: bool, normal: NormalText
) -> tuple[int, int]:
    """Read `source` from `first` to at least `stop`. Return the length or NO_ROOM, and the end."""
    alphabet, chars, starts, ends = (
        language.characters,
        normal.text.chars,
        normal.starts,
        normal.ends,
    )
    least_special, room = BLANK if reflow else INVISIBLE, len(starts) - 4
    length, at = as_int(0), first
    if stop - at > room:
        return NO_ROOM, at
    while at < stop:
        row = row_of(alphabet, source[at])
        chars[length], starts[length], ends[length] = (
            source[at] + alphabet.fold_shifts[row],
            at,
            at + 1,
        )
        if alphabet.characters[row].code < least_special:
            length, at = length + 1, at + 1
        else:
            length, at = _read_special(language, source, at, normal, length)
            if length + stop - at > room:
                return NO_ROOM, at
    # A character's accents belong to its range, so they cannot wait for the next call.
    while at < len(source) and trait_of(language, source[at]) == ACCENT:
        length, at = _read_special(language, source, at, normal, length)
    return length, at


@kernel
def _read_special(
    language: Language, source: I32, at: int, normal: NormalText, length: int
) -> tuple[int, int]:
    """Keep, change or drop the character just written at `length`. Return both new positions."""
    trait, before = trait_of(language, source[at]), _kind_at(language, source, at - 1)
    if trait == BLANK:
        return _reflow_blank(language, source, at, normal, length)
    is_kept = trait != INVISIBLE and trait != ACCENT
    if trait == JOINER:
        is_kept = (
            before != LETTER and before != HAN and _kind_at(language, source, at + 1) == SYMBOL
        )
    elif trait == COMMA:
        is_kept = before != DIGIT or not groups_thousands(language.characters, source, at)
    elif trait == RAISED and before == LETTER:
        normal.text.chars[length] = _ZERO + source[at] - _RAISED_ZERO  # m² is m2, but 10² not 102.
    elif trait == ACCENT and length > 0 and normal.ends[length - 1] == at:
        normal.ends[length - 1] = min(at + 1, normal.starts[length - 1] + _MOST_ACCENTED)
    elif trait >= FIRST_EXPANSION:
        spelling = language.expansions[trait - FIRST_EXPANSION]
        for char in spelling[: padded_length(spelling)]:
            normal.text.chars[length], normal.starts[length], normal.ends[length] = char, at, at + 1
            length += 1
        is_kept = False
    return length + is_kept, at + 1


@inline
def _reflow_blank(
    language: Language, source: I32, at: int, normal: NormalText, length: int
) -> tuple[int, int]:
    """Drop a hard wrap or letter spacing. A blank line still ends a paragraph."""
    end, lines = at, 0
    while end < min(len(source), at + _LONGEST_BLANK) and _kind_at(language, source, end) == SPACE:
        end, lines = end + 1, lines + (source[end] == _NEWLINE)
    before, after = _kind_at(language, source, at - 1), _kind_at(language, source, end)
    if lines > 1 or before == SPACE or after == SPACE:
        return length + 1, at + 1
    # The hyphen stays, since it may belong there: trans-former is indexed as transformer too.
    is_hyphenated = lines == 1 and (source[at - 1] == _HYPHEN or source[at - 1] == _SOFT_HYPHEN)
    is_spaced_out = lines == 0 and before == after and _stands_alone(language, source, at - 1, -1)
    is_spaced_out = is_spaced_out and end == at + 1 and _stands_alone(language, source, end, 1)
    if (before == HAN and after == HAN) or (is_hyphenated and after == LETTER) or is_spaced_out:
        return length, end
    normal.text.chars[length], normal.ends[length] = _SPACE, end
    return length + 1, end


@inline
def _stands_alone(language: Language, source: I32, at: int, outwards: int) -> bool:
    kind = _kind_at(language, source, at)
    return (kind == LETTER or kind == DIGIT) and _kind_at(language, source, at + outwards) != kind


@inline
def _kind_at(language: Language, source: I32, at: int) -> int:
    return kind_of(language.characters, source[at]) if 0 <= at < len(source) else SPACE


def normalized(
    language: Language, text: str, first: int = 0, stop: int | None = None, reflow: bool = False
) -> tuple[str, Array, int]:
    """The normal text, two rows with its characters' ranges in `text`, and where reading ended."""
    source, stop = to_code_points(text), len(text) if stop is None else stop
    normal = NormalText(LONGEST_EXPANSION * len(text))
    length, end = entry(normalize)(language.address, source, first, stop, reflow, normal.address)
    ranges = np.stack([normal.starts[:length], normal.ends[:length]])
    return from_code_points(normal.text.chars[:length]), ranges, end


@inline
def locate(normal: NormalText, length: int, starts: I32, ends: I32, count: int) -> None:
    """Turn spans of the normal text into spans of its source, unless they are the same."""
    moved = 0
    for at in range(length):
        moved |= normal.starts[at] ^ at | normal.ends[at] ^ at + 1
    for span in range(count if moved else 0):
        starts[span], ends[span] = normal.starts[starts[span]], normal.ends[ends[span] - 1]
