"""Expand a query into weighted clauses, writing one JSON object for each query."""

import argparse
import json
from collections.abc import Callable, Iterable
from functools import partial

from irseg.cli.inputs import STANDARD_INPUT, Source, text_sources
from irseg.cli.options import (
    add_encoding_option,
    add_engine_options,
    add_granularity_option,
    add_query_options,
    load_engine,
)
from irseg.cli.outputs import standard_output
from irseg.engine import Engine
from irseg.errors import InputError
from irseg.runtime.columns import Columns


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "queries",
        nargs="*",
        metavar="QUERY",
        help="none, or -, reads a query from each line of standard input",
    )
    add_engine_options(parser)
    add_granularity_option(parser)
    add_query_options(parser)
    add_encoding_option(parser)
    parser.add_argument("--json", action="store_true", help="write JSON Lines (the default)")


def run(options: argparse.Namespace) -> None:
    if options.queries in ([], [STANDARD_INPUT]):
        # A piece is far longer than a query may be, so part of a line is always refused.
        lines = Source(STANDARD_INPUT, encoding=options.encoding, errors=options.errors).pieces()
        queries: Iterable[str] = (line for line, _ in lines)
    else:
        queries = [source.argument for source in text_sources(options.queries)]
    expand = expander(load_engine(options, options.synonyms), options)
    with standard_output() as output:
        for number, query in enumerate(queries, 1):
            try:
                result = expand(query)
            except InputError as error:
                raise InputError(f"query {number}: {error}") from None
            output.write(f"{json.dumps(result, ensure_ascii=False)}\n".encode())
            output.flush()


def expander(engine: Engine, options: argparse.Namespace) -> Callable[[str], Columns]:
    return partial(
        engine.expand,
        granularity=options.granularity,
        method=options.method,
        covering=not options.no_covering,
    )
