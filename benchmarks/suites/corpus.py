"""`irseg segment` on a 200 MB file, start-up included, beside a one-process rjieba script."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile

from benchmarks.report import Finding
from benchmarks.timing import interleave
from irseg import InputError
from irseg.files import read_lines

FILE_BYTES = 200_000_000
ROUNDS = 5

SEGMENT = [sys.executable, "-m", "irseg", "segment"]
RJIEBA_SCRIPT = """
import sys, rjieba
with open(sys.argv[1], encoding="utf-8") as lines, open(1, "w", encoding="utf-8") as output:
    for line in lines:
        output.write(" ".join(rjieba.cut(line)))
"""
COMMANDS = {
    "two": [*SEGMENT, "--jobs", "2"],
    "one": [*SEGMENT, "--jobs", "1"],
    "rjieba": [sys.executable, "-c", RJIEBA_SCRIPT],
}


def run(data: Path) -> Iterator[Finding]:
    lines = _real_lines(data)
    with TemporaryDirectory() as name:
        text, records, empty = (Path(name, each) for each in ("a.txt", "a.jsonl", "empty.txt"))
        _fill(text, lines)
        _fill(records, [json.dumps({"text": line}, ensure_ascii=False) for line in lines])
        empty.touch()
        contenders = {who: partial(_run, command, text) for who, command in COMMANDS.items()}
        contenders["records"] = partial(_run, COMMANDS["two"], records)
        contenders["start"] = partial(_run, COMMANDS["two"], empty)
        timings = interleave(contenders, [[""]] * (1 + ROUNDS))
    for title, other, target in ("rjieba", "rjieba", 5), ("one job", "one", 1.7):
        seconds = f"{timings.seconds('two'):.2f} s against {timings.seconds(other):.2f} s"
        detail = f"{seconds}, {timings.spread(other, 'two')}"
        ratio = timings.ratio(other, "two")
        yield Finding(f"Two jobs against {title}", ratio, "x", at_least=target, detail=detail)
    yield Finding("JSON Lines, two jobs", FILE_BYTES / 1e6 / timings.seconds("records"), " MB/s")
    yield Finding("An empty file", timings.seconds("start"), " s")


def _real_lines(data: Path) -> list[str]:
    lines = [
        line
        for path in sorted(data.glob("retrieval/*/corpus.jsonl"))
        for _, record in read_lines(path)
        if record
        for line in json.loads(record)["text"].splitlines()
    ]
    if not lines:
        raise InputError(f"{data} has no documents in retrieval/")
    return lines


def _fill(path: Path, lines: list[str]) -> None:
    with path.open("wb") as file:
        for line in cycle(lines):
            if file.tell() >= FILE_BYTES:
                return
            file.write(f"{line}\n".encode())


def _run(command: list[str], source: Path, _sample: str) -> None:
    with TemporaryFile() as output:
        subprocess.run([*command, source], stdout=output, check=True)
