"""The published method and the baselines, against plain implementations and toy corpora."""

import math
import random
import re
from collections import Counter
from itertools import accumulate, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irseg
from irseg.jit import entry
from irseg.model.statistics import mutual_information
from irseg.model.tables import load_model, save_model
from irseg.segment.cdt import MAX_FIELD
from irseg.segment.sizes import MARGIN, MAX_LEXICON_WORD, WINDOW
from irseg.text.spelling import spell
from irseg.text.units import PAD
from irseg.training import train

CHARACTERS = "甲乙丙丁戊己庚"
DT_WEIGHT, THRESHOLD, RAISED, REPEATS = 0.05, 0.1, 0.3, 1
texts = st.text(CHARACTERS, max_size=60)
seeded = settings(derandomize=True, deadline=None, max_examples=300)


class Reference:
    """The methods as docs/methods.md states them, over strings. A newline is a text's edge."""

    def __init__(self, sentences):
        tokens = [word for words in sentences for word in (*words, "\n")]
        text = "\n" * PAD + "".join(tokens) + "\n" * PAD
        self.words = {word for word in tokens if len(word) > 1}
        self.chars, self.pairs = Counter(text), Counter(pairwise(text))
        self.inside = Counter(pair for word in tokens for pair in pairwise(word))
        self.places = Counter(
            placed
            for word in tokens
            for placed in zip(word, "B" + "I" * (len(word) - 2) + "E" if word[1:] else "S")  # noqa: B905
        )

    def longest(self, text):
        return max((w for w in self.words if text.startswith(w)), key=len, default=text[0])

    def fmm(self, text):
        return [word := self.longest(text), *self.fmm(text[len(word) :])] if text else []

    def bmm(self, text):
        word = max((w for w in self.words if text.endswith(w)), key=len, default=text[-1:])
        return [*self.bmm(text[: -len(word)]), word] if text else []

    def t(self, x, y, z):
        n_x, n_y = self.chars[x] + 0.5, self.chars[y] + 0.5
        n_xy, n_yz = self.pairs[x, y], self.pairs[y, z]
        return (n_yz / n_y - n_xy / n_x) / math.sqrt((n_yz + 0.5) / n_y**2 + (n_xy + 0.5) / n_x**2)

    def score(self, text, gap):
        v, x, y, w = f"\n{text}\n"[gap - 1 : gap + 3]
        coupling = round(self.inside[x, y] / max(1, self.pairs[x, y]) * 255) / 255
        return coupling + DT_WEIGHT * (self.t(v, x, y) - self.t(x, y, w))

    def first_cut(self, text, start, end):
        if start == end:
            return []
        word = self.longest(text[start:end])
        reach, doubtful = start + len(word), []
        for at in range(start + 1, min(end, start + MAX_FIELD)):
            stop = at + len(self.longest(text[at:end]))
            if at < reach < stop:
                doubtful, reach = [*doubtful, at, reach], stop
        if not doubtful:
            return [word, *self.first_cut(text, reach, end)]
        gap = min(doubtful, key=lambda gap: (self.score(text, gap), -gap))
        return self.first_cut(text, start, gap) + self.first_cut(text, gap, end)

    def p(self, char, place):
        total = sum(self.places[char, each] for each in "SBIE")
        return (self.places[char, place] + (0.1 if place == "S" else 0.3)) / (total + 1)

    def cdt(self, text):
        local, runs = Counter(pairwise(text)), []
        for word in self.first_cut(text, 0, len(text)):
            last = runs[-1][-1] if runs else ""
            limit = RAISED if local[last, word] > REPEATS else THRESHOLD
            if len(last) == len(word) == 1 and (self.p(last, "S") + self.p(word, "S")) / 2 < limit:
                runs[-1].append(word)
            else:
                runs.append([word])
        words = []
        for run in runs:
            joined = math.prod(map(self.p, run, "B" + "I" * (len(run) - 2) + "E"))
            apart = math.prod(self.p(char, "S") for char in run)
            is_word = 1 < len(run) <= MAX_LEXICON_WORD and joined > apart
            words += ["".join(run)] if is_word else run
        return words


@pytest.fixture(scope="module")
def sentences():
    pick = random.Random(1)
    lengths = [2] * 14 + [3] * 8 + [4, 5, MAX_LEXICON_WORD]
    vocabulary = ["".join(pick.choices(CHARACTERS, k=length)) for length in lengths]
    return [pick.choices([*vocabulary, *"甲甲甲甲乙乙丙"], k=7) for _ in range(150)]


@pytest.fixture(scope="module")
def reference(sentences):
    return Reference(sentences)


@pytest.fixture(scope="module")
def toy_path(sentences, tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    (folder / "corpus.txt").write_text("\n".join(map(" ".join, sentences)))
    (folder / "list.txt").write_text("宇宙洪荒 1000\n")
    path = folder / "toy.irseg"
    train([folder / "corpus.txt"], path, word_lists=[folder / "list.txt"], progress=False)
    model, _ = load_model(path)
    chosen = np.array([(DT_WEIGHT, THRESHOLD, RAISED, REPEATS)], model.statistics.settings.dtype)
    model.statistics.settings = chosen
    save_model(model, path)
    return path


@pytest.fixture(scope="module")
def toy(toy_path):
    return irseg.Engine(toy_path)


@pytest.mark.parametrize("method", ["fmm", "bmm", "cdt"])
@seeded
@given(data=st.data())
def test_kernels_equal_the_plain_methods(toy, reference, method, data):
    pieces = st.sampled_from(sorted(reference.words)) | st.sampled_from(CHARACTERS)
    text = data.draw(texts | st.lists(pieces, max_size=20).map("".join))
    assert toy.cut(text, method) == getattr(reference, method)(text)


def test_word_lists_are_not_in_the_core_lexicon(toy):
    assert toy.cut("宇宙洪荒", "fmm") == toy.cut("宇宙洪荒", "bmm") == [*"宇宙洪荒"]


def test_mutual_information(toy_path, reference):
    model, _ = load_model(toy_path)
    for x, y in "甲乙", "丁丁", "甲宇":
        codes = map(ord, spell(model.alphabet, [x, y]))
        expected = (reference.pairs[x, y] + 0.5) * (reference.chars.total() + 0.5)
        expected /= (reference.chars[x] + 0.5) * (reference.chars[y] + 0.5)
        found = entry(mutual_information)(model.statistics.counts.address, *codes)
        assert found == pytest.approx(math.log2(expected))


@pytest.mark.parametrize(
    ("method", "words"),
    [
        ("fmm", "研究生 命 的 起源"),
        ("bmm", "研究 生命 的 起源"),
        ("cdt", "研究 生命 的 起源"),
        ("cdt", "我们 小组 合成 氢气 了"),
        ("cdt", "2031年 的 春天"),
        ("char", "用 Python 写 3.5 个 字"),
    ],
)
def test_examples(engine, method, words):
    assert engine.cut(words.replace(" ", ""), method) == words.split()


def test_a_repeated_pair_becomes_a_word(toy, reference):
    def mean_single(pair):
        return (reference.p(pair[0], "S") + reference.p(pair[1], "S")) / 2

    pairs = (x + y for x in CHARACTERS for y in CHARACTERS if x + y not in reference.words)
    pair = next(pair for pair in pairs if THRESHOLD < mean_single(pair) < 0.18)
    assert toy.cut(pair, "cdt") == [*pair]
    assert toy.cut(f"{pair}，{pair}", "cdt") == [pair, "，", pair]


def plain_bigrams(text):
    tokens = []
    for match in re.finditer(r"([中文𠮷](?!\ufe00))+|.\ufe00+|[ab]+|\S", text):
        run = match[0]
        tokens += map("".join, pairwise(run)) if match[1] and run[1:] else [run]
    return tokens


@seeded
@given(st.lists(st.sampled_from([*"中文𠮷中文 。，", "ab", "中\ufe00"])).map("".join))
def test_bigrams(engine, text):
    assert engine.cut(text, "bigram") == plain_bigrams(text)


@pytest.mark.parametrize("tail", ["，", "ab", " ", "文\ufe00"])
def test_bigrams_across_the_end_of_a_window(engine, tail):
    for length in range(WINDOW - MARGIN - 3, WINDOW - MARGIN + 4):
        text = "中" * length + tail + "文" * WINDOW
        stream = engine.segment_stream(method="bigram")
        parts = [stream.write(text[a:b]) for a, b in pairwise(accumulate([0, *[1000] * 9]))]
        streamed = [word for part in [*parts, stream.close()] for word in part["words"]]
        assert streamed == engine.cut(text, "bigram") == plain_bigrams(text)
