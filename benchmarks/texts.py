"""Samples of real text, drawn from every collection in the data folder."""

import json
import random
from collections.abc import Callable, Iterator
from copy import copy
from itertools import chain, islice
from pathlib import Path
from statistics import mean
from typing import Self

from irseg import InputError
from irseg.files import read_lines
from irseg.training.corpus import read_corpus

COLLECTIONS = ("segmented/*.txt", "retrieval/*/corpus.jsonl")

QUERY = 12
PARAGRAPH = 150
PAGE = 3000

ROUNDS = 31  # Enough for steady quartiles, in a few seconds for each size.


class Texts:
    def __init__(self, data: Path, *patterns: str) -> None:
        """Read the files that match `patterns`, by default every collection."""
        paths = [path for each in patterns or COLLECTIONS for path in sorted(data.glob(each))]
        self._text = "\n".join(map(_read, paths))
        if len(self._text) < PAGE:
            raise InputError(
                f"{data} has too little text in {' and '.join(patterns or COLLECTIONS)}"
            )

    def rewritten(self, rewrite: Callable[[str], str]) -> Self:
        texts = copy(self)
        texts._text = rewrite(self._text)
        return texts

    def batches(self, characters: int, per_batch: int) -> list[list[str]]:
        """Draw a batch to warm up with and a new one for each round, the same in every run."""
        samples = self.samples(characters)
        return [list(islice(samples, per_batch)) for _ in range(1 + ROUNDS)]

    def samples(self, characters: int) -> Iterator[str]:
        places = random.Random(characters)
        while True:
            at = int(places.random() * (len(self._text) - characters + 1))
            yield self._text[at : at + characters]

    def document(self, size: int) -> str:
        """Pages joined to `size` bytes of UTF-8, or a part of a character less."""
        pages = chain.from_iterable(self.batches(PAGE, 1 + size // (PAGE * ROUNDS)))
        return "\n".join(pages).encode()[:size].decode(errors="ignore")


def mean_megabytes(batches: list[list[str]]) -> float:
    return mean(len(text.encode()) for batch in batches for text in batch) / 1e6


def _read(path: Path) -> str:
    if path.suffix == ".jsonl":
        return "\n".join(json.loads(line)["text"] for _, line in read_lines(path) if line)
    return "".join(word for sentence in read_corpus(path) for word in sentence)
