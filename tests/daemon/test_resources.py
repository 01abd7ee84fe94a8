"""A real daemon's memory and descriptors, and systems that lack what Linux has."""

import os
import re
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pytest

from irseg_client import Client
from irseg_protocol import InvalidParamsError

needs_proc = pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")


@pytest.fixture
def running_first(write, socket_dir):
    """An environment in which Python runs this code before the daemon's."""

    def environment(code):
        write("sitecustomize.py", code)
        path = filter(None, [str(socket_dir), os.environ.get("PYTHONPATH")])
        return {**os.environ, "PYTHONPATH": os.pathsep.join(path)}

    return environment


def megabytes(daemon):
    status = Path(f"/proc/{daemon.process.pid}/status").read_text()
    return int(re.search(r"RssAnon:\s*(\d+)", status)[1]) / 1000


@needs_proc
def test_memory_returns_once_idle(start_daemon, configure, eventually):
    daemon = start_daemon(configure())
    start, text = megabytes(daemon), "春江水暖鸭先知，".encode("gb18030") * 400_000
    with Client(daemon.endpoint, timeout=120) as client:
        for _ in range(3):
            with pytest.raises(InvalidParamsError, match="gb18030"):
                client.analyze(text[:-1], encoding="gb18030")
        assert client.analyze(text, encoding="gb18030", packed=True)
    eventually(lambda: megabytes(daemon) < start + 30)


@pytest.mark.parametrize("endpoint", ["ipc://s", "tcp://127.0.0.1:*"])
def test_more_connections_than_descriptors_harm_no_one(
    start_daemon, configure, running_first, eventually, endpoint
):
    resource, limit = pytest.importorskip("resource"), 4096
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= hard < 2 * limit:
        pytest.skip("this process may open too few connections")
    code = f"import resource; resource.setrlimit(resource.RLIMIT_NOFILE, ({limit}, {limit}))"
    daemon = start_daemon(configure("", [endpoint]), env=running_first(code))
    transport, _, address = daemon.endpoint.partition("://")
    family = socket.AF_UNIX if transport == "ipc" else socket.AF_INET
    place = address if transport == "ipc" else ("127.0.0.1", int(address.rpartition(":")[2]))
    with Client(daemon.endpoint) as early, ExitStack() as crowd:
        assert early.ping() == {}
        resource.setrlimit(resource.RLIMIT_NOFILE, (2 * limit, hard))
        crowd.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))
        for _ in range(limit + 200):
            connection = crowd.enter_context(socket.socket(family))
            connection.connect(place)
            if transport == "tcp":  # Outrunning the listener's queue would cost a second each time.
                with suppress(ConnectionError):
                    connection.recv(1)
        eventually(lambda: "refusing new connections" in daemon.log)
        assert "fingerprints" in early.call("reload")
    with Client(daemon.endpoint) as late:
        assert late.ping() == {}


LIKE_MACOS = """
import ctypes, os, resource
del os.sched_getaffinity, os.sched_setscheduler, os.sched_param, os.SCHED_BATCH

class Library(ctypes.CDLL):
    def __getattr__(self, name):
        if name in ("malloc_trim", "mallopt"):
            raise AttributeError(name)
        return super().__getattr__(name)

def setrlimit(kind, limits):
    if not 0 < limits[0] <= 10_240:
        raise ValueError("current limit exceeds maximum limit")

ctypes.CDLL, resource.setrlimit = Library, setrlimit
resource.getrlimit = lambda kind: (256, resource.RLIM_INFINITY)
"""


def test_it_serves_without_what_macos_lacks(start_daemon, configure, running_first):
    daemon = start_daemon(configure(), env=running_first(LIKE_MACOS))
    with Client(daemon.endpoint) as client:
        assert client.cut("你好 " * 10_000) == ["你好"] * 10_000
        client.call("reload")
    daemon.process.terminate()
    assert daemon.process.wait(20) == 0
    assert "ERROR" not in daemon.log


def test_on_windows_it_says_that_it_does_not_run():
    code = (
        "import sys; sys.modules.update(uvloop=None, fcntl=None, resource=None)\n"
        "from irseg_daemon.main import main\n"
        "sys.platform = 'win32'; sys.exit(main([]))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "does not run on Windows" in done.stderr
