"""The terms for how Chinese characters sound: 音乐 gives ♪yin and ♪yue."""

from irseg.jit import I32, as_int, inline, kernel
from irseg.model.language import (
    IN_WORDS,
    SILENT,
    SYLLABLE_BITS,
    SYLLABLE_WIDTH,
    Readings,
    read_code,
)
from irseg.model.lexicon import is_common_pair
from irseg.model.tables import Model
from irseg.segment.overrides import UserWords
from irseg.terms.term_list import (
    LONGEST_HEARD,
    SHORTEST_WITH_INITIALS,
    SOUND,
    SOUND_SIGN,
    Terms,
    add_written,
    spelling_start,
    write,
    write_all,
)
from irseg.text.alphabet import HAN, kind_of
from irseg.text.document import Document
from irseg.text.word_table import ABSENT, hash_word, look_up
from irseg.trie.cells import NOT_A_WORD, root_for, step
from irseg_protocol.tokens import INITIALS_SIGN, LATIN_SIGN, MOST_INITIALS

_SOUND_SIGN, _LATIN_SIGN, _INITIALS_SIGN = map(ord, SOUND_SIGN + LATIN_SIGN + INITIALS_SIGN)
_FIRST_READING = (1 << SYLLABLE_BITS) - 1
_Z = ord("z")


@kernel
def read_aloud(
    model: Model, user: UserWords, text: Document, length: int, words: int, sounds: I32
) -> None:
    """Note each character's syllable as it is read in its word: 乐 is le in 快乐, yue in 音乐.

    A character that starts a name, or stands alone, may be read in two ways, and gets both.
    """
    readings, chars = model.language.readings, text.chars
    for at in range(length):
        sounds[at] = readings.usual[read_code(chars[at])]
    for word in range(words):
        start, end = as_int(text.starts[word]), as_int(text.ends[word])
        if len(user.syllables) and _read_as_told(model, user, chars, start, end, sounds):
            continue
        other, is_listed, at = as_int(readings.other[read_code(chars[start])]), False, start
        while at < end - 1:
            stop, first = _longest_listed(readings, chars, at, end)
            for place in range(stop - at):
                sounds[at + place] = readings.in_words[first + place]
            is_listed |= at == start and stop > at
            at = max(stop, at + 1)
        # Two that stand alone may be a name that was cut: 美/的.
        if word and text.starts[word - 1] + 2 == end == start + 1:
            stop, first = _longest_listed(readings, chars, start - 1, end)
            for place in range(stop - start + 1):
                _read_also(sounds, start - 1 + place, readings.in_words[first + place])
        # 单雄信, but not 单位
        if (
            other
            and not is_listed
            and (end == start + 1 or not is_common_pair(model, chars, start))
        ):
            _read_also(sounds, start, other)


@inline
def _read_also(sounds: I32, at: int, sound: int) -> None:
    if sounds[at] <= _FIRST_READING and sounds[at] != sound & _FIRST_READING:
        sounds[at] |= (sound & _FIRST_READING) << SYLLABLE_BITS


@kernel
def _read_as_told(
    model: Model, user: UserWords, chars: I32, start: int, end: int, sounds: I32
) -> bool:
    """Return whether the user has given the word's reading."""
    place = look_up(user.read, hash_word(model.alphabet, chars, start, end))
    if place == ABSENT:
        return False
    for at in range(start, end):
        if kind_of(model.language.characters, chars[at]) == HAN and user.syllables[place] != SILENT:
            sounds[at], place = user.syllables[place], place + 1
    return True


@inline
def _longest_listed(readings: Readings, chars: I32, start: int, end: int) -> tuple[int, int]:
    """The end of the longest listed word from `start`, and the place of its sounds."""
    cell, stop, first = root_for(_code(chars, start + 1)), start, 0
    for last in range(start, end):
        cell, exists = step(readings.cells, cell, _code(chars, last))
        if not exists:
            break
        if readings.cells[cell].value != NOT_A_WORD:
            stop, first = last + 1, as_int(readings.cells[cell].value)
    return stop, first


@inline
def _code(chars: I32, at: int) -> int:
    return as_int(chars[at]) if chars[at] < IN_WORDS else 0


@inline
def add_sounds(
    readings: Readings, sound: int, at: int, position: int, terms: Terms, count: int
) -> int:
    while sound != SILENT:
        letters, spelling = readings.syllables[sound & _FIRST_READING], spelling_start(terms)
        # The padding is copied too, which takes no branch.
        first, size = min(spelling, len(terms.text.chars) - SYLLABLE_WIDTH), 1
        terms.text.chars[first] = _SOUND_SIGN
        for place in range(SYLLABLE_WIDTH - 1):
            terms.text.chars[first + 1 + place] = letters[place]
            size += letters[place] != 0
        terms.size[0] += size + SYLLABLE_WIDTH * (first < spelling)
        count = add_written(terms, count, spelling, at, at + 1, position, SOUND)
        sound >>= SYLLABLE_BITS
    return count


@inline
def add_initials(
    readings: Readings, sounds: I32, start: int, position: int, terms: Terms, count: int
) -> int:
    """For the word that ends `sounds`. It only scores, so that whole words are found first."""
    if not SHORTEST_WITH_INITIALS <= len(sounds) - start <= MOST_INITIALS:
        return count
    spelling = spelling_start(terms)
    write(terms, _INITIALS_SIGN)
    for sound in sounds[start:]:
        if sound == SILENT:
            return count
        write(terms, readings.syllables[sound & _FIRST_READING, 0])
    return add_written(terms, count, spelling, start, len(sounds), position, SOUND)


@inline
def add_latin_sound(start: int, end: int, position: int, terms: Terms, count: int) -> int:
    word, spelling = terms.text.chars[start:end], spelling_start(terms)
    if len(word) > LONGEST_HEARD or word.max() > _Z:
        return count
    for char in _SOUND_SIGN, as_int(word[0]), _LATIN_SIGN:
        write(terms, char)
    write_all(terms, word[1:])
    return add_written(terms, count, spelling, start, end, position, SOUND)
