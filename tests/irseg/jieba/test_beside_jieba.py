"""Signatures, result types and white space, checked against jieba itself if it is installed."""

import inspect
from operator import attrgetter

import pytest

import irseg.jieba as ours

theirs = pytest.importorskip("jieba")
pytest.importorskip("jieba.analyse")

# Both cut these words alike.
TEXT = " 我们  喜欢\tPython\r\n\n音乐，\u3000 学习 "
METHODS = [
    "cut",
    "lcut",
    "cut_for_search",
    "lcut_for_search",
    "tokenize",
    "add_word",
    "del_word",
    "suggest_freq",
    "initialize",
    "load_userdict",
    "set_dictionary",
    "get_DAG",
    "calc",
    "get_dict_file",
]
NAMES = [
    *METHODS,
    *(f"dt.{name}" for name in METHODS),
    *("Tokenizer", "get_FREQ", "setLogLevel", "enable_parallel", "disable_parallel"),
    *(f"posseg.{name}" for name in ("cut", "lcut", "pair", "POSTokenizer", "initialize")),
    *("posseg.dt.cut", "posseg.dt.lcut", "posseg.dt.add_word", "enable_paddle"),
    *(f"analyse.{name}" for name in ("extract_tags", "tfidf", "textrank", "TFIDF", "TextRank")),
    *("analyse.set_stop_words", "analyse.set_idf_path", "analyse.default_textrank.extract_tags"),
]


def parameters(module, name):
    found = inspect.signature(attrgetter(name)(module)).parameters.values()
    if any(each.kind == each.VAR_KEYWORD for each in found):
        return parameters(module, name.replace("lcut", "cut"))
    return [(each.name, each.kind, each.default) for each in found]


@pytest.mark.parametrize("name", NAMES)
def test_signatures(name):
    assert parameters(ours, name) == parameters(theirs, name)


@pytest.mark.parametrize("text", [TEXT, "", "\r\r\n", "我们,, 2024 abc。"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, {}) for name in METHODS[:5]),
        ("cut", {"cut_all": True}),
        ("lcut", {"HMM": False}),
        ("tokenize", {"mode": "search"}),
    ],
)
def test_results(name, options, text):
    found, expected = (getattr(module, name)(text, **options) for module in (ours, theirs))
    assert type(found) is type(expected)
    assert list(found) == list(expected)


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_bytes(encoding):
    assert ours.lcut(TEXT.encode(encoding)) == theirs.lcut(TEXT.encode(encoding))


@pytest.mark.parametrize("name", ["cut", "lcut"])
def test_pairs(name):
    text = "我们的音乐， Python\r\n2024"
    found, expected = (getattr(module.posseg, name)(text) for module in (ours, theirs))
    assert type(found) is type(expected)
    found, expected = list(found), list(expected)
    for view in repr, str, tuple, attrgetter("word", "flag"), lambda each: each.encode("gbk"):
        assert [*map(view, sorted(found))] == [*map(view, sorted(expected))]


@pytest.mark.parametrize("name", ["extract_tags", "textrank"])
@pytest.mark.parametrize("weights", [False, True])
@pytest.mark.parametrize("options", [{}, {"allowPOS": ["n"], "withFlag": True}])
def test_keywords(name, weights, options):
    def shape(value):
        return [type(value).__name__, *map(shape, value if isinstance(value, list | tuple) else ())]

    text = "学生在教室里学习音乐，老师在教室里演奏钢琴。"
    found, expected = (
        getattr(module.analyse, name)(text, 2, weights, **options) for module in (ours, theirs)
    )
    assert shape(found) == shape(expected)
