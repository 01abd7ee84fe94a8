"""How a hit lies among a text's words. Offsets index the normal text.

Segmenting costs more than matching, so only the blocks that a doubtful hit touches are cut.
"""

import numpy as np

from irseg.jit import I32, I64, Bundle, as_int, inline, kernel
from irseg.model.lexicon import is_known_pair, known_reach
from irseg.model.vectors import Vectors, closeness
from irseg.segment.overrides import UserWords
from irseg.segment.pipeline import segment_document
from irseg.terms.indexer import Indexer
from irseg.text.document import Document

_BLOCK, _CONTEXT = 16, 8  # characters
_RELATED = 0.45  # 黑猫 is this close to 黑色, but 海南 is not to 大海.


class Vocabulary(Bundle):
    """What a request knows of words, beside the model."""

    user: UserWords
    method: I32  # one number
    vectors: Vectors

    @classmethod
    def of(cls, user: UserWords, method: int, vectors: Vectors) -> "Vocabulary":
        return cls(user=user, method=np.array([method], np.int32), vectors=vectors)


class Edges(Bundle):
    indexer: Indexer
    block: Document
    gaps: I64  # before each character: `stamp` inside a word, and one more between two
    stamp: I64  # one number, above all that was noted of earlier texts
    length: I32  # one number
    origin: I32  # of the piece. Blocks keep to the whole text, so that pieces do not show.

    def __init__(self, indexer: Indexer) -> None:
        gaps, stamp = np.zeros(len(indexer.sounds) + _BLOCK + 1, np.int64), np.zeros(1, np.int64)
        arrays = {"gaps": gaps, "stamp": stamp, **self.allocate(length=1, origin=1)}
        super().__init__(indexer=indexer, block=Document(_BLOCK + 2 * _CONTEXT), **arrays)


@inline
def forget_edges(edges: Edges, origin: int, length: int) -> None:
    edges.origin[0], edges.length[0] = origin, length
    edges.stamp[0] += 2


@kernel
def is_cut(edges: Edges, vocabulary: Vocabulary, gap: int) -> bool:
    indexer, block, length = edges.indexer, edges.block, edges.length[0]
    if not 0 < gap < length:
        return True
    if edges.gaps[gap] < edges.stamp[0]:
        last = gap + _BLOCK - (edges.origin[0] + gap) % _BLOCK
        first = max(last - _BLOCK, 0)
        origin, stop = max(first - _CONTEXT, 0), min(last + _CONTEXT, length)
        for at in range(origin, stop):
            block.chars[at - origin] = indexer.terms.text.chars[at]
        user, method, memory = vocabulary.user, as_int(vocabulary.method[0]), indexer.scratch
        words, _ = segment_document(
            indexer.model, user, memory, indexer.overrides, block, stop - origin, method, True
        )
        edges.gaps[first:last] = edges.stamp[0] + 1
        for word in range(words):
            start, end = origin + block.starts[word], origin + block.ends[word]
            edges.gaps[max(start + 1, first) : min(end, last)] = edges.stamp[0]
    return bool(edges.gaps[gap] > edges.stamp[0])


@kernel
def word_around(edges: Edges, vocabulary: Vocabulary, at: int) -> tuple[int, int]:
    start, end = at, at + 1
    while start > at - _CONTEXT and not is_cut(edges, vocabulary, start):
        start -= 1
    while end < at + _CONTEXT and not is_cut(edges, vocabulary, end):
        end += 1
    return start, end


@kernel
def straddles(edges: Edges, vocabulary: Vocabulary, start: int, end: int) -> bool:
    """Whether it is in two words, and has only a piece of one: 口红 in 进口/红酒."""
    model, chars, is_piece = edges.indexer.model, edges.indexer.terms.text.chars, False
    for gap in start, end:
        if 0 < gap < edges.length[0] and is_known_pair(model, chars, gap - 1):
            is_piece = is_piece or not is_cut(edges, vocabulary, gap)
    return is_piece and word_around(edges, vocabulary, start)[1] < end


@kernel
def belong_together(edges: Edges, vocabulary: Vocabulary, places: I32) -> bool:
    """Whether the characters at these places, in this order, stand for the word that they spell.

    They may be short for a longer word, as 工行 is for 工商银行. Or else each is a word, or is
    in one of a like meaning: 黑色的猫.
    """
    model, chars = edges.indexer.model, edges.indexer.terms.text.chars[: edges.length[0]]
    spelt, is_in_order = np.empty(len(places), np.int32), True
    for n in range(len(places)):
        spelt[n] = chars[places[n]]
        is_in_order &= n == 0 or places[n - 1] < places[n]
    first, last = as_int(places[0]), as_int(places[len(places) - 1])
    start, end = word_around(edges, vocabulary, first)
    if is_in_order and last < max(known_reach(model, chars, first), end * (start == first)):
        return True
    for place in places:
        start, end = word_around(edges, vocabulary, as_int(place))
        alphabet, word = model.language.characters, chars[start:end]
        if len(word) > 1 and closeness(vocabulary.vectors, alphabet, spelt, word) < _RELATED:
            return False
    return True
