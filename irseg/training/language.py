"""Rebuild the language tables from published ones: `python -m irseg.training.language`."""

import argparse
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

import numpy as np

from irseg.jit import Array
from irseg.model import language as traits
from irseg.model.language import LONGEST_EXPANSION, LONGEST_UNIT, Language
from irseg.model.tables import language_path, save_model
from irseg.segment.rules import NAME_DOT
from irseg.text.alphabet import (
    CODE_POINTS,
    DIGIT,
    HAN,
    LETTER,
    SPACE,
    Alphabet,
    from_code_points,
    to_code_points,
)
from irseg.training import sources
from irseg.training.characters import Folding
from irseg.training.readings import Pinyin
from irseg.training.twins import find_twins
from irseg.training.unihan import USUAL_FOLDER, Unihan

# Each unit's symbol, and then its other usual spellings.
UNITS = """
    mm 毫米, cm 厘米 公分, m 米 公尺, km 千米 公里, nm 纳米 奈米, 英寸 吋 inch,
    m2 平方米 平米 平方公尺, km2 平方公里 平方千米, cm2 平方厘米, m3 立方米 立方公尺,
    mg 毫克, g 克 公克, kg 千克 公斤, ml 毫升, l 升 公升,
    w 瓦, kw 千瓦, kwh 千瓦时, v 伏 伏特, mah 毫安时 毫安, hz 赫兹, ℃ 摄氏度 °c,
    ms 毫秒, min 分钟, h 小时, %, mb, gb, tb, t
"""
# HKCanCor's pronouns, particles, conjunctions, prepositions, adverbs, auxiliaries and 有冇.
_FUNCTION_TAGS = {"r", "y", "y1", "u", "c", "p", "d", "vu", "v1"}
_LEAST_USES, _COMMONER = 5, 100  # in that corpus, and as a multiple of the rate in Mandarin
_NUMERALS = "零〇 一 二两 三 四 五 六 七 八 九 十 百 千 万 亿 第"
_NAME_DOTS = "•‧∙・･"
_ACCENTS = [*range(0x300, 0x370), *range(0xFE00, 0xFE10), *range(0xE0100, 0xE01F0)]
_ZERO_WIDTH_JOINER = 0x200D
_FLAG_TAGS = range(0xE0020, 0xE0080)
_LATIN_NAME = re.compile(
    r"LATIN (SMALL|CAPITAL) (?:LETTER|LIGATURE) (?:DOTLESS )?([A-Z]|[AO]E)( WITH .*)?"
)


def build_language(folder: Path, unihan: Unihan) -> Language:
    folds, kinds = Folding.from_unicode(sources.simplified_forms(folder))
    of_characters, of_words = sources.fetch(sources.PYPINYIN, folder)
    pinyin = Pinyin(of_characters, of_words, unihan)
    for char, normal in unihan.radicals().items():
        folds[ord(char)], kinds[ord(char)] = folds[ord(normal)], HAN
    _fold_variants(folds, unihan, pinyin.usual)
    for form, old in sources.japanese_forms(folder).items():
        if chr(folds[ord(form)]) not in unihan.standard:
            folds[folds == folds[ord(form)]] = folds[ord(old)]

    def fold(text: str) -> str:
        return from_code_points(folds[to_code_points(text)])

    units = sorted(
        ((spelling, row.split()[0]) for row in UNITS.split(",") for spelling in row.split()),
        key=lambda unit: -len(unit[0]),
    )
    definitions = sources.definitions(folder)
    twins = find_twins(folder, unihan, pinyin, definitions, fold)
    readings = pinyin.readings(fold, definitions)
    characters, expansions = _normal_forms(folds.copy(), kinds, [unit[0][0] for unit in units])
    return Language(
        characters=characters,
        expansions=_rows(expansions, LONGEST_EXPANSION),
        units=np.hstack([_rows(column, LONGEST_UNIT) for column in zip(*units, strict=True)]),
        readings=readings,
        twins=np.frombuffer("\n".join(map(" ".join, twins)).encode(), np.uint8),
        cantonese=np.frombuffer(" ".join(_cantonese(folder, fold)).encode(), np.uint8),
    )


def _cantonese(folder: Path, fold: Callable[[str], str]) -> list[str]:
    """The words that mostly have a function in a corpus of Cantonese, and are rare in Mandarin."""
    uses, as_function = Counter[str](), Counter[str]()
    for path in sources.fetch(sources.HKCANCOR, folder)[0].glob("*.cha"):
        text = path.read_text("utf-8").replace("\n\t", " ")
        for words, tags in re.findall(r"(?m)^\*\w+:\t(.*)\n%mor:\t(.*)", text):
            for word, tag in zip(fold(words).split(), tags.split(), strict=False):
                uses[word] += 1
                as_function[word] += tag.partition("|")[0] in _FUNCTION_TAGS
    mandarin = Counter({x.word: x.frequency or 0 for x in sources.word_lists(folder)[0]})
    scale = _COMMONER * uses.total() / mandarin.total()
    return sorted(
        word
        for word, count in as_function.items()
        if count >= max(_LEAST_USES, uses[word] / 2, scale * mandarin[word]) and min(word) > "z"
    )


def _fold_variants(folds: Array, unihan: Unihan, sounds: Mapping[str, str]) -> None:
    """A form outside the standard becomes the one standard character that it is a variant of."""
    targets = defaultdict(set)
    for pair in unihan.variant_pairs():
        char, target = (chr(folds[ord(each)]) for each in pair)
        is_same_sound = sounds.get(char, "") == sounds.get(target)
        if is_same_sound and char not in unihan.standard and target in unihan.standard:
            targets[char].add(target)
    changes = np.arange(CODE_POINTS)
    for char, (target, *others) in targets.items():
        if not others:
            changes[ord(char)] = ord(target)
    folds[:] = changes[folds]


def _normal_forms(
    folds: Array, kinds: Array, unit_starts: Iterable[str]
) -> tuple[Alphabet, list[str]]:
    codes = np.full(CODE_POINTS, traits.PLAIN)
    expansions: dict[str, int] = {}
    spell = _speller(folds.copy(), kinds.copy())
    for code_point in range(CODE_POINTS):
        if unicodedata.category(chr(code_point)) == "Cf" and code_point not in _FLAG_TAGS:
            codes[code_point] = traits.INVISIBLE
        elif spelling := spell(chr(code_point)):
            if len(spelling) == 1:
                folds[code_point], kinds[code_point] = ord(spelling), kinds[ord(spelling)]
            else:
                number = expansions.setdefault(spelling, len(expansions))
                codes[code_point] = traits.FIRST_EXPANSION + number
    folds[to_code_points(_NAME_DOTS)] = ord(NAME_DOT)
    kinds[to_code_points(_NAME_DOTS)] = kinds[ord(NAME_DOT)]
    codes[np.isin(folds, [ord(char) for char in unit_starts])] = traits.STARTS_UNIT
    for number, numerals in enumerate(_NUMERALS.split()):
        codes[np.isin(folds, to_code_points(numerals))] = traits.ZERO + number
    codes[kinds == SPACE], codes[_ACCENTS] = traits.BLANK, traits.ACCENT
    codes[_ZERO_WIDTH_JOINER], codes[ord(",")] = traits.JOINER, traits.COMMA
    codes[to_code_points("²³")] = traits.RAISED
    return Alphabet.from_tables(folds, kinds, codes), list(expansions)


def _speller(folds: Array, kinds: Array) -> Callable[[str], str | None]:
    def spell(char: str) -> str | None:
        """The plain letters, digits or characters that a character stands for, if it does."""
        if match := _LATIN_NAME.fullmatch(unicodedata.name(char, "")):
            return match[2] if match[1] == "CAPITAL" else match[2].lower()
        if kinds[ord(char)] == DIGIT:
            return str(unicodedata.digit(char))
        plain = char.casefold()
        if char not in "ßẞ":
            form = unicodedata.decomposition(char)
            if not form.startswith(("<compat>", "<square>", "<wide>", "<font>")):
                return None
            plain = unicodedata.normalize("NFKC", char)
        plain = "".join(each if each.isascii() else chr(folds[ord(each)]) for each in plain)
        is_wordy = np.isin(kinds[to_code_points(plain)], [HAN, LETTER, DIGIT]).all()
        return plain if is_wordy and len(plain) <= LONGEST_EXPANSION else None

    return spell


def _rows(strings: Iterable[str], width: int) -> Array:
    return to_code_points("".join(each.ljust(width, "\0") for each in strings)).reshape(-1, width)


def main() -> None:
    parser = argparse.ArgumentParser(description="Rebuild the language tables.")
    parser.add_argument("--sources", type=Path, default=Path("build/sources"), metavar="FOLDER")
    parser.add_argument("--unicode", type=Path, default=USUAL_FOLDER, metavar="FOLDER")
    arguments = parser.parse_args()
    save_model(build_language(arguments.sources, Unihan(arguments.unicode)), language_path())


if __name__ == "__main__":
    main()
