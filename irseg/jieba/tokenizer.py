"""jieba's `Tokenizer`, and the default one."""

import os
from collections.abc import Iterable, Iterator
from typing import Any, NoReturn

from irseg.errors import InputError, IrsegError
from irseg.files import StrPath, wrong_encoding
from irseg.jieba import modes
from irseg.jieba.vocabulary import Vocabulary, plain_engine
from irseg.model.lexicon import in_lexicon
from irseg.userdata.memory import make_entry
from irseg.userdata.wordlist import Effect, parse_word_list, read_word_list

Text = str | bytes


class UnsupportedError(IrsegError, NotImplementedError):
    """jieba has this, and irseg has nothing that would give the same effect."""


def refuse_paddle(use_paddle: bool = True) -> None:
    if use_paddle:
        raise UnsupportedError("irseg has no paddle mode. Its own model cuts and tags without it")


def decode(text: Text) -> str:
    """As in jieba, bytes are UTF-8, or else GBK."""
    if isinstance(text, str):
        return text
    if not isinstance(text, bytes):
        raise InputError(f"the text must be a string or bytes, not {type(text).__name__}")
    for encoding in "utf-8", "gb18030":
        try:
            return text.decode(encoding)
        except UnicodeDecodeError:
            continue
    raise InputError("the bytes are neither UTF-8 nor GBK. Decode them first")


class Tokenizer:
    """The shipped model, with words of its own. Any number of threads can use and change it."""

    def __init__(self, dictionary: StrPath | None = None) -> None:
        if dictionary is not None:
            self.set_dictionary(dictionary)
        self.vocabulary = Vocabulary()

    def __repr__(self) -> str:
        return "<Tokenizer dictionary=None>"

    def initialize(self, dictionary: StrPath | None = None) -> None:
        if dictionary is not None:
            self.set_dictionary(dictionary)
        self.check_initialized()

    def check_initialized(self) -> None:
        self.vocabulary.snapshot().engine.cut("")

    def cut(
        self, sentence: Text, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> Iterator[str]:
        yield from self.lcut(sentence, cut_all, HMM, use_paddle)

    def lcut(
        self, sentence: Text, cut_all: bool = False, HMM: bool = True, use_paddle: bool = False
    ) -> list[str]:
        refuse_paddle(use_paddle)
        text = decode(sentence)
        snapshot = self.vocabulary.snapshot(text)
        return list(modes.full(snapshot, text)) if cut_all else modes.accurate(snapshot, text, HMM)

    def cut_for_search(self, sentence: Text, HMM: bool = True) -> Iterator[str]:
        yield from self.lcut_for_search(sentence, HMM)

    def lcut_for_search(self, sentence: Text, HMM: bool = True) -> list[str]:
        text = decode(sentence)
        spans = modes.for_search(self.vocabulary.snapshot(text), text, HMM)
        return [text[start:end] for start, end in spans]

    def tokenize(
        self, unicode_sentence: str, mode: str = "default", HMM: bool = True
    ) -> Iterator[tuple[str, int, int]]:
        if not isinstance(text := unicode_sentence, str):
            raise InputError("tokenize needs a string, as its offsets count characters")
        if mode == "default":
            spans = modes.spans_of(map(len, self.lcut(text, HMM=HMM)))
        else:
            spans = modes.for_search(self.vocabulary.snapshot(text), text, HMM)
        for start, end in spans:
            yield text[start:end], start, end

    def load_userdict(self, f: StrPath | Iterable[Text]) -> None:
        """Add the words of a file, or none of them if it has a fault."""
        if isinstance(f, str | os.PathLike):
            self.vocabulary.add(read_word_list(f))
        else:
            name = str(getattr(f, "name", "the dictionary"))
            self.vocabulary.add(parse_word_list(_numbered(f, name), name))

    def add_word(self, word: Text, freq: float | str | None = None, tag: str | None = None) -> None:
        self.vocabulary.add([make_entry((decode(word), freq, tag), "word")])

    def del_word(self, word: Text) -> None:
        self.add_word(word, 0)

    def suggest_freq(self, segment: Text | Iterable[Text], tune: bool = False) -> int:
        """With `tune`, keep a word whole everywhere, or cut one into the given parts.

        The result is a frequency that asks `add_word` to join or to split.
        """
        parts = [segment] if isinstance(segment, str | bytes) else segment
        texts = [text for text in map(decode, parts) if text]
        if len(texts) > 1:
            if tune:
                self.vocabulary.divide(texts)
            return 0
        word = "".join(texts)
        frequency = self.get_FREQ(word) or 1
        if tune:
            self.vocabulary.add([make_entry((word, frequency, "@force"), "segment")])
        return frequency

    def get_FREQ(self, k: str, d: Any = None) -> Any:
        """The frequency that a word was given. The model keeps none, so its words count as 1."""
        if entry := self.vocabulary.get(k):
            return 0 if entry.effect == Effect.SPLIT else entry.frequency or 1
        return 1 if "\n" not in k and in_lexicon(plain_engine().model, [k])[0] else d

    def set_dictionary(self, dictionary_path: StrPath) -> NoReturn:
        raise UnsupportedError(
            "irseg's lexicon is part of its model, and reads Traditional Chinese too. Remove this "
            f"dictionary, or add its words with load_userdict({os.fspath(dictionary_path)!r})"
        )

    def get_dict_file(self) -> NoReturn:
        raise UnsupportedError("irseg's lexicon is part of its model, and has no file of its own")

    def get_DAG(self, sentence: str) -> NoReturn:
        raise UnsupportedError("irseg builds no DAG. cut(cut_all=True) lists every known word")

    def calc(self, sentence: str, DAG: object, route: object) -> NoReturn:
        raise UnsupportedError("irseg builds no DAG. tokenize gives the words that it chooses")


def _numbered(lines: Iterable[Text], name: str) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(lines, 1):
        try:
            text = line.decode() if isinstance(line, bytes) else line
        except UnicodeDecodeError:
            raise wrong_encoding(name, "utf-8", number) from None
        yield number, text.removeprefix("\ufeff").rstrip("\r\n")


dt = Tokenizer()
