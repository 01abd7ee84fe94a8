"""Finding one title among 23,000, however it is typed, and what each way of typing costs."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

from pypinyin import lazy_pinyin

from benchmarks.indexes import new_name, search_engines
from benchmarks.rank_examples import TITLES
from benchmarks.report import Finding
from benchmarks.timing import interleave
from irseg import Engine
from irseg.files import read_lines
from irseg_client.engines import Index

TITLE_COUNT, LONG_TITLES, ROUNDS = 23_000, 400, 10
WORDS = {2: 300, 3: 150, 4: 150}  # so many of the commonest of each length
COST_TARGET = 2

# How a word's syllables are typed, the hits that count, and the share that is to be among them.
WAYS: dict[str, tuple[Callable[[list[str]], str], int, float]] = {
    "full pinyin": ("".join, 1, 97),
    "initials": (lambda read: "".join(x[0] for x in read), 3, 90),
    "a syllable and initials": (lambda read: read[0] + "".join(x[0] for x in read[1:]), 3, 90),
    "unfinished pinyin": (lambda read: "".join(read[:-1]) + read[-1][:2], 3, 97),
}


def run(data: Path) -> Iterator[Finding]:
    engine, raw = Engine(), data.parent / "raw"
    lines = [x.strip() for name in TITLES for _, x in read_lines(raw / name, "utf-8", "strict")]
    titles = random.Random(0).sample([*dict.fromkeys(lines)], TITLE_COUNT)
    counts = Counter(x for each in titles for x in engine.cut(each) if min(x) > "z" and x.isalpha())
    words = [
        word
        for size, count in WORDS.items()
        for word in [x for x, _ in counts.most_common() if len(x) == size][:count]
    ]
    for number, (name, url, _) in enumerate(search_engines()):
        with Index(url, engine, new_name(), phonetic=True) as index:
            index.add({"id": title, "body": title} for title in dict.fromkeys(titles + words))
            if number == 0:
                yield from _found(index, words, titles[:LONG_TITLES])
            yield from _costs(name, index, [word for word in words if len(word) > 2])


def _found(index: Index, words: list[str], titles: list[str]) -> Iterator[Finding]:
    def share(typed: dict[str, str], top: int, prefix: bool = False) -> float:
        return 100 * fmean(
            title in [hit["id"] for hit in index.search(query, top, prefix=prefix)["hits"]]
            for title, query in typed.items()
        )

    yield Finding("First, typed in full", share({x: x for x in words + titles}, 1), "%", 99.5)
    for way, (typing, top, target) in WAYS.items():
        typed = {word: typing(lazy_pinyin(word)) for word in words if len(word) > 2}
        name = f"{'First' if top == 1 else 'In the top three'} by {way}"
        yield Finding(name, share(typed, top, way.startswith("unfinished")), "%", target)


def _costs(engine: str, index: Index, words: list[str]) -> Iterator[Finding]:
    def search(typed: dict[str, str], word: str) -> object:
        return index.search(typed[word])

    typed = {"characters": {word: word for word in words}}
    for way in "initials", "a syllable and initials":
        typed[way] = {word: WAYS[way][0](lazy_pinyin(word)) for word in words}
    contenders = {way: partial(search, each) for way, each in typed.items()}
    timings = interleave(contenders, [words[at::ROUNDS] for at in range(ROUNDS)])
    for way in [*typed][1:]:
        detail = f"{1000 * timings.seconds(way):.1f} ms"
        ratio = timings.ratio(way, "characters")
        yield Finding(f"{engine}: {way}, against characters", ratio, "x", None, COST_TARGET, detail)
