"""`rank` through a real daemon."""

import pytest

from irseg_protocol import InvalidParamsError, RequestCancelledError

TEXTS = ["化学与化学工程", "文化", "化学"]
LONG = "我们在图书馆学习化学，然后回家。" * 500


@pytest.mark.parametrize("texts", [[], TEXTS, TEXTS * 20, [*TEXTS, LONG * 20, LONG.encode()]])
def test_it_answers_as_the_engine_does_at_any_size(client, engine, texts):
    given = {"scores": [*range(len(texts))], "keep": 2, "encoding": "utf-8"}
    assert client.rank("化学", texts, **given) == engine.rank("化学", texts, **given)


@pytest.mark.parametrize("texts", [TEXTS, [LONG * 10] * 3])
def test_bad_scores_are_named(client, texts):
    with pytest.raises(InvalidParamsError, match="scores must be a list of numbers"):
        client.rank("化学", texts, scores=["high", 1, 2])


def test_it_can_be_cancelled(peer):
    params = {"query": LONG[:1000], "texts": [LONG] * 500, "phonetic": True}
    peer.send({"id": 1, "method": "rank", "params": params})
    peer.send({"method": "$/cancelRequest", "params": {"id": 1}})
    assert peer.receive()["error"]["code"] == RequestCancelledError.code
