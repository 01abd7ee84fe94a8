"""The entry point: choose a subcommand, and turn its failure into a message and an exit status."""

import argparse
import logging
import signal
import sys
from collections.abc import Sequence
from importlib.metadata import version

from irseg.cli import analyze, discover, evaluate, expand, explain, highlight, segment, train
from irseg.errors import IrsegError

# Each module has a docstring for --help, `add_arguments(parser)` and `run(options)`.
COMMANDS = {
    "segment": segment,
    "analyze": analyze,
    "expand": expand,
    "highlight": highlight,
    "explain": explain,
    "eval": evaluate,
    "train": train,
    "discover": discover,
}

SIGNAL_STATUS_BASE = 128  # Shells report death by a signal as this plus its number.


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    logging.basicConfig(format="irseg: %(message)s")
    logging.getLogger("irseg").setLevel(logging.INFO)
    try:
        options.run(options)
    except BrokenPipeError:
        return SIGNAL_STATUS_BASE + signal.SIGPIPE
    except KeyboardInterrupt:
        return SIGNAL_STATUS_BASE + signal.SIGINT
    except (IrsegError, OSError) as error:
        print(f"irseg: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="irseg", description="Chinese text for search engines.")
    parser.add_argument("--version", action="version", version=f"irseg {version('irseg')}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, module in COMMANDS.items():
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser
