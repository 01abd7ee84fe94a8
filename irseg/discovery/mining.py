"""Judging candidates. A listed new word is always forced, so a doubtful one is left out."""

import heapq
import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from statistics import geometric_mean
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np
from tqdm import tqdm

from irseg.discovery.contexts import Context, Contexts
from irseg.discovery.proposals import Pieces, Proposals
from irseg.engine import Engine
from irseg.model.lexicon import in_lexicon

# With fewer uses, cohesion and variety are chance.
MIN_COUNT = 5
# Copies of one sentence, such as a page's footer, are one piece of evidence.
MIN_SETTINGS = 3
# A word's pieces must owe it about half of their uses.
MIN_COHESION = 0.5
# Chinese makes words with suffixes. A free word at the front is mostly a verb or a modifier.
MIN_FIRST_SHARE = 0.3
# Known words often meet without making a new one, so they must hardly occur apart.
MIN_COMPOUND_COHESION = 0.85
# No one character may stand beside a word in over two thirds of its uses.
MIN_VARIETY = 1 / 3
# The engine glues a new word to a neighbour now and then, but must mostly cut at both its ends.
MIN_ALIGNMENT = 0.5
# The share of a word's uses in which forcing it may break a known word.
MAX_CLASHES = 0.15
# A candidate that owes this share of its uses to a longer one is a fragment of it.
FRAGMENT_SHARE = 0.5

# These two bound the second pass's memory, and the text held at once.
MAX_CANDIDATES = 100_000
BLOCK_CHARACTERS = 1 << 16

# Stands in for white space, which the engine would drop although no word crosses it.
_GAP = "|"


class NewWord(NamedTuple):
    word: str
    frequency: int
    score: float


def discover(
    engine: Engine,
    text: Iterable[str],
    *,
    known: Iterable[str] = (),
    min_count: int = MIN_COUNT,
    progress: bool = False,
) -> list[NewWord]:
    """The new words of a text, best first. `text` is its parts, with their line ends.

    The text is read once, and kept in a temporary file for the second pass.
    """
    fold = engine.model.alphabet.fold_text
    listed = set(fold("\n".join(known)).split("\n"))
    bar = partial(tqdm, unit=" characters", unit_scale=True, disable=not progress)
    with TemporaryFile("w+", encoding="utf-8", errors="surrogatepass", newline="") as copy:
        total = 0
        with bar(desc="reading") as reading:
            for part in text:
                total += copy.write(part)
                reading.update(len(part))
        proposals = Proposals()
        for block in _blocks(copy, bar(desc="proposing", total=total)):
            proposals.add(_cut(engine, fold(block)))
        cohesive = _cohesive(engine, proposals, min_count)
        contexts = Contexts(cohesive)
        for block in _blocks(copy, bar(desc="checking", total=total)):
            folded = fold(block)
            contexts.add(block, folded, _inside_known_words(engine, folded))
    accepted = {}
    for word, (count, cohesion) in cohesive.items():
        if _stands_alone(context := contexts.of[word], count, min_count):
            uses = context.count - context.clashes
            score = cohesion * context.variety * math.log1p(uses)
            accepted[word] = NewWord(context.spelling, uses, score)
    unwanted = listed | set(_fragments(accepted))
    found = [new for word, new in accepted.items() if word not in unwanted]
    return sorted(found, key=lambda new: (-new.score, new.word))


def _blocks(file: IO[str], bar: "tqdm[object]") -> Iterator[str]:
    """Read from the start, in blocks that end with a line unless it is very long."""
    file.seek(0)
    with bar:
        while block := file.read(BLOCK_CHARACTERS) + file.readline(BLOCK_CHARACTERS):
            yield block
            bar.update(len(block))


def _cut(engine: Engine, text: str) -> list[str]:
    """Words whose lengths add up to the text's."""
    return engine.cut(re.sub(r"\s", _GAP, text))


def _inside_known_words(engine: Engine, text: str) -> bytes:
    words = _cut(engine, text)
    lengths = np.fromiter(map(len, words), int)
    inside = np.repeat(in_lexicon(engine.model, words), lengths)
    inside[np.cumsum(lengths) - lengths] = False
    return inside.tobytes().ljust(len(text) + 1, b"\0")


def _cohesive(engine: Engine, proposals: Proposals, min_count: int) -> dict[str, tuple[int, float]]:
    """The count and cohesion of each candidate that is new and whose pieces belong together."""
    candidates = proposals.candidates(min_count)
    freedom = proposals.character_freedom()
    kept = {}
    for word, is_known in zip(candidates, in_lexicon(engine.model, list(candidates)), strict=True):
        readings = candidates[word]
        if not is_known and (cohesion := _cohesion(readings, proposals.words, freedom)):
            kept[word] = readings.total(), cohesion
    return dict(heapq.nlargest(MAX_CANDIDATES, kept.items(), key=lambda item: item[1]))


def _cohesion(
    readings: Counter[Pieces], words: Counter[str], freedom: Mapping[str, float]
) -> float:
    """From 0 to 1, and 0 if too low. Each time that the engine emitted the word whole counts 1."""
    count = readings.total()
    total = 0.0
    for pieces, uses in readings.items():
        shares = [count / max(count, words[piece]) for piece in pieces]
        is_compound = min(map(len, pieces)) > 1
        if len(pieces) == 1:
            total += uses
        elif is_compound:
            total += uses * min(shares) * (min(shares) >= MIN_COMPOUND_COHESION)
        elif shares[0] >= MIN_FIRST_SHARE:
            # A character that is seldom a word by itself is likely to be a stranded part of one.
            total += uses * geometric_mean(
                share ** (0.5 + freedom.get(piece, 1) / 2)
                for share, piece in zip(shares, pieces, strict=True)
            )
    return total / count if total / count >= MIN_COHESION else 0


def _stands_alone(context: Context, count: int, min_count: int) -> bool:
    return (
        len(context.settings) >= min(MIN_SETTINGS, min_count, count)
        and count >= MIN_ALIGNMENT * context.count > 0
        and context.clashes <= MAX_CLASHES * context.count
        and context.variety >= MIN_VARIETY
    )


def _fragments(accepted: Mapping[str, NewWord]) -> Iterator[str]:
    for word, longer in accepted.items():
        for start in range(len(word) - 1):
            for end in range(start + 2, len(word) + 1):
                part = word[start:end]
                shorter = accepted.get(part) if part != word else None
                if shorter and longer.frequency >= FRAGMENT_SHARE * shorter.frequency:
                    yield part
