"""Figures, their targets, and the Markdown table that shows them."""

import os
import platform
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version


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


def print_findings(findings: Sequence[Finding]) -> None:
    print(findings_table(findings), flush=True)


def findings_table(findings: Sequence[Finding]) -> str:
    titles = ("Measure", "irseg", "Target", "Verdict", "Detail")
    return markdown([titles, *(finding.cells() for finding in findings)])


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
