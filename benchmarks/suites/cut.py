"""Speed from `str` to `list[str]` in one thread, as a multiple of rjieba's."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import rjieba

from benchmarks.peers import segmenters
from benchmarks.report import Finding
from benchmarks.texts import PAGE, QUERY, Texts, mean_megabytes
from benchmarks.timing import interleave, mean_call
from irseg import Engine

SENTENCE = 50
TARGETS = {PAGE: 3.2, SENTENCE: 2.4, QUERY: 2.0}
OFFSETS_TARGET, BATCH_TARGET = 5.5, 3
BATCH_TEXTS = 10_000
CHARACTERS_PER_ROUND = 90_000  # Milliseconds for the fastest contender, so far above timer noise.


def run(data: Path) -> Iterator[Finding]:
    texts, contenders = Texts(data), segmenters()
    for size, target in TARGETS.items():
        yield _race(f"{size:,} characters", contenders, texts, size, target)
    offsets = partial(Engine().segment, words=False, packed=True)
    pair: dict[str, Callable[[str], object]] = {"irseg": offsets, "rjieba": contenders["rjieba"]}
    yield _race(f"{PAGE:,} characters, offsets only", pair, texts, PAGE, OFFSETS_TARGET)
    yield from _batches(texts)


def _batches(texts: Texts) -> Iterator[Finding]:
    engine = Engine()
    contenders: dict[str, Callable[[Any], object]] = {
        "irseg": lambda batch: engine.segment(texts=batch),
        "rjieba": lambda batch: [rjieba.cut(text) for text in batch],
    }
    for size in SENTENCE, QUERY:
        timings = interleave(
            contenders, texts.batches(size, BATCH_TEXTS), lambda f, b: mean_call(f, [b])
        )
        ratio, spread = timings.ratio("rjieba", "irseg"), timings.spread("rjieba", "irseg")
        yield Finding(
            f"A batch of {BATCH_TEXTS:,} × {size}", ratio, "x", BATCH_TARGET, detail=spread
        )


def _race(
    label: str,
    contenders: Mapping[str, Callable[[str], object]],
    texts: Texts,
    size: int,
    target: float,
) -> Finding:
    batches = texts.batches(size, CHARACTERS_PER_ROUND // size)
    timings = interleave(contenders, batches)
    megabytes = mean_megabytes(batches)
    rates = ", ".join(f"{name} {megabytes / timings.seconds(name):.1f}" for name in contenders)
    return Finding(
        label,
        timings.ratio("rjieba", "irseg"),
        "x",
        at_least=target,
        detail=f"MB/s: {rates}; {timings.spread('rjieba', 'irseg')}",
    )
