"""Figures, their targets, and the Markdown table that shows them."""

import os
import platform
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path


@dataclass(frozen=True)
class Finding:
    name: str
    value: float
    unit: str = ""
    at_least: float | None = None
    at_most: float | None = None
    detail: str = ""

    def cells(self) -> tuple[str, ...]:
        target = verdict = ""
        if self.at_least is not None:
            target = f">= {self.at_least:g}{self.unit}"
            verdict = "met" if self.value >= self.at_least else "MISSED"
        elif self.at_most is not None:
            target = f"<= {self.at_most:g}{self.unit}"
            verdict = "met" if self.value <= self.at_most else "MISSED"
        return self.name, f"{self.value:.2f}{self.unit}", target, verdict, self.detail


@dataclass(frozen=True)
class Table:
    """Its first row holds the titles. A `part` has a place of its own in the docs."""

    rows: Sequence[Sequence[str]]
    caption: str = ""
    part: str = ""


@dataclass(frozen=True)
class Plot:
    """A picture for docs/images, drawn only when the docs are written."""

    file_name: str
    save: Callable[[Path], None]
    summary: str = ""  # Printed, since a terminal cannot show the picture.


Output = Finding | Table | Plot

# Targets guide the work on irseg. They tell a reader of the docs nothing.
_TARGET_TITLES = ("Target", "Verdict")


def render(outputs: Iterable[Output], with_targets: bool = True) -> dict[str, str]:
    """The Markdown of each part: its tables, and for the unnamed part then the findings."""
    outputs = list(outputs)
    tables = [output for output in outputs if isinstance(output, Table)]
    if findings := [output for output in outputs if isinstance(output, Finding)]:
        tables.append(findings_table(findings))
    parts: dict[str, list[str]] = {}
    for table in tables:
        rows = table.rows if with_targets else _without_targets(table.rows)
        parts.setdefault(table.part, []).extend([table.caption, markdown(rows)])
    return {part: "\n\n".join(filter(None, pieces)) for part, pieces in parts.items()}


def findings_table(findings: Sequence[Finding], part: str = "") -> Table:
    titles = ("Measure", "irseg", *_TARGET_TITLES, "Detail")
    columns = zip(titles, *(finding.cells() for finding in findings), strict=True)
    filled = [column for column in columns if any(column[1:])]
    return Table(list(zip(*filled, strict=True)), part=part)


def _without_targets(rows: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    kept = [column for column in zip(*rows, strict=True) if column[0] not in _TARGET_TITLES]
    return list(zip(*kept, strict=True))


def markdown(rows: Sequence[Sequence[str]]) -> str:
    """A table whose first row holds the titles."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    ruled = [rows[0], ["---"] * len(widths), *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in ruled)


def describe_machine() -> str:
    packages = ("irseg", "numba", "pyzmq", "jieba", "rjieba")
    return (
        f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, "
        f"load {os.getloadavg()[0]:.1f}, Python {platform.python_version()}, "
        + ", ".join(f"{name} {version(name)}" for name in packages)
    )
