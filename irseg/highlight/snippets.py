"""Choosing the passages that show most of a query."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Generator
from html import escape

import numpy as np

from irseg.highlight.hits import HIT, Hits
from irseg.highlight.marks import insert_marks, plain_bounds
from irseg.highlight.pieces import PagePieces, PlainPieces
from irseg.jit import I32, Array, entry, kernel
from irseg.jit.bits import count_bits

# In characters: about two lines of a results page. Hits take up to the smaller share of that.
PASSAGE, HIT_RANGE = 100, 80
_SCORED_AT_A_TIME = 1 << 16

_SENTENCE_ENDS = re.compile(r"[。！？!?]+[”’」』）]*|\.(?=\s)|\n").finditer

# The visible text between two offsets.
Excerpt = Callable[[int, int], str]
# The offsets at which the words of a text start or end.
WordBounds = Callable[[str], list[int]]


class Passages:
    """The visible text and the hits of one piece after another, to choose from at the end."""

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._offsets = [0]  # of each of those, and of their end
        self._hits = bytearray()  # of HIT records
        self._last_end, self._is_last_kept = -1, False
        self._body_start = 0  # after a page's title

    def add(self, hits: Array, pieces: PlainPieces | PagePieces, stop: int) -> None:
        """Take the text up to `stop`, and the hits in it."""
        if isinstance(pieces, PagePieces) and not self._texts and stop:
            self._body_start = int(pieces.source.markable[:stop].argmax())
        self._texts.append(pieces.excerpt(self._offsets[-1], stop))
        self._offsets.append(stop)
        if not len(hits):
            return
        goes_on, self._last_end = hits["start"][0] == self._last_end, hits["end"][-1]
        if goes_on:
            if self._is_last_kept:
                last = np.frombuffer(self._hits, HIT)[-1]
                last["end"], last["share"] = hits["end"][0], last["share"] | hits["share"][0]
                del last  # The bytes cannot grow while they are viewed.
            hits = hits[1:]
        if len(hits):
            self._is_last_kept = True
            if isinstance(pieces, PagePieces):
                # A title is not a passage of the page.
                is_kept = pieces.source.markable[hits["start"] - pieces.origin] != 0
                hits, self._is_last_kept = hits[is_kept], is_kept[-1]
            self._hits += hits.tobytes()

    def best(
        self, count: int, word_bounds: WordBounds, pre: str, post: str
    ) -> Generator[None, None, list[str]]:
        """Up to `count` marked passages that do not overlap, the best first, in bounded steps."""
        snippets: list[str] = []
        if not self._hits:
            return self._opening(word_bounds)
        hits, length = np.frombuffer(self._hits, HIT), self._offsets[-1]
        scores, starts, ends = np.empty(len(hits), np.int32), hits["start"], hits["end"]
        scores.fill(1)
        unseen, is_scored = int(np.bitwise_or.reduce(hits["share"])), False
        # The passages so far, between two empty ones at the text's ends.
        taken = [(0, 0), (length, length)]
        while len(snippets) < count:
            for at in () if is_scored else range(0, len(hits), _SCORED_AT_A_TIME):
                if at:
                    yield
                entry(score_passages)(hits[at:], unseen, scores[at : at + _SCORED_AT_A_TIME])
            if scores[first := int(scores.argmax())] == 0:
                break
            start = int(starts[first])
            after = bisect_left(taken, (start, length + 1))
            low, high = taken[after - 1][1], taken[after][0]
            last = max(first, bisect_right(ends, min(start + HIT_RANGE, high)) - 1)
            opening, closing = _widen(self._excerpt, start, int(ends[last]), low, high, word_bounds)
            taken.insert(after, (opening, closing))
            stop = bisect_left(starts, closing)
            scores[bisect_left(starts, opening) : max(first + 1, stop)] = 0
            shown = hits[bisect_right(ends, opening) : stop]
            new = unseen & int(np.bitwise_or.reduce(shown["share"]))
            unseen, is_scored, inside = unseen ^ new, not new, entry(plain_bounds)(shown, -1)[1:]
            bounds = np.minimum(np.maximum(inside, opening), closing)
            passage = self._excerpt(opening, closing)
            snippets.append(entry(insert_marks)(passage, opening, bounds, pre, post, True))
            yield
        return snippets

    def _opening(self, word_bounds: WordBounds) -> list[str]:
        """A text may be found by a title or a field, and a results page still wants its lines."""
        head = self._excerpt(self._body_start, self._body_start + 2 * PASSAGE).lstrip()
        if len(head) > PASSAGE:
            sentences = [match.end() for match in _SENTENCE_ENDS(head[:PASSAGE])]
            ends = [end for end in sentences if end > PASSAGE // 2] or word_bounds(head)
            head = head[: max(end for end in ends if end <= PASSAGE) or PASSAGE]
        return [escape(head.rstrip())] if head else []

    def _excerpt(self, start: int, stop: int) -> str:
        offsets, text = self._offsets, ""
        index = bisect_right(offsets, start) - 1
        while index < len(self._texts) and offsets[index] < stop:
            text += self._texts[index][max(start - offsets[index], 0) : stop - offsets[index]]
            index += 1
        return text


@kernel
def score_passages(hits: Hits, unseen: int, scores: I32) -> None:
    """Score the passage that starts at each hit, unless that is taken and has the score 0.

    First comes its share of what is `unseen` of the query, then of all of it, and then its hits.
    """
    for first in range(len(scores)):
        if scores[first] == 0:
            continue
        shares = longest = marked = 0
        for index in range(first, len(hits)):
            hit = hits[index]
            if index > first and hit.end > hits[first].start + HIT_RANGE:
                break
            shares |= hit.share
            longest = max(longest, count_bits(hit.share))
            marked += hit.end - hit.start
        share = count_bits(shares & unseen) * 64 + count_bits(shares)
        scores[first] = (share * 256 + longest) * 256 + min(marked, HIT_RANGE)


def _widen(
    excerpt: Excerpt, start: int, end: int, low: int, high: int, word_bounds: WordBounds
) -> tuple[int, int]:
    """Add context to a range of hits: whole sentences if they fit, or else whole words."""
    origin = max(low, start - PASSAGE)
    around = excerpt(origin, min(high, start + 2 * PASSAGE))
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
    if (line_end := excerpt(end, closing).find("\n")) >= 0:
        closing = end + line_end
    if closing < end:
        closing = words[bisect_right(words, limit) - 1]
    passage = excerpt(opening, closing if closing > start else end)
    return opening + len(passage) - len(passage.lstrip()), opening + len(passage.rstrip())
