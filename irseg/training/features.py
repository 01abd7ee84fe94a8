"""What is known of each word and character, as the features that the CRF weighs.

All of it is summed into one number per word when the model is written, so a feature added here
costs nothing when segmenting.
"""

import math
from collections.abc import Hashable, Iterable
from dataclasses import dataclass

import numpy as np

from irseg.jit import Array
from irseg.text.alphabet import FIRST_CHARACTER, to_code_points
from irseg.training.examples import Examples, WordList

# A word's counts come from the other folds of the corpus, so that training meets unknown words.
FOLDS = 10
NO_FEATURE = 0  # its weight stays zero

# How the corpus treats a string that spells a lexicon word.
WHOLE, SPLIT, CROSSED = range(3)
_NUMERALS = "零〇○一二三四五六七八九十百千万亿两几"


@dataclass(frozen=True)
class WordFeatures:
    of_occurrences: Array  # a row of feature numbers for each occurrence, as training sees it
    known: Array  # for each occurrence: is the word in a list or in another fold?
    of_words: Array  # a row for each word, given the whole corpus
    count: int
    unseen: Array  # for each word: does the corpus say nothing of it, whole or split?


def word_features(examples: Examples) -> WordFeatures:
    found, total = examples.occurrences, len(examples.words)
    starts, cuts_before = found.ends - found.lengths, examples.cuts.cumsum()
    aligned = examples.cuts[starts] & examples.cuts[found.ends]
    is_split = cuts_before[found.ends - 1] > cuts_before[starts]
    usage = np.where(aligned, np.where(is_split, SPLIT, WHOLE), CROSSED)
    folds = starts * FOLDS // len(examples.codes)

    # Each (word, fold) that occurs is one case. Each word with no fold left out is another.
    cases, case_of = np.unique(found.words * FOLDS + folds, return_inverse=True)
    words = np.concatenate([cases // FOLDS, np.arange(total)])
    totals = np.bincount(found.words * 3 + usage, minlength=3 * total).reshape(-1, 3)
    counts = totals[words]
    in_fold = np.bincount(case_of * 3 + usage, minlength=3 * len(cases)).reshape(-1, 3)
    counts[: len(cases)] -= in_fold

    in_lists = [tuple(word in known for known in examples.lists) for word in examples.words]
    is_listed = np.fromiter(map(any, in_lists), bool)
    lengths = np.array([min(len(word), 5) for word in examples.words], int)[words]
    whole, split, crossed = _band(counts).T
    standing = np.where(whole > 0, 0, np.where(split > 0, 1, 2))
    group = lengths * 3 + standing

    columns = [
        (lengths * 32 + whole) * 32 + split,
        (group * 32 + crossed) * 32 + whole,
        np.where(standing < 2, words, -1),
    ]
    traits = [_numbered(in_lists), _shapes(examples, totals[:, WHOLE])]
    for known in examples.lists:
        traits += _list_traits(examples.words, known)
    columns += [trait[words] * 32 + group for trait in traits]
    for end in 0, -1:
        edge = np.array([ord(word[end]) for word in examples.words], int)[words]
        columns.append(np.where(standing > 0, edge * 8 + lengths, -1))

    features, count = _number_columns(columns)
    known_cases = is_listed[words] | (whole > 0)
    return WordFeatures(
        features[case_of],
        known_cases[case_of],
        features[len(cases) :],
        count,
        standing[len(cases) :] == 2,
    )


def _shapes(examples: Examples, whole_counts: Array) -> Array:
    """Which corpus words a word is made of: 2+2 is usually two words, and 2+1 often one."""
    common = {word for word, count in zip(examples.words, whole_counts, strict=True) if count > 1}
    return _numbered(
        (word[:-1] in common, word[1:] in common, word[:2] in common, word[-2:] in common)
        if len(word) > 2
        else word[0] == word[1]
        for word in examples.words
    )


def _list_traits(words: list[str], known: WordList) -> list[Array]:
    """A word's frequency and tag in one list, and how it compares with its best two parts."""
    total = sum(frequency + 1 for frequency, _ in known.values())
    rows = []
    for word in words:
        frequency, tag = known.get(word, (-1, None))
        parts, tags = 0, ("", "")
        for cut in range(1, len(word)):
            left, right = known.get(word[:cut]), known.get(word[cut:])
            if left and right and (left[0] + 1) * (right[0] + 1) > parts:
                parts, tags = (left[0] + 1) * (right[0] + 1), (left[1], right[1])
        cohesion = round(math.log2((max(frequency, 0) + 1) * total / parts)) if parts else None
        rows.append(((frequency + 1).bit_length(), tag, (tag is None, cohesion), tags))
    return [_numbered(column) for column in zip(*rows, strict=True)]


def character_features(examples: Examples) -> tuple[Array, int]:
    """Each character's own number and its classes, which speak for the rare ones."""
    size = len(examples.characters)
    codes = np.arange(size)
    is_numeral = np.isin(to_code_points(examples.characters), to_code_points(_NUMERALS))
    is_class = (codes < FIRST_CHARACTER) & ~examples.isolated
    frequency = _band(np.bincount(examples.codes, minlength=size)) // 2
    columns = [codes, examples.isolated * 4 + is_numeral * 2 + is_class, frequency]

    listed = {word: known for words in examples.lists for word, known in words.items()}
    vocabulary = listed.keys() | examples.counts.keys()
    uses = tally("".join(vocabulary), size) + 2

    def share(chars: Iterable[str]) -> Array:
        return _band(tally("".join(chars), size) * 64 // uses)

    columns.append(share(word[-1] for word in vocabulary if len(word) > 2 and word[:-1] in listed))
    for known in examples.lists:
        names = [word for word, (_, tag) in known.items() if tag.lower().startswith("nr")]
        columns.append(share(name[0] for name in names if len(name) == 3))
        columns.append(share(name[1:] for name in names if len(name) == 3))
        columns.append(share(name for name in names if len(name) > 3))
        alone = [known.get(chr(code), (0, "")) for code in range(size)]
        columns.append(_numbered(frequency.bit_length() for frequency, _ in alone))
        columns.append(_numbered(tag for _, tag in alone))
    return _number_columns(columns)


def tally(spelling: str, size: int) -> Array:
    return np.bincount(to_code_points(spelling), minlength=size)


def _band(counts: Array) -> Array:
    """0, 1, 2-3, 4-7 and so on, as 0, 1, 2, 3."""
    return np.asarray(np.frexp(counts)[1], np.int64)


def _numbered(values: Iterable[Hashable]) -> Array:
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(value, len(numbers)) for value in values], np.int64)


def _number_columns(columns: list[Array]) -> tuple[Array, int]:
    """Give each value of each column its own feature number. A negative value gets none."""
    features = np.empty((len(columns[0]), len(columns)), np.int32)
    count = NO_FEATURE + 1
    for index, column in enumerate(columns):
        values, numbers = np.unique(column, return_inverse=True)
        features[:, index] = np.where(column < 0, NO_FEATURE, count + numbers)
        count += len(values)
    return features, count
