"""Cut text into words, writing one line for each line read."""

import argparse
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from irseg.cli.inputs import add_input_arguments, find_sources
from irseg.cli.options import add_engine_options, load_engine
from irseg.cli.outputs import JsonWriter, Part, TextWriter, standard_output
from irseg.stream import Stream


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    add_engine_options(parser)
    parser.add_argument("--json", action="store_true", help="write JSON Lines")
    parser.add_argument(
        "--offsets", action="store_true", help="add offsets within the line; implies --json"
    )
    parser.add_argument(
        "--offset-unit",
        choices=("codepoint", "utf8", "utf16"),
        default="codepoint",
        help="what offsets count (default: %(default)s)",
    )


def run(options: argparse.Namespace) -> None:
    sources = find_sources(options)
    engine = load_engine(options)
    parameters: dict[str, Any] = {
        "method": options.method,
        "offsets": options.offsets,
        "offset_unit": options.offset_unit,
        "packed": True,
    }
    fields = ("words", "starts", "ends") if options.offsets else ("words",)
    with standard_output() as output:
        as_json = options.json or options.offsets
        writer = JsonWriter(output, fields) if as_json else TextWriter(output)
        for source in sources:
            pieces = source.pieces()
            for piece, ends_line in pieces:
                if ends_line:
                    writer.write_line(engine.segment(piece, **parameters))
                else:
                    stream = engine.segment_stream(**parameters)
                    writer.write_long_line(_stream_line(stream, chain([(piece, False)], pieces)))
                if source.is_standard_input:
                    output.flush()  # The sender may be waiting for this line before it sends more.


def _stream_line(stream: Stream, pieces: Iterable[tuple[str, bool]]) -> Iterator[Part]:
    """Take pieces up to the end of their line, and leave the rest unread."""
    for piece, ends_line in pieces:
        yield stream.write(piece)
        if ends_line:
            break
    yield stream.close()
