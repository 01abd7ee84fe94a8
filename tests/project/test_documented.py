"""The examples of the manual, against a real daemon."""

import doctest
import re
from ast import literal_eval
from pathlib import Path

import pytest

DOCS = Path(__file__).parents[2] / "docs"
SPECIFICATION = (DOCS / "protocol.md").read_text(encoding="utf-8")
EXCHANGES = re.findall(r"^--> (.+)\n<-- (.+(?:\n {4}.+)*)", SPECIFICATION, re.MULTILINE)
LITERALS = {"true": "True", "false": "False", "null": "None"}


def parse(message):
    """Read hexadecimal as a frame, and anything else as JSON with b"..." and `...` added."""
    if not message.startswith("{"):
        return bytes.fromhex(message)
    return literal_eval(re.sub(r"\b(true|false|null)\b", lambda m: LITERALS[m[0]], message))


def matches(expected, actual):
    if isinstance(expected, dict):
        return expected.keys() == actual.keys() and all(
            matches(expected[key], actual[key]) for key in expected
        )
    if isinstance(expected, list):
        return len(expected) == len(actual) and all(map(matches, expected, actual))
    return expected is ... or expected == actual


def test_no_example_is_missed():
    assert len(EXCHANGES) == SPECIFICATION.count("\n--> ") > 0


@pytest.mark.parametrize(("sent", "replied"), EXCHANGES, ids=range(len(EXCHANGES)))
def test_wire_example(peer, sent, replied):
    peer.send(parse(sent))
    expected = parse(replied)
    actual = peer.socket.recv() if isinstance(expected, bytes) else peer.receive()
    assert matches(expected, actual), actual


@pytest.mark.parametrize(
    "name",
    [
        "clients.md",
        "engines.md",
        "keywords.md",
        "model.md",
        "ranking.md",
        "../CONTRIBUTING.md",
        "../README.md",
        "../README.zh.md",
    ],
)
def test_python_examples(daemon, monkeypatch, name):
    monkeypatch.setenv("IRSEG_ENDPOINT", daemon.endpoint)
    page = (DOCS / name).read_text(encoding="utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(page, {"__name__": "__main__"}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted
    assert not failed
