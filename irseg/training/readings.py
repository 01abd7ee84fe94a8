"""Building the table of how characters sound."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import numpy as np

from irseg.model.language import (
    IN_WORDS,
    READ_CHARACTERS,
    SILENT,
    SYLLABLE_BITS,
    SYLLABLE_WIDTH,
    Readings,
    toneless,
)
from irseg.training.sources import Definition
from irseg.training.unihan import Unihan
from irseg.trie.builder import build_trie

# A second reading with this share of a character's uses is indexed too: 还 is hai and huan.
COMMON_SHARE = 0.05
_LEAST_WORDS = 5  # So is the one that it has in most words, if they are so many: 佛 is fu and fo.

# The characters that are read otherwise as a surname, or in the name of a county or a city.
_IN_NAMES = """
    曾zeng 单shan 解xie 仇qiu 区ou 朴piao 查zha 乐yue 盖ge 缪miao 翟zhai 覃qin 种chong 秘bi 繁po
    员yun 召shao 黑he 折she 尉yu 乜nie 隗wei 郇huan 句gou 能nai 都du 薄bo 柏bai 重chong 长chang
    六lu 番pan 厦xia 蚌beng 铅yan 洞tong 浚xun 筠jun 峙shi 荥ying 莞guan 阿e 陂pi 泌bi 涡guo
"""


class Pinyin:
    """pypinyin's readings of characters and words, without tones."""

    def __init__(self, characters: Path, words: Path, unihan: Unihan) -> None:
        self._unihan = unihan
        self.all = {
            chr(int(code_point)): [toneless(each) for each in syllables.split(",")]
            for code_point, syllables in json.loads(characters.read_bytes()).items()
        }
        self.usual = {char: syllables[0] for char, syllables in self.all.items()}
        self._words = {
            word: [toneless(choices[0]) for choices in syllables]
            for word, syllables in json.loads(words.read_bytes()).items()
            if len(word) == len(syllables) > 1
        }
        self._in_words = defaultdict[str, Counter[str]](Counter)
        for word, read in self._words.items():
            for char, syllable in zip(word, read, strict=True):
                self._in_words[char][syllable] += 1

    def readings(self, fold: Callable[[str], str], definitions: list[Definition]) -> Readings:
        """Not everyone reads a name as the dictionary does, so its usual reading is its second."""
        words = {fold(word): read for word, read in self._words.items()}
        others = {fold(x.word) for x in definitions if x.pinyin[0].islower()} | words.keys()
        proper = {
            word: [*map(toneless, x.pinyin)]
            for x in definitions
            if (word := fold(x.word)) not in others
            and 1 < len(word) == len(x.pinyin)
            and self.usual.keys() >= {*word}
        }
        words |= proper
        characters = [chr(code_point) for code_point in range(READ_CHARACTERS)]
        in_names = {entry[0]: entry[1:] for entry in _IN_NAMES.split()}
        usual = [self.usual.get(char, "") for char in characters]
        other = [self._other(char, in_names.get(char)) for char in characters]
        unusual = sorted(
            word
            for word, read in words.items()
            if ord(max(word)) < IN_WORDS and read != [self.usual.get(c) for c in word]
        )
        in_words = [
            (read, self.usual[char] if word in proper and read != self.usual[char] else "")
            for word in unusual
            for char, read in zip(word, words[word], strict=True)
        ]
        names = sorted({*usual, *other, *(read for read, _ in in_words)})
        numbers = {name: number for number, name in enumerate(names)}
        assert numbers[""] == SILENT
        cells, word_cells = build_trie(unusual, IN_WORDS)
        cells["value"][word_cells] = np.cumsum([0, *map(len, unusual)])[:-1].tolist()
        letters = "".join(name.ljust(SYLLABLE_WIDTH, "\0") for name in names).encode("ascii")
        return Readings(
            syllables=np.frombuffer(letters, np.uint8).reshape(-1, SYLLABLE_WIDTH),
            usual=np.array([numbers[name] for name in usual], np.uint16),
            other=np.array([numbers[name] for name in other], np.uint16),
            cells=cells,
            in_words=np.array(
                [numbers[x] | numbers[second] << SYLLABLE_BITS for x, second in in_words], np.int32
            ),
        )

    def _other(self, char: str, in_names: str | None) -> str:
        counts: Counter[str] = Counter()
        for syllable, count in self._unihan.reading_counts(char):
            counts[toneless(syllable)] += count
        common = [
            syllable
            for syllable, count in counts.most_common()
            if count >= COMMON_SHARE * counts.total() and syllable in self.all.get(char, ())
        ]
        in_words = self._in_words[char]
        common += [
            each for each in in_words if in_words[each] >= max(_LEAST_WORDS, in_words.total() / 2)
        ]
        others = [each for each in (in_names, *common) if each and each != self.usual.get(char)]
        return others[0] if others else ""
