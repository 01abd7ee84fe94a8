"""What holds for any text under any model: words cover the text, and terms stay in order."""

import random
import shutil

import numpy as np
import pytest

import irseg
from irseg.model.tables import load_model, save_model, shipped_path

SYMBOLS = [*"·-.。，…—_~*#@/\\|+=%℃①😀\u200d\u0301\ufe0f\xad\u200b\0\ud83d", "🇨🇳", "👩‍👩‍👧"]
SPACES = [" ", "\n", "\r\n", "\u3000", "\t"]
WORDS = [
    "绪论",
    "中华人民共和国",
    "哈",
    "约翰",
    "Wi-Fi6",
    "a",
    "3.14",
    "12",
    "の",
    "カ",
    "한",
    "𠮷",
]


def texts(seed, count):
    chance = random.Random(seed)
    for _ in range(count):
        pieces = (
            chance.choice(chance.choice([SYMBOLS, SPACES, WORDS, WORDS]))
            * chance.choice([1, 1, 1, 2, 3, 30, 30, 700, 5000])
            for _ in range(chance.randrange(1, 12))
        )
        yield "".join(pieces)


@pytest.fixture(scope="module", params=["shipped", "random", "glue"])
def any_engine(request, engine, tmp_path_factory):
    if request.param == "shipped":
        return engine
    path, chance = tmp_path_factory.mktemp("model") / "extreme.irseg", np.random.default_rng(7)
    model = load_model()[0]
    weights, statistics = model.weights.members(), model.statistics.members()
    roles, cells = weights["characters"], weights["cells"].copy()
    extremes = np.array([-32767, -8000, 0, 8000, 32767], np.int16)
    is_word = cells["value"] != -0x8000
    cells["value"][is_word] = chance.choice(extremes, is_word.sum())
    roles = chance.choice(extremes, roles.shape)
    positions = statistics["positions"].copy()
    positions["single"], positions["begin"], positions["inside"] = 0, 1e30, 1e30
    if request.param == "glue":
        roles[:, :4] = -32767  # Every cut costs all that it can.
    changed = {
        "weights": type(model.weights)(**{**weights, "characters": roles, "cells": cells}),
        "statistics": type(model.statistics)(**{**statistics, "positions": positions}),
    }
    save_model(type(model)(**{**model.members(), **changed}), path)
    return irseg.Engine(path)


@pytest.mark.parametrize("method", ["learned", "cdt", "fmm", "bmm", "char"])
def test_words_cover_all_but_white_space(any_engine, method):
    for text in texts(1, 60):
        words = any_engine.cut(text, method)
        assert "".join(words) == "".join(text.split())
        assert all(word == "，" for word in words if "，" in word)


@pytest.mark.parametrize("granularity", ["full", "words"])
def test_terms_are_whole_and_in_order(any_engine, granularity):
    for text in texts(2, 40):
        found = any_engine.analyze(text, granularity=granularity)
        assert all(found["terms"])
        assert found["starts"] == sorted(found["starts"])
        assert all(map(int.__lt__, found["starts"], found["ends"]))
        assert max(found["ends"], default=0) <= len(text)


@pytest.mark.parametrize("dots", [2, 30, 3000])
def test_a_table_of_contents_keeps_its_titles(engine, dots):
    assert engine.cut("第二章 方法" + "·" * dots + " 7") == ["第二", "章", "方法", *"·" * dots, "7"]


def test_a_joiner_still_joins(engine):
    assert engine.cut("约翰·列侬说··好") == ["约翰·列侬", "说", "·", "·", "好"]


def test_terms_that_outgrow_their_room_at_its_very_end(engine):
    text = "中华人民共和国" * 12278 + "。" + ("绪论" + "·" * 18) * 120 + "·" * 40 + " 12"
    terms = engine.analyze(text)["terms"]
    assert (terms.count("绪论"), terms[-1]) == (120, "12")


def test_a_model_in_use_can_be_overwritten(tmp_path):
    path = shutil.copy(shipped_path(), tmp_path / "served.irseg")
    engine = irseg.Engine(path)
    path.write_bytes(b"")
    assert engine.cut("我们小组合成氢气了") == ["我们", "小组", "合成", "氢气", "了"]
