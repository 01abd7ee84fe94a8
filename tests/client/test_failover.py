"""Two real daemons, one of which dies, hangs or cannot reload."""

import asyncio
import json
import signal

import pytest

from irseg_client import Client, DaemonUnavailableError, RequestFailedError

TEXTS = [f"第{number}号文件已经发出" for number in range(40)]


@pytest.fixture
def other(start_daemon, socket_dir):
    (socket_dir / "words.txt").write_text("云朵枕\n")
    return start_daemon("--bind", f"ipc://{socket_dir}/b", "--user-dict", socket_dir / "words.txt")


def served(daemon):
    with Client(daemon.endpoint) as client:
        return client.call("stats")["methods"].get("segment", {"count": 0})["count"]


async def until_used(call, daemon):
    before = served(daemon)
    async with asyncio.timeout(20):
        while served(daemon) < before + 10:
            await asyncio.gather(*(call("cut", text) for text in TEXTS))


async def test_no_call_fails_when_a_daemon_is_killed(connect, daemon, other, start_daemon, engine):
    call = connect([daemon.endpoint, other.endpoint])
    expected = list(map(engine.cut, TEXTS))

    async def load():
        for _ in range(20):
            assert await asyncio.gather(*(call("cut", text) for text in TEXTS)) == expected

    await until_used(call, daemon)
    await until_used(call, other)
    other.process.send_signal(signal.SIGSTOP)  # So that it surely dies with calls in flight.
    loading = asyncio.create_task(load())
    await asyncio.sleep(0.1)
    other.kill()
    await loading
    await until_used(call, start_daemon("--bind", other.endpoint))


async def test_a_hung_daemon_is_passed_over_until_it_wakes(connect, daemon, other, engine):
    call = connect([daemon.endpoint, other.endpoint], timeout=2)
    await until_used(call, other)
    other.process.send_signal(signal.SIGSTOP)
    for text in TEXTS:
        assert await call("cut", text) == engine.cut(text)
    other.process.send_signal(signal.SIGCONT)
    await until_used(call, other)


async def test_a_stream_is_not_resent_even_to_a_restarted_daemon(connect, other, start_daemon):
    def parts():
        yield "第一部分。"
        other.kill()
        start_daemon("--bind", other.endpoint)
        yield "第二部分。"

    call = connect(other.endpoint)
    with pytest.raises(DaemonUnavailableError, match="the stream is lost"):
        await call.stream("segment", parts())
    assert await call("ping") == {}


async def test_the_variable_lists_endpoints(connect, daemon, socket_dir, monkeypatch):
    endpoints = [f"ipc://{socket_dir}/none", daemon.endpoint]
    monkeypatch.setenv("IRSEG_ENDPOINT", ", ".join(endpoints))
    call = connect(None, connect_timeout=0.5)
    assert [await call("ping") for _ in range(4)] == [{}] * 4
    missing, report = map((await call("stats", return_exceptions=True)).get, endpoints)
    assert isinstance(missing, DaemonUnavailableError)
    assert report["requests"] >= 4


async def test_reload_reaches_every_daemon(connect, daemon, other, socket_dir, irsegctl):
    call = connect([daemon.endpoint, other.endpoint])
    reloaded = await call("reload")
    assert [*reloaded] == [daemon.endpoint, other.endpoint]
    assert [bool(each["fingerprints"]["user_dicts"]) for each in reloaded.values()] == [False, True]
    (socket_dir / "words.txt").unlink()
    with pytest.raises(RequestFailedError, match=r"sock succeeded; ipc:.*/b failed: .*words\.txt"):
        await call("reload")
    status, output, message = irsegctl(daemon.endpoint, "reload", "--endpoint", other.endpoint)
    assert (status, json.loads(output)["endpoint"]) == (1, daemon.endpoint)
    assert f"{other.endpoint} failed" in message
