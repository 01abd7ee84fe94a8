"""The entry point: choose a subcommand, and turn its failure into a message and an exit status."""

import argparse
import atexit
import gc
import logging
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from irseg import __version__
from irseg.errors import IrsegError

# Each module has a docstring for --help, `add_arguments(parser)` and `run(options)`.
COMMANDS = {
    "segment": "segment",
    "analyze": "analyze",
    "expand": "expand",
    "highlight": "highlight",
    "explain": "explain",
    "eval": "evaluate",
    "train": "train",
    "discover": "discover",
}

SIGNAL_STATUS_BASE = 128  # Shells report death by a signal as this plus its number.


def main(argv: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    options = _parser(arguments[0] if arguments else None).parse_args(arguments)
    logging.basicConfig(format="irseg: %(message)s")
    logging.getLogger("irseg").setLevel(logging.INFO)
    if argv is None and arguments[0] in ("segment", "analyze"):
        _shorten_process()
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


def _shorten_process() -> None:
    """Start and exit are serial, and a large part of a run on many cores."""
    # Numba imports this, if it is installed, for matrix products that no kernel uses.
    sys.modules.setdefault("scipy.linalg", None)  # type: ignore[arg-type]
    # Spare the collector from walking the compiler's objects, now and at exit.
    gc.freeze()
    atexit.register(gc.freeze)


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    """Import only the chosen command, if there is one, since imports are most of a short run."""
    parser = argparse.ArgumentParser(prog="irseg", description="Chinese text for search engines.")
    parser.add_argument("--version", action="version", version=f"irseg {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name in [chosen] if chosen in COMMANDS else COMMANDS:
        module = import_module(f"irseg.cli.{COMMANDS[name]}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser
