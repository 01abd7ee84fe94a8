"""Score segmentation against a segmented file, or retrieval on a BEIR folder."""

import argparse
import json
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import get_args

from irseg.cli.options import add_engine_options, load_engine
from irseg.cli.outputs import standard_output
from irseg.errors import InputError
from irseg.evaluation import retrieval, segmentation
from irseg.evaluation.collection import read_collection
from irseg.training.corpus import read_corpus
from irseg_protocol.operations import ANALYZE, CUT, CUTTING, EXPAND, RANK
from irseg_protocol.results import Plan
from irseg_protocol.shell.flags import add_encoding_flags, add_flags, given
from irseg_protocol.stages import Matched

LABELS = {
    "gold_words": "Gold words",
    "predicted_words": "Predicted words",
    "crossings": "Crossings",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "oov_rate": "OOV rate",
    "oov_precision": "OOV precision",
    "oov_recall": "OOV recall",
    "iv_recall": "IV recall",
    "documents": "Documents",
    "queries": "Queries",
    "postings": "Postings",
    **retrieval.LABELS,
    **retrieval.INTERPOLATED,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "gold",
        type=Path,
        metavar="GOLD",
        help="a file of words with spaces between them, or of word/tag; or a BEIR folder",
    )
    parser.add_argument(
        "--vocabulary",
        type=Path,
        metavar="FILE",
        help="the training words, as a list or a segmented corpus; adds the OOV and IV measures",
    )
    parameters = {each.name: each for each in (*ANALYZE.options, *EXPAND.options)}
    add_flags(parser, parameters.values(), without=["dictionary"])
    add_engine_options(parser, has_queries=True)
    add_encoding_flags(parser)
    parser.add_argument("--json", action="store_true", help="write one JSON object, in fractions")
    group = parser.add_argument_group("for a BEIR folder")
    group.add_argument(
        "--loosest",
        choices=get_args(Matched),
        help="how little of the query a hit may have, as in Index.search (default: close)",
    )
    group.add_argument(
        "--and", dest="loosest", action="store_const", const="all", help="--loosest all"
    )
    group.add_argument(
        "--first-stage", action="store_true", help="score BM25 alone, without `rank`"
    )
    group.add_argument(
        "--qrels", type=Path, metavar="FILE", help="default: qrels.tsv, or else qrels/test.tsv"
    )
    group.add_argument(
        "--max-queries", type=int, metavar="N", help="score only the first N judged queries"
    )


def run(options: argparse.Namespace) -> None:
    measures = _retrieval(options) if options.gold.is_dir() else _segmentation(options)
    report = json.dumps(measures) if options.json else _table(measures)
    with standard_output() as output:
        output.write(f"{report}\n".encode())


def _retrieval(options: argparse.Namespace) -> Mapping[str, float | None]:
    if options.vocabulary:
        raise InputError(f"--vocabulary is for a segmented file, and {options.gold} is a folder")
    if options.max_queries is not None and options.max_queries < 1:
        raise InputError("--max-queries must be at least 1")
    collection = read_collection(
        options.gold, options.encoding, options.qrels, options.max_queries, options.errors
    )
    engine = load_engine(options)
    analyze = partial(engine.analyze, **given(options, ANALYZE))
    plan: Callable[..., Plan] = partial(engine.plan, **given(options, EXPAND))
    loosest: Matched = options.loosest or "close"
    plan("")  # A wrong option is refused before indexing.
    if options.first_stage:
        match = "any" if loosest == "close" else loosest
        return retrieval.score(collection, analyze, partial(plan, match=match))
    rank = partial(engine.rank, **given(options, RANK))
    second = retrieval.SecondStage(rank, loosest, "phonetic" in options)
    return retrieval.score(collection, analyze, plan, second)


def _segmentation(options: argparse.Namespace) -> Mapping[str, float | None]:
    for_folder = [options.synonyms, options.loosest, options.qrels, options.max_queries]
    for_folder.append(options.first_stage)
    for each in {*ANALYZE.options, *EXPAND.options}.difference(CUTTING):
        if each.name not in ("encoding", "errors"):
            for_folder.append(getattr(options, each.name, each.default) != each.default)
    if any(for_folder) or options.gold.suffix == ".jsonl":
        raise InputError(f"scoring retrieval takes a BEIR folder, and {options.gold} is not one")
    vocabulary = None
    if options.vocabulary:
        lines = read_corpus(options.vocabulary, options.encoding, errors=options.errors)
        vocabulary = {word for line in lines for word in line}
        if not vocabulary:
            raise InputError(f"{options.vocabulary} holds no words")
    cut = partial(load_engine(options).cut, **given(options, CUT))
    gold = read_corpus(options.gold, options.encoding, errors=options.errors)
    measures = segmentation.score(gold, cut, vocabulary)
    if not measures["gold_words"]:
        raise InputError(f"{options.gold} holds no words")
    return measures


def _table(measures: Mapping[str, float | None]) -> str:
    return "\n".join(f"{LABELS[name]:<16}{_cell(value):>10}" for name, value in measures.items())


def _cell(value: float | None) -> str:
    if value is None:
        return "n/a"
    return str(value) if isinstance(value, int) else f"{value:.2%}"
