"""What `rank` costs beside `analyze`."""

import random
from collections.abc import Iterator
from pathlib import Path

from benchmarks.indexes import collections
from benchmarks.report import Finding
from benchmarks.timing import interleave
from irseg import Engine
from irseg.evaluation.bm25 import Index as Bm25

CANDIDATES, CHARACTERS, ROUNDS, QUERIES = 30, 130, 21, 20


def run(data: Path) -> Iterator[Finding]:
    """Every query is new, and has its real candidates, which are full of its words."""
    engine, candidates = Engine(), {}
    for collection in collections(data, ROUNDS * QUERIES):
        texts = [x[:CHARACTERS] for _, x in collection.documents() if len(x) >= CHARACTERS]
        index = Bm25(map(engine.analyze, texts))
        for query in collection.queries.values():
            if len(best := index.top(engine.plan(query, match="any"), CANDIDATES)) == CANDIDATES:
                candidates[query] = [texts[number] for number, _ in best]
    queries = random.Random(0).sample([*candidates], ROUNDS * QUERIES)
    timings = interleave(
        {
            "rank": lambda query: engine.rank(query, candidates[query]),
            "analyze": lambda query: engine.analyze(texts=candidates[query]),
        },
        [queries[at::ROUNDS] for at in range(ROUNDS)],
    )
    name = f"{CANDIDATES} texts of {CHARACTERS} characters, against analyze"
    detail = f"{timings.seconds('rank') * 1000:.1f} ms; {timings.spread('rank', 'analyze')}"
    yield Finding(name, timings.ratio("rank", "analyze"), "x", at_most=3, detail=detail)
