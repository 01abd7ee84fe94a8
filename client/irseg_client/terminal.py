"""Showing a result of `highlight` on a terminal, which must not obey the text.

`irseg.cli.terminal` is its twin, since the client and the engine may not import each other.
"""

import argparse
import html
import json
import os
import re
import sys
from collections.abc import Callable
from itertools import chain, cycle, pairwise
from typing import Any

COLOUR_ON, COLOUR_OFF = "\x1b[1;31m", "\x1b[0m"

# C0 and C1 controls, less tabs and line endings, and the controls that reorder a line.
_CONTROLS = re.compile(r"(?!\t|\r?\n)[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def add_highlight_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--no-fuzzy", dest="fuzzy", action="store_false", help="allow no errors in a hit")
    add("--phonetic", action="store_true", help="match homophones, pinyin and Soundex")
    add("--snippets", type=int, default=0, metavar="N", help="write only the N best passages")
    add("--pre", help="what opens a mark (default: <mark>)")
    add("--post", help="what closes a mark (default: </mark>)")
    add("--no-escape", dest="escape", action="store_false", help="do not escape plain text")
    add("--json", action="store_true", help="write JSON Lines")
    add(
        "--color",
        choices=("auto", "always", "never"),
        default="auto",
        help="colour in place of marks (default: on a terminal, unless NO_COLOR is set)",
    )


def show(highlight: Callable[..., Any], text: str, options: argparse.Namespace) -> str:
    """Highlight one document, and return the lines to write."""
    names = "html", "fuzzy", "phonetic", "snippets", "escape", "method"
    params = {name: getattr(options, name) for name in names}
    tags = {name: tag for name in ("pre", "post") if (tag := getattr(options, name)) is not None}
    is_terminal = sys.stdout.isatty()
    suits_colour = is_terminal and not tags and not os.environ.get("NO_COLOR")
    if not options.json and {"auto": suits_colour, "always": True, "never": False}[options.color]:
        result = highlight(text, options.query, **params)
        lines = map(_paint_snippet, _snippets(result))
        return _joined(list(lines) if options.snippets else [_paint(text, result["spans"])])
    result = highlight(text, options.query, offset_unit=options.offset_unit, **params, **tags)
    if options.json:
        shown = _joined([json.dumps(result, ensure_ascii=False)])
    else:
        shown = _joined(_snippets(result) if options.snippets else [result["marked"]])
    return _inert(shown) if is_terminal else shown


def _snippets(result: dict[str, Any]) -> list[str]:
    """Put each on one line, though it may run over several blocks."""
    return [re.sub(r"[\r\n]+", " ", snippet) for snippet in result["snippets"]]


def _paint(text: str, spans: list[list[int]]) -> str:
    pieces = (_inert(text[start:end]) for start, end in pairwise([0, *chain(*spans), len(text)]))
    return "".join(map(str.format, cycle(["{}", f"{COLOUR_ON}{{}}{COLOUR_OFF}"]), pieces))


def _paint_snippet(snippet: str) -> str:
    """A snippet is escaped, so every tag in it is a mark."""
    painted = _inert(snippet).replace("<mark>", COLOUR_ON).replace("</mark>", COLOUR_OFF)
    return html.unescape(painted)


def _inert(text: str) -> str:
    """Spell out control characters as JSON does, so that JSON keeps its meaning."""
    return _CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def _joined(lines: list[str]) -> str:
    return "".join(line.removesuffix("\n") + "\n" for line in lines)
