"""Crossings and word F1 of the shipped model, and the names that it keeps whole."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.peers import segmenters
from benchmarks.report import Finding
from irseg import InputError
from irseg.evaluation.segmentation import score
from irseg.files import read_lines
from irseg.training.corpus import read_corpus

TARGETS = {"pku-test": 95.5, "msr-test": 88.3, "medforum-test": 82.6, "ud-pud-test": 88}
CROSSINGS_TARGETS = {"medforum-test": 4.3}
NAMES_TARGET = 82
REQUIRED = {"pku-test", "msr-test"}


def run(data: Path) -> Iterator[Finding]:
    paths = sorted(data.glob("segmented/*.txt"))
    if missing := REQUIRED - {path.stem for path in paths}:
        raise InputError(f"{data / 'segmented' / min(missing)}.txt is missing")
    contenders = segmenters()
    scores = {
        path.stem: {name: score(read_corpus(path), cut) for name, cut in contenders.items()}
        for path in paths
    }
    for stem, each in scores.items():
        crossings = {name: 1000 * (x["crossings"] or 0) for name, x in each.items()}
        yield _finding(f"Crossings, {stem}", crossings, "", None, CROSSINGS_TARGETS.get(stem))
    for stem, each in scores.items():
        f1 = {name: 100 * (x["f1"] or 0) for name, x in each.items()}
        yield _finding(f"F1, {stem}", f1, "", TARGETS.get(stem))
    for path in sorted(data.glob("names/*.jsonl")):
        kept = {name: _names_kept(path, cut) for name, cut in contenders.items()}
        yield _finding(f"names kept whole, {path.stem}", kept, "%", NAMES_TARGET)


def _finding(
    label: str, figures: dict[str, float], unit: str, least: float | None, most: float | None = None
) -> Finding:
    own = figures.pop("irseg")
    peers = ", ".join(f"{name} {value:.2f}" for name, value in figures.items())
    return Finding(label, own, unit, least, most, detail=peers)


def _names_kept(path: Path, cut: Callable[[str], list[str]]) -> float:
    kept: list[bool] = []
    for _, line in read_lines(path):
        post, spans, end = json.loads(line), set(), 0
        for word in cut(post["text"]):
            start = post["text"].index(word, end)
            end = start + len(word)
            spans.add((start, end))
        kept += [tuple(name) in spans for name in post["names"]]
    return 100 * sum(kept) / len(kept)
