"""Treebanks in CoNLL-U: a word on each line, in ten columns, and a blank line after a sentence."""

import re
from collections.abc import Iterable, Iterator

from irseg.errors import InputError
from irseg.files import StrPath

HEAD_LINES = 100  # among which the first word stands, after any comments

# The columns are ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD and three more.
_ROW = re.compile(r"(\d+|\d+[-.]\d+)\t([^\t]+)\t[^\t]+\t([^\t]+)\t([^\t]+)\t[^\t]+\t(?:\d+|_)\t.+")
# Peking University's tag for each class of Universal Dependencies.
_TAGS = {
    "NOUN": "n",
    "PROPN": "nz",
    "PRON": "r",
    "DET": "r",
    "NUM": "m",
    "VERB": "v",
    "AUX": "v",
    "ADJ": "a",
    "ADV": "d",
    "ADP": "p",
    "CCONJ": "c",
    "CONJ": "c",
    "SCONJ": "c",
    "PART": "u",
    "INTJ": "e",
    "PUNCT": "w",
    "SYM": "w",
    "X": "nx",
}
# The Chinese treebanks' own tags tell measure words from nouns, and affixes from particles. Taken
# for a particle, the 馆 of 图书/馆 would be in no keyword.
_FINER_TAGS = {"NNB": "q", "SFN": "n", "SFV": "v", "SFA": "a", "PFA": "b", "UH": "y"}


def is_conllu(head: Iterable[tuple[int, str]]) -> bool:
    rows = (_row(line) for _, line in head)
    return any(row and row[1] == "1" and row[3] in (*_TAGS, "_") for row in rows)


def read_sentences(
    lines: Iterable[tuple[int, str]], path: StrPath
) -> Iterator[list[tuple[str, str]]]:
    """Yield each sentence's words with their tags."""
    sentence: list[tuple[str, str]] = []
    for number, line in lines:
        if row := _row(line):
            if row[1] == "1" and sentence:
                yield sentence
                sentence = []
            if row[1].isdecimal():  # The others stand for several words, or for none.
                tag = _FINER_TAGS.get(row[4]) or _TAGS.get(row[3], "")
                sentence += ((word, tag) for word in row[2].split())
        elif line.strip() and not line.lstrip().startswith("#"):
            raise InputError(
                f"{path}, line {number}: {line[:60]!r} lacks the ten columns of CoNLL-U. "
                "Mend or remove it",
                path=path,
                line=number,
            )
    yield sentence


def _row(line: str) -> re.Match[str] | None:
    """An editor may have turned its tabs into spaces."""
    return _ROW.fullmatch(line.strip() if "\t" in line else "\t".join(line.split()))
