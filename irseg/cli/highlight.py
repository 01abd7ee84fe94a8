"""Mark the hits of a query in each document, in colour on a terminal."""

import argparse

from irseg.cli.inputs import add_input_arguments, find_sources, text_sources
from irseg.cli.options import (
    add_engine_options,
    add_offset_unit_option,
    add_synonyms_option,
    load_engine,
)
from irseg.cli.outputs import standard_output
from irseg.cli.terminal import add_highlight_options, show


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("query", metavar="QUERY")
    add_input_arguments(parser)
    add_highlight_options(parser)
    add_engine_options(parser)
    add_synonyms_option(parser)
    add_offset_unit_option(parser)


def run(options: argparse.Namespace) -> None:
    text_sources([options.query, options.pre or "", options.post or ""])  # Refuses stray bytes.
    sources = find_sources(options)
    engine = load_engine(options, options.synonyms)
    show(engine.highlight, "", options)  # Refuse a wrong option before reading input.
    with standard_output() as output:
        for source in sources:
            output.write(show(engine.highlight, "".join(source.document()), options).encode())
