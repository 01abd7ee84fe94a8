"""Cut text into words, writing one line for each line read."""

import argparse
from functools import partial
from typing import Any

from irseg.cli.inputs import add_input_arguments, find_sources
from irseg.cli.lines import convert_lines
from irseg.cli.options import add_engine_options, add_offset_unit_option, load_engine


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_engine_options(parser)
    parser.add_argument("--json", action="store_true", help="write JSON Lines")
    parser.add_argument(
        "--offsets", action="store_true", help="add offsets within the line or page; implies --json"
    )
    add_offset_unit_option(parser)


def run(options: argparse.Namespace) -> None:
    sources = find_sources(options)
    engine = load_engine(options)
    parameters: dict[str, Any] = {
        "method": options.method,
        "offsets": options.offsets,
        "offset_unit": options.offset_unit,
        "html": options.html,
        "packed": True,
    }
    fields = ("words", "starts", "ends") if options.offsets else ("words",)
    convert_lines(
        sources,
        partial(engine.segment, **parameters),
        partial(engine.segment_stream, **parameters),
        fields,
        as_json=options.json or options.offsets,
        as_pages=options.html,
    )
