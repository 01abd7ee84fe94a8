import json
from pathlib import Path

import pytest

from irseg.evaluation.segmentation import score


def test_measures_match_a_count_by_hand():
    gold = [["小王", "研究", "生命", "的", "起源"]]
    predicted = ["小王", "研究生", "命", "的", "起", "源"]
    vocabulary = {"研究", "研究生", "生命", "的", "起"}
    assert score(gold, lambda _: predicted, vocabulary) == pytest.approx(
        {
            "gold_words": 5,
            "predicted_words": 6,
            "crossings": 1 / 5,
            "precision": 2 / 6,
            "recall": 2 / 5,
            "f1": 4 / 11,
            "oov_rate": 2 / 5,
            "oov_precision": 1 / 3,
            "oov_recall": 1 / 2,
            "iv_recall": 1 / 3,
        }
    )


@pytest.mark.parametrize(
    ("predicted", "crossings"),
    [("北京大学 生活", 0), ("北 京 大 学 生 活", 0), ("北京 大学生 活", 1), ("北 京大 学生 活", 2)],
)
def test_only_what_no_standard_has_is_a_crossing(predicted, crossings):
    found = score([["北京", "大学", "生活"]], lambda _: predicted.split())
    assert found["crossings"] == pytest.approx(crossings / 3)


def test_the_right_word_in_the_wrong_place_is_wrong():
    assert score([["好", "好好"]], lambda _: ["好好", "好"])["f1"] == 0


@pytest.mark.parametrize(
    "gold", ["今天  的天气\n", "\ufeff今天\t的天气\r\n\r\n", "今天/t 的天气/n\n"], ids=ascii
)
def test_a_gold_file_is_scored(irseg, gold):
    Path("gold.txt").write_bytes(gold.encode())
    assert json.loads(irseg("eval", "gold.txt", "--json").out) == pytest.approx(
        {
            "gold_words": 2,
            "predicted_words": 3,
            "crossings": 0,
            "precision": 1 / 3,
            "recall": 1 / 2,
            "f1": 0.4,
        }
    )


def test_a_vocabulary_adds_its_measures_to_the_table(irseg):
    Path("gold.txt").write_bytes("今天 的 天气\n".encode())
    Path("words.txt").write_bytes("今天\n的\n天气\n".encode())
    out = irseg("eval", "gold.txt", "--vocabulary", "words.txt").out
    rows = dict(line.rsplit(maxsplit=1) for line in out.splitlines())
    assert (rows["F1"], rows["OOV rate"], rows["OOV recall"]) == ("100.00%", "0.00%", "n/a")


@pytest.mark.parametrize(
    ("name", "message"), [("empty.txt", "holds no words"), ("absent.txt", "cannot read")]
)
def test_an_unusable_gold_file_is_refused(irseg, name, message):
    Path("empty.txt").touch()
    status, out, err = irseg("eval", name)
    assert (status, out) == (1, "")
    assert message in err
