"""Long texts: pieces change no result, and no text or query makes a step or the memory large."""

import random
import tracemalloc
from itertools import islice

import pytest

from irseg.highlight.hits import PIECE
from irseg.highlight.marks import TooManyMarksError
from irseg.highlight.pieces import in_parts
from irseg.query.planner import Planner

WORDS = [
    *"天气好啊哈阿银行音乐，的 𠮷",
    *["哈哈哈", "北京大学", "南京大学", "天气很好", "Wi-Fi6 ", "wifi ", "smith ", "a ", "C++ "],
]
MARKUP = [[], ["。", "\n", "<p>"], ["<b>", "</b>", "&amp;"], ["<textarea>", "</textarea>"]]
SOUNDS = ["haha", "aa", "yinhang", "tianqi", "smyth", " "]


def prepared(engine, query, **options):
    return engine.prepare("highlight", options).highlighter(query)


@pytest.mark.parametrize("seed", range(8))
def test_tiny_pieces_give_the_result_of_one(engine, seed):
    chance, marked = random.Random(seed), 0
    for _ in range(40):
        # Few words make hits that overlap in long chains. The last one may be new to the text.
        words = chance.sample(WORDS, chance.randint(1, 8))
        text = "".join(chance.choices(words + chance.choice(MARKUP), k=700)) + chance.choice(WORDS)
        asked = chance.choice([words, words + WORDS + SOUNDS, SOUNDS])
        highlighter = prepared(
            engine,
            "".join(chance.choices(asked, k=chance.randint(1, 6))),
            html=chance.random() < 0.5,
            phonetic=chance.random() < 0.5,
            fuzzy=chance.random() < 0.8,
            snippets=chance.choice([0, 3]),
            offset_unit=chance.choice(["codepoint", "utf8", "utf16"]),
        )
        expected = highlighter.highlight(text)
        highlighter.piece = chance.randint(200, 400)
        assert highlighter.highlight(text) == expected
        marked += bool(expected["spans"])
    assert marked > 10


@pytest.mark.parametrize("html", [False, True])
def test_the_parts_of_a_text_change_nothing(engine, html):
    text = "<p>𠮷去图<b>书馆</b> &amp; 图书馆" * 9
    highlighter = prepared(engine, "图书馆", html=html, offset_unit="utf16")
    expected = highlighter.highlight(text)
    for size in 1, 2, 7:
        *_, outcome = highlighter.steps(["", *(text[at : at + size] for at in range(0, 999, size))])
        marked, bounds = zip(*outcome.stretches, strict=True)
        assert "".join(marked) == expected["marked"]
        assert [b for each in bounds for b in each] == [b for s in expected["spans"] for b in s]


def test_an_exact_hit_in_the_last_piece_rules_out_an_inexact_one_in_the_first(engine):
    text = "南京大学" + "水" * 3 * PIECE
    assert engine.highlight(text, "北京大学")["spans"] == [[2, 4]]
    assert engine.highlight(text + "北京大学", "北京大学")["spans"] == [[len(text), len(text) + 4]]


@pytest.mark.parametrize(("looser", "word"), [("足球拍卖会", "球拍"), ("权利", "权力")])
def test_the_word_in_the_last_piece_rules_out_its_likes_in_the_first(engine, looser, word):
    text, options = looser + "，" * 3 * PIECE, {"phonetic": True, "fuzzy": False}
    assert len(engine.highlight(text, word, **options)["spans"]) == 1
    assert engine.highlight(text + word, word, **options)["spans"] == [[len(text), len(text) + 2]]


@pytest.mark.parametrize("filler", [" ", "x", "\u0301", "<!-- -->"])
@pytest.mark.parametrize("html", [False, True])
def test_a_run_longer_than_a_piece_hides_no_hit_beside_it(engine, filler, html):
    text = f"茶 x {filler * 3 * PIECE} x 茶"
    marks = [text[a:b] for a, b in engine.highlight(text, "茶", html=html)["spans"]]
    assert marks == ["茶", "茶"]
    assert len(engine.highlight(text, "x", html=html)["spans"]) == 2


@pytest.mark.parametrize(
    ("character", "query", "phonetic", "marked"),
    [("哈", "哈" * 999 + "嘿", False, True), ("啊", "a" * 99 + "b", True, True)],
    ids=["long query", "typed pinyin"],
)
def test_costly_work_can_be_left_after_any_step(engine, character, query, phonetic, marked):
    highlighter, text = prepared(engine, query, phonetic=phonetic), character * 4 * PIECE
    *steps, _ = highlighter.steps(in_parts(text))
    assert len(steps) >= 4
    assert list(islice(highlighter.steps(in_parts(text)), 2)) == [None, None]
    assert bool(highlighter.highlight(text)["spans"]) == marked


def test_many_patterns_take_many_steps_in_one_piece(engine):
    query = " ".join(f"哈哈哈哈{chr(0x5200 + step)}" for step in range(160))
    assert len(list(prepared(engine, query).steps(["哈" * 16_000]))) > 10


@pytest.mark.parametrize("html", [False, True])
def test_memory_does_not_grow_with_a_text_that_has_no_hits(engine, html):
    highlighter = prepared(engine, "yinyue 北京大学", html=html, phonetic=True)
    part = "<p>今天的天气很好。" * 1000
    list(highlighter.steps([part]))
    tracemalloc.start()
    list(highlighter.steps([part] * 100))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 1_000_000


def test_too_many_marks_are_refused_before_the_rest_is_read(engine):
    steps = prepared(engine, "a", pre="<" * 256, post=">" * 256).steps(["a " * 8000] * 1000)
    with pytest.raises(TooManyMarksError) as refusal:
        list(islice(steps, 20))
    assert (refusal.value.mark_bytes, refusal.value.most_marks) == (523, 128_315)


def test_a_batch_prepares_its_query_once(engine, monkeypatch):
    plans, plan = [], Planner.plan
    monkeypatch.setattr(Planner, "plan", lambda *given: plans.append(given) or plan(*given))
    results = engine.highlight(texts=["", "天气"] * 50, query="天气很好，" * 200)
    assert [result["spans"] for result in results] == [[], [[0, 2]]] * 50
    assert len(plans) == 1
