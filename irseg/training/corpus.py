"""Segmented corpora: lines of `word word` or `word/tag word/tag`, or a treebank in CoNLL-U."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from irseg.files import StrPath, read_lines
from irseg.training.conllu import HEAD_LINES, is_conllu, read_sentences

# People's Daily brackets compound names: [中央/n 电视台/n]nt.
_TAGGED = re.compile(r"(?:\[(?=[^/]))?(.+)/([A-Za-z]+\d?)(?:\][A-Za-z]*)?")
_NAME_TAG = "nr"
_TWO_CHARACTER_SURNAMES = "欧阳 司马 诸葛 上官 司徒 皇甫 令狐 夏侯 慕容 东方 尉迟 长孙 端木 公孙"


Sentence = list[tuple[str, str]]  # words with their tags, which are empty if it has none


def read_tagged(
    path: StrPath, encoding: str = "utf-8", join_names: bool = False, errors: str = "strict"
) -> Iterator[Sentence]:
    """Yield each line or sentence. `join_names` turns 王/nr 小明/nr into one word."""
    lines = read_lines(path, encoding, errors)
    head = list(islice(lines, HEAD_LINES))
    if is_conllu(head):
        sentences = read_sentences(chain(head, lines), path)
    else:
        sentences = (parse_line(line) for _, line in chain(head, lines))
    for sentence in filter(None, sentences):
        yield _join_names(sentence) if join_names else sentence


def read_corpus(
    path: StrPath, encoding: str = "utf-8", join_names: bool = False, errors: str = "strict"
) -> Iterator[list[str]]:
    """Yield the words of each line."""
    return ([word for word, _ in each] for each in read_tagged(path, encoding, join_names, errors))


def parse_line(line: str) -> Sentence:
    tokens = line.split()
    matches = [_TAGGED.fullmatch(token) for token in tokens]
    # A line of plain words can hold a km/h. A tagged one has a tag on most of its words.
    is_tagged = 2 * sum(match is not None for match in matches) > len(tokens)
    return [
        (match[1], match[2]) if match and is_tagged else (token, "")
        for token, match in zip(tokens, matches, strict=True)
    ]


def _join_names(sentence: Sentence) -> Sentence:
    joined: Sentence = []
    after_surname = False
    for word, tag in sentence:
        if after_surname and tag == _NAME_TAG and len(word) <= 2:
            joined[-1] = joined[-1][0] + word, tag
            after_surname = False
        else:
            joined.append((word, tag))
            is_surname = len(word) == 1 or word in _TWO_CHARACTER_SURNAMES.split()
            after_surname = tag == _NAME_TAG and is_surname
    return joined
