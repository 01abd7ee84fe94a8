"""The units, socket activation and notifications, against systemd's own tools."""

import configparser
import os
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from irseg_client import Client
from irseg_client.endpoints import SYSTEM_SOCKET
from irseg_daemon.core.capacity import Capacity
from irseg_daemon.errors import BindError
from irseg_daemon.zeromq.binding import adopt

UNITS = Path(__file__).parents[2] / "systemd"

needs_systemd = pytest.mark.skipif(
    not shutil.which("systemd-analyze"), reason="systemd's tools are not installed"
)


def run(*command, env=None):
    arguments = list(map(str, command))
    return subprocess.run(arguments, capture_output=True, text=True, timeout=60, env=env)


@pytest.fixture
def units(socket_dir):
    """The units and templates as they would be if this environment were the installed one."""
    parser = configparser.ConfigParser(strict=False, interpolation=None)
    for kind in "service", "socket":
        text = (UNITS / f"irsegd.{kind}").read_text().replace("/opt/irseg", sys.prefix)
        text = text.replace(str(SYSTEM_SOCKET.parent), str(socket_dir))
        for name in "irsegd", "irsegd@":
            (socket_dir / f"{name}.{kind}").write_text(text)
        parser.read_string(text.replace("%i", ""))
    return parser


@pytest.fixture
def manager(socket_dir):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as receiver:
        receiver.bind(str(socket_dir / "notify"))
        receiver.settimeout(180)
        yield receiver


def next_state(manager):
    while (message := manager.recv(4096).decode()) == "WATCHDOG=1":
        pass
    return message


@needs_systemd
@pytest.mark.parametrize(
    ("name", "socket_name"), [("irsegd", SYSTEM_SOCKET.name), ("irsegd@2", "irseg2.sock")]
)
def test_the_units_are_valid_and_confined(units, socket_dir, name, socket_name):
    service, path = socket_dir / f"{name}.service", socket_dir / socket_name
    verify = "systemd-analyze", "verify", "--recursive-errors=no"
    # At this level it prints the units with their specifiers expanded.
    env = {**os.environ, "SYSTEMD_LOG_LEVEL": "debug"}
    done = run(*verify, service, socket_dir / f"{name}.socket", env=env)
    assert done.returncode == 0, done.stderr
    assert f"ListenStream: {path}\n" in done.stdout
    assert f"--endpoint ipc://{path} " in done.stdout
    assert f"--config /etc/irseg/{name}.toml\n" in done.stdout
    done = run("systemd-analyze", "security", "--offline=true", "--threshold=15", service)
    assert done.returncode == 0, done.stdout
    assert float(units["Service"]["TimeoutStopSec"]) > Capacity().stop_seconds


@needs_systemd
def test_enabling_an_instance_enables_its_socket(tmp_path):
    folder = tmp_path / "etc/systemd/system"
    folder.mkdir(parents=True)
    for kind in "service", "socket":
        shutil.copy(UNITS / f"irsegd.{kind}", folder / f"irsegd@.{kind}")
    done = run("systemctl", f"--root={tmp_path}", "enable", "irsegd@2")
    assert done.returncode == 0, done.stderr
    enabled = {link.name for link in folder.glob("*.wants/*")}
    assert enabled == {"irsegd@2.service", "irsegd@2.socket"}


@needs_systemd
def test_sysusers_makes_the_accounts_that_the_units_name(units, socket_dir):
    (socket_dir / "etc").mkdir()
    done = run("systemd-sysusers", "--dry-run", f"--root={socket_dir}", UNITS / "irseg.sysusers")
    assert f"Creating user '{units['Service']['User']}'" in done.stderr
    assert f"Creating group '{units['Socket']['SocketGroup']}'" in done.stderr


@needs_systemd
def test_activation_then_the_units_reload_command(units, socket_dir, write, manager, eventually):
    path, words = socket_dir / SYSTEM_SOCKET.name, write("words.txt", "松风阁\n")
    activator = [
        *("systemd-socket-activate", f"--listen={path}"),
        *(f"--setenv={name}" for name in ("NUMBA_CACHE_DIR", "XDG_CACHE_HOME") if os.getenv(name)),
        f"--setenv=NOTIFY_SOCKET={manager.getsockname()}",
        f"--setenv=XDG_RUNTIME_DIR={socket_dir}",
    ]
    command = shlex.split(units["Service"]["ExecStart"])
    command[-1] = write("irsegd.toml", "user_dicts = ['words.txt']")
    process = subprocess.Popen([*activator, *command])
    try:
        eventually(path.exists)
        with Client(f"ipc://{path}", timeout=180, connect_timeout=180) as client:
            assert "松风阁" in client.cut("登松风阁")
        assert next_state(manager).startswith("READY=1\n")
        assert not (socket_dir / "irseg").exists(), "the user's socket was opened too"
        reload = shlex.split(units["Service"]["ExecReload"])
        assert run(*reload).returncode == 0
        words.unlink()
        failed = run(*reload)
        assert failed.returncode == 1
        assert "words.txt" in failed.stderr
        process.terminate()
        assert process.wait(20) == 0
        assert path.is_socket(), "the file is systemd's, which needs it for the next start"
    finally:
        process.kill()
        process.wait()


def test_the_manager_hears_each_state(start_daemon, configure, manager):
    env = {**os.environ, "NOTIFY_SOCKET": manager.getsockname(), "WATCHDOG_USEC": "300000"}
    daemon = start_daemon(configure(), env=env)
    assert manager.recv(4096) == b"READY=1\nSTATUS=Serving"
    assert [manager.recv(4096) for _ in range(3)] == [b"WATCHDOG=1"] * 3
    configure("colour = 1")
    daemon.process.send_signal(signal.SIGHUP)
    assert next_state(manager).startswith("RELOADING=1\nMONOTONIC_USEC=")
    assert next_state(manager).startswith("READY=1\nSTATUS=Serving; the reload failed")
    daemon.process.terminate()
    assert next_state(manager).startswith("STOPPING=1\n")
    assert daemon.process.wait(20) == 0


def test_a_passed_socket_must_be_a_listening_stream():
    with socket.create_server(("127.0.0.1", 0)) as listening:
        listener = adopt(os.dup(listening.fileno()), has_curve=False)
        os.close(listener.descriptor)
        assert listener.address == f"tcp://127.0.0.1:{listening.getsockname()[1]}"
    with pytest.raises(BindError, match="Accept=no"):
        adopt(socket.socket(socket.AF_UNIX).detach(), has_curve=False)
