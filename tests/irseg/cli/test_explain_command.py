import json

import pytest

TEXT = "研究生命的起源， Émile 说2031年鼯鼱会来"


def explained(irseg, text, *options):
    outcome = irseg("explain", text, "--json", *options)
    assert outcome.status == 0
    return json.loads(outcome.out)


@pytest.mark.parametrize("method", ["learned", "cdt", "fmm", "bmm", "char"])
def test_the_cuts_are_the_engines(irseg, engine, method):
    found = explained(irseg, TEXT, "--method", method)
    gaps = found["gaps"]
    marked = gaps[0]["left"] + "".join(" " * gap["cut"] + gap["right"] for gap in gaps)
    assert marked.split() == found["words"] == engine.cut(TEXT, method)
    assert not any("overruled" in gap["reason"] for gap in gaps)
    assert all(TEXT[row["start"] : row["end"]] == row["word"] for row in found["lexicon"])


def test_cdt_shows_a_crossing_and_an_unknown_word(irseg):
    found = explained(irseg, TEXT, "--method", "cdt")
    assert {"研究", "研究生", "生命"} <= {row["word"] for row in found["lexicon"]}
    gaps = {gap["left"] + gap["right"]: gap for gap in found["gaps"]}
    assert gaps["究生"]["reason"] == "loosest gap of a crossing"
    assert "forced" in gaps["生命"]["reason"]
    assert gaps["究生"]["cdt"] < gaps["生命"]["cdt"]
    assert gaps["鼯鼱"]["reason"] == "unknown word"


def test_learned_shows_weights_and_scores(irseg):
    found = explained(irseg, "葡萄，")
    assert [(row["word"], type(row["weight"])) for row in found["lexicon"]] == [("葡萄", int)]
    inside, before_comma = found["gaps"]
    assert inside["score"] < before_comma["score"]


def test_the_table_quotes_control_characters(irseg):
    out = irseg("explain", "图书馆\x1b").out
    assert out.startswith("图书馆 / '\\x1b'\n")
    assert "\x1b" not in out


@pytest.mark.parametrize("text", ["", " ", "好"])
def test_a_text_without_gaps(irseg, text):
    assert explained(irseg, text, "--method", "cdt")["gaps"] == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["长" * 5000], "at most 4,096"), (["中文", "--method", "bigram"], "overlap")],
)
def test_refusals(irseg, arguments, cause):
    outcome = irseg("explain", *arguments)
    assert outcome.status == 1
    assert cause in outcome.err
