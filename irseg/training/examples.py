"""The corpus and word lists as arrays of codes, with every lexicon word found in the corpus."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, pairwise

import numpy as np

from irseg.jit import Array
from irseg.segment.rules import MINUS, NAME_DOT
from irseg.segment.sizes import MAX_LEXICON_WORD
from irseg.text import alphabet as symbols
from irseg.text.alphabet import Alphabet, from_code_points, to_code_points
from irseg.text.spelling import read_units, spell
from irseg.text.units import PAD
from irseg.training.characters import STANDALONE_KINDS, Folding, build_alphabet
from irseg.trie.builder import Trie, build_trie
from irseg.trie.cells import list_words
from irseg.userdata.wordlist import Entry

WordList = dict[str, tuple[int, str]]  # a word's spelling to its frequency and tag

_SMALLEST_TOTAL = 1e7  # A short list is a selection from a larger count, not the whole of one.


@dataclass(frozen=True)
class Occurrences:
    """Where lexicon words of two units or more stand in the corpus, ordered by their ends."""

    ends: Array
    lengths: Array
    words: Array


@dataclass(frozen=True)
class Examples:
    alphabet: Alphabet
    characters: str  # by code
    isolated: Array  # by code: is it always a word by itself?
    codes: Array  # of the corpus's units, padded
    cuts: Array  # does a word start at this unit?
    counts: Counter[str]  # of the corpus's words, by spelling
    gold_units: int  # Those after them are model-labelled.
    lists: list[WordList]
    words: list[str]  # the lexicon, as sorted spellings
    trie: Trie
    occurrences: Occurrences

    @cached_property
    def listed_rates(self) -> Array:
        """Each word's highest share of any list's counts."""
        rates = np.zeros(len(self.words))
        for known in self.lists:
            total = max(_SMALLEST_TOTAL, sum(frequency for frequency, _ in known.values()))
            rates = np.maximum(rates, [known.get(word, (0, ""))[0] / total for word in self.words])
        return rates

    def summed_rates(self) -> Array:
        """Each word's rate in the lists, plus its rate in the corpus."""
        counts = np.bincount(self.occurrences.words, minlength=len(self.words))
        return np.asarray(self.listed_rates + counts / len(self.codes))


def prepare(
    sentences: Sequence[list[str]],
    word_lists: Sequence[Sequence[Entry]],
    folding: Folding,
    gold_lines: int,
) -> Examples:
    text = "".join("".join(words) + "\n" for words in sentences)
    listed_text = "".join(entry.word for entry in chain(*word_lists))
    alphabet, characters = build_alphabet(folding, text, listed_text)
    isolated = np.isin(folding.kinds[to_code_points(characters)], STANDALONE_KINDS)
    isolated[[symbols.BOUNDARY, symbols.OTHER]] = True
    isolated[[code for code, char in enumerate(characters) if char in (NAME_DOT, MINUS)]] = False

    units, end = read_units(alphabet, text)
    codes = units.codes[: end + PAD]
    word_starts = np.zeros(len(text) + 1, bool)
    word_starts[np.cumsum([len(word) for words in sentences for word in (*words, "\n")])] = True
    cuts = isolated[codes] | np.roll(isolated[codes], 1)
    cuts[PAD:end] |= word_starts[units.starts[PAD:end]]

    lists = [_spell_list(alphabet, isolated, entries) for entries in word_lists]
    counts = Counter(corpus_words(codes, cuts))
    words = sorted({word for word in chain(counts, *lists) if 2 <= len(word) <= MAX_LEXICON_WORD})
    trie = build_trie(words, len(characters))
    found = _find_words(trie, codes, end)
    gold_end = sum(len(word) for words in sentences[:gold_lines] for word in (*words, "\n"))
    gold = PAD + int(np.searchsorted(units.starts[PAD:end], gold_end))
    return Examples(
        alphabet, characters, isolated, codes, cuts, counts, gold, lists, words, trie, found
    )


def corpus_words(codes: Array, cuts: Array) -> list[str]:
    """The spellings of the corpus's words, in running order."""
    spelling, starts = from_code_points(codes), np.flatnonzero(cuts).tolist()
    return [spelling[start:end] for start, end in pairwise(starts)]


def _spell_list(alphabet: Alphabet, isolated: Array, entries: Iterable[Entry]) -> WordList:
    """Leave out words with symbols or class codes: vivo手机 would match any Latin + 手机."""
    entries = [entry for entry in entries if MINUS not in entry.word]
    unusable = {*map(chr, np.flatnonzero(isolated)), *map(chr, range(symbols.FIRST_CHARACTER))}
    spellings = spell(alphabet, [entry.word for entry in entries])
    words: WordList = {}
    for spelling, (_, frequency, tag, *_) in zip(spellings, entries, strict=True):
        if unusable.isdisjoint(spelling):
            # Both scripts of a word fold to one spelling. The commoner speaks for both.
            words[spelling] = max(words.get(spelling, (0, "")), (frequency or 0, tag))
    return words


def _find_words(trie: Trie, codes: Array, end: int) -> Occurrences:
    starts, lengths, cells = list_words(trie.cells, codes, PAD, end, MAX_LEXICON_WORD)
    word_at = np.full(len(trie.cells), -1)
    word_at[trie.word_cells] = np.arange(len(trie.word_cells))
    ends = starts + lengths
    order = np.argsort(ends, kind="stable")
    return Occurrences(ends[order], lengths[order], word_at[cells[order]])
