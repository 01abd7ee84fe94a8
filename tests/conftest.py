"""Real daemons on real sockets, for every test that needs one."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import msgpack
import pytest
import zmq

import irseg
from irseg_client import Client

# The first start compiles the kernels, perhaps on a busy machine.
START_SECONDS = 180
REPLY_MS, PATIENCE_SECONDS = 20_000, 30


def pytest_configure():
    # If the tests run as a service, their daemons must not report to its manager.
    os.environ.pop("NOTIFY_SOCKET", None)


class Daemon:
    """An irsegd process. It is listening on `endpoint` by the time it has been created."""

    def __init__(self, directory, *arguments, env=None):
        descriptor, name = tempfile.mkstemp(suffix=".log", dir=directory)
        self._log = Path(name)
        self.process = subprocess.Popen(
            [sys.executable, "-m", "irseg_daemon", *map(str, arguments)], stderr=descriptor, env=env
        )
        os.close(descriptor)
        deadline = time.monotonic() + START_SECONDS
        while not (listening := re.search(r"listening on (.+)\n", self.log)):
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                pytest.fail(f"irsegd did not start:\n{self.log}")
            time.sleep(0.01)
        self.endpoints = listening[1].split()
        self.endpoint = self.endpoints[0]

    @property
    def log(self):
        return self._log.read_text()

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture
def socket_dir():
    """A private directory whose path, unlike `tmp_path`, is short enough for a socket."""
    with tempfile.TemporaryDirectory(prefix="irseg") as directory:
        yield Path(directory)


@pytest.fixture
def start_daemon(socket_dir):
    """Start daemons with the given arguments. They are killed after the test."""
    started = []

    def start(*arguments, env=None):
        started.append(Daemon(socket_dir, *arguments, env=env))
        return started[-1]

    yield start
    for running in started:
        running.kill()


@pytest.fixture(scope="session")
def daemon():
    """One daemon with the shipped model, for tests that leave it as they found it."""
    with tempfile.TemporaryDirectory(prefix="irseg") as directory:
        running = Daemon(directory, "--bind", f"ipc://{directory}/irseg.sock")
        yield running
        running.kill()


@pytest.fixture
def client(daemon):
    with Client(daemon.endpoint) as connected:
        yield connected


@pytest.fixture(scope="session")
def engine():
    """The shipped model in this process."""
    return irseg.Engine()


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


@pytest.fixture
def write(socket_dir):
    def write_file(name, text):
        (socket_dir / name).write_text(text, "utf-8")
        return socket_dir / name

    return write_file


@pytest.fixture
def configure(write):
    """Write a configuration that listens beside itself, and return the flag that names it."""

    def write_config(text="", bind=("ipc://s",)):
        return f"--config={write('irsegd.toml', f'bind = {list(bind)}{chr(10)}{text}')}"

    return write_config


@pytest.fixture
def check():
    def run(*arguments):
        command = [sys.executable, "-m", "irseg_daemon", "--check", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=180)
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.fixture
def eventually():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait
