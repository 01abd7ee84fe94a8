import json
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path
from subprocess import PIPE

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irseg.cli import blocks, inputs
from irseg.cli.main import main
from irseg_protocol.shell import output as outputs

COMMAND = [sys.executable, "-m", "irseg", "segment"]
LINES = ["今天的天气很好", "", '他说"C++\\很难"😀 𠮷野家', "  ", "我们在北京学习"]


@pytest.fixture
def expected(engine):
    return "".join(" ".join(engine.cut(line)) + "\n" for line in LINES)


def test_each_text_argument_gives_a_line(irseg, expected):
    assert irseg("segment", "今天的天气很好").out == "今天 的 天气 很 好\n"
    assert irseg("segment", *LINES).out == expected
    assert irseg("segment", "\n".join(LINES)).out == expected


def test_files_are_read_in_order_and_their_lines_never_join(irseg, expected):
    Path("甲").write_bytes("\n".join(LINES[:3]).encode())
    Path("empty.txt").touch()
    Path("b.txt").write_bytes("\n".join(LINES[3:]).encode())
    assert irseg("segment", "甲", "empty.txt", "b.txt").out == expected


@pytest.mark.parametrize(
    ("saved_as", "newline", "named"),
    [
        ("utf-8-sig", "\r\n", "utf-8"),
        ("utf-8", "\r", "utf-8"),
        ("utf-16", "\r\n", "utf-16"),
        ("gb18030", "\n", "gb18030"),
    ],
)
def test_files_as_people_save_them(irseg, expected, saved_as, newline, named):
    Path("a.txt").write_text("\n".join(LINES) + "\n", encoding=saved_as, newline=newline)
    assert irseg("segment", "--encoding", named, "a.txt").out == expected


@pytest.mark.parametrize(
    "name", ["a.txt", "data/a.seg", "./新闻", "/无/此", "新闻 1.TXT", "语料/新闻"]
)
def test_a_mistyped_file_name_is_refused(irseg, name):
    Path("语料").mkdir()
    status, out, err = irseg("segment", name)
    assert (status, out) == (1, "")
    assert f"cannot find the file {name}" in err
    assert "--text" in err


@pytest.mark.parametrize(
    "text",
    [
        "我喜欢Node.js",
        "C++",
        "iPhone",
        "TCP/IP",
        "3.14",
        "男/女",
        "https://example.com/a.txt",
        "hello world",
        "长" * 999,
    ],
    ids=lambda text: text[:12],
)
def test_text_is_not_mistaken_for_a_file_name(irseg, engine, text):
    assert irseg("segment", text).out.split() == engine.cut(text)


def test_one_file_makes_every_argument_a_file(irseg):
    Path("甲").write_bytes("天气\n".encode())
    assert irseg("segment", "甲", "乙")[:2] == (1, "")


def test_flags_settle_what_an_argument_is(irseg):
    Path("天气").write_bytes("北京\n".encode())
    assert irseg("segment", "天气").out == "北京\n"
    assert irseg("segment", "--text", "天气").out == "天气\n"
    assert irseg("segment", "--files", "北京") == (1, "", "irseg: cannot find the file 北京\n")


@pytest.mark.parametrize("piece_characters", [1, 3, inputs.PIECE_CHARACTERS])
@pytest.mark.parametrize("unit", ["codepoint", "utf8", "utf16"])
def test_output_does_not_depend_on_the_size_of_pieces(
    irseg, engine, expected, monkeypatch, piece_characters, unit
):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", piece_characters)
    Path("a.txt").write_bytes("\r\n".join(LINES).encode("utf-8-sig"))
    monkeypatch.setattr(outputs, "SPOOL_BYTES", 8)
    assert irseg("segment", "a.txt").out == expected
    out = irseg("segment", "--offsets", "--offset-unit", unit, "a.txt").out
    assert [json.loads(line) for line in out.splitlines()] == [
        engine.segment(line, offsets=True, offset_unit=unit) for line in LINES
    ]


def test_json_without_offsets(irseg):
    assert irseg("segment", "--json", "天气", "").out == '{"words": ["天气"]}\n{"words": []}\n'


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text("天a \t\0\x0c\u2028"), min_size=1), st.sampled_from(["\n", "\r\n", "\r"]))
def test_pieces_join_back_into_the_lines(tmp_path_factory, lines, newline):
    path = tmp_path_factory.getbasetemp() / "pieces.txt"
    path.write_bytes(newline.join([*lines, "末"]).encode())
    source = inputs.Source(str(path))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(inputs, "PIECE_CHARACTERS", 3)
        pieces = list(source.pieces())
    assert max(map(len, pieces)) <= 3
    assert "".join(pieces) == "\n".join([*lines, "末"])


@pytest.mark.parametrize("flags", [[], ["--offsets"]])
def test_memory_does_not_grow_with_a_line(tmp_path, monkeypatch, engine, flags):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 3000)
    monkeypatch.setattr(outputs, "SPOOL_BYTES", 1000)
    monkeypatch.setattr("irseg.cli.lines.load_engine", lambda _: engine)
    source = tmp_path / "line.txt"

    def peak(repeats):
        source.write_bytes("我们在北京学习中文，".encode() * repeats)
        with (tmp_path / "out").open("w") as output, monkeypatch.context() as patch:
            patch.setattr(sys, "stdout", output)
            tracemalloc.start()
            try:
                assert main(["segment", *flags, str(source)]) == 0
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    peak(200)  # The first run may load kernels.
    assert peak(40_000) < 1.5 * peak(10_000)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gbk.txt"], "gbk.txt, line 3: the text is not utf-8"),
        (["--encoding", "klingon", "gbk.txt"], "unknown encoding 'klingon'"),
        (["."], "cannot read .: Is a directory"),
        (["--method", "guess", "天气"], "method must be one of learned"),
        (["--model", "absent.model", "天气"], "absent.model"),
        (["天\udcff"], "an argument is not"),
    ],
)
def test_errors_name_their_cause(irseg, arguments, message):
    Path("gbk.txt").write_bytes("a\nb\n天气\n".encode("gbk"))
    status, _, err = irseg("segment", *arguments)
    assert status == 1
    assert message in err


def test_standard_input_is_answered_line_by_line_until_the_reader_leaves():
    with subprocess.Popen(COMMAND, stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0) as process:
        process.stdin.write("今天的天气\n".encode())
        assert process.stdout.readline().decode() == "今天 的 天气\n"
        process.stdout.close()
        process.stdin.write("很好\n".encode())
        assert process.wait(60) == 128 + signal.SIGPIPE
        assert b"pipe" not in process.stderr.read().lower()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_is_reported(irseg, monkeypatch):
    with Path("/dev/full").open("w") as full, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", full)
        status, _, err = irseg("segment", "天气")
    assert status == 1
    assert "No space left" in err
