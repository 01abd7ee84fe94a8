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


def test_a_broken_line_of_a_treebank_is_named(irseg):
    Path("treebank.conllu").write_bytes(f"{TREEBANK}1\t好\n".encode())
    status, _, err = irseg("train", "treebank.conllu", "-o", "own.model")
    assert status == 1
    assert "line 10" in err
