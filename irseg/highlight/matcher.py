"""Matching one piece: a query's patterns are sought once for each way in which tokens can be equal.

This is all that knows what a token is and how it gets its key.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from irseg.highlight.hits import PIECE, Collector
from irseg.highlight.latin import LatinKeys, plain_letters
from irseg.highlight.pinyin import read_aloud
from irseg.highlight.query import WORD
from irseg.highlight.search import Search, find_hits, find_typed, place_patterns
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
from irseg.runtime.workspace import Workspace
from irseg.segment.methods import LEARNED
from irseg.segment.overrides import UserWords
from irseg.text.document import Document

# Longer than any word or name that people type in pinyin. It bounds the search's look-ahead.
MAX_TYPED = 100

MATCHER_KERNELS = (
    find_hits,
    find_typed,
    place_patterns,
    tokenize,
    read_aloud,
    fold_latin,
    split_parts,
    key_by_sound,
)


class Form(NamedTuple):
    """The query under one way in which tokens can be equal."""

    patterns: Array
    keys: Array  # of its tokens, or the letters of typed pinyin
    latin: dict[str, int]  # the key for each stem or sound that its Latin words have
    initials: int


class Query(NamedTuple):
    """All that matching needs of a query. It never changes, so texts and threads can share it."""

    user: UserWords
    tokens: Form
    parts: Form | None
    sounds: Form | None
    typed: Form | None

    def longest_hit(self) -> int:
        """In tokens."""
        forms = [form.patterns for form in self[1:] if isinstance(form, Form)]
        return max(int((each["tokens"] + each["errors"]).max(initial=0)) for each in forms)

    def nothing_found(self) -> Array:
        """A flag for each pattern, for whether a text has an exact hit of it."""
        return np.zeros(len(self.tokens.patterns), np.uint8)

    def may_be_inexact(self, found: Array) -> bool:
        return bool(self.tokens.patterns["errors"][found == 0].any())


class Matcher:
    """Works on the query or the piece that `work` holds. For one text at a time."""

    def __init__(self, work: Workspace, hits: Collector) -> None:
        self._work, self._hits, self._search = work, hits, Search(hits)
        self._alphabet = work.model.alphabet.address
        self._tokens, self._parts, self._sounds = Tokens(PIECE), Tokens(PIECE), Tokens(PIECE)
        self._syllables: Array = np.empty(0, np.int32)  # by character
        self._latin, self._numbers = Document(PIECE), np.empty(PIECE, np.int32)
        self._keys = LatinKeys()

    def prepare(self, patterns: Array, phonetic: bool, user: UserWords) -> Query:
        has_latin = self.tokenize()
        parts = sounds = typed = None
        if has_latin:
            self._split_parts()
            parts = self._form(self._parts, patterns, self._keys.stem)
        if phonetic:
            self._read_aloud(user)
            sounds = self._form(self._sounds, patterns, self._keys.sound if has_latin else None)
            typed = self._typed_form(patterns) if has_latin else None
        tokens = self._form(self._tokens, patterns, self._keys.stem if has_latin else None)
        return Query(user, tokens, parts, sounds, typed)

    def tokenize(self) -> bool:
        """The first step for each piece. Return whether any token is Latin."""
        work, tokens = self._work, self._tokens.address
        return bool(entry(tokenize)(self._alphabet, work.document.address, work.length, tokens))

    def token_starts(self) -> Array:
        return self._tokens.starts[: self._tokens.counts[0]]

    def match(self, query: Query, found: Array, inexact: bool) -> Iterator[None]:
        """Give the piece's hits to the collector, and set `found` for those that are exact."""
        rows = len(found)
        # Every kind of exact hit comes before any inexact one, which it may rule out.
        searches = []
        if query.parts:
            self._split_parts()
            if self._key_latin(query.parts, self._parts, self._keys.stem):
                searches.append((query.parts, self._parts, 0, 0, rows))
            self._key_latin(query.tokens, self._tokens, self._keys.stem)
        if query.sounds:
            self._read_aloud(query.user)
            self._key_latin(query.sounds, self._sounds, self._keys.sound)
            searches.append((query.sounds, self._sounds, 0, 0, rows))
        if query.typed:
            yield from self._find_typed(query.typed, found, 2 * rows)
        searches.append((query.tokens, self._tokens, 0, 0, 2 * rows if inexact else rows))
        if query.sounds and inexact:
            searches.append((query.sounds, self._sounds, rows, rows, 2 * rows))
        find, search = entry(find_hits), self._search.address
        for (patterns, keys, _, _), tokens, contests, step, stop in searches:
            text = tokens.address
            while (step := find(search, patterns, keys, text, found, contests, step, stop)) < stop:
                yield

    def _find_typed(self, form: Form, found: Array, contests: int) -> Iterator[None]:
        given = self._hits.address, self._work.model.readings.address, form.patterns, form.keys
        row = 0
        while (row := entry(find_typed)(*given, self._syllables, found, contests, row)) < len(
            found
        ):
            yield

    def _split_parts(self) -> None:
        entry(split_parts)(
            self._alphabet, self._work.document.address, self._tokens.address, self._parts.address
        )

    def _read_aloud(self, user: UserWords) -> None:
        work = self._work
        words, _ = work.find_words(user, LEARNED, True)
        self._syllables = entry(read_aloud)(
            self._alphabet, work.model.readings.address, work.document.address, work.length, words
        )
        entry(key_by_sound)(self._tokens.address, self._syllables, self._sounds.address)

    def _form(self, tokens: Tokens, patterns: Array, key: Callable[[str], str] | None) -> Form:
        """Give one key to the query's Latin words that `key` finds equal."""
        latin: dict[str, int] = {}
        initials = 0
        if key:
            words, initials = self._latin_words(tokens, ANY_INITIAL)
            keys = [latin.setdefault(key(word), LATIN + 1 + len(latin)) for word in words]
            tokens.keys.put(self._numbers[: len(keys)], keys)
        placed, all_keys = entry(place_patterns)(tokens.address, patterns, tokens is self._parts)
        return Form(placed, all_keys, latin, initials)

    def _key_latin(self, form: Form, tokens: Tokens, key: Callable[[str], str]) -> bool:
        """Give the piece's Latin words the query's keys. Tell whether any has one."""
        words = self._latin_words(tokens, form.initials)[0] if form.latin else None
        if not words:
            return False
        keys = {word: form.latin.get(key(word), LATIN) for word in set(words)}
        tokens.keys.put(self._numbers[: len(words)], [keys[word] for word in words])
        return max(keys.values()) > LATIN

    def _latin_words(self, tokens: Tokens, initials: int) -> tuple[list[str], int]:
        count, found = entry(fold_latin)(
            self._alphabet,
            self._work.document.address,
            tokens.address,
            initials,
            self._latin.address,
            self._numbers,
        )
        return self._work.strings(self._latin, count), found

    def _typed_form(self, patterns: Array) -> Form:
        """The letters of the patterns that may be pinyin: yinyue, yin'yue or 音yue."""
        work, heard = self._work, self._syllables
        folded = work.model.alphabet.fold_all(work.document.chars[: work.length]).tolist()
        spelt = [
            work.model.readings.letters(sound) if sound else chr(char).strip("' -’")
            for char, sound in zip(folded, heard.tolist(), strict=True)
        ]
        placed, letters = patterns.copy(), bytearray()
        for pattern in placed:
            start, end = pattern["start"], pattern["end"]
            typed = plain_letters("".join(spelt[start:end]).replace("ü", "v"))
            is_pinyin = typed.isascii() and typed.isalpha() and len(typed) <= MAX_TYPED
            is_sought = end - start > 1 or pattern["kind"] != WORD
            if is_pinyin and is_sought and not heard[start:end].all():
                pattern["first"], pattern["tokens"] = len(letters), len(typed)
                letters += typed.encode()
        return Form(placed, np.frombuffer(letters, np.uint8), {}, 0)
