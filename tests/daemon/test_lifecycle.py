"""Starting, refusing to start, and stopping."""

import os
import signal
import socket
import subprocess
import sys

import pytest

from irseg_client import Client, DaemonUnavailableError
from irseg_client.endpoints import find_endpoint, secure_directory
from irseg_daemon.errors import BindError
from irseg_daemon.zeromq.binding import claim


def refusal(*arguments):
    command = [sys.executable, "-m", "irseg_daemon", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    return done.stderr


@pytest.mark.parametrize(
    ("variable", "stop"), [("XDG_RUNTIME_DIR", signal.SIGTERM), ("TMPDIR", signal.SIGINT)]
)
def test_the_default_socket_is_private_found_and_removed(
    start_daemon, socket_dir, user_env, monkeypatch, variable, stop
):
    monkeypatch.delenv("XDG_RUNTIME_DIR")
    monkeypatch.setenv(variable, str(socket_dir))
    monkeypatch.setattr("tempfile.tempdir", None)
    daemon = start_daemon()
    [path] = socket_dir.glob("*/irseg.sock")
    assert path.parent.stat().st_mode & 0o777 == 0o700
    with Client() as client:
        assert client.ping() == {}
    daemon.process.send_signal(stop)
    assert daemon.process.wait(20) == 0
    assert not path.exists()
    assert "Traceback" not in daemon.log


def test_both_sides_refuse_a_directory_open_to_others(socket_dir, user_env):
    (socket_dir / "irseg").mkdir()
    (socket_dir / "irseg").chmod(0o777)
    assert "open to other users" in refusal()
    with pytest.raises(DaemonUnavailableError, match="open to other users"):
        Client().ping()


def test_a_link_or_another_users_directory_is_not_private(socket_dir, monkeypatch):
    (socket_dir / "link").symlink_to(socket_dir)
    with pytest.raises(PermissionError, match="symbolic link"):
        secure_directory(socket_dir / "link")
    monkeypatch.setattr(os, "geteuid", lambda: os.getuid() + 1)
    with pytest.raises(PermissionError, match="belongs to user"):
        secure_directory(socket_dir)


def test_the_order_in_which_a_client_looks(socket_dir, user_env, monkeypatch):
    user, system = socket_dir / "irseg/irseg.sock", socket_dir / "system.sock"
    assert find_endpoint() == f"ipc://{user}"
    with socket.socket(socket.AF_UNIX) as systems, socket.socket(socket.AF_UNIX) as users:
        systems.bind(str(system))
        systems.listen()
        users.bind(str(user))  # Not listening, like the socket that a killed daemon leaves.
        assert find_endpoint() == f"ipc://{system}"
        users.listen()
        assert find_endpoint() == f"ipc://{user}"
        monkeypatch.setenv("IRSEG_ENDPOINT", "ipc://named.sock")
        assert find_endpoint() == "ipc://named.sock"


def test_a_live_daemon_keeps_its_path(daemon, client):
    assert "another irsegd" in refusal("--bind", daemon.endpoint)
    assert client.ping() == {}


def test_another_programs_socket_or_file_is_left_alone(socket_dir):
    (socket_dir / "notes").write_text("keep")
    assert "not a socket" in refusal("--bind", f"ipc://{socket_dir}/notes")
    assert (socket_dir / "notes").read_text() == "keep"
    with socket.socket(socket.AF_UNIX) as other:
        other.bind(str(socket_dir / "other"))
        other.listen()
        assert "another program" in refusal("--bind", f"ipc://{socket_dir}/other")
        assert (socket_dir / "other").is_socket()


@pytest.mark.parametrize(
    ("endpoint", "hint"),
    [
        ("tcp://0.0.0.0:5555", "loopback"),
        ("tcp://*:5555", "loopback"),
        ("tcp://[::]:5555", "loopback"),
        ("tcp://eth0:5555", "loopback"),
        ("tcp://127.0.0.1", "port"),
        ("tcp://127.0.0.1:70000", "port"),
        ("irseg.sock", "ipc://PATH"),
        ("ipc://@abstract", "permissions"),
        ("ipc://" + "x" * 200, "too long"),
        ("ipc://no-such-directory/irseg.sock", "does not exist"),
    ],
)
def test_an_unsafe_or_malformed_endpoint_cannot_be_claimed(endpoint, hint):
    with pytest.raises(BindError, match=hint), claim(endpoint):
        pass


def test_loopback_tcp_beside_ipc(start_daemon, socket_dir):
    daemon = start_daemon("--bind", "tcp://localhost:*", "--bind", f"ipc://{socket_dir}/s")
    assert daemon.endpoint.startswith("tcp://127.0.0.1:")
    for endpoint in daemon.endpoint, daemon.endpoints[-1]:
        with Client(endpoint) as client:
            assert client.ping() == {}


def test_a_missing_model_is_named(socket_dir):
    assert "gone.irseg" in refusal(
        "--bind", f"ipc://{socket_dir}/s", "--model", socket_dir / "gone.irseg"
    )
