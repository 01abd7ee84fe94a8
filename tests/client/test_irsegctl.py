"""The `irsegctl` command."""

import io
import json
import subprocess
import sys
from pathlib import Path

import pytest

from irseg_client import pipes

TEXT = "图书馆明天不开门。"


def test_irsegctl(irsegctl, daemon, engine):
    text, words = TEXT, " ".join(engine.cut(TEXT))
    assert irsegctl(daemon.endpoint, "ping") == (0, "ok\n", "")
    assert irsegctl(daemon.endpoint, "segment", text)[1] == f"{words}\n"
    saved = f"\ufeff{text}\r\n\r\n{text}".encode()
    assert irsegctl(daemon.endpoint, "segment", stdin=saved)[1] == f"{words}\n\n{words}\n"
    output = irsegctl(daemon.endpoint, "segment", "--offsets", text)[1]
    assert json.loads(output) == engine.segment(text, offsets=True)


@pytest.mark.parametrize(
    ("arguments", "stdin", "hint"),
    [
        (["segment"], "你好".encode("gbk"), "not UTF-8"),
        (["call", "segment", "{"], b"", "not JSON"),
        (["call", "translate"], b"", "unknown method"),
    ],
)
def test_irsegctl_names_the_cause(irsegctl, daemon, arguments, stdin, hint):
    status, output, message = irsegctl(daemon.endpoint, *arguments, stdin=stdin)
    assert (status, output, message.count("\n")) == (1, "", 1)
    assert hint in message


def test_a_line_too_long_for_a_request_is_streamed(irsegctl, daemon, engine):
    long = "图书馆" + " " * (17 << 20) + "不开门"
    status, output, _ = irsegctl(daemon.endpoint, "segment", stdin=f"{long}\r\n谢谢".encode())
    assert (status, output) == (0, " ".join(engine.cut("图书馆 不开门")) + "\n谢谢\n")


def test_a_streamed_page_is_written_as_one_result(irsegctl, daemon, engine):
    page = f"<p>图书馆<!--{'x' * (3 << 20)}-->\r\n<p>不开门"
    output = irsegctl(daemon.endpoint, "analyze", "--html", stdin=page.encode())[1]
    assert output == json.dumps(engine.analyze(page, html=True), ensure_ascii=False) + "\n"


@pytest.mark.parametrize("is_whole", [False, True])
@pytest.mark.parametrize("block_bytes", [1, 5, 16, 100])
def test_texts_of_every_length_around_a_part_are_read_intact(monkeypatch, is_whole, block_bytes):
    monkeypatch.setattr(pipes, "BLOCK_BYTES", block_bytes)
    monkeypatch.setattr(pipes, "PART_CHARACTERS", 4)
    for length in range(10):
        lines = ["茶" * length, "", "水" * (length + 1)]
        saved = "\r\n".join(lines)
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(f"\ufeff{saved}".encode())))
        texts = [text for batch in pipes.read_batches("utf-8", is_whole) for text in batch]
        assert texts == ([saved] if is_whole else lines)


def test_queries_are_answered_in_order_up_to_a_bad_one(irsegctl, daemon, engine):
    queries = [f"{number}号图书馆" for number in range(200)]
    stdin = "\n".join([*queries, "长" * 2000, "茶"]).encode()
    status, output, message = irsegctl(daemon.endpoint, "expand", stdin=stdin)
    assert list(map(json.loads, output.splitlines())) == list(map(engine.expand, queries))
    assert (status, message.count("\n")) == (1, 1)


def test_many_lines_keep_their_order(irsegctl, daemon):
    lines = "\n" * 150_000 + "".join(f"{number}\n" for number in range(30_000))
    assert irsegctl(daemon.endpoint, "segment", stdin=lines.encode()) == (0, lines, "")


def test_a_line_is_answered_before_the_next_is_complete(daemon):
    command = [Path(sys.executable).with_name("irsegctl"), "--endpoint", daemon.endpoint, "segment"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdin.write("谢谢\n再".encode())
        process.stdin.flush()
        assert process.stdout.readline().decode() == "谢谢\n"
        assert process.communicate("见".encode())[0].decode() == "再见\n"
