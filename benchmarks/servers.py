"""Servers in processes of their own, and bare clients that call any of them."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

import msgpack
import zmq

from irseg import IrsegError

START_TIMEOUT_MS = 180_000  # Several times the slowest first start that is worth reporting.
REPLY_TIMEOUT_MS = 60_000  # A reply that takes this long counts as lost.
RECONNECT_MS = 5  # ZeroMQ's default of 100 would blur the time to the first reply.


class Server:
    def __init__(self, pid: int, endpoint: str, socket: zmq.Socket[bytes]) -> None:
        self.pid = pid
        self.endpoint = endpoint
        self._socket = socket
        self._pack = msgpack.Packer().pack

    def cut(self, text: str) -> Any:
        self.send(text)
        return self.receive()

    def send(self, text: str) -> None:
        self._socket.send(self._pack({"id": 1, "method": "segment", "params": {"text": text}}))

    def receive(self) -> Any:
        return msgpack.unpackb(self._socket.recv())["result"]["words"]


@contextmanager
def running(kind: str, *arguments: str, **environment: str) -> Iterator[Server]:
    """Start irsegd or a bare server, and yield it once it has answered a request."""
    module = ["irseg_daemon", "--bind"] if kind == "irseg" else ["benchmarks.bare_server", kind]
    with (
        TemporaryDirectory() as folder,
        Path(folder, "log").open("wb") as log,
        zmq.Context() as context,
        context.socket(zmq.REQ) as socket,
    ):
        endpoint = f"ipc://{folder}/socket"
        process = subprocess.Popen(
            [sys.executable, "-m", *module, endpoint, *arguments],
            cwd=Path(__file__).parents[1],
            env=os.environ | environment,
            stderr=log,
        )
        try:
            socket.linger = 0
            socket.reconnect_ivl = RECONNECT_MS
            socket.connect(endpoint)
            server = Server(process.pid, endpoint, socket)
            server.send("今天的天气很好")
            if not _answers(socket, process):
                raise IrsegError(f"{kind} did not start:\n{Path(log.name).read_text()}")
            server.receive()
            yield server
        finally:
            process.terminate()
            process.wait()


@contextmanager
def dealer(endpoint: str, **options: Any) -> Iterator[zmq.Socket[bytes]]:
    """A bare socket whose `recv` raises `zmq.Again` if a reply is lost."""
    socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
    with socket:
        socket.linger = 0
        socket.rcvtimeo = REPLY_TIMEOUT_MS
        for name, value in options.items():
            setattr(socket, name, value)
        socket.connect(endpoint)
        yield socket


def request(request_id: int, method: str, params: dict[str, Any]) -> bytes:
    return msgpack.packb({"id": request_id, "method": method, "params": params})


def ask(socket: zmq.Socket[bytes], method: str, params: dict[str, Any]) -> Any:
    socket.send(request(0, method, params))
    reply = msgpack.unpackb(socket.recv())
    if "error" in reply:
        raise IrsegError(f"{method} failed: {reply['error']['message']}")
    return reply["result"]


@contextmanager
def sending(endpoint: str, first: bytes, repeated: list[bytes]) -> Iterator[IO[bytes]]:
    """Run `benchmarks.sender`, and kill it at the end. Yield its output once it has a reply."""
    with subprocess.Popen(
        [sys.executable, "-m", "benchmarks.sender", endpoint],
        cwd=Path(__file__).parents[1],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
    ) as process:
        assert process.stdin
        assert process.stdout
        try:
            with process.stdin:
                process.stdin.write(msgpack.packb([first, *repeated]))
            if not process.stdout.readline():
                raise IrsegError("the sender got no reply")
            yield process.stdout
        finally:
            process.kill()


def _answers(socket: zmq.Socket[bytes], process: subprocess.Popen[bytes]) -> bool:
    step_ms = 100
    for _ in range(START_TIMEOUT_MS // step_ms):
        if socket.poll(step_ms):
            return True
        if process.poll() is not None:
            break
    return False
