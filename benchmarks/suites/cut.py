"""Speed from `str` to `list[str]` in one thread, as a multiple of rjieba's."""

from collections.abc import Iterator
from pathlib import Path
from statistics import mean

from benchmarks.peers import segmenters
from benchmarks.report import Finding
from benchmarks.texts import PAGE, PARAGRAPH, QUERY, Texts
from benchmarks.timing import interleave

TARGETS = {PAGE: 2.0, PARAGRAPH: 1.4, QUERY: 1.0}
CHARACTERS_PER_ROUND = 90_000  # Milliseconds for the fastest contender, so far above timer noise.


def run(data: Path) -> Iterator[Finding]:
    texts = Texts(data)
    contenders = segmenters()
    for size, target in TARGETS.items():
        batches = texts.batches(size, CHARACTERS_PER_ROUND // size)
        timings = interleave(contenders, batches)
        megabytes = mean(len(text.encode()) for batch in batches for text in batch) / 1e6
        rates = ", ".join(f"{name} {megabytes / timings.seconds(name):.1f}" for name in contenders)
        yield Finding(
            f"{size:,} characters",
            timings.ratio("rjieba", "irseg"),
            "x",
            at_least=target,
            detail=f"MB/s: {rates}; {timings.spread('rjieba', 'irseg')}",
        )
