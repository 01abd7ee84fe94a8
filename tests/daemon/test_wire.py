"""The daemon as a peer in any language sees it."""

import struct

import msgpack
import pytest
import zmq

from irseg_protocol import MAX_BATCH_TEXTS, MAX_FRAME_BYTES, MAX_REQUEST_BYTES, PARAMETERS

PING = {"id": "alive", "method": "ping"}
PONG = {"id": "alive", "result": {}}
TEXT = "𠮷野家的 café 今天开门了👍，营业到22点。"


def segment(request_id=1, **params):
    return {"id": request_id, "method": "segment", "params": params}


@pytest.mark.parametrize(
    ("kind", "options"), [(zmq.DEALER, {}), (zmq.REQ, {}), (zmq.REQ, {"req_correlate": 1})]
)
def test_every_kind_of_peer_is_answered(new_peer, kind, options):
    assert new_peer(kind, **options).ask(PING) == PONG


def test_initialize_describes_the_daemon(peer, engine):
    result = peer.ask({"id": 1, "method": "initialize"})["result"]
    assert result["methods"] == list(PARAMETERS)
    assert result["fingerprints"]["model"] == engine.fingerprint


@pytest.mark.parametrize("unit", ["codepoint", "utf8", "utf16"])
@pytest.mark.parametrize("text", ["", " \n", TEXT, TEXT * 4000], ids=len)
def test_segment_equals_the_engine(peer, engine, text, unit):
    expected = engine.segment(text, offsets=True, offset_unit=unit)
    assert peer.ask(segment(text=text, offsets=True, offset_unit=unit))["result"] == expected
    packed = peer.ask(segment(text=text, offsets=True, offset_unit=unit, packed=True))["result"]
    assert packed["words"] == "\n".join(expected["words"]).encode()
    for name in ("starts", "ends"):
        assert packed[name] == struct.pack(f"<{len(expected[name])}i", *expected[name])


@pytest.mark.parametrize("texts", [[], [TEXT, "", "北京欢迎你"] * 10], ids=len)
def test_a_batch_gives_a_list_of_results(peer, engine, texts):
    assert peer.ask(segment(texts=texts))["result"] == [engine.segment(text) for text in texts]


def test_nil_means_the_default(peer):
    assert peer.ask(segment(text="你好", texts=None, method=None)) == peer.ask(segment(text="你好"))


BAD_REQUESTS = {
    "empty": (b"", None, -32700, "msgpack"),
    "json": (b'{"id": 1}', None, -32700, "msgpack"),
    "cut short": (msgpack.packb(segment(text=TEXT))[:-5], 1, -32700, "msgpack"),
    "long, cut short": (msgpack.packb(segment(text=TEXT * 999))[:-5], 1, -32700, "msgpack"),
    "not UTF-8": (b"\x82\xa2id\x01\xa6method\xa2\xff\xfe", 1, -32700, "UTF-8"),
    "deep": (b"\x91" * 5000 + b"\x00", None, -32700, "msgpack"),
    "array": ([1], None, -32600, "not an array"),
    "bad id": ({"id": [1], "method": "ping"}, None, -32600, "'id'"),
    "boolean id": ({"id": True, "method": "ping"}, None, -32600, "boolean"),
    "no method": ({"id": 1}, 1, -32600, "'method'"),
    "unknown method": ({"id": 1, "method": "x" * 9999}, 1, -32601, "segment"),
    "params": ({"id": 1, "method": "segment", "params": [1]}, 1, -32602, "'params'"),
    "no text": (segment(), 1, -32602, "'text'"),
    "both": (segment(text="", texts=[]), 1, -32602, "not both"),
    "binary text": (segment(text=b"x"), 1, -32602, "encoding"),
    "misspelt": (segment(text="", offset=True), 1, -32602, "'offset'"),
    "batch item": (segment(texts=["", 3]), 1, -32602, "texts[1]"),
    "segmenter": (segment(text="", method="magic"), 1, -32602, "learned"),
    "unit": (segment(text="", offset_unit="bytes"), 1, -32602, "utf16"),
    "batch": (segment(texts=[""] * (MAX_BATCH_TEXTS + 1)), 1, -32602, "limit"),
    "inflating": (segment(texts=[[{}] * 1000] * 1000), 1, -32600, "values"),
    "large item": (segment(texts=[TEXT * 2000, 3]), 1, -32602, "texts[1]"),
    "large, cut short": (msgpack.packb(segment(text=TEXT * 9999))[:-5], 1, -32700, "msgpack"),
    "large option": (segment(text="", method=TEXT * 9999), 1, -32600, "64 KiB"),
    "late id": ({"params": {"x": TEXT * 9999}, "id": 1}, 1, -32600, "64 KiB"),
    "oversized": (segment(text="x" * MAX_REQUEST_BYTES), 1, -32600, "16 MiB"),
}


@pytest.mark.parametrize("name", BAD_REQUESTS)
def test_a_bad_request_gets_a_specific_error_and_the_daemon_goes_on(peer, name):
    message, request_id, code, hint = BAD_REQUESTS[name]
    reply = peer.ask(message)
    assert (reply["id"], reply["error"]["code"]) == (request_id, code)
    assert hint in reply["error"]["message"]
    assert len(reply["error"]["message"]) < 300
    assert peer.ask(PING) == PONG


def test_a_frame_past_the_transport_limit_harms_no_one_else(new_peer):
    offender = new_peer()
    disconnections = offender.socket.get_monitor_socket(zmq.EVENT_DISCONNECTED)
    offender.send(bytes(MAX_FRAME_BYTES + 1))
    assert disconnections.poll(20_000)
    offender.socket.disable_monitor()
    assert new_peer().ask(PING) == PONG


def test_notifications_get_no_reply(peer):
    for method in ("ping", "segment", "$/cancelRequest"):
        peer.send({"method": method})
    assert peer.ask(PING) == PONG


def test_a_slow_reader_loses_no_reply_and_delays_no_one(new_peer):
    slow, count = new_peer(rcvhwm=1, sndhwm=0), 3000
    for request_id in range(count):
        slow.send(segment(request_id, text=TEXT * 20))
    assert new_peer().ask(PING) == PONG
    assert [slow.receive()["id"] for _ in range(count)] == list(range(count))


def test_a_vanished_peer_harms_no_one(new_peer):
    leaver = new_peer(linger=-1, rcvhwm=1)
    for request_id in range(500):
        leaver.send(segment(request_id, text=TEXT * 100))
    leaver.socket.close()
    assert new_peer().ask(PING) == PONG


@pytest.mark.parametrize("routing", [[bytes(1 << 20)] * 16, [b""] * 100], ids=len)
def test_too_many_or_large_routing_frames_are_refused_and_not_echoed(peer, routing):
    peer.socket.send_multipart([*routing, msgpack.packb(PING)])
    *echoed, body = peer.socket.recv_multipart()
    assert len(echoed) <= 16
    assert not any(echoed)
    reply = msgpack.unpackb(body)
    assert (reply["id"], reply["error"]["code"]) == ("alive", -32600)
    assert peer.ask(PING) == PONG


def test_the_routing_frames_of_proxies_come_back(peer):
    routing = [bytes([number]) * 64 for number in range(16)]
    peer.socket.send_multipart([*routing, msgpack.packb(PING)])
    assert peer.socket.recv_multipart() == [*routing, msgpack.packb(PONG)]
