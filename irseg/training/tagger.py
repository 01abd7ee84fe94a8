"""Fitting the tagger that `segment.tagging` runs: a softmax over each word's tags, by AdaGrad."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated

import numpy as np

from irseg.jit import I32, I64, Array, entry, kernel
from irseg.model.tables import Model
from irseg.model.tagger import FEATURE, LANES, MAX_TAGS, NO_FEATURE, RARITY_STEPS, Tagger
from irseg.segment.tagging import FEATURES, THE_WORD, TaggedWords, describe_words, place_feature
from irseg.text.alphabet import to_code_points
from irseg.text.document import Document
from irseg.training.corpus import Sentence
from irseg.training.examples import Examples

# Six megabytes. A feature that loses its row to a commoner one goes without weights.
MAX_ROWS = 96_000
EPOCHS, MIN_UPDATES, LEARNING_RATE = 3, 100_000, 0.3
# Hiding a word at random teaches the other features to speak for the words that are new.
WORD_DROPOUT = 0.15
SCALE = 14  # stored units per nat
_UNTAGGED = -1
_SEEN_ONCE = 1e-8  # the rate of a word that only a list has, with no count

Rows = Annotated[Array, np.dtype(("<i4", FEATURES + 1))]
Weights = Annotated[Array, np.dtype(("<f4", 2 * LANES))]  # and then their squared gradients


def fit_tagger(model: Model, examples: Examples, sentences: Sequence[Sentence]) -> Tagger:
    counts = Counter(tag for sentence in sentences for _, tag in sentence if tag)
    names = [tag for tag, _ in counts.most_common(MAX_TAGS)]
    if not names:
        return Tagger.none()
    notes = {"classes": _classes(examples), "rarities": _rarities(examples)}
    noted = Model(**{**model.members(), "tagger": Tagger(**{**Tagger.none().members(), **notes})})
    numbers = {name: number for number, name in enumerate(names)}
    tags = np.array([numbers.get(tag, _UNTAGGED) for s in sentences for _, tag in s], np.int32)
    features, rows = _feature_table(_feature_keys(noted, sentences))
    # The tag before is one more feature, whose rows follow those of the others.
    before = np.roll(np.where(tags == _UNTAGGED, len(names), tags), 1)
    rows = np.column_stack([rows, len(features) + before]).astype(np.int32)
    weights = np.zeros((len(features) + len(names) + 1, 2 * LANES), np.float32)
    shuffler = np.random.default_rng(0)
    tagged = np.flatnonzero(tags != _UNTAGGED)
    for epoch in range(max(EPOCHS, min(100, MIN_UPDATES // len(tagged)))):
        entry(_descend)(weights, rows, tags, shuffler.permutation(tagged), len(names), epoch)
    rounded = np.rint(weights[:, :LANES] * SCALE).clip(-127, 127).astype(np.int8)
    features["weights"] = rounded[: len(features), :MAX_TAGS]
    return Tagger(
        names=np.frombuffer(" ".join(names).encode(), np.uint8),
        features=features,
        transitions=rounded[len(features) :],
        **notes,
    )


def _classes(examples: Examples) -> Array:
    """Number the commonest combinations of the tags that the lists give a word."""
    listed = [
        tuple(known.get(word, (0, ""))[1] for known in examples.lists) for word in examples.words
    ]
    numbers = {tags: at for at, (tags, _) in enumerate(Counter(listed).most_common(254), 2)}
    classes = np.zeros(len(examples.trie.cells), np.uint8)
    classes[examples.trie.word_cells] = [numbers.get(tags, 1) for tags in listed]
    return classes


def _rarities(examples: Examples) -> Array:
    """From the lists where they count a word, and from the corpus alone where they do not."""
    rates = examples.summed_rates() / 2
    rarities = np.zeros(len(examples.trie.cells), np.uint8)
    rarities[examples.trie.word_cells] = -RARITY_STEPS * np.log(np.maximum(rates, _SEEN_ONCE))
    return rarities


def _feature_keys(model: Model, sentences: Sequence[Sentence]) -> Array:
    """Each line is followed by a full stop that has no tag, so that none sees the next."""
    spelt = [word for sentence in sentences for word, _ in (*sentence, ("。", ""))]
    chars, ends = to_code_points("".join(spelt)), np.cumsum(list(map(len, spelt)))
    text, words = Document(len(chars)), TaggedWords(len(spelt))
    text.chars[: len(chars)], text.ends[: len(ends)] = chars, ends
    text.starts[0], text.starts[1 : len(ends)] = 0, ends[:-1]
    keys = np.empty((len(spelt), FEATURES), np.int64)
    entry(describe_words)(model.address, text.address, 0, len(spelt), words.address, keys)
    return np.delete(keys, np.cumsum([len(sentence) + 1 for sentence in sentences]) - 1, axis=0)


def _feature_table(keys: Array) -> tuple[Array, Array]:
    """Give each row to the commonest feature that hashes there. Also return each word's rows."""
    distinct, key_of, counts = np.unique(keys, return_inverse=True, return_counts=True)
    features = np.zeros(min(MAX_ROWS, 4 * len(distinct)), FEATURE)
    rows, checks = np.array([entry(place_feature)(key, len(features)) for key in distinct]).T
    order = np.argsort(-counts, kind="stable")
    taken, winners = np.unique(rows[order], return_index=True)
    features["check"][taken] = checks[order[winners]]
    rows = np.where(features["check"][rows] == checks, rows, NO_FEATURE)
    return features, rows[key_of].reshape(keys.shape)


@kernel
def _descend(weights: Weights, rows: Rows, tags: I32, order: I64, count: int, seed: int) -> None:
    np.random.seed(seed)
    slopes, active = np.zeros(LANES, np.float32), np.empty(FEATURES + 1, np.int32)
    for word in order:
        for feature in range(len(active)):
            active[feature] = rows[word, feature]
        if np.random.random() < WORD_DROPOUT:
            active[THE_WORD] = NO_FEATURE
        slopes[:] = 0
        for row in active:
            for tag in range(count):
                slopes[tag] += weights[row, tag]
        highest, total = slopes[:count].max(), np.float32(0)
        for tag in range(count):
            slopes[tag] = np.exp(slopes[tag] - highest)
            total += slopes[tag]
        for tag in range(count):
            slopes[tag] = np.float32(tag == tags[word]) - slopes[tag] / total
        for row in active:
            for tag in range(count if row != NO_FEATURE else 0):
                weights[row, LANES + tag] += slopes[tag] * slopes[tag]
                step = slopes[tag] / np.sqrt(weights[row, LANES + tag] + np.float32(1))
                weights[row, tag] += np.float32(LEARNING_RATE) * step
