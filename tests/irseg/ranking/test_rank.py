"""`rank` in the engine: each kind of order that a search box needs, and its limits."""

import random

import numpy as np
import pytest

from irseg import Engine, InputError
from irseg_protocol.limits import MAX_CANDIDATES, RANKED_CHARACTERS

FILLER = "这本书讲唐朝诗人的故事。"
SOUNDS = {"phonetic": True}


def ranked(engine, query, texts, **options):
    return [texts[number] for number in engine.rank(query, texts, **options)["order"]]


@pytest.mark.parametrize(
    ("query", "best", "others", "options"),
    [
        ("物理", "物理", ["物理与应用物理", "物理物理", "理论物理"], {}),
        ("我的大学", "我的大学", ["大学", "你的大学"], {}),
        ("图书馆", "圖書館", ["图书馆图书馆", "市图书馆"], {}),
        ("雨伞", f"雨伞\n{FILLER * 30}", ["雨伞套", "红色雨伞"], {}),
        ("雨伞", f"红色雨伞\n{FILLER * 30}", ["历史图书\n附送雨伞"], {}),
        (
            "年假申请流程",
            "本页说明年假申请流程和所需材料。",
            ["年假年假，申请年假，流程见年假。"],
            {},
        ),
        ("农行", "中国农业银行", ["菜农行情"], {}),
        ("nike", f"{FILLER}Nike", ["你可真行"], SOUNDS),
        ("ldh", "刘德华的演唱会门票", ["美丽的花"], SOUNDS),
        ("liudehua", "刘德华的演唱会门票", ["刘德", "德华"], SOUNDS),
        ("johnson", f"{FILLER}Johnson", ["Jonsen"], SOUNDS),
        ("macb", "MacBook", ["我的 MacBook 使用笔记"], {"prefix": True}),
        ("人工智熊", "人工智能", ["人工湖", "智力测验"], {}),
        ("儿童 雨衣", "小孩雨衣", ["摩托雨衣"], {}),
    ],
)
def test_what_was_meant_comes_first(engine, query, best, others, options):
    assert ranked(engine, query, [*others, best], **options)[0] == best
    assert ranked(engine, query, [best, *others], **options)[0] == best


def test_junk_is_left_out_unless_it_is_to_be_kept(engine):
    assert ranked(engine, "口红", ["进口猕猴桃", "红烧牛肉面"]) == []
    assert ranked(engine, "香水", ["藿香正气水"]) == []
    assert ranked(engine, "李娜", ["李强", "李娜", "王娜"]) == ["李娜"]
    assert ranked(engine, "李娜", ["历史", "李娜", "地理"], keep=1) == ["李娜", "历史"]


def test_a_homophone_counts_only_where_the_word_itself_is_missing(engine):
    assert ranked(engine, "期中", ["其中之一", "地理"], **SOUNDS) == ["其中之一"]
    assert ranked(engine, "期中", ["其中之一", "期中考试"], **SOUNDS) == ["期中考试"]


def test_quotes_and_exclusions_hold(engine):
    texts = ["苹果手机", "苹果汁", "苹果，手机"]
    assert ranked(engine, "苹果 -手机", texts, syntax=True) == ["苹果汁"]
    assert ranked(engine, '"苹果手机"', texts, syntax=True) == ["苹果手机"]


def test_only_visible_text_counts_in_any_encoding(engine):
    pages = ["<script>雨伞</script><p>历史", "<h1>雨<b>伞</b></h1><p>结实", "<p>红色雨伞"]
    encoded = [page.encode("gb18030") for page in pages]
    assert engine.rank("雨伞", encoded, html=True, encoding="gb18030")["order"] == [1, 2]


def test_the_first_stage_breaks_ties_and_speaks_for_what_is_not_read(engine):
    assert engine.rank("雨伞", ["红雨伞"] * 3, scores=np.array([-3, -1, -2]))["order"] == [1, 2, 0]
    texts = ["雨伞套", FILLER * (RANKED_CHARACTERS // len(FILLER) + 1) + "雨伞", "雨伞架"]
    assert 1 not in engine.rank("雨伞", texts)["order"]
    assert engine.rank("雨伞", texts, scores=[2, 9, 1])["order"][-1] != 1


def test_a_name_that_holds_a_question_word_is_required():
    engine = Engine(words=["一万个为什么"])
    assert len(engine.plan("一万个为什么 彩图")["conditions"]) == 2
    assert len(engine.plan("为什么 彩图")["conditions"]) == 1


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ({"texts": "雨伞"}, "texts must be a list"),
        ({"texts": [1]}, "int"),
        ({"texts": [""] * (MAX_CANDIDATES + 1)}, "over the limit of 1,000"),
        ({"scores": [1, 2]}, "one score for each text"),
        ({"scores": [float("nan")]}, "list of numbers"),
        ({"scores": [10**400]}, "list of numbers"),
        ({"scores": ["1"]}, "list of numbers"),
        ({"keep": -1}, "keep must be"),
        ({"query": "雨" * 1001}, "over the limit of 1,000"),
    ],
)
def test_bad_input_is_named(engine, arguments, hint):
    with pytest.raises(InputError, match=hint):
        engine.rank(**{"query": "雨伞", "texts": ["雨伞"], **arguments})


def test_any_texts_get_an_order_that_does_not_depend_on_their_own(engine):
    chance = random.Random(0)
    pieces = [*'雨伞的北京大学 \n，"-㍿ﷺ🙂\ud83d\0', "Wi-Fi", "c++", "5%", "yusan", "<p>", "三室"]

    def text(most):
        return "".join(chance.choices(pieces, k=chance.randrange(most)))

    for _ in range(300):
        query, names = text(chance.choice([5, 5, 150])), ("phonetic", "prefix", "syntax", "reflow")
        options = {name: chance.random() < 0.4 for name in names}
        texts = [*(text(40) for _ in range(5)), query]
        result, turned = (engine.rank(query, each, **options) for each in (texts, texts[::-1]))
        assert result["scores"] == sorted(result["scores"], reverse=True)
        assert result["scores"] == pytest.approx(turned["scores"], abs=1e-5)
        assert (texts[result["order"][0]], result["scores"][0]) == (query, 1)
        assert min(result["scores"]) >= 0


def test_a_text_that_grows_when_it_is_folded_is_still_read(engine):
    assert engine.rank("雨伞", ["雨伞" + "ﷺ" * 20_000, "雨" * 50_000, ""])["order"][0] == 0
    assert engine.rank("雨伞", []) == {"order": [], "scores": []}
