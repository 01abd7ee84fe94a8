import json
import os
import random
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irseg.bulk.converter import Converter
from irseg.bulk.task import Task
from irseg.cli import blocks, lines
from irseg.cli.outputs import FAILURE_MARK
from irseg.segment.methods import METHODS
from irseg_protocol.operations import SEGMENT
from irseg_protocol.shell.output import Form

PIECES = ["我们在北京学习", "圖書館", "。", " ", "Wi-Fi", "3.14", '"\\', "\0\b\t", "😀𠮷", "é"]
_random = random.Random(1)
TEXTS = ["".join(_random.choices(PIECES, k=k)) for k in [*range(40), 3000, 0, 2, 30_000, 1]]


def dump(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 1 << 15)


@pytest.mark.parametrize("method", METHODS)
def test_output_is_that_of_one_call_for_each_line(irseg, engine, method):
    Path("a.txt").write_bytes("\n".join(TEXTS).encode())
    common = "a.txt", "--method", method, "--offset-unit", "utf16"
    options = {"texts": TEXTS, "method": method, "offset_unit": "utf16"}
    words = engine.segment(offsets=True, **options)
    plain = "".join(" ".join(each["words"]) + "\n" for each in words)
    assert irseg("segment", *common, "-j1").out == plain
    assert irseg("segment", *common, "-j3", "--offsets").out == dump(words)
    assert irseg("analyze", *common, "-j3").out == dump(engine.analyze(**options))


@pytest.mark.parametrize("html", [False, True])
def test_records_get_the_results(irseg, engine, html):
    records = [{"body": f"<p>{text}\r\n&amp;", "id": 1} for text in TEXTS]
    Path("a").write_bytes(dump(records).encode())
    out = irseg("analyze", "a", "--field", "body", *["--html"] * html).out
    assert out == dump(each | engine.analyze(each["body"], html=html) for each in records)


def test_a_record_keeps_its_bytes(irseg):
    record = '{"n":1.10e999,"words":0,"text":"\\u5929气"'
    Path("a.jsonl").write_bytes(f"\ufeff{record}}} \r\n\r\n".encode())
    out = irseg("segment", "a.jsonl", "--into", "cut").out
    assert out == record + ', "cut": {"words": ["天气"]}}\n'


def test_a_record_with_more_terms_than_there_is_room_for(irseg, engine):
    text = "中华人民共和国" * 80_000
    Path("a.jsonl").write_bytes(dump([{"text": text}]).encode())
    out = irseg("analyze", "--terms", "a.jsonl").out
    assert json.loads(out)["terms"] == engine.analyze(text)["terms"]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (b'{"text": ', "the line is not one JSON record"),
        (b"[]", "the record is not a JSON object"),
        (b"{}", "the record has no field 'text'"),
        (b'{"text": null}', "the field 'text' is not text"),
        (b'{"text": "", "words": 1}', "the record already has a field 'words'"),
        (b'{"text": "", "a": "\xff"}', "the text is not utf-8"),
        (b" " * 200_000, "the record is over"),
    ],
    ids=range(7),
)
def test_a_bad_record_is_named_and_no_output_looks_complete(irseg, monkeypatch, bad, cause):
    monkeypatch.setattr(lines, "MAX_RECORD_BYTES", 100_000)
    good = b'{"text": "a"}\n' * 5000
    Path("a.jsonl").write_bytes(good)
    Path("b.jsonl").write_bytes(good + b"\n" + bad + b"\n" + good)
    status, out, err = irseg("segment", "a.jsonl", "b.jsonl", "-j2")
    assert (status, out.count("\n")) == (1, 10_000)
    assert out.endswith(FAILURE_MARK.decode())
    assert f"b.jsonl, line 5002: {cause}" in err
    Path("out").write_text("old")
    assert irseg("segment", "b.jsonl", "-o", "out")[:2] == (1, "")
    assert Path("out").read_text() == "old"
    assert len(list(Path().iterdir())) == 3


def test_output_is_written_but_never_over_an_input(irseg):
    assert irseg("segment", "今天的天气", "-o", "out")[:2] == (0, "")
    assert "also an input" in irseg("segment", "out", "-o", "out").err
    assert Path("out").read_bytes().decode() == "今天 的 天气\n"


def test_a_fault_in_another_encoding_has_its_line(irseg):
    Path("a.txt").write_bytes("天气\n".encode("gbk") * 9000 + b"\x81\n")
    assert "line 9001: the text is not gbk" in irseg("segment", "a.txt", "--encoding", "gbk").err


LEADS = st.sampled_from(b"a\x80\xc0\xc1\xc2\xdf\xe0\xe4\xed\xef\xf0\xf4\xf5\xf8\xff")
TAILS = st.lists(st.sampled_from(b"a\x80\x8f\x90\x9f\xa0\xbf\xc0"), max_size=3)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(LEADS, TAILS)
def test_the_kernel_refuses_what_python_refuses(engine, lead, tail):
    line = bytes([lead, *tail, 10])
    task = Task(engine, SEGMENT, {"method": "char"}, Form(is_plain=True))
    converted, general = Converter(task).convert(line), task.convert(line)
    assert (b"".join(converted.output), *converted[1:]) == (b"".join(general.output), *general[1:])
    assert bool(converted.faults) == (line.decode(errors="ignore").encode() != line)


@pytest.mark.parametrize("html", [False, True])
@pytest.mark.parametrize("command", ["segment", "analyze"])
def test_whatever_json_dumps_writes_is_read(irseg, engine, command, html):
    records = [
        {"text": "今天\ud83d天气"},
        {"text": "下雨", "score": float("nan"), "range": [float("inf"), float("-inf")]},
        {"\udc00": "\ud83d", "text": "😀好"},
        {"text": "北京"},
    ]
    Path("a.jsonl").write_text("".join(json.dumps(each) + "\n" for each in records))
    out = irseg(command, "a.jsonl", *["--html"] * html).out
    expected = [each | getattr(engine, command)(each["text"], html=html) for each in records]
    assert [json.dumps(json.loads(line)) for line in out.splitlines()] == [
        json.dumps(each) for each in expected
    ]


@pytest.mark.parametrize("jobs", ["-j1", "-j3"])
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_bad_records_are_skipped_named_and_counted(irseg, monkeypatch, caplog, encoding, jobs):
    monkeypatch.setattr(lines, "MAX_RECORD_BYTES", 100_000)
    good = '{"text": "茶"}\n'.encode(encoding) * 3000
    bad = [b'{"text": ', b"[]", b'{"text": NaN}', b'{"text": "\xff"}', b"[" * 9000, b"a" * 300_000]
    Path("a").write_bytes(b"".join(each + b"\n" + good for each in bad))
    status, out, _ = irseg("segment", "a", "--skip-bad", "--encoding", encoding, jobs)
    assert (status, out) == (0, '{"text": "茶", "words": ["茶"]}\n' * 3000 * len(bad))
    *named, total = caplog.messages
    assert [each.partition(":")[0] for each in named] == [
        f"skipped a, line {3001 * index + 1}" for index in range(len(bad))
    ]
    assert total == f"bad records skipped: {len(bad)}"


@pytest.mark.parametrize("command", [["segment"], ["segment", "--html"], ["highlight", "水"]])
def test_a_bad_byte_can_be_replaced(irseg, command):
    Path("a.txt").write_bytes(b"\xb2\xe8 \xff\n")
    arguments = *command, "a.txt", "--encoding=x-gbk"
    assert irseg(*arguments).status == 1
    assert irseg(*arguments, "--errors=replace").out == "茶 \ufffd\n"


def test_a_pipe_is_converted_where_it_cannot_be_polled(irseg, monkeypatch):
    reader, writer = os.pipe()
    os.write(writer, "今天的天气\n很好".encode())
    os.close(writer)
    with os.fdopen(reader) as stdin, monkeypatch.context() as patch:
        patch.setattr(blocks, "sys", SimpleNamespace(platform="win32"))
        patch.delattr(blocks, "select")
        patch.setattr("sys.stdin", stdin)
        assert irseg("segment", "-j2").out == "今天 的 天气\n很 好\n"
