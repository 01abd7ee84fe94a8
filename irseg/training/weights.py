"""Fitting the learned method's weights, and rounding them into the tables that it reads."""

import numpy as np
from tqdm import tqdm

from irseg.jit import I32, U16, Array, entry, kernel
from irseg.model import weights as columns
from irseg.model.weights import CHARACTER_ROLES, NO_PAIR, PAIR, PAIR_ROLES, Weights, hash_pair
from irseg.segment.rules import MINUS, NAME_DOT
from irseg.text.alphabet import LATIN_WORD
from irseg.text.units import PAD
from irseg.training.crf import MAX_CLAUSE, Corpus, Parameters, train_clauses
from irseg.training.examples import Examples
from irseg.training.features import character_features, tally, word_features

EPOCHS = 8
# A small corpus gets more passes, until it has had about this many updates.
MIN_UPDATES = 50_000
MAX_EPOCHS = 100
PARTS_OF_A_PASS = 4
# Half a megabyte, to stay in cache. A pair that loses its row to a commoner one goes without
# weights, which costs no held-out accuracy.
PAIR_ROWS = 1 << 16
# A word that a list finds common and the corpus never shows is newer than the corpus, or from
# another field. Training sees few of those, so they get this many nats for each doubling of their
# frequency above one in ten million.
NOVELTY = 0.15
# Other fields have long runs of characters that news seldom uses, and joining one hides its words.
# So each inner character of a long unknown word costs this many nats more than it was fitted to,
# unless it is a numeral, say, which the corpus often has there.
LENGTH_PENALTY = 1.25
SCALE = 32  # stored units per nat
# More than any sum of learned weights, and small enough that two of them fit 16 bits.
DECISIVE = 8000

_ENDS_OF_UNKNOWN = (
    columns.FIRST_OF_TWO,
    columns.LAST_OF_TWO,
    columns.FIRST_OF_THREE,
    columns.LAST_OF_THREE,
    columns.FIRST_OF_MANY,
    columns.LAST_OF_MANY,
)


def fit_weights(examples: Examples, progress: bool) -> Weights:
    found, codes = examples.occurrences, examples.codes
    words = word_features(examples)
    characters, character_count = character_features(examples)
    pairs, pair_rows = _pair_table(codes)
    corpus = Corpus(
        codes=codes,
        cuts=examples.cuts.view(np.uint8),
        pair_rows=pair_rows,
        first_occurrence=np.searchsorted(
            found.ends[words.known], np.arange(len(codes) + 1), "right"
        ).astype(np.int32),
        lengths=found.lengths[words.known].astype(np.int32),
        word_features=words.of_occurrences[words.known].ravel(),
        character_features=characters.ravel(),
    )
    fields = Parameters.fields()
    fitted = Parameters(
        characters=np.zeros(character_count, fields["characters"]),
        pairs=np.zeros(PAIR_ROWS, fields["pairs"]),
        words=np.zeros(words.count, fields["words"]),
    )
    fitted = _descend(fitted, corpus, examples, progress)

    pairs["weights"] = _rounded(fitted.pairs[:, :PAIR_ROLES], 127)
    cells = examples.trie.cells.copy()
    word_weights = fitted.words[:, 0][words.of_words].sum(axis=1)
    word_weights += NOVELTY * words.unseen * np.log2(1 + 1e7 * examples.listed_rates)
    cells["value"][examples.trie.word_cells] = _rounded(word_weights, DECISIVE)
    roles = _rounded(fitted.characters[characters, :CHARACTER_ROLES].sum(axis=1), DECISIVE)
    roles[~_common_in_long_words(examples), columns.MIDDLE_OF_MANY] -= round(LENGTH_PENALTY * SCALE)
    _impose_rules(roles, examples)
    return Weights(characters=roles, pairs=pairs, cells=cells)


def _descend(current: Parameters, corpus: Corpus, examples: Examples, progress: bool) -> Parameters:
    """Run the passes. The mean of the last half of them is steadier than the last alone."""
    starts, ends = _clauses(examples)
    shuffler, codes = np.random.default_rng(0), len(examples.characters)
    epochs = min(MAX_EPOCHS, max(EPOCHS, MIN_UPDATES // max(1, len(starts))))
    orders = [shuffler.permutation(len(starts)) for _ in range(epochs)]
    parts = [part for order in orders for part in np.array_split(order, PARTS_OF_A_PASS)]
    averaged = len(parts) // 2
    mean = {name: np.zeros_like(weights) for name, weights in current.members().items()}
    for number, part in enumerate(tqdm(parts, "training", disable=not progress)):
        entry(train_clauses)(
            current.address, corpus.address, starts[part], ends[part], codes, number
        )
        if number >= len(parts) - averaged:
            for name, weights in current.members().items():
                mean[name] += weights / averaged
    return Parameters(**mean)


def _common_in_long_words(examples: Examples) -> Array:
    """By code: does it stand inside words that are long and seen once, as unknown ones are?"""
    counts = examples.counts
    inner = "".join(word[1:-1] for word, count in counts.items() if count == 1 and len(word) > 3)
    size = len(examples.characters)
    inside = tally(inner, size)
    return np.asarray(inside >= np.maximum(10, np.bincount(examples.codes, minlength=size) / 100))


def _rounded(weights: Array, limit: int) -> Array:
    return np.asarray(np.rint(weights * SCALE).clip(-limit, limit), np.int16)


def _impose_rules(roles: Array, examples: Examples) -> None:
    """Symbols stand alone. A Latin word or a minus joins its neighbours only in a lexicon word."""
    isolated = examples.isolated
    bound = [LATIN_WORD, *(code for code, char in enumerate(examples.characters) if char == MINUS)]
    roles[isolated, columns.BEFORE_CUT] = roles[isolated, columns.AFTER_CUT] = DECISIVE
    roles[bound, columns.FIRST_OF_TWO : columns.LAST_OF_MANY + 1] = -DECISIVE
    if (dot := examples.characters.find(NAME_DOT)) >= 0:
        roles[dot, _ENDS_OF_UNKNOWN] = -DECISIVE


def _clauses(examples: Examples) -> tuple[Array, Array]:
    """The runs between isolated symbols, with long ones cut between words."""
    edges = np.flatnonzero(np.diff(examples.isolated[examples.codes])) + 1
    word_starts = np.flatnonzero(examples.cuts)
    is_long = np.diff(edges)[::2] > MAX_CLAUSE
    clauses = edges.reshape(-1, 2)
    pieces = [clauses[~is_long]]
    for start, end in clauses[is_long]:
        stops = word_starts[np.searchsorted(word_starts, np.arange(start, end, MAX_CLAUSE // 2))]
        pieces.append(np.stack([stops, np.append(stops[1:], end)], axis=1))
    starts, ends = np.concatenate(pieces).T
    usable = (ends - starts > 1) & (ends - starts <= MAX_CLAUSE) & (starts >= PAD)
    return starts[usable], ends[usable]


def _pair_table(codes: Array) -> tuple[Array, Array]:
    """Give each row to the commonest pair that hashes there. Also return each unit's row."""
    rows, tags = np.zeros((2, len(codes)), np.int32)
    entry(_hash_pairs)(codes, PAIR_ROWS, rows, tags)
    keys, counts = np.unique(rows.astype(np.int64) << 16 | tags, return_counts=True)
    keys = keys[np.argsort(-counts, kind="stable")]
    taken, winners = np.unique(keys >> 16, return_index=True)
    pairs = np.zeros(PAIR_ROWS, PAIR)
    pairs["tag"][taken] = keys[winners] & 0xFFFF
    return pairs, np.where(pairs["tag"][rows] == tags, rows, NO_PAIR).astype(np.int32)


@kernel
def _hash_pairs(codes: U16, size: int, rows: I32, tags: I32) -> None:
    for unit in range(len(codes) - 1):
        rows[unit], tags[unit] = hash_pair(int(codes[unit]), int(codes[unit + 1]), size)
