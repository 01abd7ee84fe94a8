"""jieba's ways of cutting. Unlike an engine's words, its tokens include the white space."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate, pairwise

from irseg.jieba.vocabulary import Snapshot, fold
from irseg.userdata.occurrences import find_known
from irseg.userdata.rows import HAN

Span = tuple[int, int]

_SPACE = re.compile(r"(\r\n|\s)")
_CHINESE = re.compile(f"{HAN}{{2,}}")
# In full mode, a Latin word, a character that stands alone, or a run of any others.
_ALONE = rf"{HAN}|[-+#&._%]"
_LEFT_OVER = re.compile(rf"([a-zA-Z0-9]+|{_ALONE})|(?:(?!{_ALONE})[^a-zA-Z0-9])+")


def accurate(snapshot: Snapshot, text: str, new_words: bool) -> list[str]:
    """Tokens that join to give the text."""
    words = snapshot.engine.cut(text)
    if sum(map(len, words)) < len(text):
        words = list(_with_spaces(text, words))
    if not new_words:
        words = list(_known_only(snapshot, text, words))
    if snapshot.parts:
        folded = fold(text)
        words = [
            text[start + first : start + last]
            for start, end in spans_of(map(len, words))
            for first, last in spans_of(snapshot.parts.get(folded[start:end], [end - start]))
        ]
    return words


def for_search(snapshot: Snapshot, text: str, new_words: bool) -> Iterator[Span]:
    """Each token, after the shorter words of two and then three characters within it."""
    known = set(known_spans(snapshot, text))
    for start, end in spans_of(map(len, accurate(snapshot, text, new_words))):
        for size in range(2, min(4, end - start)):
            for at in range(start, end - size + 1):
                if (at, at + size) in known:
                    yield at, at + size
        yield start, end


def full(snapshot: Snapshot, text: str) -> Iterator[str]:
    """Every known word, and whatever none of them covers."""
    covered = 0
    for start, end in known_spans(snapshot, text):
        if start > covered:
            yield from _left_over(text[covered:start])
        yield text[start:end]
        covered = max(covered, end)
    yield from _left_over(text[covered:])


def known_spans(snapshot: Snapshot, text: str) -> list[Span]:
    spans = find_known(snapshot.engine.model, snapshot.dictionary.words, text)
    if snapshot.parts:
        folded = fold(text)
        return [(start, end) for start, end in spans if folded[start:end] not in snapshot.parts]
    return spans


def spans_of(lengths: Iterable[int]) -> Iterator[Span]:
    return pairwise(accumulate(lengths, initial=0))


def _with_spaces(text: str, words: list[str]) -> Iterator[str]:
    at = 0
    for word in words:
        if (start := text.index(word, at)) > at:
            yield from _spaces(text[at:start])
        yield word
        at = start + len(word)
    yield from _spaces(text[at:])


def _spaces(gap: str) -> list[str]:
    return re.findall(r"(?s)\r\n|.", gap)


def _known_only(snapshot: Snapshot, text: str, words: list[str]) -> Iterator[str]:
    """Break each Chinese word that no list has into the longest that one does."""
    known = set(known_spans(snapshot, text))
    for start, end in spans_of(map(len, words)):
        if (start, end) in known or not _CHINESE.fullmatch(text, start, end):
            yield text[start:end]
            continue
        while start < end:
            stop = next((at for at in range(end, start, -1) if (start, at) in known), start + 1)
            yield text[start:stop]
            start = stop


def _left_over(text: str) -> Iterator[str]:
    for match in _LEFT_OVER.finditer(text):
        # Beside white space, jieba's full mode gives empty strings.
        yield from [match[0]] if match[1] else _SPACE.split(match[0])
