"""Precision of `irseg discover` on the raw text of each gold file."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.report import Table
from irseg import Engine
from irseg.discovery import discover
from irseg.training.corpus import read_corpus


def run(data: Path) -> Iterator[Table]:
    engine = Engine()
    rows = [["Gold file", "Words found", "Exact", "Aligned"]]
    for path in sorted(data.glob("segmented/*.txt")):
        sentences = list(read_corpus(path))
        text = "\n".join(map("".join, sentences))
        gold = Counter(word for sentence in sentences for word in sentence)
        if found := [new.word for new in discover(engine, [text])]:
            right = sum(2 * gold[word] > text.count(word) for word in found)
            spaced = "\n".join(f" {' '.join(sentence)} " for sentence in sentences)
            whole = sum(2 * _whole_uses(word, spaced) > text.count(word) for word in found)
            rows.append([path.stem, *map(str, (len(found), right, whole))])
        else:
            rows.append([path.stem, "0", "", ""])
    yield Table(rows)


def _whole_uses(word: str, spaced: str) -> int:
    return len(re.findall(f" {' ?'.join(word)}(?= )", spaced))
