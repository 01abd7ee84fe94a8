"""The router on the test's own event loop, where its limits can be made small."""

import asyncio

import pytest
import zmq

from irseg_daemon.router import Router, router_socket


@pytest.fixture
async def echoed(socket_dir):
    """Run an echoing router at `socket_dir`/echo, and yield the frames it has been sent."""
    frames, stop = [], asyncio.Event()

    def echo(frame):
        frames.append(frame)
        return frame

    with zmq.Context() as context, router_socket(context) as socket:
        socket.linger = 0
        socket.bind(f"ipc://{socket_dir}/echo")
        serving = asyncio.create_task(Router(socket, echo).serve_until(stop))
        yield frames
        stop.set()
        await serving


async def until(condition):
    async with asyncio.timeout(20):
        while not condition():
            await asyncio.sleep(0)


async def test_a_peer_that_never_reads_is_given_up(
    echoed, socket_dir, new_socket, monkeypatch, caplog
):
    monkeypatch.setattr("irseg_daemon.router.MAX_BACKLOG_BYTES", 100_000)
    deaf, other = new_socket(zmq.DEALER, rcvhwm=1, sndhwm=0), new_socket(zmq.DEALER)
    for socket in (deaf, other):
        socket.connect(f"ipc://{socket_dir}/echo")
    for _ in range(1000):
        deaf.send(bytes(10_000))
    await until(lambda: len(echoed) == 1000)
    assert "not reading" in caplog.text
    other.send(b"still there?")
    assert await asyncio.to_thread(other.recv) == b"still there?"


async def test_a_flood_leaves_the_loop_its_turns(echoed, socket_dir, new_socket):
    flood, count = new_socket(zmq.DEALER, rcvhwm=0, sndhwm=0), 50_000
    flood.connect(f"ipc://{socket_dir}/echo")
    for _ in range(count):
        flood.send(b"")
    await until(lambda: echoed)
    assert len(echoed) < count
    await until(lambda: len(echoed) == count)
