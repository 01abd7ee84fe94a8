"""Mine raw text for new words, and write them as a user dictionary with the best first."""

import argparse
import logging
from itertools import chain
from pathlib import Path

from irseg import Engine
from irseg.cli.inputs import find_sources
from irseg.cli.options import add_engine_options, positive, reading_dictionaries
from irseg.cli.outputs import open_output
from irseg.discovery import MIN_COUNT, discover
from irseg.userdata.wordlist import read_word_list
from irseg_protocol.shell.flags import add_encoding_flags

log = logging.getLogger("irseg")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", metavar="FILE", help="raw text; none, or -, reads standard input"
    )
    parser.set_defaults(files=True, text=False)
    parser.add_argument(
        "-o", "--output", type=Path, metavar="FILE", help="default: standard output"
    )
    parser.add_argument(
        "--min-count",
        type=positive,
        default=MIN_COUNT,
        metavar="N",
        help="how often a word must occur (default: %(default)s)",
    )
    parser.add_argument("--top", type=positive, metavar="N", help="keep only the best N words")
    add_engine_options(parser)
    add_encoding_flags(parser)
    parser.add_argument("--quiet", action="store_true", help="show no progress")


def run(options: argparse.Namespace) -> None:
    sources = find_sources(options)
    with reading_dictionaries():
        known = [
            entry.word
            for path in options.user_dict
            for entry in read_word_list(path, options.dict_encoding, options.errors)
        ]
    # A file's last line may have no ending.
    text = (piece for source in sources for piece in chain(source.pieces(), ["\n"]))
    # The output is opened first, so that a wrong path is refused before the long work.
    with open_output(options.output) as output:
        found = discover(
            Engine(options.model),
            text,
            known=known,
            min_count=options.min_count,
            progress=not options.quiet,
        )[: options.top]
        output.writelines(f"{new.word} {new.frequency}\n".encode() for new in found)
    if not options.quiet:
        log.info("new words: %d", len(found))
