"""The patterns that a query is searched as: the whole of it, its parts, its words and synonyms."""

import re
from collections.abc import Iterable

from irseg.highlight.hits import PART, SYNONYM, WHOLE, WORD
from irseg.search.limits import MAX_QUERY
from irseg.search.synonyms import Synonyms

# Room for the synonyms too.
MAX_PATTERN_TEXT = 4 * MAX_QUERY

_PARTS = re.compile(r"[^\s。！？!?]+").finditer
# C++ is not to be found by its part, C.
_SIGNED_NAME = re.compile(r"[A-Za-zＡ-ｚ](?:[+＋]{2}|[#＃])").search
_SHARE_BITS = 62


def plan(
    query: str, words: Iterable[tuple[int, int]], folded: str, synonyms: Synonyms
) -> tuple[str, list[int]]:
    """Return the text that the patterns lie in, and their rows, flattened."""
    kinds = {match.span(): PART for match in _PARTS(query)}
    if len(kinds) > 1:
        kinds[0, len(query)] = WHOLE
    for span in words:
        kinds.setdefault(span, WORD)
    patterns = [(*span, kind, _share(*span, len(query))) for span, kind in kinds.items()]
    text = query
    for start, end, alternatives in synonyms.find(folded):
        for alternative in alternatives:
            if len(text) + len(alternative) < MAX_PATTERN_TEXT:
                text += "\n" + alternative
                share = _share(start, end, len(query))
                patterns.append((len(text) - len(alternative), len(text), SYNONYM, share))
    rows: list[int] = []
    for start, end, kind, share in patterns:
        rows += start, end, kind, share, _SIGNED_NAME(text, start, end) is not None, False
    return text, rows


def _share(start: int, end: int, length: int) -> int:
    """A bit for each character of the query, or for each slice of a long one."""
    if length > _SHARE_BITS:
        start, end = start * _SHARE_BITS // length, (end - 1) * _SHARE_BITS // length + 1
    return (1 << end) - (1 << start)
