"""Many sockets, few descriptors, and systems that lack what Linux has."""

import subprocess
import sys
from textwrap import dedent

import pytest

PRELUDE = """
import resource, sys, threading, zmq
from concurrent.futures import ThreadPoolExecutor
from irseg_client import Client, DaemonUnavailableError

def limit_descriptors(most):
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))

def open_streams(client, count):
    streams = [client.segment_stream(["tea ", "time"]) for _ in range(count)]
    for stream in streams:
        next(stream)
    return streams
"""


def run(code, *endpoints):
    command = [sys.executable, "-c", code, *endpoints]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture
def four_endpoints(start_daemon, socket_dir):
    return start_daemon(*(f"--bind=ipc://{socket_dir}/{name}" for name in "abcd")).endpoints


def test_hundreds_of_streams_and_threads_work(four_endpoints):
    code = """
        limit_descriptors(8192)
        with Client(sys.argv[1:], connect_timeout=30) as client:
            print(sum(bool(list(stream)) for stream in open_streams(client, 254)))
        barrier = threading.Barrier(600)
        def call(_):
            barrier.wait()
            return client.cut("茶")
        with Client(sys.argv[1], connect_timeout=30) as client, ThreadPoolExecutor(600) as pool:
            print(list(pool.map(call, range(600))).count(["茶"]))
    """
    assert run(PRELUDE + dedent(code), *four_endpoints) == "254\n600\n"


def test_running_out_of_descriptors_is_explained_and_passes(four_endpoints):
    code = """
        limit_descriptors(128)
        client = Client(sys.argv[1:], connect_timeout=1)
        try:
            open_streams(client, 254)
        except DaemonUnavailableError as error:
            print(error)
        print(client.ping())
    """
    message, reply = run(PRELUDE + dedent(code), *four_endpoints).splitlines()
    assert "too many open files" in message
    assert reply == "{}"


def test_the_programs_own_context_is_left_alone(daemon):
    code = """
        context = zmq.Context.instance()
        context.set(zmq.MAX_SOCKETS, 1)
        with Client(sys.argv[1]) as client:
            with context.socket(zmq.PAIR):
                client.ping()
            context.term()
            print(client.ping())
    """
    assert run(PRELUDE + dedent(code), daemon.endpoint) == "{}\n"


def test_tcp_works_without_what_windows_lacks(start_daemon):
    code = """
        import asyncio, os, signal, socket, sys
        class Loop(asyncio.SelectorEventLoop):
            add_reader = asyncio.AbstractEventLoop.add_reader
            remove_reader = asyncio.AbstractEventLoop.remove_reader
        loop = Loop()
        del os.geteuid, os.getuid, os.fork, os.sched_getaffinity, socket.AF_UNIX, signal.SIGPIPE
        sys.modules.update(fcntl=None, resource=None, uvloop=None)
        os.environ.pop("IRSEG_ENDPOINT", None)

        import irseg_client.pipeline
        from irseg_client import AsyncClient, Client, DaemonUnavailableError
        irseg_client.pipeline.TICK_SECONDS = 3  # So that only a wake-up can deliver in time.

        async def main():
            async with AsyncClient(sys.argv[1]) as client, asyncio.timeout(30):
                print({(await client.cut("tea"))[0] for _ in range(100)})
        loop.run_until_complete(main())
        print(Client(sys.argv[1]).cut("tea"))
        try:
            Client().ping()
        except DaemonUnavailableError as error:
            print(error)
    """
    output = run(dedent(code), start_daemon("--bind", "tcp://127.0.0.1:*").endpoint)
    assert output.startswith("{'tea'}\n['tea']\nthis system has no default socket")


async def test_a_system_without_ipc_says_so(connect, monkeypatch):
    monkeypatch.setattr("zmq.has", lambda capability: False)
    with pytest.raises(ConnectionError, match="has no ipc; use tcp"):
        await connect("ipc://" + "too long for any system " * 9)("ping")
