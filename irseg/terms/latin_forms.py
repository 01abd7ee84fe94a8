"""The other spellings of a run of letters, by which it is found however it is typed."""

from irseg.jit import I32, as_int, inline, kernel
from irseg.model.language import Language
from irseg.terms.stems import LONGEST_STEMMED, SOUNDEX, STEM, reduced
from irseg.terms.term_list import (
    FORM,
    PIECE,
    SIGNED,
    SOUND,
    SOUND_SIGN,
    STEM_SIGN,
    Terms,
    add_spelt,
    slot_for,
    spelling_start,
    write,
    write_all,
)
from irseg.text.alphabet import LETTER, MARK, kind_of

_SHORTEST_STEMMED = 3
_STEM_SIGN, _SOUND_SIGN = ord(STEM_SIGN), ord(SOUND_SIGN)
_SPACE, _PLUS, _HASH, _A, _Z, _UPPER_A, _UPPER_Z = b" +#azAZ"
_JOINERS = tuple(map(ord, "-_&'’."))


@inline
def letters_end(language: Language, chars: I32, start: int, stop: int) -> int:
    for at in range(start, stop):
        kind = kind_of(language.characters, chars[at])
        if kind != LETTER and not (kind == MARK and at > start):
            return at
    return stop


@kernel
def add_latin_forms(
    language: Language, chars: I32, start: int, end: int, position: int, terms: Terms, count: int
) -> int:
    """For the letters from `start` to `end`: their stem, their joins, their humps and signs."""
    count = _add_reduced(STEM, terms, count, start, end, start, end, position, FORM)
    count = _add_joined(language, chars, start, end, position, terms, count)
    signs = 2 * (end + 1 < len(chars) and chars[end] == _PLUS and chars[end + 1] == _PLUS)
    signs += end < len(chars) and chars[end] == _HASH and end == start + 1
    if signs:
        count = _add_as_written(terms, count, start, end + signs, position, SIGNED)
    if _hump_end(chars, start, end) < end <= start + 4 * LONGEST_STEMMED:
        count = _add_humps(chars, start, end, position, terms, count)
    return count


@inline
def add_soundex(terms: Terms, count: int, start: int, end: int, position: int) -> int:
    return _add_reduced(SOUNDEX, terms, count, start, end, start, end, position, SOUND)


@kernel
def _add_reduced(
    function: int,
    terms: Terms,
    count: int,
    first: int,
    stop: int,
    start: int,
    end: int,
    position: int,
    role: int,
) -> int:
    """Add the stem or the code of the word between `first` and `stop` in the terms' own text.

    A word that is its own stem gets one too, or it would rank below its other forms.
    """
    word = terms.text.chars[slot_for(terms, first) : slot_for(terms, stop)]
    if not _SHORTEST_STEMMED <= len(word) <= LONGEST_STEMMED:
        return count
    for letter in word:
        if not _A <= letter <= _Z:
            return count
    spelling = spelling_start(terms)
    write(terms, _STEM_SIGN if function == STEM else _SOUND_SIGN)
    write_all(terms, reduced(terms.stems, function, word))
    return add_spelt(terms, count, spelling, start, end, position, role)


@inline
def _add_joined(
    language: Language, chars: I32, start: int, end: int, position: int, terms: Terms, count: int
) -> int:
    """Add promax for Pro Max, wifi for Wi-Fi, and both us and usa for U.S.A."""
    spelling, stop, runs = spelling_start(terms), end, 1
    limit = min(len(chars), start + LONGEST_STEMMED + 2)
    while stop + 1 < limit and (chars[stop] in _JOINERS or (chars[stop] == _SPACE and runs == 1)):
        following = letters_end(language, chars, stop + 1, limit)
        if following == stop + 1 or following - start > LONGEST_STEMMED + 1:
            break
        is_spaced, stop, runs = chars[stop] == _SPACE, following, runs + 1
        if runs == 2:
            count = _add_letters(language, terms, count, start, stop, position)
        if is_spaced:
            return count
    if runs > 2:
        spelling = spelling_start(terms)
        count = _add_letters(language, terms, count, start, stop, position)
    written = spelling_start(terms)
    return _add_reduced(STEM, terms, count, spelling, written, start, stop, position, FORM)


@kernel
def _add_letters(
    language: Language, terms: Terms, count: int, start: int, end: int, position: int
) -> int:
    spelling = spelling_start(terms)
    for char in terms.text.chars[start:end]:
        if kind_of(language.characters, char) == LETTER:
            write(terms, char)
    return add_spelt(terms, count, spelling, start, end, position, FORM)


@inline
def _add_humps(chars: I32, start: int, end: int, position: int, terms: Terms, count: int) -> int:
    """Add get, getuser, user, username and name for getUserName."""
    first = start
    while first < end:
        stop = _hump_end(chars, first, end)
        following = _hump_end(chars, stop, end)
        if stop - first > 1:
            count = _add_as_written(terms, count, first, stop, position, PIECE)
            count = _add_reduced(STEM, terms, count, first, stop, first, stop, position, PIECE)
        if stop < end and following - first < end - start:
            count = _add_as_written(terms, count, first, following, position, PIECE)
        first = stop
    return count


@kernel
def _add_as_written(
    terms: Terms, count: int, start: int, end: int, position: int, role: int
) -> int:
    spelling = spelling_start(terms)
    write_all(terms, terms.text.chars[start:end])
    return add_spelt(terms, count, spelling, start, end, position, role)


@inline
def _hump_end(chars: I32, start: int, end: int) -> int:
    """A hump starts at a capital after a small letter, and at the last capital of XMLParser."""
    for at in range(start + 1, end):
        opens_word = at + 2 < end and not is_capital(chars[at + 1])  # URLs is one word.
        if is_capital(chars[at]) and (not is_capital(chars[at - 1]) or opens_word):
            return as_int(at)
    return end


@inline
def is_capital(char: int) -> bool:
    return (char >= _UPPER_A) & (char <= _UPPER_Z)
