"""Segmented corpora: a sentence or more on each line, as `word word` or `word/tag word/tag`."""

import re
from collections.abc import Iterable, Iterator

from irseg.files import StrPath, read_lines

# People's Daily brackets compound names: [中央/n 电视台/n]nt.
_TAGGED = re.compile(r"(?:\[(?=[^/]))?(.+)/([A-Za-z]+\d?)(?:\][A-Za-z]*)?")
_NAME_TAG = "nr"
_TWO_CHARACTER_SURNAMES = "欧阳 司马 诸葛 上官 司徒 皇甫 令狐 夏侯 慕容 东方 尉迟 长孙 端木 公孙"


def read_corpus(
    path: StrPath, encoding: str = "utf-8", join_names: bool = False, errors: str = "strict"
) -> Iterator[list[str]]:
    """Yield the words of each line. `join_names` turns 王/nr 小明/nr into one word."""
    for _, line in read_lines(path, encoding, errors):
        if words := parse_line(line, join_names):
            yield words


def parse_line(line: str, join_names: bool = False) -> list[str]:
    tokens = line.split()
    matches = [_TAGGED.fullmatch(token) for token in tokens]
    # A line of plain words can hold a km/h. A tagged one has a tag on most of its words.
    if 2 * sum(match is not None for match in matches) <= len(tokens):
        return tokens
    tagged = [
        (match[1], match[2]) if match else (token, "")
        for token, match in zip(tokens, matches, strict=True)
    ]
    return _join_names(tagged) if join_names else [word for word, _ in tagged]


def _join_names(tagged: Iterable[tuple[str, str]]) -> list[str]:
    words: list[str] = []
    after_surname = False
    for word, tag in tagged:
        if after_surname and tag == _NAME_TAG and len(word) <= 2:
            words[-1] += word
            after_surname = False
        else:
            words.append(word)
            is_surname = len(word) == 1 or word in _TWO_CHARACTER_SURNAMES.split()
            after_surname = tag == _NAME_TAG and is_surname
    return words
