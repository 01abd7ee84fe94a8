"""What gets marked, and that marking is safe."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from selectolax.lexbor import LexborHTMLParser

import irseg
from irseg.highlight.snippets import PASSAGE

seeded = settings(derandomize=True, deadline=None, max_examples=300)


def check(engine, expected, query, **options):
    """`expected` is the text, with brackets around what must be marked."""
    text = re.sub(r"[\[\]]", "", expected)
    assert (
        engine.highlight(text, query, pre="[", post="]", escape=False, **options)["marked"]
        == expected
    )


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("重庆", "从[重庆]北到[重庆]西"),
        ("地铁 线路", "新的[地铁线路]图"),
        ("图书馆", "𠮷🎉走進[圖書館]"),
        ("北京大学", "[北京大学]与南京大学"),
        ("北京大学", "他在南京[大学]读书"),
        ("北京大学", "住在[北京]大街"),
        ("球拍", "乒乓[球拍]和足球拍卖会"),
        ("球拍", "足[球拍]卖会"),
        ("人大", "一个人穿着大衣"),
        ("海南", "从大海回到南方"),
        ("交大", "西安[交]通[大]学"),
        ("理发", "去[理]了个[发]"),
        ("北京大学 招生", "[北京大学]今年不[招生]，南京大学[招生]"),
        ("北京大学 招生", "[北京大学的招生]简章"),
        ("中华人民共和国", "[中华人名共和国]成立"),
        ("中华人民共和国", "中华人。民[共和国]"),
        ("数据库", "[数据]酷"),
        ("数据", "数酷"),
        ("白狗", "一条[白]色的[狗]。白天"),
        ("Galaxy S24 Ultra 5G", "[Galaxy S]23 [Ultra 5G]"),
        ("北京市东城区图书馆", "[北京市]西[城区图书馆]"),
        ("6%", "2.6%、6个和[6%]"),
        ("4", "版本[4].2.19"),
        ("喇叭", "[喇叭]和叭"),
        ("mac book", "新[MacBook]"),
        ("name", "getUser[Name]"),
        ("海南", "大海\n南方"),
        ("的猫咪", "你是我的，[猫咪]"),
        ("猫 咖啡", "熊[猫]喝[咖啡]"),
        ("天气好吗？", "今天[天气好吗]？"),
        ("Computers", "[computing] on a [COMPUTER]"),
        ("dvd player", "a [DVD Player], a [DVD]"),
        ("ai", "MAIL [AI]"),
        ("galaxy", "新款[Galaxy]24"),
        ("galaxy 24", "新款[Galaxy24]Ultra"),
        ("wifi", "免费[Wi-Fi]"),
        ("Wi-Fi", "[wifi]或[wi fi]"),
        ("C++", "C和[C++]"),
        ("C++ 教程", "C [教程]"),
        ("3.14", "314不是[３．１４]"),
        ("e\u0301", "[e\u0301]"),
        ("", "空"),
        ("空", ""),
    ],
)
def test_marks(engine, query, expected):
    check(engine, expected, query)


def test_without_fuzzy_no_error_is_allowed(engine):
    check(engine, "他在南京大学读书", "北京大学", fuzzy=False)


def test_a_query_of_many_tokens(engine):
    query = "".join(chr(0x5200 + 7 * step) for step in range(200))
    check(engine, f"上[{query[:70]}错{query[75:140]}{query[141:]}]后", query)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("camputorization", "a [computer]"),
        ("smyth", "John [Smith]"),
        ("权力", "权利与[权力]"),
        ("权力", "[权利]与义务"),
        ("石", "十块[石]头"),
        ("石", "十块"),
        ("qiupai", "乒乓[球拍]和足球拍卖会"),
        ("qp", "乒乓[球拍]和足球拍卖会"),
        ("qiupai", "足[球拍]卖会"),
        ("nü", "[女]士大路"),
        ("puma", "[Puma]和普马"),
        ("陈述", "[成熟]"),
        ("陈述", "完成熟悉的工作"),
        ("lxlong", "[李小龙]和刘晓丽"),
        ("火锅底廖", "买[火锅底料]"),
        ("chongqing", "[重庆]很重要"),
        ("yinhang", "[銀行]旁的[银行]行人"),
        ("yinxing", "银行旁的[银杏]"),
        ("xi'an", "去[西安]"),
        ("nüren", "[女人]"),
        ("音yue", "听[音乐]"),
        ("han", "杭州的[汉]服"),
    ],
)
def test_phonetic(engine, query, expected):
    check(engine, expected, query, phonetic=True)


def test_sound_counts_only_when_asked(engine):
    check(engine, "权利 Smith 重庆", "权力 smyth chongqing")


def test_synonyms_are_marked(tmp_path):
    (tmp_path / "synonyms.txt").write_text("土豆, 马铃薯, sweet potato")
    engine = irseg.Engine(synonyms=[tmp_path / "synonyms.txt"])
    check(engine, "[馬鈴薯]不是[Sweet Potato]，也不sweet", "炒土豆")


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("图书馆", "<p>[图]<em>[书馆]</em>开门</p>"),
        ("海南", "<li>大海</li><li>南方</li>"),
        ("黑体", "<title>黑体</title><a title='黑体'>[黑体]</a><textarea>黑体</textarea>"),
        ("amp", "&amp; [amp]"),
        ("AT&T", "<b>[AT&amp;T]</b>"),
        ("中文", "[&#20013;&#x6587;]"),
        ("new york", "[New] <i> [York]</i>"),
    ],
)
def test_html(engine, query, expected):
    check(engine, expected, query, html=True)


PIECES = [
    *"天气好a &<>\"'。\n𠮷",
    *["<b>", "</b>", "<p>", "<a href='", "<!--", "-->", "&amp", "&lt;", "&#22825;", "&fjlig;"],
    *["<title>", "</title>", "<script>", "</script>", "<svg>", "<select>", "<pre>", "天气"],
]
pages = st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
queries = st.lists(st.sampled_from([*"天气好a &<。𠮷", "fj", "天气"]), max_size=8).map("".join)


@seeded
@given(page=pages, query=queries, phonetic=st.booleans())
def test_marks_leave_a_page_as_it_was(engine, page, query, phonetic):
    result = engine.highlight(page, query, html=True, phonetic=phonetic, snippets=2)
    marked = result["marked"]
    assert re.sub("</?mark>", "", marked) == page
    assert re.findall("<mark>(.*?)</mark>", marked, re.S) == [page[a:b] for a, b in result["spans"]]
    before, after = LexborHTMLParser(page), LexborHTMLParser(marked)
    assert len(after.css("mark")) == len(result["spans"])
    assert after.root.text() == before.root.text()
    assert all("<" not in re.sub("</?mark>", "", snippet) for snippet in result["snippets"])


@seeded
@given(text=pages, query=queries)
def test_plain_text_is_escaped_and_marks_never_touch(engine, text, query):
    result = engine.highlight(text, query, offset_unit="utf8")
    assert re.sub("</?mark>", "", result["marked"]) == html.escape(text)
    bounds = [bound for span in result["spans"] for bound in span]
    assert bounds == sorted(set(bounds))
    marks = [html.escape(text.encode()[a:b].decode()) for a, b in result["spans"]]
    assert re.findall("<mark>(.*?)</mark>", result["marked"], re.S) == marks


def test_snippets_prefer_more_of_the_query(engine):
    filler = "这一句与问题毫无关系，只是为了拉开距离。" * 8
    text = f"熊猫，熊猫，熊猫。{filler}熊猫爱吃<竹子>。{filler}竹子很高。"
    first, second, third = engine.highlight(text, "熊猫 竹子", snippets=5)["snippets"]
    assert first.startswith("<mark>熊猫</mark>爱吃&lt;<mark>竹子</mark>&gt;。")
    assert first.endswith("。")
    assert second.startswith("<mark>熊猫</mark>，")
    assert third == "<mark>竹子</mark>很高。"


def test_a_text_with_no_hit_gives_its_opening(engine):
    sentence = "这一句与<问题>毫无关系，只是为了拉开距离。"
    (opening,) = engine.highlight(sentence * 9, "老虎", snippets=5)["snippets"]
    assert opening == html.escape(sentence * 4)
    page = "<title>老虎</title><p>正文</p>"
    assert engine.highlight(page, "老虎", html=True, snippets=1)["snippets"] == ["正文"]


def test_a_snippet_of_a_long_sentence_is_cut_between_words(engine):
    text = "图书馆" * 60 + "熊猫" + "图书馆" * 60
    (snippet,) = engine.highlight(text, "熊猫", snippets=1)["snippets"]
    assert re.fullmatch("(图书馆)+<mark>熊猫</mark>(图书馆)+", snippet)


@seeded
@given(
    pieces=st.lists(st.sampled_from(["天气", "很好" * 20, "。", "\n", " ", "a" * 150, "天气" * 70]))
)
def test_snippets_are_short_marked_passages(engine, pieces):
    text = "".join(pieces)
    snippets = engine.highlight(text, "天气", snippets=4, pre="[", post="]")["snippets"]
    assert bool(snippets) == bool(text.strip())
    for snippet in snippets:
        passage = re.sub(r"[\[\]]", "", snippet)
        assert ("[天气" in snippet) == ("天气" in text)
        assert passage in text
        assert len(passage) <= PASSAGE


def test_snippets_show_each_word_before_they_repeat_one(engine):
    text = ("别的话。" * 30).join(["雨伞在这里。", "雨伞，还是雨伞。", "雨伞到了。", "手套没到。"])
    snippets = engine.highlight(text, "雨伞 手套", snippets=3)["snippets"]
    marks = [re.findall("<mark>(.*?)<", each) for each in snippets]
    assert marks == [["雨伞", "雨伞"], ["手套"], ["雨伞"]]


def test_a_long_text_that_is_all_hits(engine):
    assert engine.highlight("哈" * 300_000, "哈哈哈哈")["spans"] == [[0, 300_000]]
    assert len(engine.highlight("哈哈哈，" * 50_000, "哈哈哈哈哈", snippets=3)["snippets"]) == 3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"query": None}, "query must be a string"),
        ({"query": "长" * 1001}, "limit of 1,000"),
        ({"pre": "x" * 257}, "pre"),
        ({"post": 5}, "post"),
        ({"snippets": -1}, "snippets"),
        ({"text": b"\xff", "encoding": "utf-8"}, "utf-8"),
    ],
)
def test_bad_arguments(engine, options, cause):
    with pytest.raises(irseg.InputError, match=cause):
        engine.highlight(**{"text": "好", "query": "好", **options})
