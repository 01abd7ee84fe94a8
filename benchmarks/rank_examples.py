"""Queries with their candidates and grades, as `rank` sees them."""

import random
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from irseg import Engine
from irseg.evaluation.bm25 import Index
from irseg.evaluation.collection import Collection
from irseg.evaluation.retrieval import Indexed, InMemory
from irseg.files import read_lines
from irseg.jit import Array
from irseg.operations.rank import Rank
from irseg.ranking.model import features
from irseg.runtime.jobs import run_through
from irseg_protocol.results import Ranking
from irseg_protocol.stages import search

TITLES = "paper-titles.txt", "queries.txt"  # in the folder `raw`, beside the data
_MADE_QUERIES = 2000  # titles that are tried


class Example(NamedTuple):
    features: Array  # a row for each candidate
    shares: Array  # of the query, in each
    grades: Array
    ideal: list[int]  # the grades of all that is relevant, the highest first
    full: int  # So many of the first have all the words.


def of_collection(engine: Engine, collection: Collection) -> list[Example]:
    texts = dict(collection.documents())
    numbers = {name: number for number, name in enumerate(texts)}
    queries = [
        (query, {numbers[x]: grade for x, grade in collection.judgements[name].items()})
        for name, query in collection.queries.items()
    ]
    return _examples(engine, [*texts.values()], queries)


def of_titles(engine: Engine, path: Path) -> list[Example]:
    titles = [*dict.fromkeys(line.strip() for _, line in read_lines(path, "utf-8", "strict"))]
    return _examples(engine, titles, [*_made_queries(engine, titles)])


def _made_queries(engine: Engine, titles: list[str]) -> Iterator[tuple[str, dict[int, int]]]:
    """Words that someone recalls of a title, a phrase of it, or a short form of a name in it."""
    chance = random.Random(0)
    cuts = [engine.cut(title, punctuation=False) for title in titles]
    vocabulary = {word for words in cuts for word in words}
    for number in chance.sample(range(len(titles)), _MADE_QUERIES):
        words, kind = [word for word in cuts[number] if len(word) > 1], chance.random()
        if len(words) < 3:
            continue
        if kind < 0.5:  # They are not always in order, and one may be wrong.
            places = chance.sample(range(len(words)), chance.randint(2, min(4, len(words) - 1)))
            recalled = [words[at] for at in (sorted(places) if chance.random() < 0.7 else places)]
            wrong = max(chance.choice(cuts), key=len, default="") if chance.random() < 0.4 else ""
            yield "".join(recalled) + wrong, {number: 1}
            continue
        start = chance.randrange(len(cuts[number]) - 1)
        query = meant = "".join(cuts[number][start : start + chance.randint(2, 3)])
        names = [x for x in words if len(x) == 4 and min(x) > "z" and x[::2] not in vocabulary]
        if names:
            query, meant = names[0][::2], names[0]
        if holders := {n: 1 for n, title in enumerate(titles) if meant in title}:
            yield query, holders


def _examples(
    engine: Engine, texts: list[str], queries: list[tuple[str, dict[int, int]]]
) -> list[Example]:
    index, job = Index(map(engine.analyze, texts)), engine.prepare("rank", {})
    assert isinstance(job, Rank)
    examples, none = [], np.zeros(0)
    by_number = Indexed(index, {}, [*map(str, range(len(texts)))])  # so that `note` gets numbers

    def note(
        grades: Mapping[int, int], query: str, names: list[str], scores: list[float], keep: int
    ) -> Ranking:
        numbers = [*map(int, names)]
        reading = run_through(job.read(query, [[texts[number]] for number in numbers]))
        found = np.array([grades.get(number, 0) for number in numbers])
        ideal = sorted(grades.values(), reverse=True)
        examples.append(Example(*features(reading, np.array(scores)), found, ideal, keep))
        return {"order": [0], "scores": [1.0]}

    for number, (query, grades) in enumerate(queries):
        stages = InMemory(by_number, query, engine.plan, partial(note, grades))
        search(stages, 1, "close", phonetic=False)
        if len(examples) == number:
            examples.append(Example(none, none, none, [*grades.values()], 0))
    return examples
