from pathlib import Path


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
