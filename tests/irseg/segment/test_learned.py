"""The learned method's decoder and trainer, against a plain scorer that tries every path."""

from collections import Counter
from itertools import pairwise, product

import numpy as np
import pytest

from irseg.jit import entry
from irseg.model import weights as role
from irseg.model.weights import CHARACTER_ROLES, NO_PAIR, PAIR, PAIR_ROLES, Weights, hash_pair
from irseg.segment.learned import Lattice, cut_learned
from irseg.text.units import PAD
from irseg.training import crf
from irseg.trie.builder import build_trie
from irseg.trie.cells import Matches, scan


def all_paths(start, end):
    """Every way to cut a span, each as a list of (start, end)."""
    for is_cut in product([False, True], repeat=end - start - 1):
        inner = [gap for gap, cut in enumerate(is_cut, start + 1) if cut]
        yield list(pairwise([start, *inner, end]))


def cut_terms(gap):
    """A term is a kind of weight, a place and a role. A pair's place is where it starts."""
    return [
        ("char", gap - 2, role.SECOND_BEFORE_CUT),
        ("char", gap - 1, role.BEFORE_CUT),
        ("char", gap, role.AFTER_CUT),
        ("char", gap + 1, role.SECOND_AFTER_CUT),
        ("pair", gap - 2, role.PAIR_BEFORE_CUT),
        ("pair", gap - 1, role.PAIR_ACROSS_CUT),
        ("pair", gap, role.PAIR_AFTER_CUT),
    ]


def unknown_terms(start, end, known):
    length = end - start
    roles = {
        1: [role.SINGLE],
        2: [role.FIRST_OF_TWO, role.LAST_OF_TWO],
        3: [role.FIRST_OF_THREE, role.MIDDLE_OF_THREE, role.LAST_OF_THREE],
    }.get(length, [role.FIRST_OF_MANY, *[role.MIDDLE_OF_MANY] * (length - 2), role.LAST_OF_MANY])
    terms = [("char", place, each) for place, each in enumerate(roles, start)]
    if length == 1:
        terms += [("char", start - 1, role.BEFORE_SINGLE), ("char", end, role.AFTER_SINGLE)]
        terms += [("pair", start - 1, role.PAIR_INTO_SINGLE)]
        terms += [("pair", start, role.PAIR_FROM_SINGLE)]
    if length >= 3:
        terms += [("pair", end - 2, role.PAIR_ENDS_UNKNOWN)]
    if length == 3 and (start, start + 2) in known:
        terms += [("char", end - 1, role.SUFFIX)]
    return terms


class Toy:
    """A short text of three letters, with a lexicon of its own pieces and random weights."""

    def __init__(self, seed):
        rng = np.random.default_rng(seed)
        letters = rng.integers(1, 4, rng.integers(2, 10)).tolist()
        self.codes, self.end = [0] * PAD + letters + [0] * PAD, PAD + len(letters)
        self.spans = [(a, b) for a in range(PAD, self.end) for b in range(a + 1, self.end + 1)]
        words = {self.spelling(a, b) for a, b in self.spans if b - a > 1 and rng.random() < 0.2}
        self.lexicon = {word: rng.integers(-300, 300) for word in sorted(words | {"\1\2"})}
        trie = build_trie(list(self.lexicon), 4)
        trie.cells["value"][trie.word_cells] = list(self.lexicon.values())
        table, self.pairs = np.zeros(1 << 16, PAIR), {}
        for pair in product(range(4), repeat=2):
            row, tag = hash_pair.py_func(*pair, len(table))
            if row != NO_PAIR:
                is_taken = rng.random() < 0.2  # by another pair, with another tag
                table[row] = rng.integers(-127, 128, PAIR_ROLES), tag ^ is_taken
                if not is_taken:
                    self.pairs[pair] = table["weights"][row].tolist()
        characters = rng.integers(-127, 128, (4, CHARACTER_ROLES), np.int16)
        self.weights = Weights(characters=characters, pairs=table, cells=trie.cells)

    def spelling(self, start, end):
        return "".join(map(chr, self.codes[start:end]))

    def weight(self, kind, place, column):
        if kind == "char":
            return int(self.weights.characters[self.codes[place], column])
        return self.pairs.get(tuple(self.codes[place : place + 2]), [0] * PAIR_ROLES)[column]

    def scores(self):
        """Of each span as a word, with the cut after it."""
        spelt = {span: self.spelling(*span) for span in self.spans}
        known = {span: self.lexicon[word] for span, word in spelt.items() if word in self.lexicon}
        # Of the words of over four units that end in one place, only the heaviest competes.
        for end in range(self.end + 1):
            long = [(start, end) for start in range(end - 5, 0, -1) if (start, end) in known]
            for span in sorted(long, key=known.get, reverse=True)[1:]:
                del known[span]
        scores = {}
        for start, end in self.spans:
            word = sum(self.weight(*term) for term in unknown_terms(start, end, known))
            if (listed := known.get((start, end))) is not None:
                word = listed if end - start < 4 else max(listed, word)
            scores[start, end] = word + sum(self.weight(*term) for term in cut_terms(end))
        return scores

    def decode(self):
        codes, cuts = np.array(self.codes, np.uint16), np.zeros(len(self.codes), np.uint8)
        matches, lattice = Matches(len(codes), 16), Lattice(len(codes))
        longest = entry(scan)(self.weights.cells, codes, PAD, self.end, matches.address)
        entry(cut_learned)(
            self.weights.address, codes, self.end, matches.address, longest, lattice.address, cuts
        )
        return list(pairwise([*np.flatnonzero(cuts).tolist(), self.end]))


def test_the_decoder_finds_the_best_of_all_paths():
    for seed in range(600):
        toy = Toy(seed)
        scores = toy.scores()
        best = max(sum(map(scores.get, path)) for path in all_paths(PAD, toy.end))
        assert sum(map(scores.get, toy.decode())) == best, seed


def log_likelihood(right, known, terms):
    """A function of the weights of `terms`: of the right path, when wrong words get a margin."""
    paths = [
        path
        for path in all_paths(right[0][0], right[-1][1])
        if all(b - a <= crf.MAX_UNKNOWN or (a, b) in known for a, b in path)
    ]
    counts = []
    for path in paths:
        used = Counter()
        for a, b in path:
            used.update([("word", a, b)] if (a, b) in known else unknown_terms(a, b, known))
            used.update(cut_terms(b))
        counts.append([used[term] for term in terms])
    counts, at = np.array(counts, float), paths.index(right)
    margins = crf.MARGIN * np.array([len(set(path) - set(right)) for path in paths])
    return lambda weights: counts[at] @ weights - np.logaddexp.reduce(counts @ weights + margins)


@pytest.mark.parametrize(
    ("seed", "lengths"), list(enumerate([(1, 2, 3, 4), (3, 3, 1, 1, 2), (10,), (5, 2, 3), (9, 1)]))
)
def test_a_step_of_training_follows_the_gradient_of_the_likelihood(seed, lengths):
    rng = np.random.default_rng(seed)
    gaps = (2 + np.cumsum([0, *lengths])).tolist()
    start, end, size = gaps[0], gaps[-1], gaps[-1] + 2
    spans = [(a, b) for b in range(end + 1) for a in range(start, b - 1)]
    too_long = [(a, b) for a, b in pairwise(gaps) if b - a > crf.MAX_UNKNOWN]
    known = [span for span in spans if rng.random() < 0.25 or span in too_long]
    # Each place has a character and a pair of its own, so each weight is moved once. Row 0 is none.
    places = np.arange(size, dtype=np.int32)
    corpus = crf.Corpus(
        codes=places.astype(np.uint16),
        cuts=np.isin(places, gaps).astype(np.uint8),
        pair_rows=places + 1,
        first_occurrence=np.int32(np.searchsorted([b for _, b in known], range(size + 1), "right")),
        lengths=np.int32([b - a for a, b in known]),
        word_features=np.arange(1, len(known) + 1, dtype=np.int32),
        character_features=places,
    )
    rows = {"characters": size, "pairs": size + 1, "words": len(known) + 1}
    parameters = crf.Parameters(**crf.Parameters.allocate(**rows))
    for table in parameters.members().values():
        weights, squares = np.hsplit(table, 2)
        weights[:], squares[:] = rng.normal(0, 0.3, weights.shape), 0
    kept = np.flatnonzero(np.random.RandomState(seed).random(size) >= crf.PAIR_DROPOUT)
    cells = {
        **{("char", p, r): ("characters", p, r) for p in places for r in range(CHARACTER_ROLES)},
        **{("pair", p, r): ("pairs", p + 1, r) for p in kept for r in range(PAIR_ROLES)},
        **{("word", *span): ("words", row, 0) for row, span in enumerate(known, 1)},
    }

    def read():
        return np.array([getattr(parameters, name)[p, r] for name, p, r in cells.values()], float)

    before, likelihood = read(), log_likelihood(list(pairwise(gaps)), known, cells)
    nudges = 1e-5 * np.eye(len(before))
    slopes = np.array([likelihood(before + h) - likelihood(before - h) for h in nudges]) / 2e-5
    clause = np.int64([start]), np.int64([end])
    entry(crf.train_clauses)(parameters.address, corpus.address, *clause, size, seed)
    steps = (read() - before) / crf.LEARNING_RATE
    assert np.abs(slopes).max() > 0.5
    assert steps == pytest.approx(slopes / np.sqrt(slopes**2 + 1), abs=1e-3)
