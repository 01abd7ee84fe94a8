"""A word list that changes, over engines that never do."""

import json
import os
import threading
import zlib
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from irseg.engine import Engine
from irseg.userdata.dictionary import Dictionary, fold_listed
from irseg.userdata.wordlist import Effect, Entry

# Making any engine takes about as long as compiling this many words.
_WORDS_PER_ENGINE = 500

_Listed = tuple[dict[str, Entry], dict[str, Sequence[int]]]


@cache
def plain_engine() -> Engine:
    return Engine()


def fold(text: str) -> str:
    return fold_listed(plain_engine().model, text)


class Snapshot(NamedTuple):
    """The list at one moment, or as much of it as one text can need."""

    engine: Engine
    entries: dict[str, Entry]  # by folded word
    parts: dict[str, Sequence[int]]  # the lengths into which a folded word is to be cut

    @property
    def dictionary(self) -> Dictionary:
        return self.engine.prepare("cut", {}).resources.cutter("learned", None).dictionary


class Vocabulary:
    """Changes cost nothing until the next text, and then only as much as that text needs."""

    def __init__(self) -> None:
        self._locks: dict[int, threading.Lock] = {}  # by process
        self._entries: dict[str, Entry] = {}
        self._parts: dict[str, Sequence[int]] = {}
        self._by_initial: dict[str, set[str]] = {}
        self._whole: Snapshot | None = None
        self._spent = 0  # on parts of the list since it last changed, in words
        self._packed: bytes | None = None  # the list as it pickles
        self._is_shared = False  # with others that were unpickled from the same

    @property
    def _lock(self) -> threading.Lock:
        """A forked child takes a new one, since the thread that held its parent's is not there."""
        return self._locks.setdefault(os.getpid(), threading.Lock())

    def __getstate__(self) -> bytes:
        """A pool pickles its function for every task, so both ways are cached."""
        with self._lock:
            if self._packed is None:
                listed = json.dumps([self._entries, self._parts], ensure_ascii=False)
                self._packed = zlib.compress(listed.encode(errors="surrogatepass"), 1)
            return self._packed

    def __setstate__(self, state: bytes | _Listed) -> None:
        """Stored pickles may hold the list itself."""
        restored = _unpacked(state) if isinstance(state, bytes) else _restored(*state)
        vars(self).update(vars(restored), _locks={}, _is_shared=True)

    def get(self, word: str) -> Entry | None:
        return self._entries.get(fold(word))

    def add(self, entries: Iterable[Entry]) -> None:
        """A word that is added again keeps its tag unless it is given another, and stays forced."""
        entries = [entry for entry in entries if entry.word]
        words = fold("\n".join(entry.word for entry in entries)).split("\n")
        with self._lock:
            for word, entry in zip(words, entries, strict=False):
                self._will_change(word)
                if old := self._entries.get(word):
                    is_forced = (old.effect, entry.effect) == (Effect.FORCED, Effect.LISTED)
                    effect = old.effect if is_forced else entry.effect
                    entry = entry._replace(tag=entry.tag or old.tag, effect=effect)
                self._entries[word] = entry
                self._parts.pop(word, None)

    def divide(self, parts: Sequence[str]) -> None:
        word = fold("".join(parts))
        with self._lock:
            self._will_change(word)
            self._parts[word] = [len(part) for part in parts]

    def _will_change(self, word: str) -> None:
        """This comes first, so that a child which is forked in the middle finds all in order."""
        self._whole, self._packed, self._spent = None, None, 0
        if self._is_shared:
            self._entries, self._parts = dict(self._entries), dict(self._parts)
            self._by_initial = {char: set(words) for char, words in self._by_initial.items()}
            self._is_shared = False
        self._by_initial.setdefault(word[0], set()).add(word)

    def snapshot(self, text: str | None = None) -> Snapshot:
        """Compile only the words that `text` can hold, until that has cost as much as all would.

        A program that adds a word before each text then takes linear time, not quadratic.
        """
        if whole := self._whole:
            return whole
        with self._lock:
            if self._whole:
                return self._whole
            self._spent += _WORDS_PER_ENGINE + len(text or "")
            if text is None or self._spent >= len(self._entries):
                self._whole = self._compile([*self._entries, *self._parts])
                return self._whole
            chars = set(fold(text))
            words = [word for char in chars for word in self._by_initial.get(char, ())]
            self._spent += len(words)
            return self._compile([*filter(chars.issuperset, words)])

    def _compile(self, words: list[str]) -> Snapshot:
        entries = {word: self._entries[word] for word in words if word in self._entries}
        parts = {word: self._parts[word] for word in words if word in self._parts}
        engine = plain_engine().with_words(entries.values()) if entries else plain_engine()
        return Snapshot(engine, entries, parts)


@lru_cache(maxsize=4)
def _unpacked(packed: bytes) -> Vocabulary:
    rows, parts = json.loads(zlib.decompress(packed))
    entries = {word: Entry(*row)._replace(effect=Effect(row[3])) for word, row in rows.items()}
    vocabulary = _restored(entries, parts)
    vocabulary._packed = packed
    return vocabulary


def _restored(entries: dict[str, Entry], parts: dict[str, Sequence[int]]) -> Vocabulary:
    vocabulary = Vocabulary()
    for word in *entries, *parts:
        vocabulary._will_change(word)
    vocabulary._entries, vocabulary._parts = entries, parts
    vocabulary.snapshot()
    return vocabulary
