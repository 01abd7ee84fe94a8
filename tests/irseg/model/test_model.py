"""Training, and the model file."""

import random
import struct

import pytest

import irseg
from irseg.model.file import FORMAT_VERSION
from irseg.model.tables import shipped_path
from irseg.training import train
from irseg.training.corpus import read_corpus

# A standard of its own, so that only training can explain the result.
VOCABULARY = ["我", "们小", "组合成", "氢", "气了", "天地玄黄"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder, pick = tmp_path_factory.mktemp("model"), random.Random(0)
    lines = (" ".join(pick.choices(VOCABULARY, k=8)) + " 。" for _ in range(200))
    (folder / "corpus.txt").write_text("\r\n".join(lines), encoding="utf-8-sig")
    (folder / "words.txt").write_text("宇宙洪荒 10 n\n")
    train(
        [folder / "corpus.txt"],
        folder / "own.irseg",
        word_lists=[folder / "words.txt"],
        progress=False,
    )
    return folder / "own.irseg"


def test_a_trained_model_follows_its_corpus(model, engine):
    own = irseg.Engine(model)
    assert own.cut("我們小組合成氫氣了") == ["我", "們小", "組合成", "氫", "氣了"]
    assert own.cut("我用 Python 3.11！")[-3:] == ["Python", "3.11", "！"]
    assert own.fingerprint != engine.fingerprint


@pytest.mark.parametrize("corpus", ["好 的", "a b", "， 。", "很 " * 2000, "长" * 600 + " 的"])
def test_odd_corpora_give_working_models(tmp_path, corpus):
    (tmp_path / "corpus.txt").write_text(corpus)
    train([tmp_path / "corpus.txt"], tmp_path / "odd.irseg", progress=False)
    odd = irseg.Engine(tmp_path / "odd.irseg")
    for method in set(odd.methods) - {"bigram"}:
        assert "".join(odd.cut("今天很好的a，", method)) == "今天很好的a，"


def test_unsegmented_text_is_not_a_corpus(tmp_path):
    (tmp_path / "raw.txt").write_text("没有空格的句子\n")
    with pytest.raises(irseg.InputError, match="spaces between"):
        train([tmp_path / "raw.txt"], tmp_path / "raw.irseg", progress=False)


def test_a_wrong_encoding_names_the_line(tmp_path):
    (tmp_path / "gbk.txt").write_bytes(b"a b\r\n" * 5000 + "中文 分词".encode("gbk"))
    with pytest.raises(irseg.InputError, match=r"gbk\.txt, line 5001.*gb18030"):
        train([tmp_path / "gbk.txt"], tmp_path / "gbk.irseg", progress=False)


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("时速 80 km/h", ["时速", "80", "km/h"]),
        ("[中央/n 电视台/n]nt 1/2/m //w [/w", ["中央", "电视台", "1/2", "/", "["]),
        ("王/nr 小明/nr 欧阳/nr 修/nr 李/nr 说/v", ["王小明", "欧阳修", "李", "说"]),
    ],
)
def test_corpus_lines(tmp_path, line, words):
    (tmp_path / "corpus.txt").write_text(line)
    assert list(read_corpus(tmp_path / "corpus.txt", join_names=True)) == [words]


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda data: b"", "truncated"),
        (lambda data: data[:30], "truncated"),
        (lambda data: data[:-1], "truncated"),
        (lambda data: data + b"\0", "damaged"),
        (lambda data: b"just some text", "not an irseg model"),
        (lambda data: data[:8] + struct.pack("<I", FORMAT_VERSION + 1) + data[12:], "Upgrade"),
    ],
)
def test_a_spoiled_model_is_explained(model, tmp_path, spoil, cause):
    (tmp_path / "bad").write_bytes(spoil(model.read_bytes()))
    with pytest.raises(irseg.ModelError, match=cause):
        irseg.Engine(tmp_path / "bad")


def test_any_flipped_bit_is_noticed(model, tmp_path):
    original, pick = model.read_bytes(), random.Random(0)
    for at in [*range(60), *pick.sample(range(len(original)), 10)]:
        data = bytearray(original)
        data[at] ^= 1 << pick.randrange(8)
        (tmp_path / f"{at}").write_bytes(data)
        with pytest.raises(irseg.ModelError):
            irseg.Engine(tmp_path / f"{at}")
        (tmp_path / f"{at}").unlink()


@pytest.mark.parametrize("name", ["absent.irseg", "."])
def test_a_missing_model_is_explained(tmp_path, name):
    with pytest.raises(irseg.ModelError, match="cannot open"):
        irseg.Engine(tmp_path / name)


def test_the_shipped_model_fits_its_budget():
    assert shipped_path().stat().st_size <= 28_000_000
