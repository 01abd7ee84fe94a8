from pathlib import Path

import pytest

from irseg import Engine


def test_a_trained_model_follows_its_corpus(irseg):
    # A standard that the shipped model would never follow.
    corpus = "今 天的 天气很 好\n王/nr 小明/nr 的天/n 气/n\n" * 200
    Path("corpus.txt").write_bytes(corpus.encode("gb18030"))
    Path("words.txt").write_bytes("天气很\n".encode("gb18030"))
    options = ["--word-list", "words.txt", "--encoding", "gb18030", "--join-names", "--quiet"]
    assert irseg("train", "corpus.txt", "-o", "own.model", *options).status == 0
    out = irseg("segment", "--model", "own.model", "今天的天气很好", "王小明的天气").out
    assert out == "今 天的 天气很 好\n王小明 的天 气\n"


def test_a_failed_run_leaves_no_model(irseg):
    status, _, err = irseg("train", "absent.txt", "-o", "own.model")
    assert status == 1
    assert "absent.txt" in err
    assert list(Path().iterdir()) == []


TREEBANK = """# sent_id = 1
# text = 今天的天气很好
1-2\t今天的\t_\t_\t_\t_\t_\t_\t_\t_
1\t今\t今\tNOUN\tNN\t_\t3\tnmod\t_\tSpaceAfter=No
2\t天的\t天的\tPART\tDEC\t_\t1\tcase\t_\t_
3\t天气很\t_\tNOUN\tNN\t_\t4\tnsubj\t_\t_
3.1\t是\t_\tAUX\t_\t_\t_\t_\t_\t_
4\t好\t好\tADJ\tJJ\t_\t0\troot\t_\t_

"""


@pytest.mark.parametrize(
    "saved", [TREEBANK, "\ufeff" + TREEBANK.replace("\n", "\r\n"), TREEBANK.expandtabs()]
)
def test_a_treebank_teaches_words_and_tags(irseg, saved):
    Path("treebank.conllu").write_bytes(saved.encode() * 200)
    assert irseg("train", "treebank.conllu", "-o", "own.model", "--quiet").status == 0
    found = Engine("own.model").segment("今天的天气很好", tags=True)
    assert found == {"words": ["今", "天的", "天气很", "好"], "tags": ["n", "u", "n", "a"]}


def test_the_open_recipe_gives_tags_keywords_and_search(irseg):
    tagged = "我们/PRON/PRP 在/ADP/IN 图书/NOUN/NN 馆/PART/SFN 借/VERB/VV "
    tagged += "了/PART/AS 三/NUM/CD 本/NOUN/NNB 小说/NOUN/NN"
    rows = enumerate((each.split("/") for each in tagged.split()), 1)
    lines = [f"{n}\t{word}\t_\t{upos}\t{xpos}\t_\t0\t_\t_\t_\n" for n, (word, upos, xpos) in rows]
    Path("treebank.conllu").write_bytes("".join(["# text\n", *lines, "\n"]).encode() * 200)
    Path("dict.txt").write_bytes("图书 900 n\n小说 800 n\n".encode())
    flags = "--word-list", "dict.txt", "-o", "open.irseg", "--quiet"
    assert irseg("train", "treebank.conllu", *flags).status == 0
    engine, text = Engine("open.irseg"), "我们在图书馆借了三本小说"
    assert engine.segment(text, tags=True)["tags"] == [*"rpnnvumqn"]
    assert "图书馆" in engine.keywords(text)["keywords"]
    assert engine.plan("我们的小说")["conditions"][-1] == ["words:小说", "parts:小 说"]
    assert engine.highlight(text, "图书馆")["spans"] == [[3, 6]]


def test_a_broken_line_of_a_treebank_is_named(irseg):
    Path("treebank.conllu").write_bytes(f"{TREEBANK}1\t好\n".encode())
    status, _, err = irseg("train", "treebank.conllu", "-o", "own.model")
    assert status == 1
    assert "line 10" in err
