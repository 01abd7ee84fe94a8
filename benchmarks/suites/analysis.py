"""Speed of `analyze` and `expand` at the granularity `full`, as a multiple of the peer's,
and of the other ways to the same work.
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from html import escape
from itertools import product
from pathlib import Path
from statistics import mean
from typing import Any

import rjieba

from benchmarks.peers import quiet_jieba
from benchmarks.report import Finding
from benchmarks.servers import running
from benchmarks.texts import PAGE, Texts
from benchmarks.timing import Timings, interleave
from irseg import Engine
from irseg_client.streams import MAX_WRITE_CHARACTERS

QUERY_CHARACTERS = 12
# Each takes milliseconds, far above timer noise.
PAGES_PER_ROUND = 15
QUERIES_PER_ROUND = 500
QUERY_TARGETS = 2, 1

DOCUMENT_BYTES = 10_000_000
FILE_QUERIES = 20_000
SLOW_ROUNDS = 4  # The first warms up.


def run(data: Path) -> Iterator[Finding]:
    texts, engine = Texts(data), Engine()
    yield _analysis(engine, texts.batches(PAGE, PAGES_PER_ROUND))
    yield from _queries(engine, texts.batches(QUERY_CHARACTERS, QUERIES_PER_ROUND))
    yield _sound_tokens(engine, texts.batches(PAGE, PAGES_PER_ROUND))
    text = texts.document(DOCUMENT_BYTES)
    page = "".join(f"<p>{escape(line)}</p>\n" for line in text.split("\n"))
    for html, packed in product((False, True), repeat=2):
        yield _long_analysis(engine, page if html else text, html=html, packed=packed)
    yield _commands(texts.batches(QUERY_CHARACTERS, FILE_QUERIES)[0])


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


def _queries(engine: Engine, batches: list[list[str]]) -> Iterator[Finding]:
    contenders: dict[str, Callable[[str], object]] = {
        "jieba": quiet_jieba().lcut_for_search,
        "expand": engine.expand,
        "plan for OpenSearch": partial(engine.plan, dialect="opensearch"),
    }
    timings = interleave(contenders, batches)
    for name, target in zip(list(contenders)[1:], QUERY_TARGETS, strict=True):
        times = ", ".join(f"{each} {1e6 * timings.seconds(each):.1f}" for each in (name, "jieba"))
        detail = f"microseconds: {times}; {timings.spread('jieba', name)}"
        ratio = timings.ratio("jieba", name)
        yield Finding(f"{name}, {QUERY_CHARACTERS} characters", ratio, "x", target, detail=detail)


def _sound_tokens(engine: Engine, batches: list[list[str]]) -> Finding:
    contenders = {
        name: partial(getattr(engine, name), phonetic=True) for name in ("tokens", "analyze")
    }
    return _time_over(f"phonetic, {PAGE:,} characters", interleave(contenders, batches), 1.5)


def _long_analysis(engine: Engine, text: str, **options: Any) -> Finding:
    def streamed(whole: str) -> object:
        """The results are kept, as one call's are."""
        stream, size = engine.analyze_stream(**options), MAX_WRITE_CHARACTERS
        parts = [stream.write(whole[at : at + size]) for at in range(0, len(whole), size)]
        return [*parts, stream.close()]

    contenders: dict[str, Callable[[str], object]] = {
        "analyze": partial(engine.analyze, **options),
        "a stream": streamed,
    }
    case = ", ".join([f"{DOCUMENT_BYTES / 1e6:g} MB", *filter(options.get, options)])
    return _time_over(case, interleave(contenders, [[text]] * SLOW_ROUNDS), 1.2)


def _commands(queries: list[str]) -> Finding:
    def expanding(name: str, *arguments: str) -> Callable[[str], object]:
        line = [str(Path(sys.executable).with_name(name)), "expand", *arguments]
        return lambda lines: subprocess.run(
            line, input=lines.encode(), stdout=subprocess.DEVNULL, check=True
        )

    lines = "".join(query.replace("\n", " ") + "\n" for query in queries)
    with running("irseg") as daemon:
        contenders = {
            "irsegctl": expanding("irsegctl", "--endpoint", daemon.endpoint),
            "irseg": expanding("irseg"),
        }
        timings = interleave(contenders, [[lines]] * SLOW_ROUNDS)
    return _time_over(f"expand, {len(queries):,} lines", timings, 1.2)


def _time_over(case: str, timings: Timings, at_most: float) -> Finding:
    above, below = timings.rounds
    times = ", ".join(f"{name} {1e3 * timings.seconds(name):,.2f}" for name in timings.rounds)
    return Finding(
        f"Time of {above} over {below}: {case}",
        timings.ratio(above, below),
        "x",
        at_most=at_most,
        detail=f"ms: {times}",
    )
