"""Turn text into index terms, writing one JSON object for each line read."""

import argparse
from functools import partial
from typing import Any

from irseg.cli.inputs import add_input_arguments, find_sources
from irseg.cli.lines import convert_lines
from irseg.cli.options import (
    add_engine_options,
    add_granularity_option,
    add_offset_unit_option,
    load_engine,
)

FIELDS = ("terms", "starts", "ends", "positions")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_engine_options(parser)
    add_granularity_option(parser)
    add_offset_unit_option(parser)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="write JSON Lines (the default)")
    form.add_argument(
        "--terms", action="store_true", help="write only the terms, with spaces between them"
    )


def run(options: argparse.Namespace) -> None:
    sources = find_sources(options)
    engine = load_engine(options)
    parameters: dict[str, Any] = {
        "granularity": options.granularity,
        "method": options.method,
        "offset_unit": options.offset_unit,
        "html": options.html,
        "packed": True,
    }
    convert_lines(
        sources,
        partial(engine.analyze, **parameters),
        partial(engine.analyze_stream, **parameters),
        FIELDS,
        as_json=not options.terms,
        as_pages=options.html,
    )
