"""`html` and `encoding` in the engine's calls and streams."""

import random
import tracemalloc
from itertools import pairwise

import pytest

from irseg.errors import InputError

PAGE = "<title>𠮷</title><p>去图<b>书</b>馆&#23398;习</p><script>看书</script>"
UNITS = {"codepoint": ("utf-32-le", 4), "utf8": ("utf-8", 1), "utf16": ("utf-16-le", 2)}
FRAGMENTS = [
    *["我们去图书馆看书。", "中华人民", "共和国", "Wi-Fi", "𠮷", " ", "\r\n", "<", "&", "&fjlig;"],
    *["<b>", "</b>", "<p title='𠮷>'>", "<!-- 注释 -->", "<pre>", "</pre>", "&#x4e2d", " " * 70],
    *["<script><!--<script></script>--></script>", "<svg><![CDATA[图]]></svg>"],
    *["<title>题&lt;</title>", f"&#{'0' * 90}22269;", "<ruby>汉<rt>hàn</ruby>"],
]


@pytest.mark.parametrize("unit", UNITS)
def test_offsets_bound_the_source(engine, unit):
    encoding, width = UNITS[unit]
    result = engine.segment(PAGE, html=True, offsets=True, offset_unit=unit)
    assert result["words"] == engine.cut(PAGE, html=True) == ["𠮷", "去", "图书馆", "学习"]
    assert [
        PAGE.encode(encoding)[width * start : width * end].decode(encoding)
        for start, end in zip(result["starts"], result["ends"], strict=True)
    ] == ["𠮷", "去", "图<b>书</b>馆", "&#23398;习"]


def test_terms_are_those_of_the_visible_text(engine):
    page, plain = engine.analyze(PAGE, html=True), engine.analyze("𠮷\n去图书馆学习")
    assert (page["terms"], page["positions"]) == (plain["terms"], plain["positions"])


def test_one_page_leaves_nothing_for_the_next(engine):
    results = engine.segment(texts=["<template><svg><!--", "<p>书" * 40_000, "书"], html=True)
    assert [each["words"] for each in results] == [[], ["书"] * 40_000, ["书"]]
    assert engine.segment("书", offsets=True)["ends"] == [1]


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("method", ["learned", "bigram"])
@pytest.mark.parametrize(("call", "options"), [("segment", {"offsets": True}), ("analyze", {})])
def test_a_stream_equals_one_call(engine, call, options, method, unit):
    chance = random.Random(call + method + unit)
    page = "\ufeff" + "".join(chance.choices(FRAGMENTS, k=7000)) + "&#65"
    options = {**options, "html": True, "method": method, "offset_unit": unit}
    whole = getattr(engine, call)(page, **options)
    data = page.encode("gb18030")
    cuts = [*range(200), *sorted(chance.choices(range(200, len(data)), k=500)), len(data)]
    stream = getattr(engine, f"{call}_stream")(encoding="gb18030", **options)
    parts = [*(stream.write(data[start:end]) for start, end in pairwise(cuts)), stream.close()]
    assert {field: [each for part in parts for each in part[field]] for field in whole} == whole
    assert whole["starts"] == sorted(whole["starts"])


@pytest.mark.parametrize(
    ("opener", "filler", "closer"),
    [
        ("<!--", "-", "->"),
        ("<a b='", ">", "'>"),
        ("<a", "a", ">"),
        ("<script>", "<", "</script>"),
        ("&#", "0", "32;"),
        ("", " ", ""),
        ("", "<svg>", "<p>"),
    ],
)
def test_endless_markup_streams_in_bounded_memory(engine, opener, filler, closer):
    stream, part = engine.segment_stream(html=True, offsets=True), filler * (20_000 // len(filler))
    stream.write(opener)
    tracemalloc.start()
    for _ in range(100):
        stream.write(part)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    stream.write(closer + "书")
    start = len(opener) + 100 * len(part) + len(closer)
    assert stream.close() == {"words": ["书"], "starts": [start], "ends": [start + 1]}
    assert peak < 1_000_000


def test_a_streams_offsets_pass_32_bits(engine):
    stream = engine.segment_stream(html=True, offsets=True)
    stream._page._offset = 2**32  # as if that much markup had gone by
    stream.write("<p>书")
    assert stream.close()["starts"] == [2**32 + 3]


@pytest.mark.parametrize("encoding", ["utf-8", "GB18030", "utf-16"])
def test_bytes_give_what_their_text_gives(engine, encoding):
    data = PAGE.encode(encoding)
    assert engine.cut(data, encoding=encoding) == engine.cut(PAGE)
    assert engine.analyze(texts=[data, PAGE], html=True, encoding=encoding) == 2 * [
        engine.analyze(PAGE, html=True)
    ]


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        (b"a", None, "bytes need an encoding"),
        (7, "utf-8", "must be a string, not int"),
        ("a书".encode("gbk"), "utf-8", "does not decode as utf-8: .* at byte 1"),
        (b"a", 8, "encoding must be a string"),
        *[(b"", name, "unknown encoding") for name in ("", "nope", "zlib", "punycode", "a\0")],
    ],
)
def test_bad_text_is_refused(engine, text, encoding, message):
    for call in engine.cut, engine.segment, engine.analyze:
        with pytest.raises(InputError, match=message):
            call(text, encoding=encoding)


def test_a_stream_cannot_stop_inside_a_character(engine):
    stream, data = engine.segment_stream(encoding="utf-8"), "书".encode()
    stream.write(data[:2])
    with pytest.raises(InputError, match="middle of a character"):
        stream.write("a")
    with pytest.raises(InputError, match="does not decode"):
        stream.close()
    stream.write(data[2:])
    assert stream.close() == {"words": ["书"]}
