"""The double array's fill, and its look-ups against a plain trie and a two-character hash.

The three are compiled alike, and each counts the words that start at every unit of a text.
"""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from benchmarks.report import Finding
from benchmarks.timing import interleave
from irseg.jit import I32, U8, U16, Array, Bundle, entry, inline, kernel
from irseg.model.statistics import PAIR_COUNT, PairCounts, find_pair, pair_key
from irseg.model.tables import Model
from irseg.segment.sizes import MAX_LEXICON_WORD, WINDOW
from irseg.text.alphabet import to_code_points
from irseg.text.spelling import read_units
from irseg.text.units import PAD
from irseg.trie.builder import build_trie
from irseg.trie.cells import NO_LABEL, NOT_A_WORD, ROOTS, Cells, Matches, level, scan

PUBLISHED_FILL = 91.27
ROOT = 0  # of the plain trie


def words_of(cells: Array) -> list[str]:
    """The sorted spellings that a double array holds."""
    used = np.flatnonzero(cells["label"] != NO_LABEL)
    owners = dict(zip(cells["base"][used].tolist(), used.tolist(), strict=True))
    owners |= {int(cells["base"][root]): root for root in range(ROOTS)}
    labels, words = cells["label"].tolist(), []
    for cell in np.flatnonzero(cells["value"] != NOT_A_WORD).tolist():
        word = ""
        while cell >= ROOTS:
            word, cell = chr(labels[cell]) + word, owners[cell - labels[cell]]
        words.append(word)
    return sorted(words)


def fill(model: Model) -> Iterator[Finding]:
    for name, cells in ("core", model.statistics.cells), ("full", model.weights.cells):
        words = words_of(cells)
        by_level = build_trie(words, len(model.statistics.positions), widest_first=False).cells
        yield Finding(
            f"Trie cells in use, {name} lexicon",
            _share_in_use(cells),
            "%",
            at_least=PUBLISHED_FILL,
            detail=f"{len(words):,} words; level by level {_share_in_use(by_level):.2f}%; "
            f"with the padding {100 * np.mean(cells['label'] != NO_LABEL):.2f}%",
        )


def _share_in_use(cells: Array) -> float:
    """Up to the last cell in use. What follows only saves `scan` a bounds check."""
    used = np.flatnonzero(cells["label"] != NO_LABEL)
    return float(100 * (len(used) + ROOTS) / (used[-1] + 1))


class PlainTrie(Bundle):
    """Nodes in level order. The root is indexed by code, and other nodes by binary search."""

    roots: I32
    first_children: I32
    labels: I32
    is_word: U8

    def __init__(self, words: list[str], size: int) -> None:
        prefixes = {word[:end] for word in words for end in range(len(word) + 1)}
        nodes = sorted(prefixes, key=lambda prefix: (len(prefix), prefix))
        numbers = {prefix: number for number, prefix in enumerate(nodes)}
        parents = [numbers[prefix[:-1]] for prefix in nodes[1:]]
        known = set(words)
        super().__init__(
            roots=np.array([numbers.get(chr(code), 0) for code in range(size)], np.int32),
            first_children=np.searchsorted(parents, range(len(nodes) + 1)).astype(np.int32) + 1,
            labels=np.array([0, *(ord(prefix[-1]) for prefix in nodes[1:])], np.int32),
            is_word=np.array([prefix in known for prefix in nodes], np.uint8),
        )


class PairIndex(Bundle):
    """A hash of the first two characters leads to the list of the words that start with them."""

    pairs: PairCounts  # `seen` is the length of the list
    first_words: I32  # by row
    word_starts: I32
    spellings: I32

    def __init__(self, words: list[str]) -> None:
        lists = [(pair, len([*group])) for pair, group in groupby(words, lambda word: word[:2])]
        pairs, first_words = np.zeros(2 * len(lists), PAIR_COUNT), np.zeros(2 * len(lists), "<i4")
        first = 0
        for pair, length in lists:
            key = entry(pair_key)(*map(ord, pair))
            row = entry(find_pair)(pairs, key)
            pairs[row], first_words[row] = (key, length, 0), first
            first += length
        super().__init__(
            pairs=pairs,
            first_words=first_words,
            word_starts=np.cumsum([0, *map(len, words)], dtype=np.int32),
            spellings=to_code_points("".join(words)),
        )


@kernel
def _count_double_array(cells: Cells, codes: U16, end: int, matches: Matches) -> int:
    count = 0
    for length in range(2, scan(cells, codes, PAD, end, matches) + 1):
        for match in level(matches, length):
            count += cells[matches.cells[match]].value != NOT_A_WORD
    return count


@kernel
def _count_plain(trie: PlainTrie, codes: U16, end: int) -> int:
    count = 0
    for start in range(PAD, end):
        node, at = trie.roots[codes[start]], start + 1
        while node != ROOT:
            count += trie.is_word[node] != 0
            node, at = _child(trie, node, codes[at]), at + 1
    return count


@inline
def _child(trie: PlainTrie, node: int, code: int) -> int:
    low, end = trie.first_children[node], trie.first_children[node + 1]
    high = end
    while low < high:
        middle = (low + high) >> 1
        if trie.labels[middle] < code:
            low = middle + 1
        else:
            high = middle
    return low if low < end and trie.labels[low] == code else ROOT


@kernel
def _count_hashed(index: PairIndex, codes: U16, end: int) -> int:
    count = 0
    for start in range(PAD, end):
        row = find_pair(index.pairs, pair_key(codes[start], codes[start + 1]))
        for word in range(index.first_words[row], index.first_words[row] + index.pairs[row].seen):
            at, stop, unit = index.word_starts[word] + 2, index.word_starts[word + 1], start + 2
            while at < stop and index.spellings[at] == codes[unit]:
                at, unit = at + 1, unit + 1
            count += at == stop
    return count


def look_up_speed(model: Model, batches: list[list[str]]) -> Iterator[Finding]:
    cells, matches = model.statistics.cells, Matches(WINDOW, MAX_LEXICON_WORD)
    words = words_of(cells)
    plain, hashed = PlainTrie(words, len(model.statistics.positions)), PairIndex(words)
    # Short names stand for the texts, so that the timings hold the look-ups alone.
    names = [[f"{i} {j}" for j in range(len(batch))] for i, batch in enumerate(batches)]
    read = {
        name: (units.codes, end)
        for row, batch in zip(names, batches, strict=True)
        for name, text in zip(row, batch, strict=True)
        for units, end in [read_units(model.alphabet, text)]
    }
    contenders = {
        "double array": lambda at: entry(_count_double_array)(cells, *read[at], matches.address),
        "a plain trie": lambda at: entry(_count_plain)(plain.address, *read[at]),
        "a two-character hash": lambda at: entry(_count_hashed)(hashed.address, *read[at]),
    }
    if len({sum(map(count, names[0])) for count in contenders.values()}) != 1:
        raise RuntimeError("the three indexes find different words")
    timings = interleave(contenders, names)
    for rival in [*contenders][1:]:
        ratio, spread = timings.ratio(rival, "double array"), timings.spread(rival, "double array")
        yield Finding(f"Look-up speed against {rival}", ratio, "x", detail=spread)
