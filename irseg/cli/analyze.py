"""Turn text into index terms, writing one JSON object for each line read."""

import argparse

from irseg.bulk.converter import Task
from irseg.cli.inputs import add_input_arguments
from irseg.cli.lines import add_corpus_options, convert_corpus
from irseg.cli.options import (
    add_engine_options,
    add_granularity_option,
    add_offset_unit_option,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_corpus_options(parser)
    add_engine_options(parser)
    add_granularity_option(parser)
    add_offset_unit_option(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="write JSON Lines (the default)")
    form.add_argument(
        "--terms", action="store_true", help="write only the terms, with spaces between them"
    )


def run(options: argparse.Namespace) -> None:
    task = Task(
        options.method,
        options.offset_unit,
        options.html,
        as_json=not options.terms,
        offsets=not options.terms,
        granularity=options.granularity,
    )
    convert_corpus(options, task)
