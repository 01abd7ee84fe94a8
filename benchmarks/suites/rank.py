"""What `rank` costs beside `analyze`, and how often a title that is typed in full comes first."""

import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.indexes import collections
from benchmarks.rank_examples import TITLES
from benchmarks.report import Finding
from benchmarks.timing import interleave
from irseg import Engine
from irseg.evaluation.bm25 import Index as Bm25
from irseg.files import read_lines
from irseg_client.engines import Index

CANDIDATES, CHARACTERS, ROUNDS, QUERIES = 30, 130, 21, 20
SHORT_TITLES, LONG_TITLES, TITLE_COUNT = 600, 400, 23_000


def run(data: Path) -> Iterator[Finding]:
    engine = Engine()
    yield _cost(engine, data)
    yield _full_titles(engine, data.parent / "raw")


def _cost(engine: Engine, data: Path) -> Finding:
    """Every query is new, and has its real candidates, which are full of its words."""
    candidates = {}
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
    return Finding(name, timings.ratio("rank", "analyze"), "x", at_most=3, detail=detail)


def _full_titles(engine: Engine, raw: Path) -> Finding:
    """The hard ones are common words, which are added as titles of their own."""
    lines = [x.strip() for name in TITLES for _, x in read_lines(raw / name, "utf-8", "strict")]
    titles = random.Random(0).sample([*dict.fromkeys(lines)], TITLE_COUNT)
    counts = Counter(x for each in titles for x in engine.cut(each) if len(x) > 1 and min(x) > "z")
    typed = [word for word, _ in counts.most_common(SHORT_TITLES)] + titles[:LONG_TITLES]
    with (
        TemporaryDirectory() as folder,
        Index(f"sqlite://{folder}/index", engine, phonetic=True) as index,
    ):
        index.add({"id": title, "body": title} for title in {*titles, *typed})
        firsts = [[hit["id"] for hit in index.search(each, 1)["hits"]] == [each] for each in typed]
    return Finding("A title typed in full comes first", 100 * fmean(firsts), "%", at_least=99.5)
