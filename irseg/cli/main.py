"""The entry point: choose a subcommand, and turn its failure into a message and an exit status."""

import argparse
import atexit
import gc
import logging
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path

from irseg import __version__
from irseg.cli import operations
from irseg.errors import InputError, IrsegError
from irseg.model.tables import shipped_path
from irseg_protocol.operations import SERVED
from irseg_protocol.shell.flags import flag
from irseg_protocol.shell.overwriting import STDERR, STDIN, STDOUT, File, check_outputs

# Besides the operations. Each module has a docstring for --help, `add_arguments` and `run`.
COMMANDS = {
    "explain": "explain",
    "eval": "evaluate",
    "train": "train",
    "discover": "discover",
    "compile": "compile",
}

SIGNAL_STATUS_BASE = 128  # Shells report death by a signal as this plus its number.
SIGPIPE = 13  # Windows has no such name.


def main(argv: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if argv is None else argv
    options = _parser(arguments[0] if arguments else None).parse_args(arguments)
    logging.basicConfig(format="irseg: %(message)s")
    logging.getLogger("irseg").setLevel(logging.INFO)
    if argv is None and "jobs" in options:
        _shorten_process()
    try:
        output = getattr(options, "output", None)
        check_outputs([output or STDOUT, STDERR], _files_read(options), InputError)
        with _unwinding_on(["SIGTERM", "SIGHUP"] if output else []):
            options.run(options)
    except BrokenPipeError:
        return SIGNAL_STATUS_BASE + SIGPIPE
    except KeyboardInterrupt:
        return SIGNAL_STATUS_BASE + signal.SIGINT
    except (IrsegError, OSError) as error:
        print(f"irseg: {error}{_flag_to_cure(error)}", file=sys.stderr)
        return 1
    return 0


def _flag_to_cure(error: Exception) -> str:
    if isinstance(error, IrsegError) and error.path and error.parameter:
        return f", with {flag(error.parameter)}"
    return ""


def _files_read(options: argparse.Namespace) -> Iterator[File]:
    """Every path among the options but the output, so that a new option needs no thought."""
    yield STDIN
    yield getattr(options, "model", None) or shipped_path()
    for name, value in vars(options).items():
        if name == "inputs" and not options.text:
            yield from value or ()
        elif name != "output":
            values = value if isinstance(value, list) else [value]
            yield from (each for each in values if isinstance(each, Path))


@contextmanager
def _unwinding_on(names: list[str]) -> Iterator[None]:
    """Have these signals unwind the stack, as Ctrl-C does, which removes a partial file."""

    def unwind(number: int, _: object) -> None:
        if not isinstance(sys.exception(), SystemExit):  # A second must not cut that short.
            raise SystemExit(SIGNAL_STATUS_BASE + number)

    with ExitStack() as restore:
        for number in signal.Signals:
            # Under nohup, SIGHUP stays ignored.
            if number.name in names and signal.getsignal(number) == signal.SIG_DFL:
                restore.callback(signal.signal, number, signal.signal(number, unwind))
        yield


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
    for name in [chosen] if chosen in SERVED or chosen in COMMANDS else [*SERVED, *COMMANDS]:
        if operation := SERVED.get(name):
            command = commands.add_parser(name, help=operation.help, description=operation.help)
            operations.add_arguments(command, operation)
            continue
        module = import_module(f"irseg.cli.{COMMANDS[name]}")
        command = commands.add_parser(name, help=module.__doc__, description=module.__doc__)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser
