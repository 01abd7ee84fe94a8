"""Both clients and irsegctl."""

import asyncio
import inspect
import json
import multiprocessing
import pickle
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import msgpack
import pytest
import zmq

from irseg_client import (
    AsyncClient,
    Client,
    ClientClosedError,
    DaemonUnavailableError,
    InvalidParamsError,
    InvalidRequestError,
    MethodNotFoundError,
    RequestTimeoutError,
)

TEXTS = ["图书馆明天不开门。", "", "\0 a\nb 𠮷👍", "半个\ud83d表情"]


@pytest.fixture(params=[Client, AsyncClient])
async def connect(request):
    """Make either client, as a function that awaits a method by name."""
    made = []

    def make(endpoint, **options):
        client = request.param(endpoint, **options)

        async def call(name, *args, **kwargs):
            if isinstance(client, AsyncClient):
                return await getattr(client, name)(*args, **kwargs)
            return await asyncio.to_thread(getattr(client, name), *args, **kwargs)

        made.append(call)
        return call

    yield make
    for call in made:
        await call("close")


async def test_results_equal_the_engines(connect, daemon, engine):
    call = connect(daemon.endpoint)
    for text in TEXTS:
        assert await call("cut", text) == engine.cut(text)
    options = {"texts": TEXTS, "offsets": True, "offset_unit": "utf16"}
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


async def test_a_late_reply_is_not_taken_for_the_next(connect, socket_dir, new_socket):
    server = new_socket(zmq.ROUTER)
    server.bind(f"ipc://{socket_dir}/slow")
    call = connect(f"ipc://{socket_dir}/slow", timeout=0.5)
    with pytest.raises(RequestTimeoutError):
        await call("call", "first")
    second = asyncio.create_task(call("call", "second"))
    for peer, frame in [await asyncio.to_thread(server.recv_multipart) for _ in range(2)]:
        request = msgpack.unpackb(frame)
        reply = {"id": request["id"], "result": request["method"]}
        server.send_multipart([peer, msgpack.packb(reply)])
    assert await second == "second"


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


def irsegctl(endpoint, *arguments, stdin=b""):
    command = [Path(sys.executable).with_name("irsegctl"), "--endpoint", endpoint, *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, timeout=60)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


def test_irsegctl(daemon, engine):
    text, words = TEXTS[0], " ".join(engine.cut(TEXTS[0]))
    assert irsegctl(daemon.endpoint, "ping") == (0, "ok\n", "")
    assert irsegctl(daemon.endpoint, "segment", text)[1] == f"{words}\n"
    saved = f"\ufeff{text}\r\n\r\n{text}".encode()
    assert irsegctl(daemon.endpoint, "segment", stdin=saved)[1] == f"{words}\n\n{words}\n"
    output = irsegctl(daemon.endpoint, "segment", "--offsets", text)[1]
    assert json.loads(output) == engine.segment(text, offsets=True)


@pytest.mark.parametrize(
    ("arguments", "stdin", "hint"),
    [
        (["segment"], "你好".encode("gbk"), "not UTF-8"),
        (["call", "segment", "{"], b"", "not JSON"),
        (["call", "translate"], b"", "unknown method"),
    ],
)
def test_irsegctl_names_the_cause(daemon, arguments, stdin, hint):
    status, output, message = irsegctl(daemon.endpoint, *arguments, stdin=stdin)
    assert (status, output, message.count("\n")) == (1, "", 1)
    assert hint in message
