"""Speed of `analyze` and `expand` at the granularity `full`, as a multiple of the peer's."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean

import rjieba

from benchmarks.peers import quiet_jieba
from benchmarks.report import Finding
from benchmarks.texts import PAGE, Texts
from benchmarks.timing import Timings, interleave
from irseg import Engine

QUERY_CHARACTERS = 10
# Each takes milliseconds, far above timer noise.
PAGES_PER_ROUND = 15
QUERIES_PER_ROUND = 500


def run(data: Path) -> Iterator[Finding]:
    texts, engine = Texts(data), Engine()
    yield _analysis(engine, texts.batches(PAGE, PAGES_PER_ROUND))
    yield _expansion(engine, texts.batches(QUERY_CHARACTERS, QUERIES_PER_ROUND))


def _analysis(engine: Engine, batches: list[list[str]]) -> Finding:
    tokenize = partial(rjieba.tokenize, mode="search")
    per_page = interleave({"irseg": engine.analyze, "rjieba": tokenize}, batches)
    terms = {
        "irseg": [mean(len(engine.analyze(page)["terms"]) for page in b) for b in batches[1:]],
        "rjieba": [mean(len(tokenize(page)) for page in b) for b in batches[1:]],
    }
    per_term = Timings(
        {
            name: [seconds / count for seconds, count in zip(rounds, terms[name], strict=True)]
            for name, rounds in per_page.rounds.items()
        }
    )
    rates = ", ".join(
        f"{name} {1e-6 / per_term.seconds(name):.1f} ({mean(counts):,.0f} a page)"
        for name, counts in terms.items()
    )
    return Finding(
        f"analyze, terms per second on {PAGE:,} characters",
        per_term.ratio("rjieba", "irseg"),
        "x",
        at_least=2,
        detail=f"million terms/s: {rates}; {per_term.spread('rjieba', 'irseg')}",
    )


def _expansion(engine: Engine, batches: list[list[str]]) -> Finding:
    timings = interleave({"irseg": engine.expand, "jieba": quiet_jieba().lcut_for_search}, batches)
    times = ", ".join(f"{name} {1e6 * timings.seconds(name):.1f}" for name in timings.rounds)
    return Finding(
        f"expand, {QUERY_CHARACTERS} characters",
        timings.ratio("jieba", "irseg"),
        "x",
        at_least=1,
        detail=f"microseconds: {times}; {timings.spread('jieba', 'irseg')}",
    )
