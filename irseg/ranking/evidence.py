"""What one text shows of a query. Its hits are the highlighter's, so what counts is what is marked.

Offsets index the normal text. Each of the query's needs has one bit in a hit's share.
"""

import math
from typing import Annotated

import numpy as np

from irseg.highlight.hits import Collector, take_hits
from irseg.highlight.patterns import FIRST_CONDITION, HEARD, INNER, SCATTERED, TYPED, UNLIKELY, WAY
from irseg.highlight.search import Search
from irseg.highlight.sighting import sight
from irseg.jit import F32, I32, I64, Array, as_int, inline, kernel, lowest_bit
from irseg.model.tables import Model
from irseg.model.vectors import DIMENSIONS, LENGTH, Vectors, cosine, information, longest_known
from irseg.ranking.sought import Sought
from irseg.text.alphabet import HAN, kind_of
from irseg.text.document import Document
from irseg.text.word_table import ABSENT

# What a hit is worth, by the way in which it was found: as typed, in another spelling, by its
# start, by pinyin, as a homophone, with a typo, as a word inside the need, and scattered.
_CREDITS = (1.0, 0.9, 0.9, 0.9, 0.7, 0.7, 0.6, 0.85)
# The share of that which is left where a hit ends inside a word, starts inside one, or starts
# inside one and crosses into another.
_ENDS_INSIDE, _STARTS_INSIDE, _STRADDLES = 0.95, 0.9, 0.4
# And where it has a less likely sound, or the text has only some of the need's sounds.
_UNLIKELY, _SOME_SOUNDS = 0.85, 0.3
_FAIR = 0.5  # A hit that is worth more is an occurrence of its need.
_WINDOW = 24  # characters
_NEWLINE = 10

# Of a need in a text. `credit` leaves out homophones, which count only where no text has the word.
# `ways` has a bit for each way in which it was found.
SHOWN = np.dtype([*((x, "f4") for x in ("credit", "heard", "closest")), ("ways", "i4")])
Shown = Annotated[Array, SHOWN]
# Of the whole query in a text. docs/ranking.md says what each means.
SIGNS = "in_order", "together", "phrase", "early", "of_title", "topic", "length"
_IN_ORDER, _TOGETHER, _PHRASE, _EARLY, _OF_TITLE, _TOPIC, _LENGTH = range(len(SIGNS))


@kernel
def gather(
    sought: Sought,
    search: Search,
    table: Vectors,
    text: Document,
    count: int,
    number: int,
    all_shown: Shown,
    all_signs: F32,
) -> bool:
    """Fill the rows of a text that has its words, and whose `count` terms have been searched.

    Return whether the text has all of the query's parts, in order.
    """
    model, needs = search.indexer.model, len(sought.weights)
    length, words = as_int(search.indexer.counts[0]), as_int(search.indexer.counts[1])
    shown, signs = all_shown[number * needs :][:needs], all_signs[number * len(SIGNS) :]
    word_at = np.zeros(length, np.int32)
    for word in range(words):
        for at in range(text.starts[word], text.ends[word]):
            word_at[at] = word
    starting, worth = _weigh_hits(sought, search.hits, text, word_at, shown, signs)
    title = _weigh_lines(sought, text, starting, worth, signs)
    _, parts, _ = sight(search.sights, sought.spelling, search.indexer.terms, count, False)
    _weigh_parts(sought, search, parts, signs)
    _weigh_meaning(sought, model, table, text, words, title, shown, signs)
    take_hits(search.hits, length)  # only to forget them
    has_all: bool = signs[_IN_ORDER] >= 0.999 * sought.part_weights.sum()
    return has_all


@inline
def _weigh_hits(
    sought: Sought,
    hits: Collector,
    text: Document,
    word_at: I32,
    shown: Shown,
    signs: F32,
) -> tuple[I64, F32]:
    """Return, by character, the needs that occur from there, and the best credit that covers it."""
    length = len(word_at)
    starting, worth = np.zeros(length, np.int64), np.zeros(length, np.float32)
    log, met = hits.log[: hits.progress[0].logged], np.zeros(len(shown), np.int64)
    for hit in log:
        for number in range(len(shown) if hit.way >= FIRST_CONDITION else 0):
            met[number] |= hit.way // FIRST_CONDITION * (hit.share >> number & 1)
    for hit in log:
        way, bits = hit.way & WAY, as_int(hit.share)
        credit = _credit(text, word_at, hit.start, hit.end, way)
        credit *= _UNLIKELY if hit.way & UNLIKELY else 1
        # A query of one word is not there as a phrase where it is part of a longer word.
        if way == TYPED and bits and bits == (1 << len(shown)) - 1:
            signs[_PHRASE] = max(signs[_PHRASE], credit == 1 if bits == 1 else credit > _FAIR)
        for at in range(hit.start, hit.end):
            worth[at] = max(worth[at], credit)
        while bits:
            number, bits = lowest_bit(bits), bits & bits - 1
            need, own, own_way = shown[number], credit, way
            if way == INNER:
                own *= (hit.end - hit.start) / sought.sizes[number]
            elif hit.way >= FIRST_CONDITION and ~met[number] & sought.conditions[number]:
                own, own_way = own * _SOME_SOUNDS, INNER
            need.ways |= 1 << own_way
            starting[hit.start] |= (own > _FAIR) << number
            if way == HEARD:
                need.heard = max(need.heard, own)
                continue
            if own_way not in (TYPED, INNER):  # Vectors cannot tell that this is the word itself.
                need.closest = max(need.closest, own)
            need.credit = max(need.credit, own)
    return starting, worth


@inline
def _weigh_lines(sought: Sought, text: Document, starting: I64, worth: F32, signs: F32) -> int:
    """The first line is read as a title, and its length is returned."""
    length = title = len(worth)
    line, met, covered, in_title = 1, as_int(0), 0.0, 0.0
    for at in range(length):
        if text.chars[at] == _NEWLINE:
            if line == 1 and at:
                title, signs[_OF_TITLE] = at, covered / at
            line += 1
        covered, new, met = covered + worth[at], starting[at] & ~met, met | starting[at]
        while new:
            weight, new = sought.weights[lowest_bit(new)], new & new - 1
            signs[_EARLY] += weight / line
            in_title += weight * (line == 1)
    signs[_OF_TITLE] = max(signs[_OF_TITLE], covered / max(length, 1))
    signs[_LENGTH] = in_title * math.log1p(title) + (1 - in_title) * math.log1p(length)
    return title


@inline
def _credit(text: Document, word_at: I32, start: int, end: int, way: int) -> float:
    """Whole words count more than hits that straddle two."""
    first, last = word_at[start], word_at[end - 1]
    before, after = as_int(text.starts[first]), as_int(text.ends[last])
    if way == SCATTERED:  # The matcher has looked at its words.
        return _CREDITS[way]
    if before < start:
        return _CREDITS[way] * (_STRADDLES if first < last else _STARTS_INSIDE)
    if after > end:
        return _CREDITS[way] * ((1 + _STRADDLES) / 2 if first < last else _ENDS_INSIDE)
    return _CREDITS[way]


@inline
def _weigh_parts(sought: Sought, search: Search, count: int, signs: F32) -> None:
    weights, seen, size = sought.part_weights, search.sights.parts, len(sought.part_weights)
    window = max(_WINDOW, 2 * size)
    latest = np.full(size, -window - 1, np.int64)  # where each part was last seen
    # The weight of the heaviest common subsequence with each of the query's beginnings.
    common = np.zeros(size + 1, np.float32)
    for sighting in range(count):
        at = search.indexer.terms.starts[seen.tokens[sighting]]
        together, before = 0.0, np.float32(0)
        for n in range(size):
            best = max(common[n], common[n + 1])
            if sought.part_symbols[n] == seen.symbols[sighting]:
                best, latest[n] = max(best, before + weights[n]), at
            before, common[n + 1] = common[n + 1], best
            together += weights[n] * (at - latest[n] <= window)
        signs[_TOGETHER] = max(signs[_TOGETHER], together)
    signs[_IN_ORDER] = common[size]


@inline
def _weigh_meaning(
    sought: Sought,
    model: Model,
    table: Vectors,
    text: Document,
    words: int,
    title: int,
    shown: Shown,
    signs: F32,
) -> None:
    alphabet, topic = model.language.characters, np.zeros(DIMENSIONS, np.float32)
    rows, count = np.empty(text.ends[words - 1] if words else 0, np.int32), 0
    in_title = 0
    for word in range(words):
        at, stop = as_int(text.starts[word]), as_int(text.ends[word])
        while at < stop and kind_of(alphabet, text.chars[at]) == HAN:
            rows[count], at = longest_known(table, alphabet, text.chars, at, stop)
            count += rows[count] != ABSENT
            in_title = count if at <= title else in_title
    for n in range(count):  # In a loop of their own, the reads of the table overlap.
        weight = np.float32(information(table.rarities[rows[n]]))
        for place in range(DIMENSIONS):
            topic[place] += weight * np.float32(table.vectors[rows[n], place])
        if n + 1 in (in_title, count):
            signs[_TOPIC] = max(signs[_TOPIC], cosine(topic, sought.topic))
    for number in range(len(shown)):
        best = np.int32(0)
        for row in rows[:count]:
            product = np.int32(0)  # In 32 bits, this is a few instructions.
            for place in range(DIMENSIONS):
                one, other = table.vectors[row, place], sought.meanings[number, place]
                product = np.int32(product + np.int32(one) * np.int32(other))
            best = max(best, product)
        shown[number].closest = max(shown[number].closest, best / LENGTH**2)
