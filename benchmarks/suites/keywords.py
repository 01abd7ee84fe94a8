"""Five keywords for each abstract, against its authors' own and beside jieba's."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import jieba.analyse

from benchmarks.peers import quiet_jieba
from benchmarks.report import Finding, Output, Table
from benchmarks.timing import interleave
from irseg import Engine
from irseg.files import read_lines

COUNT, ROUNDS = 5, 10
OURS, THEIRS = "irseg", "jieba, `extract_tags`"

Judged = tuple[set[str], set[str]]  # the keywords found, and the authors' that the text holds


def run(data: Path) -> Iterator[Output]:
    quiet_jieba()
    engine = Engine()
    papers = [json.loads(line) for _, line in read_lines(data / "keywords/csl.jsonl")]
    contenders: dict[str, Callable[[str], list[str]]] = {
        OURS: lambda text: engine.keywords(text, COUNT)["keywords"],
        "irseg, `phrases=False`": lambda text: engine.keywords(text, COUNT, phrases=False)[
            "keywords"
        ],
        THEIRS: lambda text: jieba.analyse.extract_tags(text, COUNT),
    }
    texts = [paper["text"] for paper in papers]
    wanted = [{each for each in paper["keywords"] if each in paper["text"]} for paper in papers]
    judged = {
        name: [(set(find(text)), right) for text, right in zip(texts, wanted, strict=True)]
        for name, find in contenders.items()
    }
    rows = [["", "F1, tuning half", "F1, other half", "F1, all"]]
    for name, each in judged.items():
        rows.append([name, *(f"{f1(part):.1f}" for part in (each[::2], each[1::2], each))])
    yield Table(rows)
    timings = interleave({name: contenders[name] for name in (OURS, THEIRS)}, [texts] * ROUNDS)
    yield Finding("Time for an abstract", timings.seconds(OURS) * 1e6, " µs")
    yield Finding("F1 of five keywords", f1(judged[OURS]), at_least=24)
    speed, spread = timings.ratio(THEIRS, OURS), timings.spread(THEIRS, OURS)
    yield Finding("Speed against `extract_tags`", speed, "x", at_least=20, detail=spread)


def f1(judged: Sequence[Judged]) -> float:
    """In percent, over the keywords of all the texts together."""
    right = sum(len(found & wanted) for found, wanted in judged)
    return 200 * right / sum(len(found) + len(wanted) for found, wanted in judged)
