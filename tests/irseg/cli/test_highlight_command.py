import json
import re
import shlex
import sys
from pathlib import Path

import pytest

from irseg.cli.inputs import PIECE_CHARACTERS
from irseg_protocol.shell.terminal import COLOUR_OFF, COLOUR_ON

PAGE = "<p\r\nclass='天气'>今天的天<b>气</b></p>\r\n<script>\n天气</script>很好"
NOISY = "天气 <&> \x1b[2J\x9b\r\u202e好"
INERT = " <&> \\u001b[2J\\u009b\\u000d\\u202e好\n"
MANUAL = (Path(__file__).parents[3] / "docs/cli.md").read_text(encoding="utf-8")


@pytest.fixture
def on_terminal(irseg, monkeypatch):
    def run(*arguments):
        monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
        return irseg("highlight", *arguments).out

    monkeypatch.delenv("NO_COLOR", raising=False)
    return run


@pytest.mark.parametrize(
    ("command", "shown"), re.findall(r"\$ irseg (.+)\n((?:[^$`].*\n)+)", MANUAL)
)
def test_the_manuals_examples(irseg, command, shown):
    assert irseg(*shlex.split(command)).out == shown


def test_a_pipe_gets_marks_and_escaped_text(irseg):
    assert irseg("highlight", "茶", "茶<", "水").out == "<mark>茶</mark>&lt;\n水\n"
    assert irseg("highlight", "茶", "--pre=[", "--post=]", "--no-escape", "茶<").out == "[茶]<\n"
    assert irseg("highlight", "茶", "--snippets=1", "茶", "水").out == "<mark>茶</mark>\n水\n"
    assert irseg("highlight", "茶", "--snippets=1", "茶\n好茶").out.count("\n") == 1


def test_a_terminal_gets_colour_and_none_of_the_texts_controls(on_terminal, monkeypatch):
    assert on_terminal("天气", NOISY) == f"{COLOUR_ON}天气{COLOUR_OFF}{INERT}"
    snippet = on_terminal("天气", "天气<mark>\a好", "--snippets=1")
    assert snippet == f"{COLOUR_ON}天气{COLOUR_OFF}<mark>\\u0007好\n"
    record = on_terminal("水", NOISY, "--json", "--no-escape")
    assert record.strip().isprintable()
    assert json.loads(record)["marked"] == NOISY
    monkeypatch.setenv("NO_COLOR", "1")
    assert on_terminal("天气", NOISY, "--no-escape") == f"<mark>天气</mark>{INERT}"
    assert COLOUR_ON in on_terminal("天气", NOISY, "--color=always")


@pytest.mark.parametrize(("saved_as", "named"), [("utf-8-sig", "utf-8"), ("gb18030", "gb18030")])
def test_a_page_is_one_document_however_long(irseg, engine, saved_as, named):
    page = PAGE * (PIECE_CHARACTERS // len(PAGE) + 9)
    Path("页.html").write_bytes(page.encode(saved_as))
    for command, expected in [
        (["segment", "--offsets"], engine.segment(page, html=True, offsets=True)),
        (["analyze"], engine.analyze(page, html=True)),
        (["highlight", "天气", "--json"], engine.highlight(page, "天气", html=True)),
    ]:
        assert json.loads(irseg(*command, "--html", "--encoding", named, "页.html").out) == expected


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["gbk.html"], "gbk.html is not utf-8"),
        (["gbk.html", "--encoding=klingon"], "unknown encoding"),
        (["首页 副本.html"], "cannot find the file"),
        (["--snippets=101"], "100"),
    ],
)
def test_an_error_names_its_cause(irseg, arguments, cause):
    Path("gbk.html").write_bytes(PAGE.encode("gbk"))
    status, out, err = irseg("highlight", "天气", *arguments)
    assert (status, out) == (1, "")
    assert cause in err
