"""What people type, found through both real engines and the evaluation's index alike."""

import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irseg
from irseg_client.engines import all_words, any_word, exact_phrase, most_words

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)

PLAIN, SOUNDS, PREFIX, SYNTAX = {}, {"phonetic": True}, {"prefix": True}, {"syntax": True}

# The query, a text that it must find under AND, and one that it must not.
KINDS = {
    "radical": ("山水", "⼭⽔画展", "山上有雪", PLAIN),
    "ligature": ("waffle", "早餐吃waﬄe", "早餐吃wafer", PLAIN),
    "zero width": ("茶壶", "紫砂茶\u200b壶", "喝茶，壶在哪里", PLAIN),
    "soft hyphen": ("teapot", "a tea\u00adpot", "a kettle", PLAIN),
    "squared unit": ("8km", "全程8㎞", "全程8分钟", PLAIN),
    "roman numeral": ("III期", "Ⅲ期工程", "Ⅳ期工程", PLAIN),
    "accent": ("creme", "焦糖crème", "焦糖crumb", PLAIN),
    "old glyph": ("户口", "戸口登记", "门口登记", PLAIN),
    "traditional word": ("计划", "旅行計畫", "旅行计价", PLAIN),
    "dot of a name": ("马克吐温", "马克·吐温的小说", "马克的小说", PLAIN),
    "stem": ("painting", "she paints walls", "she pays well", PLAIN),
    "camel case": ("buffer", "调用flushBufferNow", "调用flushNow", PLAIN),
    "name without spaces": ("pixel8pro", "Pixel 8 Pro 评测", "Pixel 7 Pro 评测", PLAIN),
    "name with spaces": ("pixel 8 pro", "Pixel8Pro评测", "Pixel7Pro评测", PLAIN),
    "numeral": ("第7课", "第七课的生词", "第八课的生词", PLAIN),
    "digit": ("第七课", "第7课的生词", "第8课的生词", PLAIN),
    "unit": ("12公斤", "净重12kg", "净重12g", PLAIN),
    "regional word": ("鼠标", "無線滑鼠", "無線鍵盤", PLAIN),
    "percentage": ("8%", "上涨8%", "上涨2.8%", PLAIN),
    "measure words": ("2男4女", "共有2男4女", "共有4男2女", PLAIN),
    "date": ("2019-04-11", "2019年4月11日开工", "2019-11-04开工", PLAIN),
    "date in words": ("2019年4月11日", "2019-04-11开工", "2019-11-04开工", PLAIN),
    "function words": ("怎么修理我的水龙头呢", "水龙头修理", "怎么修理我的门呢", PLAIN),
    "only function words": ("怎么", "怎么办", "好办", PLAIN),
    "content noun": ("养花方法", "养花的方法", "养花的乐趣", PLAIN),
    "pinyin": ("putaojiu", "法国葡萄酒", "法国白兰地", SOUNDS),
    "spaced pinyin": ("pu tao", "法国葡萄酒", "陶瓷店铺", SOUNDS),
    "sounds across a gap": ("putao", "葡萄", "店铺，陶瓷", SOUNDS),
    "function words in pinyin": ("zenme xiu san", "上门修伞", "怎么修车", SOUNDS),
    "initials": ("ptj", "法国葡萄酒", "法国白兰地", SOUNDS),
    "pinyin and characters": ("葡萄jiu", "法国葡萄酒", "法国葡萄干", SOUNDS),
    "homophone": ("普陶酒", "法国葡萄酒", "法国白兰地", SOUNDS),
    "zh and z": ("zuzi", "一片竹子", "一片树林", SOUNDS),
    "ng and n": ("binxiang", "双门冰箱", "双门衣柜", SOUNDS),
    "reading in a word": ("yinhang", "去银行取钱", "去邮局取钱", SOUNDS),
    "reading in most words": ("kanfo", "看佛", "看房", SOUNDS),
    "surname": ("qiuwanlin", "作者仇婉琳", "作者王婉婷", SOUNDS),
    "initials of a surname": ("qwl", "作者仇婉琳", "作者王婉婷", SOUNDS),
    "soundex": ("jonsen", "Johnson 先生", "Miller 先生", SOUNDS),
    "pinyin is not English": ("shanghai", "上海", "a snack", SOUNDS),
    "a syllable and initials": ("lixl", "演员李小龙", "演员刘小龙", SOUNDS),
    "initials and a syllable": ("ptjiu", "法国葡萄酒", "普通家庭的酒", SOUNDS),
    "an initial in the middle": ("lixlong", "演员李小龙", "龙里小路", SOUNDS),
    "zh as an initial": ("zhz", "一片竹子", "他的足迹在增长", SOUNDS),
    "initials that are a syllable": ("ma", "去买安全帽", "去卖菜", SOUNDS),
    "initials that come round": ("sjs", "室内设计师", "教师节", SOUNDS),
    "divided initials": ("p't'j", "法国葡萄酒", "葡萄和土鸡", SOUNDS),
    "tone numbers": ("pu2tao2", "法国葡萄酒", "陶瓷店铺", SOUNDS),
    "Latin and pinyin": ("usbxian", "USB线两米", "USB头", SOUNDS),
    "Latin and initials": ("mfwifi", "免费WiFi", "收费WiFi", SOUNDS),
    "a rare character": ("xizhou", "𠅤州", "苏州", SOUNDS),
    "one character is no homophone": ("桃", "桃子", "淘气", SOUNDS),
    "the reading of a name": ("qiaopai", "壳牌机油", "贝壳", SOUNDS),
    "a name that is cut": ("meidi", "美的冰箱", "美丽的冰箱", SOUNDS),
    "a spaced number": ("13800002468", "手机 138 0000 2468", "手机 138 0000 2469", PLAIN),
    "a number typed in groups": ("138-0000-2468", "13800002468", "13800012468", PLAIN),
    "a country's code": ("+86 21 5555 0199", "(021) 55550199", "(022) 55550199", PLAIN),
    "letters before a number": ("SF138000246", "SF 138 000 246", "SF 138 000 247", PLAIN),
    "short last groups": ("SF1380 0024 6", "单号SF138000246", "单号SF138000247", PLAIN),
    "a digit after a magnitude": ("3万5", "35000", "30000", PLAIN),
    "pinyin and a model number": ("xiaomi4", "小米4手机", "小马4岁", SOUNDS),
    "last digits": ("02468", "单号SF1380002468", "单号SF1380246800", PLAIN),
    "version": ("v4.2", "发布4.2.19", "发布4.21.9", PLAIN),
    "address": ("10.0.8", "网关10.0.8.1", "网关10.0.80.1", PLAIN),
    "short unit": ("2t", "硬盘2TB", "硬盘2GB", PLAIN),
    "grams are no gigabytes": ("128克", "净重128g", "内存128GB", PLAIN),
    "magnitude": ("1.5万元", "月薪15000元", "月薪1500元", PLAIN),
    "digits inside a word": ("神舟12号", "神舟十二号", "神舟十一号", PLAIN),
    "Japanese form": ("广岛", "広島駅", "福島駅", PLAIN),
    "Japanese form that is Chinese too": ("滨松", "浜松市", "高松市", PLAIN),
    "loanword": ("沙律", "水果沙拉", "水果沙冰", PLAIN),
    "Cantonese": ("點解冇電嘅", "电不够", "水不够", PLAIN),
    "unfinished word": ("thinkp", "ThinkPad 电池", "Think 电池", PREFIX),
    "unfinished unit": ("512g", "容量512GB", "容量256GB", PREFIX),
    "unfinished pinyin": ("putaoj", "葡萄酒", "葡萄干", PREFIX | SOUNDS),
    "quotes": ('"红色的伞"', "一把红色的伞", "伞是红色的", SYNTAX),
    "punctuation in quotes": ("“下雨，带伞”", "下雨。带伞", "下雨要带伞", SYNTAX),
    "minus": ("雨伞 -折叠", "长柄雨伞", "折叠雨伞", SYNTAX),
    "minus and quotes": ('雨伞 -"自动开"', "雨伞开合自动", "自动开雨伞", SYNTAX),
    "unbalanced quote": ('"雨伞 长柄', "长柄雨伞", "折叠雨伞", SYNTAX),
}


@pytest.fixture(scope="module")
def index(engine, build_all):
    """Index texts, giving a function from a search to the numbers of those that it finds."""
    return lambda texts, **options: build_all(engine.analyze(texts=texts, **options))


@pytest.mark.parametrize(("query", "found", "missed", "options"), KINDS.values(), ids=KINDS)
def test_each_kind_is_found_and_marked(engine, index, query, found, missed, options):
    find = index([found, missed], phonetic="phonetic" in options)
    assert find(all_words(engine.expand(query, **options))) == {0}
    assert engine.highlight(found, query, **options)["spans"]


@pytest.mark.parametrize("line", ["乐高 yue4 gao1", "'yue'gao 乐高", "乐高,yuè gāo,12"])
def test_a_users_pinyin_is_how_the_word_is_read(engine, build_all, tmp_path, line):
    (path := tmp_path / "words").write_text(line, "utf-8")
    own = irseg.Engine(user_dicts=[path])
    find = build_all(own.analyze(texts=["买乐高", "快乐高兴"], **SOUNDS))
    assert find(all_words(own.expand("yuegao", **SOUNDS))) == {0}
    assert own.highlight("买乐高", "yg", **SOUNDS)["spans"] == [[1, 3]]
    assert own.fingerprints == irseg.Engine(words=[("乐高", "yue gao")]).fingerprints
    assert own.fingerprints != irseg.Engine(words=["乐高"]).fingerprints


def test_layout_divides_no_words(engine, index):
    search = all_words(engine.expand("玻璃"))
    assert index(["<p>钢化玻\n璃</p>", "<p>玻</p><p>璃</p>"], html=True)(search) == {0}
    assert index(["这扇窗户用的是钢化玻\n璃。", "钢 化 玻 璃"], reflow=True)(search) == {0, 1}


def test_a_missing_word_is_marked_by_the_words_that_make_it_up(engine):
    assert engine.highlight("这个共和国", "中华人民共和国")["spans"] == [[2, 5]]


def test_most_words_needs_half_of_them(engine, index):
    find = index(["苹果", "苹果和香蕉", "香蕉、葡萄、西瓜", "果园"])
    assert find(most_words(engine.expand("苹果"))) == {0, 1}
    assert find(most_words(engine.expand("苹果 西瓜"))) == {0, 1, 2}
    assert find(most_words(engine.expand("苹果 香蕉 葡萄"))) == {1, 2}
    assert find(most_words(engine.expand("苹果 香蕉 葡萄 西瓜 菠萝"))) == {2}


@pytest.mark.parametrize("kind", [all_words, most_words, any_word])
def test_quotes_and_minus_bind_every_kind_of_search(engine, index, kind):
    find = index(["绿茶和点心", "绿茶和点心，有咖啡", "红茶和点心", "咖啡"])
    assert find(kind(engine.expand('"绿茶" 点心 -咖啡', syntax=True))) == {0}
    assert find(kind(engine.expand("-咖啡", syntax=True))) == set()
    assert find(kind(engine.expand("茶 -茶", syntax=True))) == set()


@pytest.mark.parametrize(
    ("query", "better", "worse"),
    [("painting", "painting walls", "paints walls"), ("买伞", "他买伞", "伞他买")],
)
def test_what_was_typed_ranks_first(engine, build, query, better, worse):
    find = build(engine.analyze(texts=[worse, better, "别处", "其他", "无关"]))
    assert list(find(all_words(engine.expand(query))))[:2] == [1, 0]


LONG = {
    "characters": "".join(
        random.Random(0).choices("春眠不觉晓处闻啼鸟夜来风雨声花落知多少", k=1000)
    ),
    "pinyin": "xianzhangnan" * 83,
    "syllables": "xi an " * 166,
    "one word": "q" * 999,
    "one word and a number": "7" * 500 + "é" * 499,
    "operators": " ".join(f'"{chr(0x5000 + n)}" -{chr(0x6000 + n)}' for n in range(140)),
}


@pytest.mark.parametrize("query", LONG.values(), ids=LONG)
def test_the_longest_queries(engine, index, query):
    find = index([re.sub(" -.", "", query), "。"], **SOUNDS)
    expansion = engine.expand(query, **SOUNDS, **PREFIX, **SYNTAX)
    for kind in all_words, most_words, any_word:
        assert find(kind(expansion)) == {0}


CHINESE = ["银行", "行", "长", "长大", "音乐", "快乐", "的", "了", "怎么", "单", "曾", "西安", "先"]
CHINESE += ["研究生", "生命", "計畫", "计划", "滑鼠", "第", "三", "二十", "章", "公斤", "年", "𠮷"]
OTHER = ["yinhang", "yin", "xian", "yh", "le", "zhang", "run", "running", "Wi-Fi", "wifi", "C++"]
OTHER += ["getName", "name", "the", "3", "20", "3.5", "%", "kg", "g", "é", "ﬁ", "Ⅱ", "👍", "♪", "≈"]
JOINTS = [" ", " ", "，", "。", "\n", "·", "-", '"', "*", "\u200b"]
pieces = st.lists(st.sampled_from(CHINESE + OTHER + JOINTS), min_size=1, max_size=6)
flags = st.booleans()


@seeded
@given(st.lists(pieces, min_size=1, max_size=4), st.data(), flags, flags, flags, flags)
def test_what_is_found_is_marked_and_what_is_marked_is_found(
    engine, index, documents, data, phonetic, prefix, syntax, reflow
):
    related = st.lists(st.sampled_from([*documents[0], " "]), min_size=1, max_size=4)
    texts, query = list(map("".join, documents)), "".join(data.draw(related | pieces))
    options = {"phonetic": phonetic, "prefix": prefix, "syntax": syntax}
    find = index(texts, phonetic=phonetic, reflow=reflow)
    expansion = engine.expand(query, **options)

    def marked(fuzzy):
        results = engine.highlight(texts=texts, query=query, fuzzy=fuzzy, reflow=reflow, **options)
        return {number for number, result in enumerate(results) if result["spans"]}

    assert find(all_words(expansion)) <= find(most_words(expansion)) <= marked(True)
    # A document is marked by itself, whatever else a quote or a minus asks of it.
    assert marked(False) <= find(any_word({"clauses": expansion["clauses"]}))


@seeded
@given(pieces, st.lists(st.sampled_from(CHINESE), min_size=1), pieces, st.data(), flags, flags)
def test_any_run_of_characters_finds_its_document(
    engine, index, before, words, after, data, phonetic, prefix
):
    run = "".join(words)
    start = data.draw(st.integers(0, len(run) - 1))
    query = run[start : data.draw(st.integers(start + 1, len(run)))]
    find = index(["".join([*before, run, *after])], phonetic=phonetic)
    assert find(all_words(engine.expand(query, phonetic=phonetic, prefix=prefix))) == {0}
    assert find(exact_phrase(engine.analyze(query, phonetic=phonetic))) == {0}
