"""The patterns that a query is searched as: the whole of it, its parts, its words and synonyms."""

import re
from collections.abc import Iterable

from irseg.highlight.hits import COLUMNS, END, IS_LITERAL, PART, SHARE, START, SYNONYM, WHOLE, WORD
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
    rows: list[int] = []
    row_of: dict[str, int] = {}
    for (start, end), kind in kinds.items():
        # A repeated pattern is searched for once. Parts come first, so the first kind holds.
        row = row_of.setdefault(query[start:end], len(rows))
        if row == len(rows):
            rows += start, end, kind, 0, False, False
        rows[row + SHARE] |= _share(start, end, len(query))
    text = query
    for start, end, alternatives in synonyms.find(folded) if folded else ():
        for alternative in alternatives:
            if len(text) + len(alternative) < MAX_PATTERN_TEXT:
                text += "\n" + alternative
                share = _share(start, end, len(query))
                rows += len(text) - len(alternative), len(text), SYNONYM, share, False, False
    if _SIGNED_NAME(text):
        for row in range(0, len(rows), COLUMNS):
            rows[row + IS_LITERAL] = bool(_SIGNED_NAME(text, rows[row + START], rows[row + END]))
    return text, rows


def _share(start: int, end: int, length: int) -> int:
    """A bit for each character of the query, or for each slice of a long one."""
    if length > _SHARE_BITS:
        start, end = start * _SHARE_BITS // length, (end - 1) * _SHARE_BITS // length + 1
    return (1 << end) - (1 << start)
