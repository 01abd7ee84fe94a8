"""Speed of `highlight` as a multiple of fuzzysearch's, and its growth with the document."""

import random
import tracemalloc
from collections.abc import Callable, Iterator
from html import escape
from pathlib import Path

from fuzzysearch import find_near_matches

from benchmarks.report import Finding
from benchmarks.texts import PAGE, Texts
from benchmarks.timing import interleave
from irseg import Engine

QUERY_CHARACTERS = 8
PEER_DISTANCE = 3
MAX_EDITS = 2
ABSENT_SHARE = 0.25
PAGES_PER_ROUND = 40

# Past the size up to which the engine reuses its buffers, so that both sizes allocate their own.
DOCUMENT = 100_000
GROWTH = 10
GROWTH_ROUNDS = 5
# Ten times the work, and half as much again for outgrowing the CPU's caches.
LINEAR = 15
SNIPPETS = 3
REPEATED_WORD = "数据库"


def run(data: Path) -> Iterator[Finding]:
    texts, engine = Texts(data), Engine()
    yield _speed(engine, texts.batches(PAGE, PAGES_PER_ROUND))
    ordinary = "".join(texts.batches(PAGE, DOCUMENT // PAGE)[0])
    all_hits = (f"{REPEATED_WORD}，" * 24 + "\n") * (DOCUMENT // 97)
    for kind, text, query in (
        ("ordinary", ordinary, _query_from(ordinary, random.Random(0))),
        ("all hits", all_hits, REPEATED_WORD),
    ):
        page = "".join(f"<p><b>{escape(s[:2])}</b>{escape(s[2:])}</p>" for s in text.splitlines())
        yield from _growth(engine, f"{kind}, plain", text, query, html=False)
        yield from _growth(engine, f"{kind}, HTML", page, query, html=True)


def _speed(engine: Engine, batches: list[list[str]]) -> Finding:
    chance = random.Random(0)
    pages = [page for batch in batches for page in batch]

    def sample(page: str) -> str:
        """A timer passes one string, so the query travels in front of its page."""
        origin = chance.choice(pages) if chance.random() < ABSENT_SHARE else page
        return _query_from(origin, chance) + page

    size = QUERY_CHARACTERS
    timings = interleave(
        {
            "irseg": lambda s: engine.highlight(s[size:], s[:size]),
            "fuzzysearch": lambda s: find_near_matches(
                s[:size], s[size:], max_l_dist=PEER_DISTANCE
            ),
        },
        [list(map(sample, batch)) for batch in batches],
    )
    times = ", ".join(f"{name} {1e6 * timings.seconds(name):.0f}" for name in timings.rounds)
    return Finding(
        f"{PAGE:,} characters, a query of {size}",
        timings.ratio("fuzzysearch", "irseg"),
        "x",
        at_least=15,
        detail=f"microseconds: {times}; {timings.spread('fuzzysearch', 'irseg')}",
    )


def _query_from(text: str, chance: random.Random) -> str:
    """Take a slice of the text, and substitute, insert or delete up to `MAX_EDITS` characters."""
    start = chance.randrange(len(text) - QUERY_CHARACTERS - MAX_EDITS)
    query = text[start : start + QUERY_CHARACTERS + MAX_EDITS]
    for _ in range(chance.randint(0, MAX_EDITS)):
        at = chance.randrange(QUERY_CHARACTERS)
        removed, inserted = chance.choice([(1, 1), (0, 1), (1, 0)])
        query = query[:at] + inserted * chance.choice(text) + query[at + removed :]
    return query[:QUERY_CHARACTERS]


def _growth(engine: Engine, name: str, text: str, query: str, html: bool) -> Iterator[Finding]:
    def highlighting(document: str) -> Callable[[str], object]:
        return lambda asked: engine.highlight(document, asked, html=html, snippets=SNIPPETS)

    sizes = {"small": highlighting(text), "large": highlighting(text * GROWTH)}
    timings = interleave(sizes, [[query]] * (1 + GROWTH_ROUNDS))
    yield Finding(
        f"Time at {GROWTH}x: {name}",
        timings.ratio("large", "small"),
        "x",
        at_most=LINEAR,
        detail=" and ".join(f"{1e3 * timings.seconds(size):.1f}" for size in sizes) + " ms",
    )
    small, large = (_peak_bytes(call, query) for call in sizes.values())
    yield Finding(
        f"Peak memory at {GROWTH}x: {name}",
        large / small,
        "x",
        at_most=LINEAR,
        detail=f"{small / 1e6:.1f} and {large / 1e6:.1f} MB",
    )


def _peak_bytes(call: Callable[[str], object], query: str) -> int:
    tracemalloc.start()
    try:
        call(query)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
