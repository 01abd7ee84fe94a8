"""The normal text, and the terms for other spellings of what it says."""

import random

import pytest

import irseg
from irseg.model.tables import shipped_path
from irseg.runtime.workspace import REUSED_CAPACITY
from irseg.terms.normal import normalized


@pytest.mark.parametrize(
    ("text", "normal"),
    [
        ("⻢⻋⾏", "马车行"),
        ("靑靑敎育", "青青教育"),
        ("Ångström Straße Łódź", "Angstrom Strasse Lodz"),
        ("cafe\u0301 o\u200bk\xad", "cafe ok"),
        ("ﬃ Ⅻ ㎝ ㎥", "ffi XII cm m3"),
        ("m² 10² ① ℃", "m2 10² ① ℃"),
        ("12,345,678 1,23 1，234", "12345678 1,23 1,234"),
        ("👩\u200d🔬 a\u200db", "👩\u200d🔬 ab"),
    ],
)
def test_normal_text(engine, text, normal):
    assert normalized(engine.model.language, text)[0] == normal


@pytest.mark.parametrize(
    ("text", "normal"),
    [
        ("供 应\r\n  商", "供应商"),
        ("上一段\n\n下一段", "上一段\n\n下一段"),
        ("data-\nbase and\nmore", "data-base and more"),
        ("P D F 文 件 2 0 2 7", "PDF 文件 2027"),
    ],
)
def test_reflow(engine, text, normal):
    assert normalized(engine.model.language, text, reflow=True)[0] == normal


def in_characters(number):
    digits, spelt = "零一二三四五六七八九", ""
    for place, name in (1000, "千"), (100, "百"), (10, "十"), (1, ""):
        digit = number // place % 10
        if digit:
            spelt += digits[digit] + name
        elif spelt and number % place and not spelt.endswith("零"):
            spelt += "零"
    return spelt.removeprefix("一") if 10 <= number < 20 else spelt


def test_a_numeral_and_its_number_give_one_term(engine):
    for number in [*range(1, 130), *random.Random(0).sample(range(130, 10_000), 300)]:
        for text in f"第{in_characters(number)}页", f"第{number}页":
            numbers = [term for term in engine.analyze(text)["terms"] if term[0].isdecimal()]
            assert f"{number}页" in numbers
            assert set(numbers) <= {f"{number}页", str(number)}


@pytest.mark.parametrize(
    ("text", "term"),
    [
        ("两万五千里", "25000里"),
        ("三千五", "3500"),
        ("八万人", "80000人"),
        ("0.35亿", "35000000"),
        ("3百万", "3000000"),
        ("7千米", "7km"),
        ("一九八四年", "1984年"),
        ("百分之十二点五", "12.5%"),
        ("两千克", "2kg"),
        ("500 mL", "500ml"),
        ("七十平米", "70m2"),
        ("readXMLFile", "xml"),
        ("U.S.A", "usa"),
        ("running", "≈run"),
    ],
)
def test_other_spellings(engine, text, term):
    assert term in engine.analyze(text)["terms"]


@pytest.mark.parametrize("text", ["七八个", "三点十分", "万一"])
def test_what_is_no_single_number_gives_none(engine, text):
    assert not {"78个", "7个", "8个", "3.10", "10001"} & set(engine.analyze(text)["terms"])


def test_the_part_is_last_at_its_position(engine):
    found = engine.analyze("iPad十八 3室", phonetic=True)
    last = dict(zip(found["positions"], found["terms"], strict=True))
    assert list(last.values()) == ["ipad", "十", "八", "3", "室"]


def test_offsets_index_the_source(engine):
    text = "退\u200b货 5㎏"
    found = engine.analyze(text)
    slices = {term: text[start:end] for term, start, end, _ in zip(*found.values(), strict=True)}
    assert [slices[term] for term in ("退货", "货", "5kg")] == ["退\u200b货", "货", "5㎏"]


@pytest.mark.parametrize("unit", ["㍿", "aB", "1个", "a ", "123 ", "1234567890，", "\u200b"])
def test_a_text_that_gives_very_many_terms_or_none(engine, unit):
    for size in REUSED_CAPACITY // len(unit), 2 * REUSED_CAPACITY:
        found = engine.analyze(unit * size + "。完", phonetic=True)
        assert (found["terms"][-1], found["ends"][-1]) == ("完", len(unit) * size + 2)


def test_the_fingerprint_covers_the_rules(engine, monkeypatch):
    assert irseg.Engine(shipped_path()).fingerprint == engine.fingerprint
    monkeypatch.setattr("irseg.runtime.assembly.RULES_VERSION", -1)
    assert irseg.Engine().fingerprint != engine.fingerprint


def test_sounds_need_the_full_granularity(engine):
    with pytest.raises(irseg.InputError, match="granularity full"):
        engine.analyze("音乐", granularity="words", phonetic=True)
