"""Real daemons on real sockets, for every test that needs one."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

import irseg
from irseg_client import Client

# The first start compiles the kernels, perhaps on a busy machine.
START_SECONDS = 180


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
