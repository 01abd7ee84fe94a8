"""The second pass: what stands around each candidate, wherever its characters occur."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from irseg.discovery.proposals import HAN

# Enough to show variety. A neighbour that dominates is all but sure to be among the first.
MAX_REMEMBERED = 16
# The characters on each side that tell a new use of a word from a copied sentence.
CONTEXT = 4

_CHINESE = re.compile(f"[{HAN}]{{2,}}")


@dataclass(slots=True)
class Context:
    spelling: str = ""  # as the text first had it, before folding
    count: int = 0
    clashes: int = 0  # uses in which forcing it would break a known word
    before: Counter[str] = field(default_factory=Counter)
    after: Counter[str] = field(default_factory=Counter)
    settings: set[int] = field(default_factory=set)

    @property
    def variety(self) -> float:
        """The share of uses without the commonest neighbour. It is near 0 for part of a word."""
        return 1 - max([0, *self.before.values(), *self.after.values()]) / self.count


class Contexts:
    def __init__(self, words: Iterable[str]) -> None:
        self.of = {word: Context() for word in words}
        self._lengths: dict[str, set[int]] = {}
        for word in self.of:
            self._lengths.setdefault(word[:2], set()).add(len(word))

    def add(self, text: str, folded: str, inside_known: bytes) -> None:
        """`inside_known` is 1 at each offset, up to the text's length, within a known word."""
        for match in _CHINESE.finditer(folded):
            first, last = match.span()
            for start in range(first, last - 1):
                for length in self._lengths.get(folded[start : start + 2], ()):
                    end = start + length
                    if end > last or not (context := self.of.get(folded[start:end])):
                        continue
                    context.spelling = context.spelling or text[start:end]
                    context.count += 1
                    context.clashes += inside_known[start] | inside_known[end]
                    # Punctuation is a sure boundary, so it is nobody's commonest neighbour.
                    if start > first:
                        _count(context.before, folded[start - 1])
                    if end < last:
                        _count(context.after, folded[end])
                    if len(context.settings) < MAX_REMEMBERED:
                        before = folded[max(0, start - CONTEXT) : start].rpartition("\n")[2]
                        after = folded[end : end + CONTEXT].partition("\n")[0]
                        context.settings.add(hash((before, after)))


def _count(neighbours: Counter[str], character: str) -> None:
    if character in neighbours or len(neighbours) < MAX_REMEMBERED:
        neighbours[character] += 1
