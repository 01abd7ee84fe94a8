"""A model from an open treebank and jieba's word list, beside the shipped one."""

from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from benchmarks.indexes import collections
from benchmarks.peers import jieba_words
from benchmarks.report import Table
from benchmarks.suites.engine_ranking import QUERIES
from benchmarks.suites.tags import agreement, tagging_by
from irseg import Engine, InputError
from irseg.evaluation import retrieval, segmentation
from irseg.training import train
from irseg.training.corpus import read_corpus, read_tagged

SETS = "pku-test", "msr-test", "medforum-test"


def run(data: Path) -> Iterator[Table]:
    if not (treebanks := sorted(data.parent.glob("raw/treebank/*.conllu"))):
        raise InputError(f"{data.parent / 'raw/treebank'} has no treebank")
    with TemporaryDirectory() as folder:
        train(treebanks, path := Path(folder, "open"), word_lists=[jieba_words()], progress=False)
        engines = {"Shipped": Engine(), "Open": Engine(path)}
    titles = ["Model", *(f"{name}: crossings, F1" for name in SETS), "Tags", "nDCG@10"]
    yield Table([titles, *([name, *_figures(each, data)] for name, each in engines.items())])


def _figures(engine: Engine, data: Path) -> Iterator[str]:
    for name in SETS:
        found = segmentation.score(read_corpus(data / f"segmented/{name}.txt"), engine.cut)
        yield f"{1000 * (found['crossings'] or 0):.1f}, {100 * (found['f1'] or 0):.1f}"
    gold = [each for path in sorted(data.glob("tags/*.txt")) for each in read_tagged(path)]
    yield f"{agreement(gold, tagging_by(engine)):.1f}%"
    second = retrieval.SecondStage(engine.rank, "close")
    scores = (
        retrieval.score(each, engine.analyze, engine.plan, second)["ndcg@10"]
        for each in collections(data, QUERIES)
    )
    yield f"{100 * fmean(scores):.1f}"
