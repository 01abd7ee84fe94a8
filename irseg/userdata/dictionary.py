"""Compiling users' word lists into the trie that overrides a method."""

import hashlib
import logging
import re
from collections.abc import Iterable, Sequence
from itertools import compress
from operator import or_
from typing import Any, NamedTuple

import numpy as np

from irseg.errors import InputError
from irseg.jit import Array
from irseg.model.covering import CoveringIndex
from irseg.model.language import SILENT, syllable_names, toneless
from irseg.model.lexicon import UNKNOWN, find_cells, in_lexicon, lexicon_cells
from irseg.model.tables import Model
from irseg.segment.overrides import FORCE, NEW, NO_CODE, NOTHING, UserWords
from irseg.text.alphabet import CODE_POINTS, PAGE_SIZE, Alphabet, from_code_points, to_code_points
from irseg.text.spelling import read_units
from irseg.text.units import PAD, split_units
from irseg.text.word_table import WordTable, fill_table
from irseg.trie.builder import BUILDER_KERNELS, Trie, build_trie
from irseg.trie.cells import NO_LABEL
from irseg.userdata.rows import SYLLABLE
from irseg.userdata.wordlist import Effect, Entry

log = logging.getLogger("irseg")

DICTIONARY_KERNELS = split_units, find_cells, fill_table, *BUILDER_KERNELS

LISTED, FORCED, SPLIT = Effect
# White space that can stand inside a word. Line breaks never do.
_SPACES = " \t\xa0\u2002\u2003\u2007\u2009\u202f\u3000"


class Dictionary(NamedTuple):
    words: UserWords
    covering: CoveringIndex
    fingerprint: str | None  # of what it does, so that a comment or a frequency does not change it
    tags: list[str]  # the model's, and then the user's own
    tagged: WordTable  # the words that have a tag, with its number


class Listing(NamedTuple):
    """What some lists say of each folded word. A later line overrides an earlier one."""

    effects: dict[str, int]
    tags: dict[str, str]
    pinyin: dict[str, str]

    @classmethod
    def of(cls, *maps: dict[str, Any]) -> "Listing":
        """Those that are not given are empty."""
        return cls(*maps, *({} for _ in cls._fields[len(maps) :]))

    def __or__(self, later: "Listing") -> "Listing":
        return Listing(*map(or_, self, later))


def read_listing(model: Model, sources: Iterable[tuple[str, Iterable[Entry]]]) -> Listing:
    """Each source comes with what a message calls its entries, such as "terms.txt, line"."""
    listing = Listing.of()
    for name, entries in sources:
        words, tags, asked, lines, read = [], [], [], [], []
        for word, _, tag, effect, line, pinyin in entries:
            read.append(pinyin)
            words.append(word)
            tags.append(tag)
            asked.append(effect)
            lines.append(line)
        folded = fold_listed(model, "\n".join(words)).split("\n")
        listing.effects.update(zip(folded, asked, strict=False))
        listing.tags.update(compress(zip(folded, tags, strict=False), tags))
        listing.pinyin.update(compress(zip(folded, read, strict=False), read))
        splits = [index for index, request in enumerate(asked) if request == SPLIT]
        places = _cut_places(model, [words[index] for index in splits])
        if uncut := [index for index, each in zip(splits, places, strict=True) if not each]:
            log.warning(
                "%s %d: %r cannot be split, as a character, number or Latin word is never "
                "cut. Remove the line. Lines of this kind: %d",
                *(name, lines[uncut[0]], words[uncut[0]], len(uncut)),
            )
    return listing


def fold_listed(model: Model, text: str) -> str:
    """The form in which listed words match."""
    text = model.alphabet.fold_text(text)
    for space in _SPACES[1:]:
        text = text.replace(space, " ")
    return text


def build_dictionary(model: Model, listing: Listing) -> Dictionary:
    requests = listing.effects
    tags = list(dict.fromkeys([*model.tagger.tags(), *listing.tags.values()]))
    numbers = {tag: number for number, tag in enumerate(tags)}
    tagged = WordTable.of(
        model.alphabet, {word: numbers[tag] for word, tag in listing.tags.items()}
    )
    read, syllables = _readings(model, listing.pinyin)
    if not requests:
        return Dictionary(
            UserWords(
                read=read, **UserWords.allocate(listed=0, codes=0, cells=0, shortest=0, syllables=0)
            ),
            CoveringIndex.of([]),
            None,
            tags,
            tagged,
        )
    words = sorted(requests)
    asked = np.array([requests[word] for word in words], np.uint8)
    fingerprint = hashlib.sha256(to_code_points("\n".join(words)).tobytes() + asked.tobytes())
    if listing.pinyin:
        fingerprint.update(read.hashes.tobytes() + syllables.tobytes())

    cells = lexicon_cells(model, words)
    is_known = (asked == LISTED) & (cells != UNKNOWN)
    listed = np.zeros(len(model.weights.cells), np.uint8)
    listed[cells[is_known]] = 1

    others, asked = list(compress(words, ~is_known)), asked[~is_known]
    actions = np.where(asked == FORCED, FORCE, NEW)
    actions[asked == SPLIT] = _best_splits(model, list(compress(others, asked == SPLIT)))
    codes, trie = _character_trie(others)
    trie.cells["value"][trie.word_cells] = actions
    user_words = UserWords(
        listed=listed,
        codes=_with_folding(model.alphabet, codes),
        cells=trie.cells,
        shortest=np.array([min(map(len, others), default=1)], np.int32),
        read=read,
        syllables=syllables,
    )
    covering = CoveringIndex.of([word for word, request in requests.items() if request != SPLIT])
    return Dictionary(user_words, covering, fingerprint.hexdigest()[:16], tags, tagged)


def _readings(model: Model, pinyin: dict[str, str]) -> tuple[WordTable, Array]:
    """For `UserWords`. From a syllable that does not exist on, a word is read as usual."""
    words, names = sorted(pinyin), syllable_names(model.language.readings) if pinyin else []
    numbers = {name.replace("ve", "ue"): number for number, name in enumerate(names)}
    typed = re.findall(f"{SYLLABLE}|\n", "\n".join([*map(pinyin.__getitem__, words), ""]).lower())
    known = {each: numbers.get(toneless(each).replace("ve", "ue"), SILENT) for each in {*typed}}
    firsts = [0, *(at for at, each in enumerate(typed, 1) if each == "\n")]
    table = WordTable.of(model.alphabet, dict(zip(words, firsts, strict=False)))
    return table, np.array([*map(known.get, typed)], np.uint16)


def _character_trie(words: Sequence[str]) -> tuple[Array, Trie]:
    """Give each character of some sorted words a code, and build their trie."""
    text = to_code_points("\n".join([*words, ""]))
    counts = np.bincount(text, minlength=ord("\n") + 1)
    counts[ord("\n")] = 0
    used = np.flatnonzero(counts)
    if len(used) >= NO_LABEL:
        raise InputError(f"the user dictionaries hold over {NO_LABEL - 1:,} different characters")
    codes = np.zeros(CODE_POINTS, np.uint16)  # NO_CODE, in pages that are never touched
    codes[used[np.argsort(-counts[used], kind="stable")]] = 1 + np.arange(len(used))
    codes[to_code_points(_SPACES)] = codes[ord(" ")]
    # The builder needs only equal prefixes side by side, which the new codes keep.
    spellings = from_code_points(codes[text]).split(chr(NO_CODE))[:-1]
    return codes, build_trie(spellings, 1 + len(used))


def _with_folding(alphabet: Alphabet, codes: Array) -> Array:
    """Give each character the code of its folded form. Few pages of Unicode have any to change."""
    has_folds = np.asarray(alphabet.fold_shifts.reshape(-1, PAGE_SIZE).any(axis=1))
    pages = np.flatnonzero(has_folds[alphabet.pages])
    points = (pages[:, None] * PAGE_SIZE + np.arange(PAGE_SIZE)).ravel()
    codes[points] = codes[alphabet.fold_all(points)]
    return codes


def _cut_places(model: Model, words: Sequence[str]) -> list[list[int]]:
    """The offsets in each word at which one unit ends and another starts."""
    units, end = read_units(model.alphabet, "\n".join(words))
    unit_starts = set(units.starts[PAD:end].tolist())
    places, origin = [], 0
    for word in words:
        places.append([at for at in range(1, len(word)) if origin + at in unit_starts])
        origin += len(word) + 1
    return places


def _best_splits(model: Model, words: Sequence[str]) -> list[int]:
    """Cut each word where the lexicon knows most of its parts, and then nearest the middle."""
    places = _cut_places(model, words)
    parts = [
        part.strip()
        for word, cuts in zip(words, places, strict=True)
        for at in cuts
        for part in (word[:at], word[at:])
    ]
    known = iter(in_lexicon(model, parts).reshape(-1, 2).sum(axis=1).tolist())
    return [
        max(((next(known), min(at, len(word) - at), at) for at in cuts), default=(0, 0, NOTHING))[2]
        for word, cuts in zip(words, places, strict=True)
    ]
