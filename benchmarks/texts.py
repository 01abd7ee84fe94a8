"""Samples of real text, drawn from every collection in the data folder."""

import json
import random
from itertools import chain
from pathlib import Path

from irseg import InputError
from irseg.files import read_lines
from irseg.training.corpus import read_corpus

QUERY = 12
PARAGRAPH = 150
PAGE = 3000

ROUNDS = 31  # Enough for steady quartiles, in a few seconds for each size.


class Texts:
    def __init__(self, data: Path) -> None:
        collections = [
            "".join(word for sentence in read_corpus(path) for word in sentence)
            for path in sorted(data.glob("segmented/*.txt"))
        ] + [
            "\n".join(json.loads(line)["text"] for _, line in read_lines(path) if line)
            for path in sorted(data.glob("retrieval/*/corpus.jsonl"))
        ]
        self._text = "\n".join(collections)
        if len(self._text) < PAGE:
            raise InputError(f"{data} has too little text in segmented/ and retrieval/")

    def batches(self, characters: int, per_batch: int) -> list[list[str]]:
        """Draw a batch to warm up with and a new one for each round, the same in every run."""
        places = random.Random(characters)
        starts = range(len(self._text) - characters + 1)
        return [
            [self._text[at : at + characters] for at in places.choices(starts, k=per_batch)]
            for _ in range(1 + ROUNDS)
        ]

    def document(self, size: int) -> str:
        """Pages joined to `size` bytes of UTF-8, or a part of a character less."""
        pages = chain.from_iterable(self.batches(PAGE, 1 + size // (PAGE * ROUNDS)))
        return "\n".join(pages).encode()[:size].decode(errors="ignore")
