"""Requests that share a kernel call get what they would have got alone."""

import asyncio
import random

import msgpack
import pytest

from irseg.segment.sizes import WINDOW
from irseg_client import AsyncClient, ClientClosedError
from irseg_daemon.zeromq import polling
from irseg_protocol import UNICODE_ERRORS, InvalidParamsError, decode_reply

PIECES = [
    *"江潮水连海，。 \n\r\0",
    "海上明月",
    "iPhone",
    "3.5%",
    "𠮷",
    "😀",
    "\ud800",
    "x" * 40,
]
METHODS = ["learned", "cdt", "fmm", "bmm", "bigram", "char"]
OPTIONS = [{}, {}, {"offsets": True}, {"punctuation": False}, *({"method": m} for m in METHODS)]
BAD = [
    ({"text": 7}, -32602),
    ({"text": "海", "packed": 1}, -32602),
    ({"text": "海", "method": "none"}, -32602),
    ({"text": "海", "dictionary": "none"}, -32602),
    ({"text": b"\xff"}, -32602),
]


def some_text(chance):
    return "".join(chance.choices(PIECES, k=chance.choice([0, 1, 3, 8, 8, 8, 200])))


def frame(**message):
    return msgpack.packb(message, unicode_errors=UNICODE_ERRORS)


def outcome(peer):
    request_id, result = decode_reply(peer.socket.recv())
    return request_id, getattr(result, "code", result)


def test_mixed_bursts_get_one_right_reply_each_in_order(new_peer, engine):
    chance, peers = random.Random(1), [new_peer(), new_peer()]
    sent = [[], []]
    for number in range(1500):
        params = {"text": some_text(chance)} | chance.choice(OPTIONS)
        expected, method, kind = engine.segment(**params), "segment", chance.random()
        if kind < 0.1:
            params, expected = chance.choice(BAD)
        elif kind < 0.15:
            method, params, expected = "ping", {}, {}
        elif kind < 0.4 and "offsets" not in params:
            params["packed"] = True
            expected = engine.segment(**params)
        request_id, side = chance.choice([number, str(number), -number]), chance.randrange(2)
        sent[side].append(
            (frame(id=request_id, method=method, params=params), request_id, expected)
        )
        if kind > 0.95:
            sent[side].append((b"\xc1", None, -32700))
        elif kind > 0.9:
            sent[side].append((frame(method="segment", params={"text": "通知"}), None, None))
    for peer, messages in zip(peers, sent, strict=True):
        for body, _, _ in messages:
            peer.send(body)
    for peer, messages in zip(peers, sent, strict=True):
        for _, request_id, expected in messages:
            if expected is not None:
                assert outcome(peer) == (request_id, expected)
        assert peer.ask({"id": "last", "method": "ping"})["id"] == "last"


def test_stats_count_each_request_that_came_before_them(peer):
    for number in range(300):
        method, params = ("segment", {"text": "海上"}) if number % 10 else ("stats", {})
        peer.send({"id": number, "method": method, "params": params})
    reports = [peer.receive()["result"] for _ in range(300)][10::10]
    counts = [each["methods"]["segment"]["count"] for each in reports]
    assert counts == list(range(counts[0], counts[0] + 9 * len(counts), 9))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [5, 40, 2000])
def test_a_batch_gives_what_its_texts_give_alone(client, peer, engine, method, count):
    chance = random.Random(count)
    texts = [some_text(chance) for _ in range(count)]
    options = {"method": method, "encoding": "utf-8"}
    if count > 1000:
        texts[600:603] = "明月".encode(), "潮" * WINDOW, "潮水" * 20_000
    expected = [engine.segment(text, **options) for text in texts]
    assert client.segment(texts=texts, **options) == expected
    peer.send(frame(id=1, method="segment", params={"texts": texts, **options}))
    assert outcome(peer) == (1, expected)


@pytest.mark.parametrize("method", ["learned", "bigram", "char"])
@pytest.mark.parametrize("character", ["x", "海", "𠮷"])
def test_texts_about_a_window_long(client, engine, method, character):
    for size in range(WINDOW - 2, WINDOW + 2):
        assert client.cut(character * size, method) == engine.cut(character * size, method)


def test_a_batch_with_a_broken_string_is_refused(peer):
    body = frame(id=1, method="segment", params={"texts": ["潮水"] * 5000 + ["####"]})
    peer.send(body.replace(b"####", b"\xff" * 4))
    assert outcome(peer) == (1, -32700)


async def test_calls_of_one_turn_succeed_fail_and_are_cancelled_apart(daemon, engine):
    async with AsyncClient(daemon.endpoint) as client:
        texts = [f"第{number}轮明月" for number in range(50)]
        calls = [asyncio.create_task(client.cut(text)) for text in texts]
        bad = asyncio.create_task(client.cut("海", "none"))
        asyncio.get_running_loop().call_soon(calls[20].cancel)
        results = await asyncio.gather(*calls, bad, return_exceptions=True)
        assert isinstance(results.pop(), InvalidParamsError)
        assert isinstance(results.pop(20), asyncio.CancelledError)
        assert results == [engine.cut(text) for text in texts[:20] + texts[21:]]


async def test_closing_ends_the_calls_that_have_yet_to_leave(daemon):
    client = AsyncClient(daemon.endpoint)
    calls = [client.cut("明月") for _ in range(5)]
    results = await asyncio.gather(*calls, client.close(), return_exceptions=True)
    assert [type(each) for each in results[:-1]] == [ClientClosedError] * 5


def polled_share(monkeypatch, limit, waits, burst=1):
    """For what share of the waits the daemon would poll."""
    now, polled = 0.0, 0
    monkeypatch.setattr(polling, "monotonic", lambda: now)
    policy = polling.Polling(limit)
    for wait in waits:
        polled += policy.begin_wait() > now
        now += wait
        policy.end_wait()
        policy.note_burst(burst)
    return polled / len(waits)


def test_polling_is_on_only_while_requests_come_soon(monkeypatch):
    chance, limit = random.Random(1), 0.0004
    closed_loop = ([0.00005] * 99 + [60]) * 10
    assert polled_share(monkeypatch, limit, closed_loop) > 0.99
    assert polled_share(monkeypatch, limit, [60] * 100 + [0.00005] * 100) > 0.4
    assert polled_share(monkeypatch, limit, [0.001] * 1000) == 0
    assert polled_share(monkeypatch, limit, [chance.expovariate(1000) for _ in range(5000)]) < 0.01
    assert polled_share(monkeypatch, limit, closed_loop, burst=30) == 0
    assert polled_share(monkeypatch, 0, closed_loop) == 0
