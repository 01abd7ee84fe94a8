"""Choosing the passages that show most of a query."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator

import numpy as np

from irseg.jit import I64, Array, entry, kernel
from irseg.jit.bits import count_bits

# In characters: about two lines of a results page. Hits take up to the smaller share of that.
PASSAGE, HIT_RANGE = 100, 80

_SENTENCE_ENDS = re.compile(r"[。！？!?]+[”’」』）]*|\.(?=\s)|\n").finditer

# The offsets at which the words of a text start or end.
WordBounds = Callable[[str], list[int]]


@kernel
def score_passages(hits: I64) -> I64:
    """Score the passage that starts at each hit: by its share of the query, then by its hits."""
    scores = np.empty(len(hits) // 3, np.int64)
    for first in range(len(scores)):
        start, shares, longest, marked = hits[3 * first], 0, 0, 0
        for hit in range(3 * first, len(hits), 3):
            if hit > 3 * first and hits[hit + 1] > start + HIT_RANGE:
                break
            shares |= hits[hit + 2]
            longest = max(longest, count_bits(hits[hit + 2]))
            marked += hits[hit + 1] - hits[hit]
        scores[first] = (count_bits(shares) * 256 + longest) * 256 + min(marked, HIT_RANGE)
    return scores


def best_passages(
    text: str, hits: Array, count: int, word_bounds: WordBounds
) -> Iterator[tuple[int, int]]:
    """Yield the bounds of up to `count` passages that do not overlap, the best first."""
    scores = entry(score_passages)(hits.ravel())
    starts, ends = hits[:, 0].copy(), hits[:, 1].copy()
    # The passages so far, between two empty ones at the text's ends.
    taken = [(0, 0), (len(text), len(text))]
    while len(taken) - 2 < count and len(scores) and scores[first := scores.argmax()] > 0:
        start = int(starts[first])
        after = bisect_left(taken, (start, len(text) + 1))
        low, high = taken[after - 1][1], taken[after][0]
        last = max(first, ends.searchsorted(min(start + HIT_RANGE, high), "right") - 1)
        passage = _widen(text, start, int(ends[last]), low, high, word_bounds)
        taken.insert(after, passage)
        scores[
            starts.searchsorted(passage[0]) : max(first + 1, starts.searchsorted(passage[1]))
        ] = 0
        yield passage


def _widen(
    text: str, start: int, end: int, low: int, high: int, word_bounds: WordBounds
) -> tuple[int, int]:
    """Add context to a range of hits: whole sentences if they fit, or else whole words."""
    origin = max(low, start - PASSAGE)
    around = text[origin : min(high, start + 2 * PASSAGE)]
    sentences = [origin + match.end() for match in _SENTENCE_ENDS(around)]
    sentences = [low, *sentences, high]
    words = [origin + bound for bound in word_bounds(around)]
    end = min(end, start + PASSAGE)

    spare = PASSAGE - (end - start)
    opening = sentences[bisect_right(sentences, start) - 1]
    if start - opening > spare:
        opening = min(start, words[min(bisect_left(words, start - spare // 3), len(words) - 1)])
    limit = opening + PASSAGE
    closing = sentences[bisect_right(sentences, limit) - 1]
    # The next block is about something else.
    if (line_end := text.find("\n", end, closing)) >= 0:
        closing = line_end
    if closing < end:
        closing = words[bisect_right(words, limit) - 1]
    passage = text[opening : closing if closing > start else end]
    return opening + len(passage) - len(passage.lstrip()), opening + len(passage.rstrip())
