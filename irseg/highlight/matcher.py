"""Running a query's patterns over a text, once for each way in which tokens can be equal."""

from collections.abc import Callable

import numpy as np

from irseg.highlight import hits as found
from irseg.highlight.hits import (
    EXACT,
    FUZZY,
    PARTS,
    Hits,
    add_hit,
    clear_hits,
    find_hits,
    merge_hits,
)
from irseg.highlight.latin import LatinKeys, plain_letters
from irseg.highlight.pinyin import find_typed, read_aloud
from irseg.highlight.query import MAX_PATTERN_TEXT
from irseg.highlight.tokens import (
    ANY_INITIAL,
    LATIN,
    Tokens,
    fold_latin,
    key_by_sound,
    split_parts,
    tokenize,
)
from irseg.jit import Array, entry
from irseg.segment.methods import LEARNED
from irseg.segment.overrides import UserWords
from irseg.text.document import Document
from irseg.workspace import Workspace

# Longer than any word or name that people type in pinyin. It bounds the search's look-ahead.
MAX_TYPED = 100


class Side:
    """The query or the text: its characters, and its tokens in each of their forms."""

    def __init__(self, work: Workspace, capacity: int) -> None:
        self.work = work
        self.tokens, self.parts, self.sounds = Tokens(capacity), Tokens(capacity), Tokens(capacity)
        self.syllables: Array = np.empty(0, np.int32)  # by character
        self._latin, self._numbers = Document(capacity), np.empty(capacity, np.int32)
        self._alphabet = work.model.alphabet.address

    def tokenize(self) -> bool:
        work = self.work
        return bool(
            entry(tokenize)(self._alphabet, work.document.address, work.length, self.tokens.address)
        )

    def split_parts(self) -> None:
        entry(split_parts)(
            self._alphabet, self.work.document.address, self.tokens.address, self.parts.address
        )

    def read_aloud(self, user: UserWords) -> None:
        work = self.work
        words, _ = work.find_words(user, LEARNED, True)
        self.syllables = entry(read_aloud)(
            self._alphabet, work.model.readings.address, work.document.address, work.length, words
        )
        entry(key_by_sound)(self.tokens.address, self.syllables, self.sounds.address)

    def latin_words(self, tokens: Tokens, initials: int) -> tuple[list[str], int]:
        count, found = entry(fold_latin)(
            self._alphabet,
            self.work.document.address,
            tokens.address,
            initials,
            self._latin.address,
            self._numbers,
        )
        return self.work.strings(self._latin, count), found

    def set_keys(self, tokens: Tokens, keys: list[int]) -> None:
        """Set the keys of the words that `latin_words` last gave."""
        if keys:
            tokens.keys.put(self._numbers[: len(keys)], keys)


class Matcher:
    """The memory for matching in texts of up to `capacity` characters. For one thread at a time."""

    def __init__(self, query: Workspace, text: Workspace, capacity: int) -> None:
        self._model = text.model
        self._query, self._text = Side(query, MAX_PATTERN_TEXT), Side(text, capacity)
        self._hits = Hits(capacity)
        self._keys = LatinKeys()

    def match(self, patterns: Array, fuzzy: bool, phonetic: bool, user: UserWords) -> Array:
        """The merged hits in what the workspaces hold, as rows of start, end and share."""
        query, text, hits, find = self._query, self._text, self._hits.address, entry(find_hits)
        entry(clear_hits)(hits, text.work.length)
        has_latin = query.tokenize()
        text.tokenize()
        # Every kind of exact hit comes before any inexact one, which it may rule out.
        if has_latin:
            query.split_parts()
            text.split_parts()
            if self._key_latin(query.parts, text.parts, self._keys.stem):
                find(query.parts.address, patterns, text.parts.address, PARTS, hits)
            self._key_latin(query.tokens, text.tokens, self._keys.stem)
        if phonetic:
            query.read_aloud(user)
            text.read_aloud(user)
            if has_latin:
                self._key_latin(query.sounds, text.sounds, self._keys.sound)
                self._add_typed(patterns)
            find(query.sounds.address, patterns, text.sounds.address, EXACT, hits)
        find(query.tokens.address, patterns, text.tokens.address, FUZZY if fuzzy else EXACT, hits)
        if phonetic and fuzzy:
            find(query.sounds.address, patterns, text.sounds.address, FUZZY, hits)
        merged: Array = entry(merge_hits)(hits, text.work.length)
        return merged.reshape(-1, 3)

    def _key_latin(self, query: Tokens, text: Tokens, key: Callable[[str], str]) -> bool:
        """Give one key to Latin words that `key` finds equal. Tell whether the text has any."""
        asked, initials = self._query.latin_words(query, ANY_INITIAL)
        numbers: dict[str, int] = {}
        keys = {word: numbers.setdefault(key(word), LATIN + 1 + len(numbers)) for word in asked}
        self._query.set_keys(query, [keys[word] for word in asked])
        words, _ = self._text.latin_words(text, initials)
        keys = {word: numbers.get(key(word), LATIN) for word in set(words)}
        self._text.set_keys(text, [keys[word] for word in words])
        return max(keys.values(), default=LATIN) > LATIN

    def _add_typed(self, patterns: Array) -> None:
        """Add the characters that a pattern spells in pinyin: yinyue, yin'yue or 音yue."""
        readings, query, heard = self._model.readings, self._query.work, self._query.syllables
        folded = self._model.alphabet.fold_all(query.document.chars[: query.length]).tolist()
        spelt = [
            readings.letters(sound).decode().strip() if sound else chr(char).strip("' -’")
            for char, sound in zip(folded, heard, strict=True)
        ]
        typed_in: dict[str, list[int]] = {}
        for row, (start, end, kind, *_) in enumerate(patterns.tolist()):
            typed = plain_letters("".join(spelt[start:end]).replace("ü", "v"))
            is_pinyin = typed.isascii() and typed.isalpha() and len(typed) <= MAX_TYPED
            if is_pinyin and not heard[start:end].all() and (end - start > 1 or kind != found.WORD):
                typed_in.setdefault(typed, []).append(row)
        letters = readings.letters(self._text.syllables)
        add = entry(add_hit)
        for typed, rows in typed_in.items():
            share, hit = int(np.bitwise_or.reduce(patterns[rows, found.SHARE])), None
            for hit in find_typed(typed, letters):
                add(self._hits.address, *hit, share)
            if hit:
                patterns[rows, found.IS_FOUND] = 1
