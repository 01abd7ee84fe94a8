"""Word lists: a word on each line, then optionally its frequency and tag."""

from collections.abc import Iterator
from typing import NamedTuple

from irseg.files import StrPath, read_lines


class Entry(NamedTuple):
    word: str
    frequency: int | None = None
    tag: str = ""


def read_word_list(path: StrPath, encoding: str = "utf-8") -> Iterator[Entry]:
    for _, line in read_lines(path, encoding):
        if fields := line.split():
            frequencies = [int(field) for field in fields[1:] if field.isdecimal()]
            tags = [field for field in fields[1:] if not field.isdecimal()]
            yield Entry(fields[0], next(iter(frequencies), None), next(iter(tags), ""))
