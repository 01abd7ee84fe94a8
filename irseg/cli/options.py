"""Options that several subcommands share."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from irseg import Engine, InputError
from irseg_protocol.charsets import ERRORS


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--method", default="learned", help="how to cut (default: %(default)s)")
    add_lexicon_options(parser)


def add_lexicon_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--model", type=Path, metavar="FILE", help="a model file (default: the shipped model)"
    )
    parser.add_argument(
        "--user-dict",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="a list of your own words; can be repeated",
    )
    parser.add_argument(
        "--dict-encoding",
        default="utf-8",
        metavar="ENCODING",
        help="of user dictionaries and synonym files (default: %(default)s)",
    )


def add_offset_unit_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--offset-unit",
        choices=("codepoint", "utf8", "utf16"),
        default="codepoint",
        help="what offsets count (default: %(default)s)",
    )


def add_granularity_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--granularity",
        choices=("full", "words"),
        default="full",
        help="of the index: words with their parts, or words alone (default: %(default)s)",
    )


def add_synonyms_option(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--synonyms",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="synonyms in Solr's format; can be repeated",
    )


def add_query_options(parser: argparse._ActionsContainer) -> None:
    add_synonyms_option(parser)
    parser.add_argument(
        "--no-covering",
        action="store_true",
        help="at the granularity words, leave out the longer words that hold a query word",
    )


def add_encoding_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding",
        default="utf-8",
        help="of the input, such as gb18030, big5 or utf-16 (default: %(default)s)",
    )
    parser.add_argument(
        "--errors",
        choices=ERRORS,
        default="strict",
        help="refuse input that does not decode, or read U+FFFD in its place (default: strict)",
    )


def positive(argument: str) -> int:
    if not argument.isdecimal() or int(argument) < 1:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(argument)


@contextmanager
def naming_dict_encoding() -> Iterator[None]:
    """Make the cure for a dictionary's wrong encoding name the option that applies to it."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace("with --encoding", "with --dict-encoding")) from None


def load_engine(options: argparse.Namespace, synonyms: Sequence[Path] = ()) -> Engine:
    with naming_dict_encoding():
        engine = Engine(
            options.model, options.user_dict, synonyms=synonyms, encoding=options.dict_encoding
        )
    engine.segment(texts=[], method=options.method)  # Refuse a wrong method before reading input.
    return engine
