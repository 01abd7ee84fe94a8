"""How user dictionaries change the words, under every word method."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irseg
from irseg.segment.sizes import WINDOW


@pytest.fixture
def cutter(tmp_path):
    """Load some lines, and give the words on which all the word methods must agree in part."""

    def load(*lines):
        (tmp_path / "words.txt").write_text("\n".join(lines))
        engine = irseg.Engine(user_dicts=[tmp_path / "words.txt"])
        methods = [method for method in engine.methods if method not in ("char", "bigram")]
        return lambda text: [engine.cut(text, method) for method in methods]

    return load


@pytest.mark.parametrize(
    ("line", "text", "word"),
    [
        ("Red Hat认证", "通过了RED\u3000hat认证考试", "RED\u3000hat认证"),
        ("#春日出游#", "参加#春日出游#话题", "#春日出游#"),
        ("澜图2.0", "发布澜图２．０系统", "澜图２．０"),
        ("𩽾𩾌鱼锅", "吃𩽾𩾌鱼锅吧", "𩽾𩾌鱼锅"),
        ("云卷书斋", "走進雲卷書齋看看", "雲卷書齋"),
        ("比心❤", "给你比心❤\ufe0f哦", "比心❤\ufe0f"),
        ("岚溪野葛", "岚溪野葛\U000e0100", "岚溪野葛\U000e0100"),
        ("的确良好", "的确良好看", "的确良好"),
        ("你好！李焕英", "看你好!李焕英吗", "你好!李焕英"),
        ("人工智能", "发展人工智能技术", "人工智能"),
        ("中国 @force", "发展中国家", "中国"),
    ],
)
def test_a_word_comes_out_whole(cutter, line, text, word):
    assert all(word in words for words in cutter(line)(text))


def test_the_longer_word_wins_and_then_the_earlier(cutter):
    cut = cutter("岚溪", "溪砚山房", "砚山房舍")
    assert all("溪砚山房" in words for words in cut("岚溪砚山房舍"))


def test_a_new_word_yields_to_a_longer_listed_one_unless_forced(cutter):
    assert all("人工智能" in words for words in cutter("工智", "人工智能")("人工智能"))
    assert all("人工智能" in words for words in cutter("智能的", "人工智能")("人工智能的"))
    assert all("工智" in words for words in cutter("工智 @force", "人工智能")("人工智能"))


def test_no_part_of_a_latin_word_or_number_matches(cutter):
    cut = cutter("AI", "AI芯片", "澜图2")
    assert all({"MAIL", "THAI", "25"} <= set(words) for words in cut("MAIL和THAI芯片，澜图25"))


def test_a_word_never_spans_a_line_break(cutter):
    assert all(words == ["Red", "Hat"] for words in cutter("Red Hat")("Red\nHat"))


def test_a_known_word_breaks_no_other(cutter, engine):
    text = "其中国家级项目面向发展中国家"
    assert cutter("中国", "家", "国")(text) == cutter()(text)
    assert "发展中国家" in engine.cut(text)


def test_frequency_zero_splits_and_a_later_line_overrides(cutter):
    assert all(words == ["图书", "馆"] for words in cutter("图书馆 0")("图书馆"))
    assert all(words == ["图", "书", "馆"] for words in cutter("图书馆 0", "图书 0")("图书馆"))
    assert all(words == ["图书馆"] for words in cutter("图书馆 0", "圖書館")("图书馆"))


def test_a_split_that_cannot_happen_is_reported(cutter, caplog):
    cutter("好词", "Wi-Fi\t@split")
    assert "words.txt, line 2: 'Wi-Fi' cannot be split" in caplog.text


def test_a_word_across_a_window_end_stays_whole(cutter):
    cut = cutter("Red Hat认证。很难")
    for shift in [*range(WINDOW - 270, WINDOW - 250), *range(WINDOW - 14, WINDOW)]:
        assert all(
            "Red Hat认证。很难" in words
            for words in cut("，" * shift + "Red Hat认证。很难" + "，" * 400)
        )


def test_named_dictionaries_add_to_the_common_ones(tmp_path):
    for name, word in ("common", "的确良好"), ("shop", "看了又看吧"):
        (tmp_path / name).write_text(word)
    engine = irseg.Engine(None, [tmp_path / "common"], named_dicts={"shop": [tmp_path / "shop"]})
    assert engine.cut("的确良好看了又看吧", dictionary="shop") == ["的确良好", "看了又看吧"]
    assert "看了又看吧" not in engine.cut("的确良好看了又看吧")
    assert engine.fingerprints["dictionaries"]["shop"] != engine.fingerprints["user_dicts"]
    with pytest.raises(irseg.InputError, match="named dictionaries are: shop"):
        engine.cut("好", dictionary="news")


@settings(derandomize=True, deadline=None, max_examples=40)
@given(
    words=st.sets(st.text("中国的了人", min_size=1, max_size=4), min_size=1, max_size=8),
    text=st.text("中国的了人，", max_size=60),
)
def test_forced_words_match_a_plain_search(tmp_path_factory, words, text):
    path = tmp_path_factory.mktemp("forced") / "words.txt"
    path.write_text("".join(f"{word} @force\n" for word in words))
    found = [(at, at + len(w)) for w in words for at in range(len(text)) if text.startswith(w, at)]
    chosen = []
    for start, end in sorted(found, key=lambda span: (span[0] - span[1], span[0])):
        if all(end <= other[0] or start >= other[1] for other in chosen):
            chosen.append((start, end))
    result = irseg.Engine(user_dicts=[path]).segment(text, offsets=True)
    assert set(chosen) <= set(zip(result["starts"], result["ends"], strict=True))
    assert "".join(result["words"]) == text
