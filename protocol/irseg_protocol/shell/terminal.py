"""Showing a result of `highlight` or `rank` on a terminal, which must not obey the text."""

import argparse
import html
import os
import re
import sys
from collections.abc import Callable
from itertools import chain, cycle, pairwise
from typing import Any

from irseg_protocol.operations import HIGHLIGHT, RANK
from irseg_protocol.shell.flags import given
from irseg_protocol.shell.output import to_json

COLOUR_ON, COLOUR_OFF = "\x1b[1;31m", "\x1b[0m"

# C0 and C1 controls, less tabs and line endings, and the controls that reorder a line.
_CONTROLS = re.compile(r"(?!\t|\r?\n)[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def show(highlight: Callable[..., Any], text: str, options: argparse.Namespace) -> bytes:
    """Highlight one document, and return the lines to write."""
    keywords = given(options, HIGHLIGHT)
    has_marks, in_snippets = keywords.keys() & {"pre", "post"}, keywords.get("snippets")
    is_terminal = sys.stdout.isatty()
    suits_colour = is_terminal and not has_marks and not os.environ.get("NO_COLOR")
    if not options.json and {"auto": suits_colour, "always": True, "never": False}[options.color]:
        for name in "pre", "post", "offset_unit":  # Painting counts on their defaults.
            keywords.pop(name, None)
        result = highlight(text, **keywords)
        lines = map(_paint_snippet, _snippets(result))
        return _joined(list(lines) if in_snippets else [_paint(text, result["spans"])]).encode()
    result = highlight(text, **keywords)
    if options.json:
        shown = _joined([to_json(result).decode()])
    else:
        shown = _joined(_snippets(result) if in_snippets else [result["marked"]])
    return (_inert(shown) if is_terminal else shown).encode()


def show_ranked(rank: Callable[..., Any], texts: list[str], options: argparse.Namespace) -> bytes:
    """Return the texts that are worth showing, a line for each."""
    result = rank(texts=texts, **given(options, RANK))
    lines = [to_json(result).decode()] if options.json else [texts[n] for n in result["order"]]
    return (_inert(_joined(lines)) if sys.stdout.isatty() else _joined(lines)).encode()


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
