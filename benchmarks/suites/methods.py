"""The experiments of the published method, repeated with the shipped model."""

import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from statistics import mean

import rjieba

from benchmarks.published import gaps, tries
from benchmarks.report import Finding
from benchmarks.texts import PAGE, Texts
from benchmarks.timing import interleave
from irseg import Engine
from irseg.evaluation.segmentation import score
from irseg.model.tables import Model, load_model, save_model
from irseg.segment.statistics import Statistics
from irseg.text.spelling import spell
from irseg.training.corpus import read_corpus

CDT_F1_ON_PKU = 92.5
CDT_LEAD_OVER_FMM = 1.0
CDT_SPEED = 1.5
PAGES_PER_ROUND = 30
# Bigrams overlap, so the word measures do not apply to them.
WORD_METHODS = ("learned", "cdt", "fmm", "bmm", "char")
SHOWN = {
    "precision": "P",
    "recall": "R",
    "oov_precision": "OOV P",
    "oov_recall": "OOV R",
    "iv_recall": "IV R",
}
# Where pairs repeat: the test files have a paragraph or a sentence on each line.
LINES_PER_DOCUMENT = 20


class CoreVocabulary:
    """The core lexicon, and every single unit, since no method needs a lexicon for those."""

    def __init__(self, model: Model) -> None:
        self._words = set(tries.words_of(model.statistics.cells))
        self._spell = cache(lambda word: spell(model.alphabet, [word])[0])

    def __contains__(self, word: object) -> bool:
        spelling = self._spell(word)
        return len(spelling) == 1 or spelling in self._words


def run(data: Path) -> Iterator[Finding]:
    (model, _), engine = load_model(), Engine()
    batches = Texts(data).batches(PAGE, PAGES_PER_ROUND)
    yield from tries.fill(model)
    yield from tries.look_up_speed(model, batches)
    vocabulary, without_counts = CoreVocabulary(model), _without_local_counts(model)
    for name in "PKU", "MSR":
        gold = list(read_corpus(data / "segmented" / f"{name.lower()}-test.txt"))
        yield from gaps.deciders(model, name, gold)
        documents = [
            [word for line in gold[first : first + LINES_PER_DOCUMENT] for word in line]
            for first in range(0, len(gold), LINES_PER_DOCUMENT)
        ]
        for label, contender in ("with", engine), ("without", without_counts):
            measures = score(documents, partial(contender.cut, method="cdt"), vocabulary)
            yield _f1(f"{name} documents: cdt F1 {label} local counts", measures)
        yield from _sighan(engine, name, gold, vocabulary)
    yield from _speeds(engine, batches)


def _without_local_counts(model: Model) -> Engine:
    settings = model.statistics.settings.copy()
    settings["raised_threshold"] = settings["threshold"]
    statistics = Statistics(**{**model.statistics.members(), "settings": settings})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.irseg")
        save_model(Model(**{**model.members(), "statistics": statistics}), path)
        return Engine(path)


def _sighan(
    engine: Engine, name: str, gold: list[list[str]], vocabulary: CoreVocabulary
) -> Iterator[Finding]:
    f1 = {}
    for method in WORD_METHODS:
        measures = score(gold, partial(engine.cut, method=method), vocabulary)
        target = CDT_F1_ON_PKU if (name, method) == ("PKU", "cdt") else None
        yield (finding := _f1(f"{name}: {method} F1", measures, target))
        f1[method] = finding.value
    lead = CDT_LEAD_OVER_FMM if name == "PKU" else None
    yield Finding(f"{name}: cdt F1 above fmm", f1["cdt"] - f1["fmm"], at_least=lead)


def _f1(name: str, measures: dict[str, float | None], target: float | None = None) -> Finding:
    detail = ", ".join(
        f"{label} {100 * value:.1f}"
        for field, label in SHOWN.items()
        if (value := measures[field]) is not None
    )
    return Finding(name, 100 * (measures["f1"] or 0), at_least=target, detail=detail)


def _speeds(engine: Engine, batches: list[list[str]]) -> Iterator[Finding]:
    contenders = {method: partial(engine.cut, method=method) for method in engine.methods}
    timings = interleave({**contenders, "rjieba": rjieba.cut}, batches)
    megabytes = mean(len(text.encode()) for batch in batches for text in batch) / 1e6
    for method in engine.methods:
        rate = megabytes / timings.seconds(method)
        yield Finding(
            f"{method} speed against rjieba, {PAGE:,} characters",
            timings.ratio("rjieba", method),
            "x",
            at_least=CDT_SPEED if method == "cdt" else None,
            detail=f"{rate:.0f} MB/s; {timings.spread('rjieba', method)}",
        )
