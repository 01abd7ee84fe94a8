"""How characters sound, without tones: for homophones, and for queries typed in pinyin."""

import numpy as np

from irseg.jit import I32, U8, inline, kernel
from irseg.model.readings import _E, _SPACE, _U, _V, CHARACTERS, WIDTH, Readings
from irseg.text.alphabet import Alphabet, fold
from irseg.text.document import Document
from irseg.trie.cells import NOT_A_WORD, root_for, step


@kernel
def read_aloud(
    alphabet: Alphabet, readings: Readings, text: Document, length: int, words: int
) -> I32:
    """Each character's syllable, as it is read in its word: 乐 is le in 快乐 and yue in 音乐."""
    sounds = np.empty(length, np.int32)
    for at in range(length):
        sounds[at] = readings.usual[_code(alphabet, text, at)]
    for word in range(words):
        at, end = text.starts[word], text.ends[word]
        while at < end - 1:
            cell, stop, first = root_for(_code(alphabet, text, at + 1)), at + 1, -1
            for last in range(at, end):
                cell, exists = step(readings.cells, cell, _code(alphabet, text, last))
                if not exists:
                    break
                if readings.cells[cell].value != NOT_A_WORD:
                    stop, first = last + 1, readings.cells[cell].value
            if first >= 0:
                for place in range(stop - at):
                    sounds[at + place] = readings.in_words[first + place]
            at = stop
    return sounds


@inline
def _code(alphabet: Alphabet, text: Document, at: int) -> int:
    char = fold(alphabet, text.chars[at])
    return char if char < CHARACTERS else 0


@inline
def spelling_end(readings: Readings, typed: U8, sounds: I32, start: int) -> int:
    """The end of the characters from `start` that spell `typed`, or else `start`.

    It may divide in any way: xian is 先 and 西安.
    """
    matched = 0
    for at in range(start, len(sounds)):
        for place in range(1, WIDTH):
            letter = readings.syllables[sounds[at], place]
            if letter == _SPACE:
                break
            if matched == len(typed):
                return start
            if letter != typed[matched]:
                # Both lve and lue are usual for lüe.
                is_before_e = matched + 1 < len(typed) and typed[matched + 1] == _E
                if not (letter == _V and typed[matched] == _U and is_before_e):
                    return start
            matched += 1
        if matched == len(typed):
            return at + 1
    return start
