"""The options that only `irseg` has, and that several of its subcommands share."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from irseg import Engine, InputError


def add_engine_options(parser: argparse.ArgumentParser, has_queries: bool = False) -> None:
    parser.add_argument(
        "--model", type=Path, metavar="FILE", help="a model file (default: the shipped model)"
    )
    add_files_option(parser, "--user-dict", "a list of your own words")
    if has_queries:
        add_files_option(parser, "--synonyms", "synonyms in Solr's format")
    parser.add_argument(
        "--dict-encoding",
        default="utf-8",
        metavar="ENCODING",
        help="of user dictionaries and synonym files (default: %(default)s)",
    )


def add_files_option(parser: argparse.ArgumentParser, flag: str, meaning: str) -> None:
    meaning += "; can be repeated"
    parser.add_argument(flag, action="append", default=[], type=Path, metavar="FILE", help=meaning)


def add_corpus_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="FILE", help="write this file, only if all goes well")
    add("-j", "--jobs", type=positive, metavar="N", help="cores to use (default: all)")
    add(
        "--jsonl",
        action=argparse.BooleanOptionalAction,
        help="the input is JSON Lines, and each record gets the results (default: *.jsonl files)",
    )
    add("--field", metavar="NAME", help="a record's text (default: text); implies --jsonl")
    add("--into", metavar="NAME", help="nest the results in this new field; implies --jsonl")
    add("--skip-bad", action="store_true", help="name and leave out bad records; implies --jsonl")
    add("--quiet", action="store_true", help="show no progress")


def positive(argument: str) -> int:
    if not argument.isdecimal() or int(argument) < 1:
        raise argparse.ArgumentTypeError("must be a whole number above 0")
    return int(argument)


@contextmanager
def reading_dictionaries() -> Iterator[None]:
    """The engine's `encoding` is the command's `--dict-encoding`."""
    try:
        yield
    except InputError as error:
        if error.parameter == "encoding":
            error.parameter = "dict_encoding"
        raise


def load_engine(options: argparse.Namespace) -> Engine:
    with reading_dictionaries():
        return Engine(
            options.model,
            options.user_dict,
            synonyms=getattr(options, "synonyms", ()),
            encoding=options.dict_encoding,
            errors=getattr(options, "errors", "strict"),
        )
