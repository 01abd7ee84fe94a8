"""Late and busy replies, from peers whose every move the test decides."""

import asyncio
from itertools import count

import msgpack
import pytest
import zmq
import zmq.asyncio

from irseg_client import AsyncClient, BusyError, RequestTimeoutError
from irseg_client.dealer import PING_ID

BUSY = {"error": {"code": -32000, "message": "busy: full"}}


class Scripted:
    def __init__(self, socket, endpoint):
        socket.bind(endpoint)
        self.socket = zmq.asyncio.Socket.from_socket(socket)
        self.endpoint = endpoint
        self.answered = 0

    async def receive(self):
        """Return the next message, having answered any of the client's own pings."""
        while True:
            peer, frame = await self.socket.recv_multipart()
            message = {"peer": peer, **msgpack.unpackb(frame)}
            if message.get("id") != PING_ID:
                return message
            await self.reply(message, {"result": {}})

    async def reply(self, request, outcome):
        frame = msgpack.packb({"id": request["id"], **outcome})
        await self.socket.send_multipart([request["peer"], frame])

    async def always(self, outcome):
        while True:
            if "id" in (request := await self.receive()):
                self.answered += 1
                await self.reply(request, outcome)


@pytest.fixture
async def scripted(socket_dir, new_socket):
    numbers, made, tasks = count(), [], []

    def make(always=None):
        made.append(Scripted(new_socket(zmq.ROUTER), f"ipc://{socket_dir}/{next(numbers)}"))
        if always:
            tasks.append(asyncio.create_task(made[-1].always(always)))
        return made[-1]

    yield make
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
    for server in made:
        server.socket.close()


async def test_a_late_request_is_cancelled_and_its_reply_dropped(connect, scripted):
    server = scripted()
    call = connect(server.endpoint, timeout=0.5)
    with pytest.raises(RequestTimeoutError):
        await call("call", "first")
    calling = asyncio.create_task(call("call", "second"))
    first, cancel, second = [await server.receive() for _ in range(3)]
    assert (cancel["method"], cancel["params"]) == ("$/cancelRequest", {"id": first["id"]})
    for request in first, second:
        await server.reply(request, {"result": request["method"]})
    assert await calling == "second"


async def test_a_cancelled_task_cancels_its_request_and_any_stream_it_opened(scripted):
    server = scripted()
    async with AsyncClient(server.endpoint) as client:
        opening = asyncio.ensure_future(anext(client.segment_stream("茶")))
        request = await server.receive()
        opening.cancel()
        assert (await server.receive())["params"] == {"id": request["id"]}
        await server.reply(request, {"result": {"stream": 7}})
        closing = await server.receive()
    assert closing == {"peer": request["peer"], "method": "stream/close", "params": {"stream": 7}}


async def test_busy_is_retried_elsewhere(connect, scripted):
    busy, free = scripted(BUSY), scripted({"result": "done"})
    call = connect([busy.endpoint, free.endpoint])
    while busy.answered < 5:
        assert await call("call", "work") == "done"


async def test_busy_is_retried_after_a_pause(connect, scripted):
    server = scripted()
    calling = asyncio.create_task(connect(server.endpoint)("call", "work"))
    for outcome in BUSY, BUSY, {"result": "done"}:
        await server.reply(await server.receive(), outcome)
    assert await calling == "done"


async def test_busy_is_raised_at_the_timeout_after_few_retries(connect, scripted):
    server = scripted(BUSY)
    with pytest.raises(BusyError, match="busy: full"):
        await connect(server.endpoint, timeout=1)("ping")
    assert 2 <= server.answered <= 8
