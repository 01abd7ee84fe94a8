"""User dictionaries on the command line, and `irseg discover`, which writes them."""

import json
from pathlib import Path

import pytest

from irseg.discovery import discover, proposals

FRAMES = [
    "昨天我买了{}，感觉不错。",
    "{}的价格比去年高。",
    "朋友推荐{}给大家。",
    "听说{}已经卖完。",
    "你觉得{}怎么样？",
    "商店里没有{}了。",
    "他把{}放在桌子上。",
    "这款{}非常受欢迎。",
]


def uses(*words):
    return [f"{frame.format(word)}\n" for word in words for frame in FRAMES]


def found(engine, text, **options):
    return [new.word for new in discover(engine, text, **options)]


def test_text_and_dictionary_have_their_own_encodings(irseg):
    Path("words.txt").write_text("松风 Pro阁\n", "gb18030")
    Path("text.txt").write_text("去松风 Pro阁\n", "utf-16")
    arguments = ["segment", "text.txt", "--json", "--encoding=utf-16", "--user-dict=words.txt"]
    refused = irseg(*arguments)
    assert refused.status == 1
    assert "words.txt, line 1" in refused.err
    assert "--dict-encoding" in refused.err
    out = irseg(*arguments, "--dict-encoding=gb18030").out
    assert json.loads(out)["words"] == ["去", "松风 Pro阁"]


def test_eval_uses_the_dictionary(irseg):
    Path("gold.txt").write_text("今天的天气 很好呢\n", "utf-8")
    Path("words.txt").write_text("今天的天气\n很好呢\n", "utf-8")
    assert json.loads(irseg("eval", "gold.txt", "--json").out)["f1"] < 1
    assert json.loads(irseg("eval", "gold.txt", "--json", "--user-dict=words.txt").out)["f1"] == 1


def test_every_method_is_available(irseg, engine):
    text = "我们小组合成氢气了"
    for method in engine.methods:
        assert irseg("segment", "--method", method, text).out.split() == engine.cut(text, method)


def test_a_discovered_dictionary_loads_as_it_is(irseg, caplog):
    Path("raw.txt").write_text("".join(uses("绒豚枕", "电视机", "澜鲸云盘")), "utf-8")
    assert irseg("discover", "raw.txt", "-o", "new.txt", "--quiet") == (0, "", "")
    assert sorted(Path("new.txt").read_text("utf-8").splitlines()) == ["澜鲸云盘 8", "绒豚枕 8"]
    assert irseg("segment", "--user-dict=new.txt", "用澜鲸云盘").out == "用 澜鲸云盘\n"
    assert not caplog.messages
    assert irseg("discover", "raw.txt", "--user-dict=new.txt")[:2] == (0, "")
    assert irseg("discover", "raw.txt", "--top=1").out.count("\n") == 1
    assert irseg("discover", "raw.txt", "--min-count=9").out == ""


@pytest.mark.parametrize("inputs", [["bad.txt"], ["old.txt"], ["-", "--user-dict=old.txt"], ["no"]])
def test_a_failed_discovery_keeps_the_old_file(irseg, inputs):
    Path("old.txt").write_text("绒豚枕\n", "utf-8")
    Path("bad.txt").write_text("绒豚枕\n", "gb18030")
    assert irseg("discover", *inputs, "-o", "old.txt").status == 1
    assert Path("old.txt").read_text("utf-8") == "绒豚枕\n"
    assert len(list(Path().iterdir())) == 2


def test_scripts_are_counted_together_and_keep_their_spelling(engine):
    text = uses("絨豚枕")[:4] + uses("绒豚枕")[4:]
    assert found(engine, text) == ["絨豚枕"]
    assert found(engine, text, known=["绒豚枕"]) == []


@pytest.mark.parametrize(
    "text",
    [[], uses("绒豚枕")[:1] * 50, uses("猫的碗"), uses("枕 碗"), uses("三十七只")],
    ids=["nothing", "one sentence copied", "phrase", "across a space", "quantity"],
)
def test_what_is_no_word_is_left_out(engine, text):
    assert found(engine, text) == []


def test_common_words_survive_full_tables(engine, monkeypatch):
    monkeypatch.setattr(proposals, "MAX_TABLE", 200)
    noise = ["".join(map(chr, range(0x5000, 0x5800))) + "\n"]
    assert found(engine, noise + uses("绒豚枕")) == ["绒豚枕"]
