"""Tag words from left to right, by their own features, their neighbours and the tags before."""

from typing import Annotated

import numpy as np

from irseg.jit import I32, I64, Array, Bundle, as_int, choose, inline, kernel
from irseg.jit.bits import prefetch
from irseg.model.tables import Model
from irseg.model.tagger import LANES, MAX_TAGS, NO_FEATURE, Tagger
from irseg.segment.methods import Scratch
from irseg.segment.overrides import Overrides, UserWords
from irseg.segment.pipeline import has_window, segment_window
from irseg.segment.sizes import WINDOW
from irseg.text.alphabet import BOUNDARY, DIGIT, HAN, LETTER, ONE_DIGIT, fold, row_of
from irseg.text.document import Document
from irseg.text.word_table import ABSENT, WordTable, look_up, mix
from irseg.trie.cells import NOT_A_WORD, root_for, step

(
    THE_WORD,
    WORD_BEFORE,
    WORD_AFTER,
    LAST_CHARACTER,
    FIRST_CHARACTER,
    LISTED_AS,
    NEXT_LISTED_AS,
    FEATURES,
) = range(8)
FeatureKeys = Annotated[Array, np.dtype(("<i8", FEATURES))]

NOT_LISTED = 0  # in place of a cell of the lexicon
_CHECK_BITS, _LANE_BITS = 16, 6


class TaggedWords(Bundle):
    """By word of the document."""

    tags: I32  # the model's numbers, and after them those of the user's own tags
    hashes: I64
    cells: I32  # in the lexicon, or NOT_LISTED
    keys: FeatureKeys  # of one window's words

    def __init__(self, capacity: int) -> None:
        size = capacity + 4  # as a document has
        super().__init__(**self.allocate(tags=size, hashes=size, cells=size, keys=WINDOW + 2))


@kernel
def segment_and_tag(
    model: Model,
    user: UserWords,
    user_tags: WordTable,
    scratch: Scratch,
    overrides: Overrides,
    document: Document,
    length: int,
    method: int,
    final: bool,
    words: TaggedWords,
) -> tuple[int, int]:
    """As `segment_document`. Each window is tagged by itself, so a stream gives the same tags."""
    count = start = as_int(0)
    while has_window(length, start, final):
        first = count
        count, start = segment_window(
            model, user, scratch, overrides, document, length, method, final, count, start
        )
        describe_words(model, document, first, count, words, words.keys)
        _choose_tags(model.tagger, words.keys, words.tags[first:count])
        for word in range(first, count if len(user_tags.hashes) else first):
            own = look_up(user_tags, words.hashes[word])
            words.tags[word] = choose(own != ABSENT, own, words.tags[word])
    return count, start


@kernel
def describe_words(
    model: Model, text: Document, first: int, stop: int, words: TaggedWords, keys: FeatureKeys
) -> None:
    """Note each word's hash and cell, and in `keys`, from row 0, its features."""
    alphabet, lexicon, chars = model.alphabet, model.weights.cells, text.chars
    before = as_int(0)
    for word in range(first, stop):
        start, end, row = as_int(text.starts[word]), as_int(text.ends[word]), keys[word - first]
        opening = alphabet.characters[row_of(alphabet, chars[start])]
        second = alphabet.characters[row_of(alphabet, chars[min(start + 1, end - 1)])]
        hashed, cell, is_listed, code = as_int(1), root_for(as_int(second.code)), True, as_int(0)
        for at in range(start, end):
            character = alphabet.characters[row_of(alphabet, chars[at])]
            code = ONE_DIGIT if character.kind == DIGIT else as_int(character.code)
            hashed = mix(hashed, fold(alphabet, chars[at]) + 1)
            cell, exists = step(lexicon, cell, as_int(character.code))
            is_listed &= exists
        hashed |= 1
        is_listed &= lexicon[cell].value != NOT_A_WORD
        cell = choose(is_listed, cell, NOT_LISTED)
        words.hashes[word], words.cells[word] = hashed, cell
        size = min(end - start, 5)
        is_latin = (opening.kind == LETTER) | (opening.kind == DIGIT)
        shape = (as_int(model.tagger.classes[cell]) * 16 + opening.kind) * 8 + size
        row[THE_WORD], row[WORD_BEFORE] = mix(hashed, THE_WORD), mix(before, WORD_BEFORE)
        row[LAST_CHARACTER] = mix((code * 8 + min(size, 3)) * 8, LAST_CHARACTER)
        opening_code = choose(is_latin, opening.kind, opening.code) * (
            opening.kind == HAN or is_latin
        )
        row[FIRST_CHARACTER] = mix((opening_code * 8 + min(size, 4)) * 8, FIRST_CHARACTER)
        row[LISTED_AS] = mix(shape * 8, LISTED_AS)
        row[WORD_AFTER], row[NEXT_LISTED_AS] = mix(0, WORD_AFTER), mix(0, NEXT_LISTED_AS)
        if word > first and before:
            keys[word - first - 1, WORD_AFTER] = mix(hashed, WORD_AFTER)
            keys[word - first - 1, NEXT_LISTED_AS] = mix(shape * 8, NEXT_LISTED_AS)
        before = choose(code == BOUNDARY, 0, hashed)


@inline
def place_feature(key: int, rows: int) -> tuple[int, int]:
    """A feature's row and its check."""
    return (key >> _CHECK_BITS & 0xFFFFFFFF) * rows >> 32, key & (1 << _CHECK_BITS) - 1


@kernel
def _choose_tags(tagger: Tagger, keys: FeatureKeys, tags: I32) -> None:
    features, count = tagger.features, len(tagger.transitions) - 1
    lanes, last = features.view(np.int8), count
    for word in range(len(tags)):
        for feature in range(FEATURES):
            prefetch(
                features,
                place_feature(keys[min(word + 6, len(tags) - 1), feature], len(features))[0],
            )
        for feature in range(FEATURES):
            row, check = place_feature(keys[word, feature], len(features))
            keys[word, feature] = LANES * choose(features[row].check == check, row, NO_FEATURE)
        rows, best = keys[word], np.int32(-(1 << 30))
        for lane in range(LANES):
            score = np.int32(tagger.transitions[last, lane])
            for feature in range(FEATURES):
                score = np.int32(score + lanes[np.uint64(rows[feature] + lane)])
            ranked = np.int32(np.int32(score << _LANE_BITS) | np.int32(lane))
            best = max(best, ranked if lane < min(count, MAX_TAGS) else np.int32(-(1 << 30)))
        tags[word] = last = as_int(best & LANES - 1)
