"""A network that goes silent, and a daemon or network that is only slow."""

import asyncio
import signal
from contextlib import suppress

import pytest


class Relay:
    """Passes TCP on, as a NAT does. After `drop`, its present connections carry nothing."""

    def __init__(self, endpoint):
        self.port = int(endpoint.rpartition(":")[2])
        self.writers, self.dropped = [], set()
        self.bytes_per_second = float("inf")

    async def serve(self, near_reader, near_writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", self.port)
        self.writers += near_writer, far_writer
        await asyncio.gather(self.copy(near_reader, far_writer), self.copy(far_reader, near_writer))

    async def copy(self, reader, writer):
        with suppress(ConnectionError):
            while data := await reader.read(16_384):
                await asyncio.sleep(len(data) / self.bytes_per_second)
                if writer not in self.dropped:
                    writer.write(data)

    def drop(self):
        self.dropped.update(self.writers)


@pytest.fixture
def remote(start_daemon):
    return start_daemon("--bind", "tcp://127.0.0.1:*")


@pytest.fixture
async def new_relay(remote):
    made = {}

    async def make():
        relay = Relay(remote.endpoint)
        made[relay] = server = await asyncio.start_server(relay.serve, "127.0.0.1", 0)
        relay.endpoint = f"tcp://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        return relay

    yield make
    for relay, server in made.items():
        server.close()
        for writer in relay.writers:
            writer.close()
    await asyncio.sleep(0.05)


async def test_the_next_call_succeeds_after_a_silent_drop(connect, new_relay):
    for endpoints in 1, 4:
        relays = [await new_relay() for _ in range(endpoints)]
        call = connect([relay.endpoint for relay in relays], timeout=3)
        for _ in range(2):
            await call("stats")
            for relay in relays:
                relay.drop()
            assert await call("cut", "茶") == ["茶"]


async def test_slowness_repeats_no_request_and_loses_no_stream(connect, remote, new_relay):
    relay = await new_relay()
    call = connect(relay.endpoint)
    loop = asyncio.get_running_loop()

    def stall():
        remote.process.send_signal(signal.SIGSTOP)
        loop.call_soon_threadsafe(loop.call_later, 2, remote.process.send_signal, signal.SIGCONT)

    def parts():
        yield "tea "
        stall()
        yield "time"

    results = await call.stream("segment", parts())
    assert [word for result in results for word in result["words"]] == ["tea", "time"]
    stall()
    await call("analyze", "茶")
    relay.bytes_per_second = 200_000
    await call("analyze", " " * 500_000)
    assert (await call("call", "stats"))["methods"]["analyze"]["count"] == 2
