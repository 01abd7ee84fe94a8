"""Options that several subcommands share."""

import argparse
from pathlib import Path

from irseg import Engine


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", default="learned", help="how to cut (default: %(default)s)")
    parser.add_argument(
        "--model", type=Path, metavar="FILE", help="a model file (default: the shipped model)"
    )


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        default="utf-8",
        help="of the input, such as gb18030, big5 or utf-16 (default: %(default)s)",
    )


def load_engine(options: argparse.Namespace) -> Engine:
    engine = Engine(options.model)
    engine.segment(texts=[], method=options.method)  # Refuse a wrong method before reading input.
    return engine
