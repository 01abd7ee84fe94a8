"""The first pass: count the engine's words, and the runs of them that could be one word."""

import heapq
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import TypeVar

Pieces = tuple[str, ...]
Key = TypeVar("Key")

HAN = "\u3400-\u4dbf\u4e00-\u9fff\U00020000-\U0003ffff"

# In characters. Longer runs of known words are phrases, whereas a foreign name can be this long.
MAX_RUN = 5
MAX_WORD = 8
# A table that outgrows this keeps its commoner half, which bounds memory.
MAX_TABLE = 400_000

# No new word holds one of these as a piece of its own.
_FUNCTION_CHARACTERS = (
    "的了着过是在有和与及或而且但也都就还又再才很太更最不没未别把被让给对从向往于以为因由比当"
    "我你您他她它这那哪谁啥其此该每各某之所等们吗呢吧啊呀哦嘛么会能要想说到去来用将已"
    "上下里中内外前后时得地请较个些件句次位种条项"
)
_FUNCTION_COMPOUNDS = (
    "我们 你们 他们 她们 它们 自己 大家 这个 那个 这些 那些 这样 那样 这种 什么 怎么 如何 为什么 "
    "因为 所以 但是 如果 虽然 而且 或者 以及 对于 关于 通过 由于 可以 可能 应该 需要 没有 不是 "
    "就是 还是 是否 已经 正在 非常 比较 一个 一些 一下 进行 以后 之后 之前 以上 以下 时候"
)
FUNCTION_WORDS = frozenset([*_FUNCTION_CHARACTERS, *_FUNCTION_COMPOUNDS.split()])
# These do not begin or end a new word even where the engine has joined them to it.
_PARTICLES = "的了是吗呢吧啊这我你们"

_CHINESE = re.compile(f"[{HAN}]+")
_QUANTITY = re.compile("[第几半零一二两三四五六七八九十百千万亿]+.?|[几两].*|.*分之.*")


class Proposals:
    """Counts over folded text."""

    def __init__(self) -> None:
        self.words: Counter[str] = Counter()
        self.runs: Counter[Pieces] = Counter()

    def add(self, words: Sequence[str]) -> None:
        """Take consecutive words of the text."""
        usable = {word for word in set(words) if len(word) <= MAX_WORD and _CHINESE.fullmatch(word)}
        self.words.update(filter(usable.__contains__, words))
        self.runs.update(_runs(words, usable - FUNCTION_WORDS))
        _prune(self.words)
        _prune(self.runs)

    def candidates(self, min_count: int) -> dict[str, Counter[Pieces]]:
        """Each string that is common enough, with how often it was cut in each way."""
        readings = dict(self.runs)
        readings.update({(word,): count for word, count in self.words.items() if len(word) > 1})
        totals: Counter[str] = Counter()
        for pieces, count in readings.items():
            totals["".join(pieces)] += count
        found: dict[str, Counter[Pieces]] = {}
        for pieces, count in readings.items():
            word = "".join(pieces)
            if totals[word] >= min_count and _could_be_a_word(word):
                found.setdefault(word, Counter())[pieces] = count
        return found

    def character_freedom(self) -> dict[str, float]:
        """Each character's P(S): the share of its uses in which it is a word by itself."""
        uses: Counter[str] = Counter()
        for word, count in self.words.items():
            for character in word:
                uses[character] += count
        return {character: self.words[character] / count for character, count in uses.items()}


def _runs(words: Sequence[str], usable: set[str]) -> Iterator[Pieces]:
    run: Pieces = ()
    length = 0
    for word in words:
        if word not in usable:
            run, length = (), 0
            continue
        run, length = (*run, word), length + len(word)
        while length > MAX_RUN:
            run, length = run[1:], length - len(run[0])
        for first in range(len(run) - 1):
            yield run[first:]


def _could_be_a_word(word: str) -> bool:
    return not (word[0] in _PARTICLES or word[-1] in _PARTICLES or _QUANTITY.fullmatch(word))


def _prune(counts: Counter[Key]) -> None:
    if len(counts) > MAX_TABLE:
        for key in heapq.nsmallest(len(counts) - MAX_TABLE // 2, counts, key=counts.__getitem__):
            del counts[key]
