"""Parts of speech, as `jieba.posseg` gives them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from irseg.jieba import modes, tokenizer
from irseg.jieba.tokenizer import Text, Tokenizer, decode, refuse_paddle
from irseg.jieba.vocabulary import Snapshot, fold

# jieba follows Peking University's tags as the model does, except for these.
_RENAMED = {"w": "x", "nx": "eng"}
_PARTICLES = {"的": "uj", "了": "ul", "着": "uz", "过": "ug", "地": "uv", "得": "ud"}


@dataclass(order=True, unsafe_hash=True)
class pair:
    word: str
    flag: str

    def __iter__(self) -> Iterator[str]:
        return iter((self.word, self.flag))

    def __repr__(self) -> str:
        return f"pair{(*self,)}"

    def __str__(self) -> str:
        return "/".join(self)

    def encode(self, arg: str) -> bytes:
        return str(self).encode(arg)


class POSTokenizer:
    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer or Tokenizer()

    def __repr__(self) -> str:
        return f"<POSTokenizer tokenizer={self.tokenizer!r}>"

    def __getattr__(self, name: str) -> Any:
        """Words are added and removed as on the tokenizer."""
        if name == "tokenizer":  # not yet unpickled
            raise AttributeError(name)
        return getattr(self.tokenizer, name)

    def cut(self, sentence: Text, HMM: bool = True) -> Iterator[pair]:
        yield from self.lcut(sentence, HMM)

    def lcut(self, sentence: Text, HMM: bool = True) -> list[pair]:
        text = decode(sentence)
        return tagged(self.tokenizer.vocabulary.snapshot(text), text, HMM)


def flags_for(tag: str) -> set[str]:
    """What a word with one of the engine's tags can be flagged as."""
    return {tag, _RENAMED.get(tag, tag), *(_PARTICLES.values() if tag == "u" else ())}


def tagged(snapshot: Snapshot, text: str, new_words: bool = True) -> list[pair]:
    """The tokens of `cut`. A piece of one of the engine's words is tagged by itself."""
    found = snapshot.engine.segment(text, offsets=True, tags=True)
    tags = dict(zip(zip(found["starts"], found["ends"], strict=True), found["tags"], strict=True))
    folded, pairs = fold(text), []
    for span in modes.spans_of(map(len, modes.accurate(snapshot, text, new_words))):
        word, key = text[span[0] : span[1]], folded[span[0] : span[1]]
        if (entry := snapshot.entries.get(key)) and entry.tag:
            flag = entry.tag
        elif word.isascii() and word.isalnum() and not word.isdecimal():
            flag = "eng"
        else:
            flag = tags.get(span) or ["x", *snapshot.engine.segment(word, tags=True)["tags"]][-1]
            flag = _PARTICLES.get(key, flag) if flag == "u" else _RENAMED.get(flag, flag)
        pairs.append(pair(word, flag))
    return pairs


class _Functions(POSTokenizer):
    """The module's functions are methods, so that they take the added words to other processes."""

    def cut(self, sentence: Text, HMM: bool = True, use_paddle: bool = False) -> Iterator[pair]:
        yield from self.lcut(sentence, HMM, use_paddle)

    def lcut(self, sentence: Text, HMM: bool = True, use_paddle: bool = False) -> list[pair]:
        refuse_paddle(use_paddle)
        return super().lcut(sentence, HMM)


dt, _functions = POSTokenizer(tokenizer.dt), _Functions(tokenizer.dt)
cut, lcut, initialize = _functions.cut, _functions.lcut, tokenizer.dt.initialize
