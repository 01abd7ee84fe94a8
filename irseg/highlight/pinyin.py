"""How characters sound, without tones: for homophones, and for queries typed in pinyin."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import numpy as np

from irseg.jit import I32, U8, U16, Array, Bundle, inline, kernel
from irseg.lexicon.builder import build_trie
from irseg.lexicon.trie import NOT_A_WORD, Cells, root_for, step
from irseg.text.alphabet import Alphabet, fold
from irseg.text.document import Document

SILENT = 0
# The longest syllable, zhuang, and a space.
_WIDTH = 7
# The table ends with the basic Chinese block, so that a character can be its own code in the trie.
_CHARACTERS = 0xA000
_SPACE, _E, _U, _V = b" euv"


class Readings(Bundle):
    syllables: Annotated[Array, np.dtype(("u1", _WIDTH))]  # a space, the letters, then spaces
    usual: U16  # by folded character
    cells: Cells  # words in which some character is read otherwise; a value indexes `in_words`
    in_words: U16

    @classmethod
    def of(cls, usual: Mapping[str, str], words: Mapping[str, Sequence[str]]) -> "Readings":
        """Take the usual syllable of each folded character, and the syllables of some words."""
        names = ["#", *sorted({*usual.values(), *(name for w in words.values() for name in w)})]
        numbers = {name: number for number, name in enumerate(names)}
        table = [numbers[usual.get(chr(char), "#")] for char in range(_CHARACTERS)]
        unusual = sorted(
            word
            for word, read in words.items()
            if ord(max(word)) < _CHARACTERS and list(read) != [usual.get(char) for char in word]
        )
        cells, word_cells = build_trie(unusual, _CHARACTERS)
        cells["value"][word_cells] = np.cumsum([0, *map(len, unusual)])[:-1].tolist()
        letters = "".join(f" {name}".ljust(_WIDTH) for name in names).encode()
        return cls(
            syllables=np.frombuffer(letters, np.uint8).reshape(-1, _WIDTH),
            usual=np.array(table, np.uint16),
            cells=cells,
            in_words=np.array([numbers[name] for w in unusual for name in words[w]], np.uint16),
        )

    def letters(self, sound: int) -> str:
        return bytes(self.syllables[sound]).decode().strip()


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
    return char if char < _CHARACTERS else 0


@inline
def spelling_end(readings: Readings, typed: U8, sounds: I32, start: int) -> int:
    """The end of the characters from `start` that spell `typed`, or else `start`.

    It may divide in any way: xian is 先 and 西安.
    """
    matched = 0
    for at in range(start, len(sounds)):
        for place in range(1, _WIDTH):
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
