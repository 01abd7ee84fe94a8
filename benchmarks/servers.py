"""Servers in processes of their own, and one bare client that calls any of them."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgpack
import zmq

from irseg import IrsegError

START_TIMEOUT_MS = 180_000  # Several times the slowest first start that is worth reporting.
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
def running(kind: str, **environment: str) -> Iterator[Server]:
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
            [sys.executable, "-m", *module, endpoint],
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


def _answers(socket: zmq.Socket[bytes], process: subprocess.Popen[bytes]) -> bool:
    step_ms = 100
    for _ in range(START_TIMEOUT_MS // step_ms):
        if socket.poll(step_ms):
            return True
        if process.poll() is not None:
            break
    return False
