"""Build a model from segmented or tagged text, word lists and raw text."""

import argparse
from pathlib import Path

from irseg.cli.options import add_files_option
from irseg.training import train
from irseg.training.labelling import DEFAULT_TEACHER
from irseg_protocol.shell.flags import add_encoding_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "corpora",
        nargs="+",
        type=Path,
        metavar="CORPUS",
        help="words with spaces between them, or word/tag; or CoNLL-U",
    )
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="FILE", help="the model file to write"
    )
    add_files_option(parser, "--word-list", "more words for the lexicon, one on each line")
    parser.add_argument(
        "--join-names",
        action="store_true",
        help="make one word of a surname and a given name that are both tagged nr",
    )
    add_files_option(parser, "--raw", "unlabelled text, which a slow teacher labels first")
    parser.add_argument(
        "--teacher",
        default=DEFAULT_TEACHER,
        metavar="NAME",
        help="the BERT that labels raw text, on its hub or in a folder (default: %(default)s)",
    )
    add_encoding_flags(parser)
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def run(options: argparse.Namespace) -> None:
    train(
        options.corpora,
        options.output,
        word_lists=options.word_list,
        encoding=options.encoding,
        errors=options.errors,
        join_names=options.join_names,
        raw=options.raw,
        teacher=options.teacher,
        progress=not options.quiet,
    )
