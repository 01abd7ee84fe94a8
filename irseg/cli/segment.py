"""Cut text into words, writing one line for each line read."""

import argparse

from irseg.bulk.converter import Task
from irseg.cli.inputs import add_input_arguments
from irseg.cli.lines import add_corpus_options, convert_corpus
from irseg.cli.options import add_engine_options, add_offset_unit_option


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_corpus_options(parser)
    add_engine_options(parser)
    parser.add_argument("--json", action="store_true", help="write JSON Lines")
    parser.add_argument(
        "--offsets", action="store_true", help="add offsets within the line or page; implies --json"
    )
    add_offset_unit_option(parser)


def run(options: argparse.Namespace) -> None:
    as_json = options.json or options.offsets
    task = Task(options.method, options.offset_unit, options.html, as_json, options.offsets)
    convert_corpus(options, task)
