"""The experiments of the published method, repeated with the shipped model."""

import tempfile
from collections.abc import Iterable, Iterator
from functools import cache, partial
from pathlib import Path

import rjieba

from benchmarks.published import gaps, tries
from benchmarks.report import Finding, Output, Table, findings_table
from benchmarks.texts import PAGE, Texts, mean_megabytes
from benchmarks.timing import interleave
from irseg import Engine
from irseg.evaluation.segmentation import score
from irseg.model.statistics import Statistics
from irseg.model.tables import Model, load_model, save_model
from irseg.text.spelling import spell
from irseg.training.corpus import read_corpus

CDT_F1_ON_PKU = 92.5
CDT_LEAD_OVER_FMM = 1.0
CDT_SPEED = 1.5
PAGES_PER_ROUND = 30
# Bigrams overlap, so the word measures do not apply to them.
WORD_METHODS = ("learned", "cdt", "fmm", "bmm", "char")
SHOWN = {
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "oov_precision": "OOV precision",
    "oov_recall": "OOV recall",
    "iv_recall": "Known-word recall",
}
# Where pairs repeat: the test files have a paragraph or a sentence on each line.
LINES_PER_DOCUMENT = 20

Golds = dict[str, list[list[str]]]


class CoreVocabulary:
    """The core lexicon, and every single unit, since no method needs a lexicon for those."""

    def __init__(self, model: Model) -> None:
        self._words = set(tries.words_of(model.statistics.cells))
        self._spell = cache(lambda word: spell(model.alphabet, [word])[0])

    def __contains__(self, word: object) -> bool:
        spelling = self._spell(word)
        return len(spelling) == 1 or spelling in self._words


def run(data: Path) -> Iterator[Output]:
    (model, _), engine = load_model(), Engine()
    batches = Texts(data).batches(PAGE, PAGES_PER_ROUND)
    golds = {
        name: list(read_corpus(data / "segmented" / f"{name.lower()}-test.txt"))
        for name in ("PKU", "MSR")
    }
    yield findings_table([*tries.fill(model), *tries.look_up_speed(model, batches)], "trie")
    yield _gaps(model, golds)
    vocabulary = CoreVocabulary(model)
    yield _unknown_words(
        {"Without": _without_local_counts(model), "With": engine}, golds, vocabulary
    )
    yield from _sighan(engine, golds, vocabulary)
    yield from _speeds(engine, batches)


def _gaps(model: Model, golds: Golds) -> Table:
    pku, msr = (gaps.deciders(model, gold) for gold in golds.values())
    rows = [[name, f"{pku[name]:.2f}", f"{msr[name]:.2f}"] for name in pku]
    return Table([["Gaps decided rightly, %", *golds], *rows], part="gaps")


def _without_local_counts(model: Model) -> Engine:
    settings = model.statistics.settings.copy()
    settings["raised_threshold"] = settings["threshold"]
    statistics = Statistics(**{**model.statistics.members(), "settings": settings})
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.irseg")
        save_model(Model(**{**model.members(), "statistics": statistics}), path)
        return Engine(path)


def _unknown_words(engines: dict[str, Engine], golds: Golds, vocabulary: CoreVocabulary) -> Table:
    fields = "oov_precision", "oov_recall", "f1"
    rows = [["Set", "`cdt`, %", *(SHOWN[field] for field in fields)]]
    for name, gold in golds.items():
        documents = [
            [word for line in gold[first : first + LINES_PER_DOCUMENT] for word in line]
            for first in range(0, len(gold), LINES_PER_DOCUMENT)
        ]
        for label, engine in engines.items():
            measures = score(documents, partial(engine.cut, method="cdt"), vocabulary)
            rows.append([name, f"{label} local counts", *_percentages(measures, fields)])
    return Table(rows, part="unknown words")


def _sighan(engine: Engine, golds: Golds, vocabulary: CoreVocabulary) -> Iterator[Output]:
    scores = {
        (name, method): score(gold, partial(engine.cut, method=method), vocabulary)
        for name, gold in golds.items()
        for method in WORD_METHODS
    }
    rows = [
        [name, f"`{method}`", *_percentages(measures, SHOWN)]
        for (name, method), measures in scores.items()
    ]
    yield Table([["Set", "Method", *SHOWN.values()], *rows])
    cdt, fmm = (100 * (scores["PKU", method]["f1"] or 0) for method in ("cdt", "fmm"))
    yield Finding("PKU: `cdt` F1", cdt, at_least=CDT_F1_ON_PKU)
    yield Finding("PKU: `cdt` F1 above `fmm`", cdt - fmm, at_least=CDT_LEAD_OVER_FMM)


def _percentages(measures: dict[str, float | None], fields: Iterable[str]) -> list[str]:
    return ["" if (value := measures[field]) is None else f"{100 * value:.2f}" for field in fields]


def _speeds(engine: Engine, batches: list[list[str]]) -> Iterator[Finding]:
    contenders = {method: partial(engine.cut, method=method) for method in engine.methods}
    timings = interleave({**contenders, "rjieba": rjieba.cut}, batches)
    megabytes = mean_megabytes(batches)
    for method in engine.methods:
        rate = megabytes / timings.seconds(method)
        yield Finding(
            f"`{method}` speed against rjieba, {PAGE:,} characters",
            timings.ratio("rjieba", method),
            "x",
            at_least=CDT_SPEED if method == "cdt" else None,
            detail=f"{rate:.0f} MB/s; {timings.spread('rjieba', method)}",
        )
