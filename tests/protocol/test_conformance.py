"""protocol/conformance.json against a real daemon, over bare sockets."""

import json
from pathlib import Path

import pytest

from irseg_protocol import PARAMETERS

FILE = Path(__file__).parents[2] / "protocol" / "conformance.json"
LAST = {"send": {"id": "last", "method": "ping"}, "expect": {"id": "last", "result": {}}}


def literal(value):
    if "$hex" in value:
        return bytes.fromhex(value["$hex"])
    return value["$repeat"] * value["times"] if "$repeat" in value else value


CASES = json.loads(FILE.read_text(encoding="utf-8"), object_hook=literal)["cases"]


class Run:
    """What a case's markers have gathered so far."""

    def __init__(self):
        self.stream = None
        self.joined = {}

    def fill(self, message):
        if isinstance(message, dict):
            return {name: self.fill(value) for name, value in message.items()}
        return self.stream if message == "$stream" else message

    def match(self, expected, received):
        if expected == "$stream":
            assert type(received) is int
            assert 0 <= received < 2**53
            self.stream = received
        elif expected == "$part":
            for name, column in received.items():
                self.joined.setdefault(name, []).extend(column)
        elif isinstance(expected, dict):
            assert received.keys() == expected.keys(), received
            for name, value in expected.items():
                self.match(value, received[name])
        elif isinstance(expected, list):
            assert isinstance(received, list)
            for pair in zip(expected, received, strict=True):
                self.match(*pair)
        elif expected != "$any":
            assert (type(received), received) == (type(expected), expected)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case, new_peer):
    peers = new_peer(), new_peer()
    run = Run()
    for step in (*case["steps"], LAST):
        peer = peers[step.get("peer", 0)]
        if "send" in step:
            peer.send(run.fill(step["send"]))
        if "expect" in step:
            run.match(step["expect"], peer.receive())
    assert run.joined == case.get("joined", {})


def test_every_method_has_a_case():
    sent = [step.get("send") for case in CASES for step in case["steps"]]
    assert {each.get("method") for each in sent if isinstance(each, dict)} >= set(PARAMETERS)
