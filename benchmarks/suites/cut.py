"""Speed from `str` to `list[str]` in one thread, as a multiple of rjieba's."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path

from benchmarks.peers import segmenters
from benchmarks.report import Finding
from benchmarks.texts import PAGE, PARAGRAPH, QUERY, Texts, mean_megabytes
from benchmarks.timing import interleave
from irseg import Engine

TARGETS = {PAGE: 2.5, PARAGRAPH: 2.0, QUERY: 1.3}
OFFSETS_TARGET = 5.0
CHARACTERS_PER_ROUND = 90_000  # Milliseconds for the fastest contender, so far above timer noise.


def run(data: Path) -> Iterator[Finding]:
    texts, contenders = Texts(data), segmenters()
    for size, target in TARGETS.items():
        yield _race(f"{size:,} characters", contenders, texts, size, target)
    offsets = partial(Engine().segment, words=False, packed=True)
    pair: dict[str, Callable[[str], object]] = {"irseg": offsets, "rjieba": contenders["rjieba"]}
    yield _race(f"{PAGE:,} characters, offsets only", pair, texts, PAGE, OFFSETS_TARGET)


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
