"""The daemon's core, driven with bytes and no socket."""

import asyncio
import subprocess
import sys
from collections import Counter
from typing import NamedTuple

import msgpack
import pytest

from irseg.api import JOB_TYPES
from irseg.runtime.jobs import Job
from irseg_daemon.core.capacity import Capacity
from irseg_daemon.core.scheduler import Scheduler
from irseg_daemon.core.service import Service
from irseg_daemon.core.stats import Stats
from irseg_daemon.packing.codec import MsgpackCodec
from irseg_protocol import PARAMETERS
from irseg_protocol.declaration import Operation, Parameter
from irseg_protocol.operations import READING, SERVED, TEXT, TEXTS

LARGE = "春江潮水连海平，" * 10_000


class Loopback:
    """A transport that keeps its replies."""

    def __init__(self, engine, **capacity):
        self.codec, self.stats, self.backlogs = MsgpackCodec(), Stats(), set()
        self.scheduler = Scheduler(Service(engine), Capacity(**capacity), self.stats, None)
        self.later = asyncio.Queue()

    def is_full(self, peer):
        return peer in self.backlogs

    def is_crowded(self):
        return False

    def reply(self, envelope, reply):
        self.later.put_nowait(msgpack.unpackb(reply))

    async def drain(self, deadline):
        pass

    def send(self, operation, params=None, peer=b"one"):
        """The outcome, if it is ready at once."""
        body = msgpack.packb({"id": 1, "method": operation, "params": params})
        reply = self.scheduler.handle(self, [peer], body)
        return reply and outcome(msgpack.unpackb(reply))

    async def deferred(self, operation, params):
        assert self.send(operation, params) is None
        return outcome(await asyncio.wait_for(self.later.get(), 60))


def outcome(reply):
    return reply["result"] if "result" in reply else reply["error"]["code"]


def test_the_core_imports_no_transport_and_no_codec():
    code = (
        "import sys; sys.modules.update({'zmq': None, 'irseg_daemon.packing': None})\n"
        "import irseg_daemon.core.scheduler"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


async def test_quick_requests_are_answered_at_once_and_counted(engine):
    core = Loopback(engine)
    assert core.send("segment", {"text": "海上明月"}) == engine.segment("海上明月")
    assert core.send("analyze", {"texts": ["潮水", ""]}) == engine.analyze(texts=["潮水", ""])
    assert outcome(msgpack.unpackb(core.scheduler.handle(core, [b"one"], b"\xc1"))) == -32700
    stats = core.send("stats")
    assert (stats["requests"], stats["errors"]) == (3, {"-32700": 1})


async def test_long_marks_take_a_small_request_off_the_event_loop(engine):
    core, params = Loopback(engine), {"text": "茶，" * 2500, "query": "茶"}
    assert core.send("highlight", params) == engine.highlight(**params)
    params |= {"pre": "[" * 256, "post": "]" * 256}
    assert await core.deferred("highlight", params) == engine.highlight(**params)


async def test_a_query_the_size_of_a_large_text_is_still_refused(engine):
    assert await Loopback(engine).deferred("expand", {"query": "a" * 60_000}) == -32602


async def test_a_cancelled_request_has_one_reply_and_a_forgotten_one_none(engine):
    core, stop = Loopback(engine), asyncio.Event()
    for peer in b"one", b"two":
        assert core.send("analyze", {"text": LARGE}, peer) is None
    core.send("$/cancelRequest", {"id": 1})
    core.scheduler.forget(b"two")
    stop.set()
    await core.scheduler.serve_until(stop, core)
    assert outcome(core.later.get_nowait()) == -32800
    assert core.later.empty()
    assert core.stats.events["replies_dropped"] == 1
    assert core.send("segment", {"text": "海"}) == -32000


async def test_only_a_peer_with_unread_replies_is_told_busy(engine):
    core = Loopback(engine)
    core.backlogs.add(b"one")
    assert core.send("segment", {"text": "海"}) == -32000
    assert core.send("segment", {"text": "海"}, b"two") == {"words": ["海"]}


class TallyOptions(NamedTuple):
    html: bool
    encoding: str | None
    errors: str
    skip: tuple[str, ...] | None


class Tally(Job):
    operation = Operation(
        "tally",
        "Count characters.",
        inputs=(TEXT, TEXTS),
        options=(*READING, Parameter("skip", list, None, "Characters to leave out.")),
        result=dict,
    )
    options_type = TallyOptions

    def compute(self, text):
        counts = Counter(each for each in text if each not in (self.options.skip or ()))
        return {"characters": list(counts), "counts": list(counts.values())}

    def compute_in_steps(self, parts):
        result = yield from super().compute_in_steps(parts)
        return result | {"in_parts": len(parts) > 1}


@pytest.fixture
def tally(monkeypatch):
    """Add to the tables that are made from the declaration at import, and to nothing else."""
    kinds = {name: each.kind for name, each in Tally.operation.parameters.items()}
    for table, entry in (SERVED, Tally.operation), (PARAMETERS, kinds), (JOB_TYPES, Tally):
        monkeypatch.setitem(table, "tally", entry)


async def test_a_newly_declared_operation_is_served(engine, tally):
    core, sea = Loopback(engine), {"characters": ["海"], "counts": [2]}
    assert "tally" in core.send("initialize")["methods"]
    assert core.send("tally", {"text": "海，海", "skip": ["，"]}) == sea
    assert core.send("tally", {"texts": ["海海"]}) == [sea]
    assert core.send("tally", {"text": "海", "skip": [["，"]]}) == -32602
    assert await core.deferred("tally", {"texts": ["海海"] * 100}) == [sea] * 100
    large = {"text": LARGE.encode("gbk"), "encoding": "gbk", "skip": list("春江潮水连平，")}
    assert await core.deferred("tally", large) == sea | {"counts": [10_000], "in_parts": True}
    assert core.send("stats")["methods"]["tally"]["count"] == 5
