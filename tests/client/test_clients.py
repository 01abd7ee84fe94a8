"""Both clients, with one daemon."""

import asyncio
import inspect
import multiprocessing
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from irseg_client import (
    AsyncClient,
    ClientClosedError,
    DaemonUnavailableError,
    InvalidParamsError,
    InvalidRequestError,
    MethodNotFoundError,
)

TEXTS = ["图书馆明天不开门。", "", "\0 a\nb 𠮷👍", "半个\ud83d表情"]


async def test_results_equal_the_engines(connect, daemon, engine):
    call = connect(daemon.endpoint)
    for text in TEXTS:
        assert await call("cut", text) == engine.cut(text)
    options = {"texts": TEXTS, "offsets": True, "offset_unit": "utf16"}
    assert await call("segment", **options) == engine.segment(**options)
    options = {"texts": TEXTS, "words": False}
    assert await call("segment", **options) == engine.segment(**options)
    ours = await call("segment", TEXTS[0], offsets=True, packed=True)
    theirs = engine.segment(TEXTS[0], offsets=True, packed=True)
    assert {name: list(ours[name]) for name in ours} == {
        name: list(theirs[name]) for name in theirs
    }


@pytest.mark.parametrize("name", ["cut", "segment", "analyze", "expand"])
def test_parameters_equal_the_engines(client, engine, name):
    def defaults(method):
        return {p.name: p.default for p in inspect.signature(method).parameters.values()}

    assert defaults(getattr(client, name)) == defaults(getattr(engine, name))


async def test_each_error_has_its_exception(connect, daemon):
    call = connect(daemon.endpoint)
    with pytest.raises(MethodNotFoundError):
        await call("call", "translate")
    for text in (None, b"bytes", object()):
        with pytest.raises(InvalidParamsError):
            await call("cut", text)
    with pytest.raises(InvalidParamsError, match="list of strings"):
        await call("segment", texts="不是列表")
    with pytest.raises(InvalidRequestError, match="16 MiB"):
        await call("cut", "x" * (40 << 20))
    assert await call("ping") == {}
    await call("close")
    with pytest.raises(ClientClosedError):
        await call("ping")


async def test_a_missing_daemon_is_named(connect, socket_dir):
    call = connect(f"ipc://{socket_dir}/none", connect_timeout=0.1)
    with pytest.raises(DaemonUnavailableError, match=r"no daemon answers at ipc://.*/none"):
        await call("ping")
    with pytest.raises(DaemonUnavailableError, match="ipc://PATH"):
        await connect("nonsense")("ping")


async def test_a_call_in_flight_survives_a_killed_daemon(connect, start_daemon, socket_dir):
    first = start_daemon("--bind", f"ipc://{socket_dir}/s")
    call = connect(first.endpoint, timeout=60, connect_timeout=60)
    expected = await call("cut", TEXTS[0])
    first.process.send_signal(signal.SIGSTOP)
    in_flight = asyncio.create_task(call("cut", TEXTS[0]))
    await asyncio.sleep(0.1)
    first.kill()
    await asyncio.to_thread(start_daemon, "--bind", first.endpoint)
    assert await in_flight == expected


def test_threads_share_a_client(client, engine):
    texts = [f"第{number}号文件已经发出" for number in range(2000)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(client.cut, texts)) == list(map(engine.cut, texts))


async def test_tasks_share_a_client_and_can_be_cancelled(daemon, engine):
    texts = [f"第{number}号文件已经发出" for number in range(5000)]
    async with AsyncClient(daemon.endpoint) as client:
        tasks = [asyncio.create_task(client.cut(text)) for text in texts]
        await asyncio.sleep(0)
        for task in tasks[::2]:
            task.cancel()
        assert await asyncio.gather(*tasks[1::2]) == list(map(engine.cut, texts[1::2]))


async def test_closing_wakes_waiting_tasks(socket_dir):
    async with AsyncClient(f"ipc://{socket_dir}/none") as client:
        waiting = asyncio.create_task(client.ping())
        await asyncio.sleep(0)
    with pytest.raises(ClientClosedError):
        await waiting


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_clients_survive_a_fork_and_a_new_loop(daemon, client):
    asynchronous = AsyncClient(daemon.endpoint)

    def use_both():
        assert client.ping() == asyncio.run(asynchronous.ping()) == {}

    use_both()
    child = multiprocessing.get_context("fork").Process(target=use_both, daemon=True)
    child.start()
    child.join(20)
    assert child.exitcode == 0
    use_both()
    asyncio.run(asynchronous.close())


def test_a_used_client_can_be_pickled(client):
    client.ping()
    with pickle.loads(pickle.dumps(client)) as copy:
        assert copy.ping() == {}


def test_the_client_imports_no_engine():
    code = "import sys, irseg_client.ctl; print({'irseg', 'numba', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
