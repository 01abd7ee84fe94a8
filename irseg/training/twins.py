"""Finding the words that have two spellings even after their characters are folded."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import combinations
from pathlib import Path

from irseg.training import sources
from irseg.training.readings import Pinyin
from irseg.training.unihan import Unihan

# In jieba's counts of mainland text. A regional word that is commoner there than this, and than a
# share of its twin, has a meaning of its own there: 档案 is an archive as well as a file.
RARE, RARE_SHARE = 150, 0.01
# A pair of spellings is kept only if one of them is at least this common.
IN_USE = 20
# Two characters must swap in this share of the rarer one's words, or it is chance: 三脚, 三角.
SWAPPING_SHARE = 0.1


def find_twins(
    folder: Path,
    unihan: Unihan,
    pinyin: Pinyin,
    definitions: list[sources.Definition],
    fold: Callable[[str], str],
) -> list[list[str]]:
    """Pairs of normal spellings that a search takes for each other."""
    counts = {entry.word: entry.frequency or 0 for entry in sources.word_lists(folder)[0]}
    *_, traditional, regional = sources.fetch(sources.OPENCC, folder)
    pairs = [(fold(word), fold(usual)) for word, usual, *_ in sources.rows_of(traditional)]
    pairs += _regional_words(regional, counts, fold)
    pairs += _variant_spellings(counts, unihan, pinyin, fold)
    pairs += ((fold(one), fold(other)) for one, other in _loanwords(definitions))
    pairs += _japanese_places(folder, definitions, fold)
    distinct = {tuple(sorted(pair)) for pair in pairs if pair[0] != pair[1]}
    return [list(pair) for pair in sorted(distinct) if min(map(len, pair)) > 1]


def _regional_words(
    table: Path, counts: Mapping[str, int], fold: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    """Taiwan's words that stand for one mainland word, and for nothing else."""
    meanings = defaultdict(set)
    for mainland, *regional in sources.rows_of(table):
        for word in regional:
            meanings[fold(word)].add(fold(mainland))
    for word, (mainland, *others) in meanings.items():
        if not others and counts.get(word, 0) <= max(RARE, RARE_SHARE * counts.get(mainland, 0)):
            yield word, mainland


def _loanwords(definitions: list[sources.Definition]) -> Iterator[tuple[str, str]]:
    """Words whose one sense is the same foreign word: 披萨 and 比萨."""
    senses, spellings = defaultdict[str, list[str]](list), defaultdict(set)
    for word, pinyin, each in definitions:
        if pinyin[0].islower():
            senses[word] += (x for x in each if not x.startswith(("CL:", "also ", "Taiwan pr")))
    for word, each in senses.items():
        if len(each) == 1 and "(loanword" in each[0]:
            spellings[re.sub(r" *\(.*?\)", "", each[0]).lower()].add(word)
    for words in spellings.values():
        yield from (
            pair for pair in combinations(sorted(words, key=len), 2) if pair[0] not in pair[1]
        )


def _japanese_places(
    folder: Path, definitions: list[sources.Definition], fold: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    """Some Japanese forms are other characters in China, and cannot be folded: 横浜, 横滨."""
    forms = {fold(old): fold(form) for form, old in sources.japanese_forms(folder).items()}
    for word, pinyin, senses in definitions:
        if pinyin[0][0].isupper() and re.search(r"\bJapan|\bTokyo", " ".join(senses)):
            yield fold(word), "".join(forms.get(char, char) for char in fold(word))


def _variant_spellings(
    counts: Mapping[str, int], unihan: Unihan, pinyin: Pinyin, fold: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    """Listed words that differ only in two variant characters that can sound alike: 帐户, 账户."""
    variants = defaultdict(set)
    for pair in unihan.variant_pairs():
        char, other = map(fold, pair)
        if char != other and pinyin.usual.get(char) in pinyin.all.get(other, ()):
            variants[char].add(other)
            variants[other].add(char)
    words = [word for word, count in counts.items() if count >= IN_USE]
    uses = Counter("".join(words))
    found = defaultdict(list)
    for word in words:
        for at, char in enumerate(word):
            for other in variants.get(char, ()):
                if (twin := word[:at] + other + word[at + 1 :]) in counts:
                    found[frozenset([char, other])].append((fold(word), fold(twin)))
    for chars, pairs in found.items():
        if len(pairs) >= SWAPPING_SHARE * min(uses[char] for char in chars):
            yield from pairs
