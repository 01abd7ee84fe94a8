"""Put a suite's results in the docs, between the comments that mark their places."""

import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks.report import Output, Plot, render
from irseg import IrsegError

DOCS = Path(__file__).parent.parent / "docs"


def write_results(docs: Path, suite: str, outputs: Sequence[Output], machine: str) -> None:
    for part, text in render(outputs, with_targets=False).items():
        _replace(docs, f"{suite} {part}".strip(), text)
    _replace(docs, "machine", machine)
    for output in outputs:
        if isinstance(output, Plot):
            output.save(docs / "images" / output.file_name)


def _replace(docs: Path, name: str, text: str) -> None:
    opening, closing = f"<!-- measured: {name} -->", "<!-- end -->"
    # A block that has lost its closing mark must not swallow the prose up to the next one's.
    block = re.compile(f"{re.escape(opening)}(?:(?!<!--).)*{closing}", re.DOTALL)
    pages = {path: path.read_text("utf-8") for path in docs.glob("*.md")}
    places = [(path, found) for path, page in pages.items() for found in block.finditer(page)]
    if len(places) != 1:
        raise IrsegError(f"{docs} must hold {opening} and {closing} once, not {len(places)} times")
    [(path, found)] = places
    before, after = found.string[: found.start()], found.string[found.end() :]
    path.write_text(f"{before}{opening}\n\n{text}\n\n{closing}{after}", "utf-8")
