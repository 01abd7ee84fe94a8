"""The cost of a 500,000-word user dictionary, and of adding words one at a time."""

import random
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from benchmarks.peers import jieba_words
from benchmarks.report import Finding
from benchmarks.texts import PAGE, PARAGRAPH, QUERY, Texts
from benchmarks.timing import interleave
from irseg import Engine
from irseg.jieba import Tokenizer
from irseg.userdata.wordlist import read_word_list

WORDS = 500_000
ADDED = 10_000
LOADS = 3
CHARACTERS_PER_ROUND = 90_000


def run(data: Path) -> Iterator[Finding]:
    texts = Texts(data)
    with TemporaryDirectory() as folder:
        path = Path(folder, "words.txt")
        lines = _lines()
        path.write_text("".join(lines), encoding="utf-8")
        listed = Engine(user_dicts=[path])  # This also loads the kernels.
        seconds = median(_load_seconds([path]) - _load_seconds([]) for _ in range(LOADS))
    yield Finding("Loading", seconds, " s", at_most=3)
    yield from _adding([line.split()[0] for line in lines[-ADDED:]])
    contenders = {"plain": Engine().cut, "listed": listed.cut}
    for size in PAGE, PARAGRAPH, QUERY:
        timings = interleave(contenders, texts.batches(size, CHARACTERS_PER_ROUND // size))
        yield Finding(
            f"Throughput lost at {size:,} characters",
            100 * (1 - timings.ratio("plain", "listed")),
            "%",
            at_most=25,
            detail=f"share kept: {timings.spread('plain', 'listed')}",
        )


def _adding(words: list[str]) -> Iterator[Finding]:
    tokenizer = Tokenizer()
    tokenizer.initialize()
    start = perf_counter()
    for word in words:
        tokenizer.add_word(word)
    tokenizer.initialize()
    yield Finding(f"{ADDED:,} calls of add_word, compiled", perf_counter() - start, " s", at_most=1)
    start, some = perf_counter(), words[::50]
    for word in some:
        tokenizer.add_word(word)
        tokenizer.lcut(word)
    yield Finding("One more add_word and a cut", 1000 * (perf_counter() - start) / len(some), " ms")


def _lines() -> list[str]:
    """jieba's own list, and compounds of its words that share their prefixes as real terms do."""
    entries = list(read_word_list(jieba_words()))
    lines = {entry.word: f"{entry.word} {entry.frequency} {entry.tag}\n" for entry in entries}
    parts = [entry for entry in entries if len(entry.word) > 1]
    weights = list(accumulate(entry.frequency or 0 for entry in parts))
    chance = random.Random(0)
    while len(lines) < WORDS:
        word = "".join(entry.word for entry in chance.choices(parts, cum_weights=weights, k=2))
        lines.setdefault(word, f"{word} 3 nz\n")
    return list(lines.values())


def _load_seconds(paths: list[Path]) -> float:
    start = perf_counter()
    Engine(user_dicts=paths)
    return perf_counter() - start
