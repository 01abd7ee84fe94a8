"""What is declared appears in both commands, with no edit to them."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from irseg import Engine
from irseg_client import Client, ctl
from irseg_protocol.declaration import Operation, Parameter
from irseg_protocol.operations import READING, SEGMENT, SERVED, TEXT, TEXTS

OPTIONS = (
    Parameter("loud", bool, False, "100% louder."),
    Parameter("tidy", bool, True, "Tidy up."),
    Parameter("top_count", int, 3, "How many.", maximum=9),
    Parameter("tone", str, "low", "Which tone.", choices=("low", "high")),
    Parameter("skip", list, None, "What to leave out."),
)
FLAGS = "--loud", "--no-tidy", "--top-count=2", "--tone=high", "--skip=甲", "--skip=乙"
GIVEN = {"loud": True, "tidy": False, "top_count": 2, "tone": "high", "skip": ["甲", "乙"]}


def echo(self, text=None, *, texts=None, **keywords):
    if texts is not None:
        return [echo(self, each, **keywords) for each in texts]
    return {"seen": [text], "given": [keywords]}


@pytest.fixture
def declare(monkeypatch):
    def add(operation):
        monkeypatch.setitem(SERVED, operation.name, operation)
        monkeypatch.setattr(Engine, "prepare", lambda *_: None)
        for caller in Engine, Client:
            monkeypatch.setattr(caller, operation.name, echo, raising=False)

    return add


@pytest.mark.parametrize(
    "operation",
    [
        Operation("echo", "Repeat.", (TEXT, TEXTS), (*READING, *OPTIONS), dict),
        replace(SEGMENT, options=(*SEGMENT.options, *OPTIONS)),
    ],
    ids=["a new operation", "options that the bulk kernel does not know"],
)
def test_both_commands_follow_the_declaration(irseg, declare, capfd, monkeypatch, operation):
    declare(operation)
    arguments = [operation.name, *FLAGS, "茶", "水"]
    out = irseg(*arguments).out
    assert list(map(json.loads, out.splitlines())) == echo(None, texts="茶水", **GIVEN)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    assert ctl.main(["--endpoint=ipc://unused", *arguments]) == 0
    assert capfd.readouterr().out == out
    Path("a.jsonl").write_text('{"text": "茶"}', "utf-8")
    record = json.loads(irseg(operation.name, "a.jsonl", "--loud").out)
    assert record == {"text": "茶", **echo(None, "茶", loud=True)}


def test_a_page_is_one_text_for_an_operation_with_no_stream(irseg, declare):
    declare(Operation("echo", "Repeat.", (TEXT, TEXTS), READING, dict))
    assert json.loads(irseg("echo", "--html", "茶\n水").out) == echo(None, "茶\n水", html=True)


@pytest.mark.parametrize("command", [*SERVED, "eval", "explain"])
def test_help_is_shown(irseg, capfd, command):
    with pytest.raises(SystemExit, match="0"):
        irseg(command, "--help")
    assert ("--table" if command == "mapping" else "--method") in capfd.readouterr().out


def test_errors_replace_reaches_dictionaries_and_collections(irseg):
    Path("words.txt").write_bytes("登松风\n茶".encode() + b"\xff\n")
    arguments = "segment", "--user-dict=words.txt", "登松风"
    assert irseg(*arguments).err.endswith(", with --dict-encoding\n")
    assert irseg(*arguments, "--errors=replace").out == "登松风\n"
    for name in "corpus.jsonl", "queries.jsonl":
        Path(name).write_bytes(b'{"_id": 1, "text": "tea \xff"}')
    Path("qrels.tsv").write_text("1\t1\t1")
    assert irseg("eval", ".").err.endswith(", with --encoding\n")
    assert json.loads(irseg("eval", ".", "--json", "--errors=replace").out)["ndcg@10"] == 1


def test_the_shared_modules_do_not_import_zeromq():
    code = "import sys, irseg_protocol.shell.terminal; sys.exit('zmq' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
