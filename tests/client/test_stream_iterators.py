"""`segment_stream` and `analyze_stream`."""

import asyncio
import gc
from itertools import repeat

import pytest

from irseg_client import AsyncClient, InvalidParamsError

TEXT = "图书馆明天不开门，𠮷野家 opens at 9。\n" * 20


def merged(results):
    return {name: [item for each in results for item in each[name]] for name in results[0]}


async def test_a_stream_equals_one_request(connect, daemon, engine):
    call = connect(daemon.endpoint)
    parts = [TEXT[start : start + 7] for start in range(0, len(TEXT), 7)]
    assert merged(await call.stream("analyze", parts)) == engine.analyze(TEXT)
    page = f"<p>{TEXT}</p>".encode("gb18030")
    options = {"html": True, "encoding": "gb18030", "offsets": True}
    results = await call.stream("segment", [page[:4], b"", page[4:]], **options)
    assert merged(results) == engine.segment(page, **options)
    assert await call.stream("segment", []) == [{"words": []}]


async def test_a_large_part_is_cut(connect, daemon, engine):
    text = TEXT * 300
    results = await connect(daemon.endpoint).stream("segment", text, offsets=True, packed=True)
    assert len(results) == len(text) // 64_000 + 2
    ends = [end for result in results for end in result["ends"]]
    assert ends == engine.segment(text, offsets=True)["ends"]


async def test_a_failed_stream_is_abandoned(connect, daemon):
    call = connect(daemon.endpoint)
    before = (await call("call", "stats"))["streams"]
    with pytest.raises(InvalidParamsError, match="str or bytes, not int"):
        await call.stream("segment", ["茶", 7])
    with pytest.raises(InvalidParamsError, match="method"):
        await call.stream("segment", ["茶"], method="guess")
    assert (await call("call", "stats"))["streams"] <= before


def test_stopping_early_abandons_the_stream(client):
    for _ in client.segment_stream(repeat(TEXT)):
        during = client.call("stats")["streams"]
        break
    assert client.call("stats")["streams"] < during


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_stream_left_in_a_cycle_does_not_spoil_the_client(client):
    cycle = [client.segment_stream(repeat(TEXT))]
    cycle.append(cycle)
    next(cycle[0])
    del cycle
    gc.collect()
    assert client.ping() == {}


async def test_stopping_early_abandons_an_async_source(daemon):
    async def endless():
        while True:
            yield TEXT

    async with AsyncClient(daemon.endpoint) as client, asyncio.timeout(20):
        async for _ in client.segment_stream(endless()):
            during = (await client.call("stats"))["streams"]
            break
        while (await client.call("stats"))["streams"] >= during:
            await asyncio.sleep(0.01)
