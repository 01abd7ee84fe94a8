"""The patterns that a query is searched as: the whole of it, its parts, its words and synonyms."""

import re
from typing import Annotated

import numpy as np

from irseg.jit import I32, Array, as_int, entry, inline, kernel
from irseg.runtime.resources import Cutter
from irseg.runtime.workspace import Workspace
from irseg.text.document import Document
from irseg.userdata.synonyms import Synonyms, single_spaced
from irseg_protocol.limits import MAX_QUERY

# Room for the synonyms too.
MAX_PATTERN_TEXT = 4 * MAX_QUERY

PATTERN = np.dtype(
    [
        (name, np.int64)
        for name in (
            "start",  # in the query's text
            "end",
            "kind",
            "share",  # the bits that stand for its part of the query
            "is_literal",  # It must not be taken apart.
            # The rest depend on how the query is tokenized, and are filled in then.
            "first",  # of its tokens
            "tokens",  # how many; 0 if it is not sought
            "errors",  # that a hit may have
        )
    ]
)
Patterns = Annotated[Array, PATTERN]
# Kinds. A query of one part has no WHOLE.
WHOLE, PART, WORD, SYNONYM = range(4)

# Sentence ends and white space.
_BETWEEN_PARTS = (
    *map(ord, "。！？!?\t\n\v\f\r\x1c\x1d\x1e\x1f \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000"),
    *range(0x2000, 0x200B),
)
# C++ is not to be found by its part, C.
_SIGNED_NAME = re.compile(r"[A-Za-zＡ-ｚ](?:[+＋]{2}|[#＃])").search
_SHARE_BITS = 62


def plan(work: Workspace, cutter: Cutter, synonyms: Synonyms, query: str) -> Array:
    """Return the patterns, and leave the text that they lie in in `work`."""
    text = query = single_spaced(query) if synonyms else query
    words, _ = cutter.find_words(work.holding(query))
    patterns: Array = entry(list_patterns)(work.document.address, work.length, words)
    if synonyms:
        rows = []
        for start, end, alternatives in synonyms.find(work.model.alphabet.fold_text(query)):
            share = entry(share_of)(start, end, len(query))
            for alternative in alternatives:
                if len(text) + len(alternative) < MAX_PATTERN_TEXT:
                    text += "\n" + alternative
                    rows.append(
                        (len(text) - len(alternative), len(text), SYNONYM, share, 0, 0, 0, 0)
                    )
        if rows:
            patterns = np.array(patterns.tolist() + rows, PATTERN)
            work.holding(text)
    if _SIGNED_NAME(text):
        for pattern in patterns:
            pattern["is_literal"] = bool(_SIGNED_NAME(text, pattern["start"], pattern["end"]))
    return patterns


@kernel
def list_patterns(query: Document, length: int, words: int) -> Patterns:
    """The parts, the whole and the words. A repeated one is listed once, with its first kind."""
    patterns, chars = np.empty(length + words + 1, PATTERN), query.chars[:length]
    count = parts = start = as_int(0)
    for at in range(length + 1):
        if at == length or chars[at] in _BETWEEN_PARTS:
            if start < at:
                count, parts = _add(patterns, count, chars, start, at, as_int(PART)), parts + 1
            start = at + 1
    if parts > 1:
        count = _add(patterns, count, chars, as_int(0), length, as_int(WHOLE))
    for word in range(words):
        start, end = as_int(query.starts[word]), as_int(query.ends[word])
        count = _add(patterns, count, chars, start, end, as_int(WORD))
    return patterns[:count]


@kernel
def _add(patterns: Patterns, count: int, chars: I32, start: int, end: int, kind: int) -> int:
    share = share_of(start, end, len(chars))
    for row in range(count):
        pattern, same = patterns[row], 0
        if pattern.end - pattern.start == end - start:
            while start + same < end and chars[start + same] == chars[pattern.start + same]:
                same += 1
            if start + same == end:
                pattern.share |= share
                return count
    pattern = patterns[count]
    pattern.start, pattern.end, pattern.kind, pattern.share = start, end, kind, share
    pattern.is_literal = pattern.first = pattern.tokens = pattern.errors = 0
    return count + 1


@inline
def share_of(start: int, end: int, length: int) -> int:
    """A bit for each character of the query, or for each slice of a long one."""
    if length > _SHARE_BITS:
        start, end = start * _SHARE_BITS // length, (end - 1) * _SHARE_BITS // length + 1
    return (1 << end) - (1 << start)
