"""What a program that was written for jieba relies on."""

import io
import multiprocessing
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from whoosh import fields, index

import irseg.jieba as jieba
from irseg import Engine, InputError
from irseg.jieba.posseg import POSTokenizer, pair
from irseg.jieba.vocabulary import fold
from irseg.model.lexicon import in_lexicon

PIECES = [
    "中国",
    "科学院",
    "云朵",
    "雲朵",
    "枕",
    "的",
    "a",
    "B1",
    "，",
    "\ufe0f",
    "\0",
    "\ud800",
    "😀",
]
TEXTS = st.lists(st.sampled_from([*PIECES, *" \t\r\n\u3000\u200b\ufeff"]), max_size=20).map("".join)
quick = settings(max_examples=150, deadline=None, derandomize=True)
FILLER = [f"鑫{chr(0x4E00 + number)}淼" for number in range(3000)]


@pytest.fixture
def tokenizer():
    return jieba.Tokenizer()


@quick
@given(TEXTS, st.booleans())
def test_tokens_join_to_give_the_text(text, hmm):
    tokenizer = jieba.Tokenizer()
    tokenizer.add_word("云朵 枕")
    tokenizer.suggest_freq(("科", "学", "院"), True)
    words = tokenizer.lcut(text, HMM=hmm)
    assert "".join(words) == text
    assert all(words)
    assert [word for word, _ in POSTokenizer(tokenizer).cut(text, hmm)] == words
    for mode, expected in ("default", words), ("search", tokenizer.lcut_for_search(text, hmm)):
        tokens = list(tokenizer.tokenize(text, mode, hmm))
        assert [text[start:end] for _, start, end in tokens] == expected


def test_full_mode_gives_every_known_word(engine):
    text = "中华人民共和国科学院研究生"
    pieces = [text[a:b] for a in range(len(text)) for b in range(a + 2, len(text) + 1)]
    known = [p for p, is_in in zip(pieces, in_lexicon(engine.model, pieces), strict=True) if is_in]
    assert jieba.lcut(text, cut_all=True) == known


def test_added_and_deleted_words_reach_every_mode(tokenizer):
    tokenizer.add_word("云朵枕头套", tag="商品")
    tokenizer.add_word("朵枕")
    tokenizer.del_word("枕头")
    assert tokenizer.lcut("雲朵枕頭套", HMM=False) == ["雲朵枕頭套"]
    found = tokenizer.lcut_for_search("云朵枕头套")
    assert (found[:2], found[-1]) == (["云朵", "朵枕"], "云朵枕头套")
    assert "枕头" not in found + tokenizer.lcut("枕头", True) + tokenizer.lcut("一个枕头")
    tokenizer.add_word("云朵枕头套", 7)
    assert POSTokenizer(tokenizer).lcut("云朵枕头套") == [pair("云朵枕头套", "商品")]
    words = "云朵枕头套", "枕头", "中国", "朵套"
    assert [*map(tokenizer.get_FREQ, words)] == [7, 0, 1, None]
    tokenizer.del_word("云朵枕头套")
    assert len(tokenizer.lcut("云朵枕头套")) > 1
    assert jieba.lcut("枕头") == ["枕头"]


def test_without_hmm_no_word_is_invented(engine):
    text = "记者王翀昊报道"
    assert not in_lexicon(engine.model, jieba.lcut(text)).all()
    assert in_lexicon(engine.model, jieba.lcut(text, HMM=False)).all()


def test_suggest_freq(tokenizer):
    assert tokenizer.suggest_freq(("图", "书", "馆")) == 0
    assert tokenizer.lcut("图书馆") == ["图书馆"]
    tokenizer.suggest_freq(("图", "书", "馆"), tune=True)
    assert tokenizer.lcut("圖書館") == ["圖", "書", "館"]
    tokenizer.add_word("图书馆")
    assert tokenizer.lcut("图书馆") == ["图书馆"]
    assert tokenizer.suggest_freq("研究生") > 0
    assert "研究生" not in tokenizer.lcut("研究生命的起源")
    tokenizer.suggest_freq("研究生", True)
    tokenizer.add_word("研究生", tag="n")
    assert "研究生" in tokenizer.lcut("研究生命的起源")


@pytest.mark.parametrize(
    "source",
    [str, lambda p: p, lambda p: io.BytesIO(p.read_bytes()), lambda p: io.StringIO(p.read_text())],
)
def test_load_userdict(tmp_path, tokenizer, source):
    path = tmp_path / "words.txt"
    path.write_bytes("\ufeff云朵枕 3 nz\r\n\r\n图书馆 0\r\n".encode())
    tokenizer.load_userdict(source(path))
    first, *rest = POSTokenizer(tokenizer).cut("云朵枕图书馆")
    assert (first, len(rest)) == (pair("云朵枕", "nz"), 2)


def test_a_faulty_dictionary_adds_nothing(tokenizer):
    with pytest.raises(InputError, match="line 2"):
        tokenizer.load_userdict(io.BytesIO("云朵枕\n".encode() + "松风阁".encode("gbk")))
    assert tokenizer.get_FREQ("云朵枕") is None


def test_changes_compile_only_what_a_text_needs(tokenizer, monkeypatch):
    compiled, with_words = [], Engine.with_words

    def counted(engine, words):
        compiled.append(len(words))
        return with_words(engine, words)

    monkeypatch.setattr(Engine, "with_words", counted)
    for word in FILLER:
        tokenizer.add_word(word)
    assert not compiled
    for word in "云朵枕", "松風閣":
        tokenizer.add_word(word)
        assert tokenizer.lcut(word) == [word]
    assert compiled == [1, 1]
    assert all(tokenizer.lcut(word) == [word] for word in FILLER)
    assert compiled[-1] == len({*map(fold, FILLER)}) + 2
    assert len(compiled) < 10


def test_threads_see_their_own_changes(tokenizer):
    def add_and_cut(word):
        tokenizer.add_word(word)
        return tokenizer.lcut(word)

    with ThreadPoolExecutor(4) as pool:
        assert [*pool.map(add_and_cut, FILLER[:200])] == [[word] for word in FILLER[:200]]


def test_a_tokenizer_pickles_with_its_words(tokenizer):
    tokenizer.add_word("云朵枕", tag="nz")
    tokenizer.suggest_freq(("图", "书馆"), True)
    cut = POSTokenizer(tokenizer).lcut
    assert pickle.loads(pickle.dumps(cut))("云朵枕图书馆") == cut("云朵枕图书馆")


def test_unpickled_copies_share_their_work_and_not_their_changes(tokenizer):
    tokenizer.add_word("云朵枕")
    one, other = (pickle.loads(pickle.dumps(tokenizer)) for _ in range(2))
    assert one.vocabulary.snapshot() is other.vocabulary.snapshot()
    one.del_word("云朵枕")
    assert [each.get_FREQ("云朵枕") for each in (one, other, tokenizer)] == [0, 1, 1]
    assert pickle.loads(pickle.dumps(one)).get_FREQ("云朵枕") == 0


def test_a_spawned_pool_tags_with_the_added_words():
    code = """if True:
        import multiprocessing, irseg.jieba as jieba
        jieba.add_word("云朵枕", tag="own")
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            print(*pool.apply(jieba.posseg.lcut, ["云朵枕"]), jieba.__version__)"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "云朵枕/own 0.42.1\n"


def test_a_child_that_is_forked_during_a_change_can_cut(tokenizer):
    child = multiprocessing.get_context("fork").Process(target=tokenizer.lcut, args=["好的"])
    child.daemon = True
    with tokenizer.vocabulary._lock:
        child.start()
    child.join(60)
    assert child.exitcode == 0


def test_whoosh_finds_and_marks_chinese(tmp_path):
    schema = fields.Schema(body=fields.TEXT(stored=True, analyzer=jieba.analyse.ChineseAnalyzer()))
    with index.create_in(tmp_path, schema).writer() as writer:
        writer.add_document(body="他在中国科学院研究 Painted 的鞋，很好")
    with index.open_dir(tmp_path).searcher() as searcher:
        for query, marked in {"科学院": "科学院", "paints": "Painted", "鞋": "鞋"}.items():
            (hit,) = searcher.find("body", query)
            assert f">{marked}</b>" in hit.highlights("body")
        assert not searcher.find("body", "的")


@pytest.mark.parametrize(
    "call",
    [
        lambda: jieba.set_dictionary("big.txt"),
        lambda: jieba.Tokenizer("big.txt"),
        lambda: jieba.initialize("big.txt"),
        lambda: jieba.lcut("好", use_paddle=True),
        lambda: jieba.posseg.lcut("好", use_paddle=True),
        lambda: jieba.get_DAG("好"),
        jieba.enable_paddle,
        lambda: jieba.analyse.set_idf_path("idf.txt"),
        lambda: jieba.analyse.TFIDF("idf.txt"),
    ],
)
def test_what_cannot_be_honoured_is_refused(call):
    with pytest.raises(jieba.UnsupportedError, match="irseg"):
        call()


def test_keywords_follow_the_tokenizer_and_the_stop_words(tmp_path, tokenizer):
    text = "云朵枕在杭州上市。云朵枕使用乳胶，图书馆和Python社区都推荐云朵枕。"
    extractor = jieba.analyse.TFIDF()
    extractor.tokenizer, extract = tokenizer, extractor.extract_tags
    tokenizer.add_word("云朵枕", tag="goods")
    assert extract(text, 1) == ["云朵枕"]
    found = extract(text, allowPOS=["goods", "ns", "eng"], withFlag=True)
    assert {*found} == {pair("云朵枕", "goods"), pair("杭州", "ns"), pair("Python", "eng")}
    assert extract(text, allowPOS=["none"]) == []
    before = {*extract(text)}
    (tmp_path / "stop.txt").write_bytes("\ufeff乳胶\r\n\r\npython \r\n".encode())
    extractor.set_stop_words(tmp_path / "stop.txt")
    tokenizer.suggest_freq(("图书", "馆"), True)
    assert before - {*extract(text)} == {"乳胶", "Python", "图书馆"}
    assert "乳胶" in jieba.analyse.extract_tags(text)


def test_any_number_of_keywords():
    words = [f"term{number}" for number in range(3000)]
    for count in None, 0, 5000:
        assert {*jieba.analyse.extract_tags(" ".join(words), count)} == {*words}
    assert len(jieba.analyse.extract_tags(" ".join(words), 2000)) == 2000


@quick
@given(TEXTS)
def test_a_keyword_is_a_word_of_posseg(text):
    found = jieba.analyse.textrank(text, allowPOS=["n", "ns", "v", "eng", "x"], withFlag=True)
    assert {*found} <= {*jieba.posseg.cut(text)}


def test_importing_loads_no_model():
    code = "import irseg.jieba as j; assert not j.vocabulary.plain_engine.cache_info().currsize"
    subprocess.run([sys.executable, "-c", code], check=True)
