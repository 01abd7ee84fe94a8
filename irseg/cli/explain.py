"""Show the lexicon words in a text and the scores at each gap, to see why it is cut as it is."""

import argparse
import unicodedata

from irseg.cli.options import add_engine_options, load_engine
from irseg.cli.outputs import standard_output
from irseg.segment.explanation import Explanation, Row, explain
from irseg_protocol.operations import CUT
from irseg_protocol.shell.flags import add_flags
from irseg_protocol.shell.output import to_json


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", metavar="TEXT")
    add_engine_options(parser)
    method = CUT.parameters["method"]
    add_flags(parser, [method])
    parser.set_defaults(method=method.default)
    parser.add_argument("--json", action="store_true", help="write one JSON object")


def run(options: argparse.Namespace) -> None:
    engine = load_engine(options)
    segmented = engine.segment(options.text, method=options.method, offsets=True)
    found = explain(engine.model, options.text, options.method, segmented)
    report = to_json(found._asdict()).decode() if options.json else _report(found)
    with standard_output() as output:
        output.write(f"{report}\n".encode(errors="backslashreplace"))


def _report(found: Explanation) -> str:
    tables = [_table(rows) for rows in (found.lexicon, found.gaps) if rows]
    return "\n\n".join([" / ".join(map(_cell, found.words)), *tables])


def _table(rows: list[Row]) -> str:
    lines = [list(rows[0]), *([_cell(value) for value in row.values()] for row in rows)]
    widths = [max(map(_width, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(line, widths, strict=True)
        ).rstrip()
        for line in lines
    )


def _cell(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3f}"
    text = str(value)
    # Quoting shows white space, and keeps control characters from the terminal.
    return text if text.isprintable() and not text.isspace() else repr(text)


def _width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(char) in "WF" else 1 for char in text)
