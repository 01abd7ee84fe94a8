"""Keywords: what is found, what is left out, and that no way of giving a text changes them."""

import lzma
import random
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irseg import Engine, InputError
from irseg.keywords.candidates import CAPACITY, MAX_LENGTH
from irseg.operations.keywords import PIECE

CARS = "新能源汽车的动力电池决定续航里程。这家公司发布了新的动力电池，新能源汽车的续航里程将更长。"
TRIP = "王小明在杭州参观了丝绸博物馆，又在杭州品尝龙井茶。"


def found(engine, text, count=100, **options):
    return engine.keywords(text, count, **options)["keywords"]


def in_steps(engine, parts, **options):
    """The result, and how many steps it took."""
    steps, count = engine.prepare("keywords", options).compute_in_steps(parts), 0
    try:
        while True:
            next(steps)
            count += 1
    except StopIteration as stop:
        return stop.value, count


def test_recurring_phrases_come_first(engine):
    assert set(found(engine, CARS, 3)) == {"新能源汽车", "动力电池", "续航里程"}


def test_pieces_of_a_keyword_do_not_crowd_the_list(engine):
    keywords = found(engine, CARS)
    assert [each for each in keywords if "电池" in each or "动力" in each] == ["动力电池"]


def test_a_word_that_also_stands_alone_is_kept_beside_its_phrase(engine):
    text = "动力电池。" * 3 + "电池。" * 2
    assert sorted(found(engine, text)) == ["动力电池", "电池"]


def test_without_phrases_every_keyword_is_a_word(engine):
    keywords = found(engine, CARS, phrases=False)
    assert {"电池", "里程"} <= set(keywords) <= set(engine.cut(CARS))


def test_spellings_count_together_and_the_first_is_given(engine):
    text = "圖書館。Python 语言。图书馆。PYTHON语言。图书馆。ｐｙｔｈｏｎ语言。"
    assert sorted(found(engine, text)) == ["Python 语言", "圖書館"]


def test_equal_scores_keep_the_order_of_the_text(engine):
    assert engine.keywords("Zeta，Alpha，Gamma") == {
        "keywords": ["Zeta", "Alpha", "Gamma"],
        "weights": [1.0, 1.0, 1.0],
    }


@pytest.mark.parametrize(
    "text",
    ["", " \n", "我们的，因为所以。", "2024 3.14 😀😀 ……", "https://example.com/a me@example.com"],
)
def test_some_texts_have_none(engine, text):
    assert engine.keywords(text) == {"keywords": [], "weights": []}


def test_english_function_words_are_left_out_but_not_names_in_capitals(engine):
    assert sorted(found(engine, "It is the kernel of the WHO")) == ["WHO", "kernel"]


@pytest.mark.parametrize("between", ["，", " ", "\n", "的"])
def test_a_phrase_crosses_no_gap(engine, between):
    assert sorted(found(engine, f"丝绸{between}陶瓷。" * 3)) == ["丝绸", "陶瓷"]


def test_a_wide_space_divides_even_words_in_letters(engine):
    assert sorted(found(engine, "音乐\u3000GPU。" * 3)) == ["GPU", "音乐"]


@pytest.mark.parametrize("stop_word", ["电池", "電池", "动力电池"])
def test_no_keyword_holds_a_stop_word(engine, stop_word):
    keywords = found(engine, CARS * 2, stop_words=[stop_word])
    assert "续航里程" in keywords
    assert not any("动力电池" in each for each in keywords)


def test_every_word_of_a_keyword_has_an_allowed_tag(engine):
    assert found(engine, TRIP, allowed_tags=["ns"]) == ["杭州"]
    assert found(engine, "杭州丝绸。" * 2, allowed_tags=["ns", "n"]) == ["杭州丝绸"]
    assert found(engine, "杭州丝绸。" * 2, allowed_tags=["n"]) == ["丝绸"]
    assert found(engine, "我们喜欢丝绸", allowed_tags=["r"]) == ["我们"]
    assert found(engine, TRIP, allowed_tags=[]) == found(engine, TRIP)


def test_a_users_words_and_tags_count(engine, tmp_path):
    (path := tmp_path / "words.txt").write_text("山的那边 brand\n丝绸 u\n", "utf-8")
    own, text = Engine(user_dicts=[path]), "山的那边是丝绸的故乡。"
    assert "丝绸" in found(engine, text)
    assert found(own, text) == ["山的那边", "故乡"]
    assert found(own, text, allowed_tags=["brand"]) == ["山的那边"]


def test_a_page_and_bytes_give_what_their_text_gives(engine):
    page = f"<script>广告 广告</script><p title=广告>{CARS.replace('电池', '<b>电</b>池')}</p>"
    assert engine.keywords(page, html=True) == engine.keywords(CARS)
    assert engine.keywords(page.encode("gbk"), html=True, encoding="gbk") == engine.keywords(CARS)
    assert engine.keywords(texts=[CARS, TRIP]) == [engine.keywords(CARS), engine.keywords(TRIP)]


@pytest.mark.parametrize(
    "options",
    [{"count": -1}, {"count": 10_001}, {"allowed_tags": "n"}, {"allowed_tags": ["noun"]}],
)
def test_a_wrong_option_is_named(engine, options):
    with pytest.raises(InputError, match=next(iter(options))):
        engine.keywords(CARS, **options)


def test_a_model_without_a_tagger_says_what_to_do(tmp_path):
    stored = Path(__file__).parents[1] / "model/released" / "format-1.irseg.xz"
    (path := tmp_path / "old.irseg").write_bytes(lzma.decompress(stored.read_bytes()))
    with pytest.raises(InputError, match="irseg train"):
        Engine(path).keywords(CARS)


@pytest.mark.parametrize("html", [False, True])
def test_a_long_text_overflows_the_table_and_keeps_its_subject(engine, html):
    chance = random.Random(0)
    names = ["".join(chance.choices("bcdfgklmnprstz", k=9)) for _ in range(3 * CAPACITY)]
    # The subject first appears when the table has been full once.
    names[2 * CAPACITY :: 1000] = ["动力电池"] * len(names[2 * CAPACITY :: 1000])
    text = ("<br>" if html else "，").join(names)
    whole = engine.keywords(text, 10_000, html=html)
    assert whole["keywords"][0] == "动力电池"
    assert len(set(whole["keywords"]) & set(names)) == 10_000
    parts = [text[at : at + 7001] for at in range(0, len(text), 7001)]
    assert in_steps(engine, parts, count=10_000, html=html)[0] == whole
    assert in_steps(engine, [text], html=html)[1] >= len(text) // PIECE


PARTS = [
    *"的了，。 \n-3😀\0\ud800𠮷",
    "动力",
    "电池",
    "電池",
    "研究",
    "绿色",
    "GPU",
    "the",
    "x" * 30,
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(st.sampled_from(PARTS), max_size=60).map("".join),
    st.integers(0, 12),
    st.booleans(),
    st.sampled_from(["learned", "fmm", "bigram", "char"]),
)
def test_any_text_gives_distinct_slices_best_first(engine, text, count, phrases, method):
    options = {"phrases": phrases, "method": method}
    result = engine.keywords(text, count, **options)
    keywords, weights = result["keywords"], result["weights"]
    assert len({engine.model.alphabet.fold_text(each) for each in keywords}) == len(weights)
    assert all(each in text and 1 < len(each) <= MAX_LENGTH for each in keywords)
    assert all(each == each.strip() and "\n" not in each for each in keywords)
    assert weights == sorted(weights, reverse=True)
    assert not weights or (weights[0] == 1 and weights[-1] > 0)
    assert keywords == found(engine, text, 1000, **options)[:count]
    assert in_steps(engine, list(text), count=count, **options)[0] == result
