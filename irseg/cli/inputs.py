"""What the arguments of a command mean, and reading them in pieces of bounded size."""

import argparse
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass

from irseg.errors import InputError
from irseg.files import open_text, read_pieces, wrong_encoding

# The most characters held at once: enough to hide the cost of a call, and still in the CPU's cache.
PIECE_CHARACTERS = 1 << 16

STANDARD_INPUT = "-"

_EXTENSIONS = (
    *(".txt", ".text", ".utf8", ".seg", ".csv", ".tsv", ".json", ".jsonl"),
    *(".md", ".htm", ".html", ".xml", ".gz"),
)


@dataclass(frozen=True)
class Source:
    """A file, standard input, or text from the command line."""

    argument: str
    is_text: bool = False
    encoding: str = "utf-8"
    errors: str = "strict"

    @property
    def is_standard_input(self) -> bool:
        return self.argument == STANDARD_INPUT and not self.is_text

    @property
    def name(self) -> str:
        return "standard input" if self.is_standard_input else self.argument

    @property
    def file(self) -> str | int:
        return sys.stdin.fileno() if self.is_standard_input else self.argument

    def pieces(self) -> Iterator[str]:
        """Yield each line of a file or of standard input, as one or more pieces."""
        return read_pieces(self.file, self.name, self.encoding, self.errors, PIECE_CHARACTERS)

    def document(self) -> Iterator[str]:
        """Yield the whole text in pieces. Line endings stay as they are, so that offsets hold."""
        if self.is_text:
            yield self.argument
            return
        try:
            with open_text(self.file, self.encoding, self.errors, newline="") as file:
                yield file.read(PIECE_CHARACTERS).removeprefix("\ufeff")
                while piece := file.read(PIECE_CHARACTERS):
                    yield piece
        except OSError as error:
            raise InputError(f"cannot read {self.name}: {error.strerror}") from None
        except UnicodeError:
            raise wrong_encoding(self.name, self.encoding) from None


def add_input_kinds(parser: argparse.ArgumentParser) -> None:
    kind = parser.add_mutually_exclusive_group()
    kind.add_argument("--text", action="store_true", help="the arguments are text")
    kind.add_argument("--files", action="store_true", help="the arguments are files")


def find_sources(options: argparse.Namespace) -> list[Source]:
    """Take the arguments as all files or all text, and refuse a missing file before any output."""
    arguments: list[str] | None = options.inputs
    if not arguments:
        return [Source(STANDARD_INPUT, encoding=options.encoding, errors=options.errors)]
    if options.text or not (options.files or any(map(_means_a_file, arguments))):
        check_decoded(arguments)
        return [Source(argument, is_text=True) for argument in arguments]
    for argument in arguments:
        if not _exists(argument):
            hint = "" if options.files else ". If this is the text itself, add --text"
            raise InputError(f"cannot find the file {argument}{hint}")
    return [
        Source(argument, encoding=options.encoding, errors=options.errors) for argument in arguments
    ]


def _means_a_file(argument: str) -> bool:
    """It exists, starts with a folder that exists, or has a text file's extension and is no URL."""
    folder, slash, _ = argument.replace(os.sep, "/").partition("/")
    has_extension = argument.lower().endswith(_EXTENSIONS) and "://" not in argument
    return _exists(argument) or _exists(folder + slash) or has_extension


def _exists(argument: str) -> bool:
    # Path.exists raises on a text too long to be a name, and takes "" as the current folder.
    return argument == STANDARD_INPUT or os.path.exists(argument)  # noqa: PTH110


def check_decoded(arguments: list[str]) -> None:
    try:
        "".join(arguments).encode()
    except UnicodeEncodeError:
        raise InputError(
            f"an argument is not {sys.getfilesystemencoding()} text. "
            "Send it to standard input instead, and name its encoding with --encoding"
        ) from None
