import os

import msgpack
import pytest
import zmq

REPLY_MS = 20_000


class Peer:
    """A bare socket that shares no code with the clients."""

    def __init__(self, socket):
        self.socket = socket

    def send(self, message):
        self.socket.send(message if isinstance(message, bytes) else msgpack.packb(message))

    def receive(self):
        return msgpack.unpackb(self.socket.recv())

    def ask(self, message):
        self.send(message)
        return self.receive()


@pytest.fixture
def new_socket():
    context = zmq.Context()
    sockets = []

    def make(kind, **options):
        sockets.append(context.socket(kind))
        for name, value in {"rcvtimeo": REPLY_MS, "linger": 0, **options}.items():
            setattr(sockets[-1], name, value)
        return sockets[-1]

    yield make
    context.destroy()


@pytest.fixture
def new_peer(daemon, new_socket):
    def connect(kind=zmq.DEALER, **options):
        socket = new_socket(kind, **options)
        socket.connect(daemon.endpoint)
        return Peer(socket)

    return connect


@pytest.fixture
def peer(new_peer):
    return new_peer()


@pytest.fixture
def user_env(socket_dir, monkeypatch):
    """Keep the default socket inside the test's directory, in this process and its children."""
    monkeypatch.delenv("IRSEG_ENDPOINT", raising=False)
    monkeypatch.setenv("XDG_RUNTIME_DIR", str(socket_dir))
    monkeypatch.setattr("irseg_client.endpoints.SYSTEM_SOCKET", socket_dir / "system.sock")
    return os.environ
