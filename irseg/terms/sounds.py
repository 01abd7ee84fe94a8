"""The terms for how Chinese characters sound: 音乐 gives ♪yin and ♪yue."""

from irseg.jit import I32, as_int, inline, kernel
from irseg.model.language import READ_CHARACTERS, SILENT, SYLLABLE_WIDTH, Readings
from irseg.model.lexicon import is_common_pair
from irseg.model.tables import Model
from irseg.terms.term_list import (
    SOUND,
    SOUND_SIGN,
    Terms,
    add_term,
    slot_for,
    spelling_start,
)
from irseg.text.document import Document
from irseg.trie.cells import NOT_A_WORD, root_for, step

_SOUND_SIGN = ord(SOUND_SIGN)
_SYLLABLE_BITS = 16


@kernel
def read_aloud(model: Model, text: Document, length: int, words: int, sounds: I32) -> None:
    """Note each character's syllable as it is read in its word: 乐 is le in 快乐, yue in 音乐.

    A character that starts a name, or stands alone, may be read in two ways, and gets both.
    """
    readings, chars = model.language.readings, text.chars
    for at in range(length):
        sounds[at] = readings.usual[_code(chars, at)]
    for word in range(words):
        start, end = as_int(text.starts[word]), as_int(text.ends[word])
        other, is_listed = as_int(readings.other[_code(chars, start)]), False
        at = start
        while at < end - 1:
            stop = _read_listed(readings, chars, at, end, sounds)
            is_listed |= at == start and stop > at
            at = max(stop, at + 1)
        if other == SILENT or is_listed:
            continue
        if end == start + 1 or not is_common_pair(model, chars, start):  # 单雄信, but not 单位
            sounds[start] |= other << _SYLLABLE_BITS


@inline
def _read_listed(readings: Readings, chars: I32, start: int, end: int, sounds: I32) -> int:
    """Read the longest listed word from `start`, and return its end."""
    cell, stop, first = root_for(_code(chars, start + 1)), start, 0
    for last in range(start, end):
        cell, exists = step(readings.cells, cell, _code(chars, last))
        if not exists:
            break
        if readings.cells[cell].value != NOT_A_WORD:
            stop, first = last + 1, as_int(readings.cells[cell].value)
    for place in range(stop - start):
        sounds[start + place] = readings.in_words[first + place]
    return stop


@inline
def _code(chars: I32, at: int) -> int:
    return as_int(chars[at]) if chars[at] < READ_CHARACTERS else 0


@inline
def add_sounds(
    readings: Readings, sound: int, at: int, position: int, terms: Terms, count: int
) -> int:
    while sound != SILENT:
        letters, spelling = (
            readings.syllables[sound & (1 << _SYLLABLE_BITS) - 1],
            spelling_start(terms),
        )
        # The padding is copied too, which takes no branch.
        first, size = min(spelling, len(terms.text.chars) - SYLLABLE_WIDTH), 1
        terms.text.chars[first] = _SOUND_SIGN
        for place in range(SYLLABLE_WIDTH - 1):
            terms.text.chars[first + 1 + place] = letters[place]
            size += letters[place] != 0
        terms.size[0] += size + SYLLABLE_WIDTH * (first < spelling)
        slot, count = slot_for(terms, count), add_term(terms, count, at, at + 1, position, SOUND)
        terms.text.starts[slot], terms.text.ends[slot] = spelling, spelling_start(terms)
        sound >>= _SYLLABLE_BITS
    return count
