"""Large requests, streams, overload and slow readers, against a server with small limits."""

import asyncio
import gc
import logging
import threading
import time
from contextlib import ExitStack
from types import SimpleNamespace

import msgpack
import pytest
import zmq

from irseg.operations.expand import Expand
from irseg_daemon.core.capacity import Capacity
from irseg_daemon.core.joining import Joiner
from irseg_daemon.core.pending import PendingRequest
from irseg_daemon.core.scheduler import Scheduler
from irseg_daemon.core.service import Service
from irseg_daemon.core.stats import Stats
from irseg_daemon.zeromq.router import Router, router_socket

PROSE = "研究人员在圖書館完成了 Wi-Fi 测试🎉，<b>结果</b>令人满意。" + "长" * 7 + "\n"
LARGE = PROSE * 8_000
HUGE = PROSE * 100_000


class Caller:
    def __init__(self, socket):
        self.socket = socket

    def send(self, number, method, params=None):
        message = {"method": method, "params": params} | ({} if number is None else {"id": number})
        self.socket.send(msgpack.packb(message))

    def receive(self):
        return msgpack.unpackb(self.socket.recv())

    def ask(self, method, params=None):
        self.send(0, method, params)
        reply = self.receive()
        return reply["result"] if "result" in reply else reply["error"]["code"]


@pytest.fixture
def serve(engine, socket_dir, new_socket):
    """Start a server in a thread of this process. `connect()` gives a caller."""

    def start(**limits):
        endpoint, ready = f"ipc://{socket_dir}/socket", threading.Event()
        running = SimpleNamespace(stats=Stats())

        async def run():
            loop, stop = asyncio.get_running_loop(), asyncio.Event()
            running.stop = lambda: loop.is_closed() or loop.call_soon_threadsafe(stop.set)
            with zmq.Context() as context, router_socket(context) as socket:
                socket.bind(endpoint)
                bounds = Capacity(**{"stop_seconds": 5, **limits})
                scheduler = Scheduler(Service(engine), bounds, running.stats, None)
                router = Router(socket, scheduler, bounds, running.stats)
                ready.set()
                with router.serving():
                    await scheduler.serve_until(stop, router)

        def connect(**options):
            socket = new_socket(zmq.DEALER, sndhwm=0, **options)
            socket.connect(endpoint)
            stack.callback(socket.close)
            return Caller(socket)

        running.connect, running.thread = (
            connect,
            threading.Thread(target=asyncio.run, args=[run()]),
        )
        running.thread.start()
        ready.wait()
        stack.callback(running.thread.join)
        stack.callback(running.stop)
        return running

    with ExitStack() as stack:
        yield start


def until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("segment", {"text": LARGE, "offsets": True, "offset_unit": "utf16", "method": "cdt"}),
        ("segment", {"text": LARGE.encode("gb18030"), "encoding": "gb18030", "html": True}),
        ("segment", {"text": " " * 100_000}),
        ("analyze", {"text": LARGE, "html": True, "offset_unit": "utf8"}),
        ("analyze", {"texts": [PROSE, LARGE, "", PROSE.encode()], "encoding": "utf-8"}),
        ("segment", {"texts": [PROSE[:size] for size in range(40)] * 50}),
        ("highlight", {"text": LARGE, "query": "图书馆", "snippets": 2}),
        ("highlight", {"texts": [PROSE] * 40, "query": "wifi"}),
        ("expand", {"query": PROSE * 5}),
        ("keywords", {"text": LARGE, "html": True, "count": 20, "stop_words": ["图书馆"]}),
    ],
)
def test_a_large_request_equals_the_engines_answer(serve, engine, method, params):
    assert serve().connect().ask(method, params) == getattr(engine, method)(**params)


def test_packed_pieces_join_up(serve, engine):
    expected = engine.analyze(LARGE, packed=True)
    assert serve().connect().ask("analyze", {"text": LARGE, "packed": True}) == {
        name: bytes(column) for name, column in expected.items()
    }


def test_faults_deep_in_a_large_request(serve):
    caller = serve().connect()
    frame = msgpack.packb({"id": 1, "method": "segment", "params": {"text": LARGE + "ab"}})
    caller.socket.send(frame[:-1] + b"\xff")
    assert caller.receive()["error"]["code"] == -32700
    caller.send(1, "segment", {"text": b"a" * 200_000 + b"\xff", "encoding": "utf-8"})
    assert "at byte 200,000" in caller.receive()["error"]["message"]
    assert caller.ask("segment", {"texts": [LARGE, 5]}) == -32602
    assert caller.ask("segment", {"texts": [LARGE] * 3, "method": "hmm"}) == -32602


def test_small_requests_overtake_a_large_one_which_can_be_cancelled(serve):
    running = serve()
    caller, other = running.connect(), running.connect()
    caller.send(1, "analyze", {"text": HUGE})
    assert caller.ask("segment", {"text": "你好"}) == {"words": ["你好"]}
    other.send(None, "$/cancelRequest", {"id": 1})
    assert other.ask("stats")["errors"] == {}
    caller.send(None, "$/cancelRequest", {"id": 1})
    assert caller.receive()["error"]["code"] == -32800
    until(lambda: running.stats.gauges["pending_requests"] == 0)
    assert caller.ask("ping") == {}


def test_overload_is_answered_busy_and_spares_other_peers(serve):
    running = serve(pending_requests=4, threads=1)
    greedy, other = running.connect(), running.connect()
    for number in range(8):
        greedy.send(number, "segment", {"text": PROSE * 30_000, "packed": True})
    assert "words" in other.ask("segment", {"text": LARGE})
    replies = [greedy.receive() for _ in range(8)]
    assert sorted(reply["id"] for reply in replies) == list(range(8))
    assert {reply.get("error", {}).get("code") for reply in replies} == {None, -32000}


@pytest.mark.parametrize("method", ["segment", "analyze"])
def test_pipelined_writes_add_up_to_one_request(serve, engine, method):
    caller, options = serve().connect(), {"html": True, "offset_unit": "utf8"}
    stream = caller.ask("stream/open", {"method": method, "params": options})
    cuts = [0, 0, 5, 90_000, 90_010, 200_000, 200_001, len(LARGE)]
    for number in range(len(cuts) - 1):
        caller.send(
            number, "stream/write", stream | {"text": LARGE[cuts[number] : cuts[number + 1]]}
        )
    caller.send(len(cuts), "stream/close", stream)
    replies = sorted((caller.receive() for _ in cuts), key=lambda reply: reply["id"])
    for name, column in getattr(engine, method)(LARGE, **options).items():
        assert [value for reply in replies for value in reply["result"][name]] == column
    assert caller.ask("stream/close", stream) == -32803


def test_streams_are_private_capped_and_ended_by_a_bad_write(serve):
    running = serve(streams=8)
    owner, other = running.connect(), running.connect()
    first, second, third = (owner.ask("stream/open", {"method": "segment"}) for _ in range(3))
    assert third == -32000
    assert other.ask("stream/write", first | {"text": "偷看"}) == -32803
    assert owner.ask("stream/write", first | {"text": "你好"}) == {"words": []}
    assert owner.ask("stream/close", first) == {"words": ["你好"]}
    assert owner.ask("stream/write", second | {"text": 5}) == -32602
    assert owner.ask("stream/close", second) == -32803
    assert owner.ask("stream/open", {"method": "expand"}) == -32602
    assert owner.ask("stream/open", {"method": "segment", "params": {"method": "hmm"}}) == -32602


def test_idle_streams_expire(serve):
    running = serve(stream_idle_seconds=0.05)
    caller = running.connect()
    stream = caller.ask("stream/open", {"method": "segment"})
    until(lambda: running.stats.events["streams_expired"] == 1)
    assert caller.ask("stream/close", stream) == -32803


@pytest.mark.parametrize(("count", "text"), [(3000, PROSE * 10), (30, LARGE)])
def test_a_slow_reader_loses_no_reply(serve, count, text):
    running = serve(backlog_seconds=0.01)
    slow = running.connect(rcvhwm=1)
    for number in range(count):
        slow.send(number, "segment", {"text": text, "packed": True})
    until(lambda: sum(running.stats.operations["segment"].buckets) == count)
    assert running.stats.gauges["backlog_bytes"] > 0
    replies = [slow.receive() for _ in range(count)]
    assert sorted(reply["id"] for reply in replies if "result" in reply) == list(range(count))
    until(lambda: running.stats.gauges["backlog_bytes"] == 0)


def test_a_peer_that_never_reads_is_given_up(serve, caplog):
    running = serve(backlog_bytes=1_000_000, backlog_seconds=0.2)
    deaf = running.connect(rcvhwm=1)
    for number in range(3000):
        deaf.send(number, "analyze", {"text": PROSE * 10})
    until(lambda: running.stats.events["peers_given_up"])
    assert running.connect().ask("stats")["errors"]["-32000"] > 0
    assert "not reading" in caplog.text


def test_a_vanished_peer_is_counted_once_and_its_streams_end(serve, caplog):
    caplog.set_level(logging.INFO)
    running = serve()
    caller = running.connect()
    caller.ask("stream/open", {"method": "segment"})
    for number in range(2):
        caller.send(number, "analyze", {"text": HUGE})
    caller.ask("ping")
    caller.socket.close()
    until(lambda: not running.stats.gauges["pending_requests"])
    assert running.stats.events["peers_given_up"] == caplog.text.count("vanished") == 1
    assert running.stats.events["replies_dropped"] == 2
    assert running.stats.gauges["streams"] == 0


def test_a_stop_finishes_what_was_accepted(serve, engine):
    running = serve()
    caller = running.connect()
    stream = caller.ask("stream/open", {"method": "segment"})
    caller.send(1, "segment", {"text": HUGE, "packed": True})
    caller.ask("ping")
    running.stop()
    assert caller.receive()["result"] == engine.segment(HUGE, packed=True)
    assert caller.ask("ping") == -32000
    assert caller.ask("stream/close", stream) == {"words": []}
    running.thread.join()


def test_a_flood_leaves_the_loop_its_turns(serve):
    running, count = serve(), 50_000
    flood = running.connect(rcvhwm=0)
    for _ in range(count):
        flood.socket.send(b"")
    assert "words" in running.connect().ask("segment", {"text": LARGE})
    until(lambda: running.stats.errors[-32700] == count)


def test_a_failure_is_reported_without_the_users_text(serve, caplog, monkeypatch):
    def fail(_job, query):
        raise RuntimeError(query)

    monkeypatch.setattr(Expand, "compute", fail)
    caller = serve().connect()
    for query in "机密", "机密" * 100:
        caller.send(1, "expand", {"query": query})
        error = caller.receive()["error"]
        assert error["code"] == -32603
        assert "机密" not in caplog.text + error["message"]
    assert "RuntimeError" in caplog.text


def test_a_failed_request_is_freed_without_a_collection(serve):
    running, text = serve(), PROSE.encode("gb18030") * 20_000 + b"\xd6"
    caller = running.connect()
    gc.collect()
    gc.disable()
    try:
        for params in {"text": text}, {"texts": [text] * 3}:
            assert caller.ask("analyze", params | {"encoding": "gb18030"}) == -32602
        until(lambda: not running.stats.gauges["pending_requests"])
        # The threads of a failed batch may each be finishing a piece.
        until(lambda: not any(type(each) in (PendingRequest, Joiner) for each in gc.get_objects()))
    finally:
        gc.enable()


def test_replies_inside_zeromq_count_and_are_freed_with_their_peer(serve):
    running = serve(backlog_bytes=500_000, backlog_seconds=0.2)
    crowd = [running.connect(rcvhwm=1) for _ in range(4)]
    hang_ups = [deaf.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED) for deaf in crowd]
    for number in range(250):  # fewer than ZeroMQ queues
        for deaf in crowd:
            deaf.send(number, "analyze", {"text": PROSE * 50})
    for deaf, hang_up in zip(crowd, hang_ups, strict=True):
        until(lambda: running.stats.events["peers_given_up"] >= len(crowd))
        while not hang_up.poll(0):  # A full socket notices nothing.
            if deaf.socket.poll(10):
                deaf.receive()
        deaf.socket.disable_monitor()
    assert running.stats.errors[-32000] > 0
    assert running.connect().ask("stats")["backlog_bytes"] == 0


def test_unread_large_replies_of_many_peers_are_bounded_together(serve):
    running = serve(backlog_bytes=1_000_000, backlog_seconds=0.2)
    for deaf in [running.connect(rcvhwm=1) for _ in range(4)]:
        for number in range(3):  # The peer's own socket takes two.
            deaf.send(number, "analyze", {"text": LARGE})
    until(lambda: running.stats.events["peers_given_up"])
    until(lambda: running.stats.gauges["backlog_bytes"] <= 4_000_000)


@pytest.mark.parametrize("params", [{"text": LARGE}, {"texts": [PROSE * 100] * 80}], ids=list)
def test_a_reply_past_its_limit_is_refused(serve, monkeypatch, params):
    monkeypatch.setattr("irseg_daemon.core.failures.MAX_REPLY_BYTES", 1 << 20)
    caller = serve().connect()
    caller.send(1, "analyze", params)
    assert "limit of 1 MiB" in caller.receive()["error"]["message"]
