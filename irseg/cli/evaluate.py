"""Score a method against a segmented file, with the measures of the SIGHAN bakeoffs."""

import argparse
import json
from functools import partial
from pathlib import Path

from irseg.cli.options import add_encoding_option, add_engine_options, load_engine
from irseg.cli.outputs import standard_output
from irseg.errors import InputError
from irseg.evaluation.segmentation import score
from irseg.training.corpus import read_corpus

LABELS = {
    "gold_words": "Gold words",
    "predicted_words": "Predicted words",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "oov_rate": "OOV rate",
    "oov_precision": "OOV precision",
    "oov_recall": "OOV recall",
    "iv_recall": "IV recall",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "gold", type=Path, metavar="GOLD", help="words with spaces between them, or word/tag"
    )
    parser.add_argument(
        "--vocabulary",
        type=Path,
        metavar="FILE",
        help="the training words, as a list or a segmented corpus; adds the OOV and IV measures",
    )
    add_engine_options(parser)
    add_encoding_option(parser)
    parser.add_argument("--json", action="store_true", help="write one JSON object, in fractions")


def run(options: argparse.Namespace) -> None:
    vocabulary = None
    if options.vocabulary:
        lines = read_corpus(options.vocabulary, options.encoding)
        vocabulary = {word for line in lines for word in line}
        if not vocabulary:
            raise InputError(f"{options.vocabulary} holds no words")
    cut = partial(load_engine(options).cut, method=options.method)
    measures = score(read_corpus(options.gold, options.encoding), cut, vocabulary)
    if not measures["gold_words"]:
        raise InputError(f"{options.gold} holds no words")
    report = json.dumps(measures) if options.json else _table(measures)
    with standard_output() as output:
        output.write(f"{report}\n".encode())


def _table(measures: dict[str, float | None]) -> str:
    return "\n".join(f"{LABELS[name]:<16}{_cell(value):>10}" for name, value in measures.items())


def _cell(value: float | None) -> str:
    if value is None:
        return "n/a"
    return str(value) if isinstance(value, int) else f"{value:.2%}"
