"""Word F1 of the shipped model."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.peers import segmenters
from benchmarks.report import Finding
from irseg import InputError
from irseg.evaluation.segmentation import score
from irseg.training.corpus import read_corpus

TARGETS = {"pku-test": 95.5, "msr-test": 88.5, "medforum-test": 84, "ud-pud-test": 87}
REQUIRED = {"pku-test", "msr-test"}


def run(data: Path) -> Iterator[Finding]:
    paths = sorted(data.glob("segmented/*.txt"))
    if missing := REQUIRED - {path.stem for path in paths}:
        raise InputError(f"{data / 'segmented' / min(missing)}.txt is missing")
    contenders = segmenters()
    for path in paths:
        gold = list(read_corpus(path))
        f1 = {name: 100 * (score(gold, cut)["f1"] or 0) for name, cut in contenders.items()}
        yield Finding(
            path.stem,
            f1.pop("irseg"),
            at_least=TARGETS.get(path.stem),
            detail=", ".join(f"{name} {value:.2f}" for name, value in f1.items()),
        )
