"""The column functions give what the engine gives, row for row."""

import re
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyspark.errors import PythonException
from pyspark.sql.functions import col, make_valid_utf8

import irseg
import irseg.spark
from irseg.spark import analyze, segment

TEXTS = [
    *("春江水暖鸭先知", None, ""),
    *(None, None, None),
    *(" \n", "", "\t"),
    *(
        "臺灣的ＧＰＵ很貴😀𠮷野家\r\nNew York\0了",
        "<p>乌龙<b>茶</b>&amp;绿茶<script>x</script>",
        None,
    ),
    "山间的小路。" * 20_000,
]


def frame(spark, values, kind="string"):
    return spark.createDataFrame([(value,) for value in values], f"text {kind}")


def collect(rows, column):
    return [found and found.asDict() for (found,) in rows.select(column).collect()]


@pytest.mark.parametrize(
    ("job", "options"),
    [
        ("segment", {}),
        ("segment", {"offsets": True, "offset_unit": "utf16", "method": "fmm"}),
        ("segment", {"words": False, "html": True}),
        ("analyze", {}),
        ("analyze", {"html": True, "granularity": "words", "offset_unit": "utf8", "method": "cdt"}),
    ],
)
def test_rows_equal_the_engines_results(spark, engine, job, options):
    expected = [None if text is None else getattr(engine, job)(text, **options) for text in TEXTS]
    assert collect(frame(spark, TEXTS), getattr(irseg.spark, job)("text", **options)) == expected


def test_keywords_have_a_column_of_weights(spark, engine):
    expected = [None if text is None else engine.keywords(text, 3) for text in TEXTS]
    assert collect(frame(spark, TEXTS), irseg.spark.apply("keywords", "text", count=3)) == expected


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.none() | st.text("茶叶店a1 \n\r\0😀<>&;")), st.booleans())
def test_any_batch_becomes_a_valid_array(engine, texts, html):
    packed = engine.analyze(texts=[t for t in texts if t is not None], html=html, packed=True)
    fields = irseg.spark._fields(engine, "analyze", {"html": html})
    array = irseg.spark._structs(packed, fields, pa.array(texts, pa.string()).is_null())
    array.validate(full=True)
    expected = [None if text is None else engine.analyze(text, html=html) for text in texts]
    assert array.to_pylist() == expected


def test_a_binary_column_needs_its_encoding(spark):
    rows = frame(spark, ["今天的天气".encode("gb18030"), None], "binary")
    found = collect(rows, segment(col("text"), encoding="gb18030"))
    assert found == [{"words": ["今天", "的", "天气"]}, None]
    with pytest.raises(PythonException, match="bytes need an encoding"):
        collect(rows, segment("text"))
    with pytest.raises(PythonException, match="does not decode as utf-8"):
        collect(rows, segment("text", encoding="utf-8"))


def test_an_edited_dictionary_reaches_a_running_worker(spark, tmp_path):
    rows, path = frame(spark, ["登松风阁望云朵枕"]), tmp_path / "words.txt"
    for word in "登松风", "阁望云":
        path.write_text(word, "gb18030")
        (found,) = collect(rows, segment("text", user_dicts=path, dict_encoding="gb18030"))
        assert word in found["words"]


def test_a_worker_with_other_words_than_the_driver_refuses(spark, tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("松风阁", "utf-8")
    column = analyze("text", user_dicts=[path])
    path.write_text("云朵枕", "utf-8")
    with pytest.raises(PythonException, match=r"differs between .*words\.txt"):
        collect(frame(spark, ["茶"]), column)


def test_a_worker_loads_once_for_all_its_tasks(spark, tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("松风阁", "utf-8")
    column = segment("text", user_dicts=[path])
    rows = frame(spark, ["登松风阁"] * 12).repartition(3)
    first = collect(rows, column)
    path.unlink()  # Loading again would now fail.
    assert collect(rows, column) == first == [{"words": ["登", "松风阁"]}] * 12


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"method": "best"}, "method must be one of"),
        ({"encoding": "utf-9"}, "unknown encoding"),
        ({"user_dicts": ["absent.txt"]}, "absent.txt"),
        ({"model": "absent.irseg"}, "absent.irseg"),
    ],
)
def test_mistakes_are_reported_before_any_task(options, cause):
    with pytest.raises(irseg.IrsegError, match=cause):
        segment("text", **options)


def test_the_documented_example(spark):
    page = (Path(__file__).parents[3] / "docs/scaling.md").read_text("utf-8")
    names = {"spark": spark}
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], names)
    assert names["words"].first().words == ["今天", "的", "天气"]
    assert names["index"].columns == ["url", "terms", "starts", "ends", "positions"]
    assert "天气" in names["index"].first().terms


def test_broken_utf8_fails_until_repaired(spark):
    broken = frame(spark, ["天气".encode() + b"\xff"], "binary")
    text = col("text").cast("string")
    with pytest.raises(PythonException, match=r"(?i)utf-?8"):
        collect(broken, segment(text))
    assert collect(broken, segment(make_valid_utf8(text))) == [{"words": ["天气", "\ufffd"]}]
