"""Precision of `irseg discover` on the raw text of each gold file."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from benchmarks.report import Finding
from irseg import Engine
from irseg.discovery import discover
from irseg.training.corpus import read_corpus


def run(data: Path) -> Iterator[Finding]:
    engine = Engine()
    for path in sorted(data.glob("segmented/*.txt")):
        sentences = list(read_corpus(path))
        text = "\n".join(map("".join, sentences))
        gold = Counter(word for sentence in sentences for word in sentence)
        if found := [new.word for new in discover(engine, [text])]:
            right = sum(2 * gold[word] > text.count(word) for word in found)
            spaced = "\n".join(f" {' '.join(sentence)} " for sentence in sentences)
            whole = sum(2 * _whole_uses(word, spaced) > text.count(word) for word in found)
            yield Finding(
                path.stem,
                100 * right / len(found),
                "%",
                detail=f"{right} of {len(found)} words; {whole} start and end at gold cuts",
            )


def _whole_uses(word: str, spaced: str) -> int:
    return len(re.findall(f" {' ?'.join(word)}(?= )", spaced))
