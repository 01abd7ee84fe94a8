"""Finding what people really type: mistakes, pinyin, and whole questions."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from pypinyin import lazy_pinyin

from benchmarks.ranking import read_collections
from benchmarks.report import Finding, Output, Table
from irseg import Engine, InputError
from irseg.evaluation.bm25 import Index
from irseg.evaluation.collection import Collection
from irseg.evaluation.retrieval import measure, read_index
from irseg.files import read_lines

QUESTIONS = "dureader"  # the collection on which strictness is measured
_CHINESE = re.compile("[\u4e00-\u9fff]+")


def run(data: Path) -> Iterator[Output]:
    engine, collections = Engine(), read_collections(data)
    if QUESTIONS not in collections:
        raise InputError(f"{data / 'retrieval'} has no collection called {QUESTIONS}")
    yield typos(engine, data / "typos/qspell.tsv")
    rows = {name: rankings(engine, each) for name, each in collections.items()}
    means = {key: fmean(row[key] for row in rows.values()) for key in rows[QUESTIONS]}
    columns = [*rows.values(), means]
    yield Table(
        [
            ["Measure", *rows, "Mean"],
            *([key, *(f"{column[key]:.1f}" for column in columns)] for key in means),
        ]
    )
    plain, phonetic, characters, pinyin, _, postings = means.values()
    yield Finding("nDCG@10 of pinyin, against characters", 100 * pinyin / characters, "%", 90)
    yield Finding("Mean nDCG@10", plain, at_least=79.4)
    yield Finding("nDCG@10 that phonetic costs", plain - phonetic, at_most=0.3)
    yield Finding("Postings with phonetic, against without", postings, "%", at_most=200)
    yield from strictness(engine, collections[QUESTIONS])


def typos(engine: Engine, path: Path) -> Finding:
    """Each line has a query and its correction, which is the only document."""
    lines = (line.rstrip("\r\n").split("\t") for _, line in read_lines(path) if line.strip())
    pairs = [(typed, meant) for typed, meant in lines if typed != meant]

    def found(phonetic: bool) -> float:
        return 100 * fmean(
            Index([engine.analyze(meant, phonetic=phonetic)])
            .matches(engine.plan(typed, phonetic=phonetic))
            .item()
            for typed, meant in pairs
        )

    name = "Mistyped queries that find their correction under AND"
    detail = f"of {len(pairs):,}; {found(False):.1f}% without phonetic"
    return Finding(name, found(True), "%", at_least=68, detail=detail)


def rankings(engine: Engine, collection: Collection) -> dict[str, float]:
    """In percent. Pinyin is typed with no spaces, for the queries that have Chinese in them."""
    plain, heard = (
        read_index(collection, partial(engine.analyze, phonetic=each)) for each in (False, True)
    )
    chinese = {name: text for name, text in collection.queries.items() if _CHINESE.search(text)}
    pinyin = {
        name: _CHINESE.sub(lambda run: "".join(lazy_pinyin(run[0])), text)
        for name, text in chinese.items()
    }

    def ndcg(queries: dict[str, str], phonetic: bool) -> float:
        judgements = {name: collection.judgements[name] for name in queries}
        asked = replace(collection, queries=queries, judgements=judgements)
        plan = partial(engine.plan, match="any", phonetic=phonetic)
        return 100 * measure(asked, heard if phonetic else plain, plan)["ndcg@10"]

    def tokens(phonetic: bool) -> int:
        made = (engine.tokens(text, phonetic=phonetic) for _, text in collection.documents())
        return sum(len({*f"{x['parts']} {x['words']} {x['sounds']}".split()}) for x in made)

    return {
        "nDCG@10": ndcg(collection.queries, False),
        "With phonetic": ndcg(collection.queries, True),
        "Chinese queries, with phonetic": ndcg(chinese, True),
        "The same, typed as pinyin": ndcg(pinyin, True),
        "Postings with phonetic, %": 100 * heard.bm25.postings / plain.bm25.postings,
        "The same in `tokens`, which adds links, %": 100 * tokens(True) / tokens(False),
    }


def strictness(engine: Engine, collection: Collection) -> Iterator[Finding]:
    index, numbers, _ = read_index(collection, engine.analyze)
    shares, relevant = [], []
    for name, text in collection.queries.items():
        found = index.matches(engine.plan(text, match="most"))
        shares.append(100 * found.mean())
        grades = collection.judgements[name]
        relevant += [
            each in numbers and found[numbers[each]] for each in grades if grades[each] > 0
        ]
    subject = f"most_words on {QUESTIONS}"
    yield Finding(f"{subject}: no hit", 100 * shares.count(0) / len(shares), "%", at_most=3)
    yield Finding(f"{subject}: relevant documents found", 100 * fmean(relevant), "%", at_least=88)
    yield Finding(f"{subject}: median share found", float(np.median(shares)), "%", at_most=1)
