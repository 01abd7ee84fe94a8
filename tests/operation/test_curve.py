"""CURVE, with bare sockets on loopback."""

import msgpack
import pytest
import zmq
from zmq.auth import create_certificates, load_certificate
from zmq.utils.monitor import recv_monitor_message

from irseg_client import Client
from irseg_daemon.config import Curve
from irseg_daemon.curve import read_keys
from irseg_daemon.errors import SetupError

REFUSALS = (
    zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
    | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
)


@pytest.fixture(autouse=True)
def certificates(socket_dir):
    for name in "server", "indexer", "crawler":
        create_certificates(socket_dir, name)


def allowing(name):
    return f"[curve]\nserver_key = 'server.key_secret'\nclient_keys = ['{name}.key']"


def is_served(endpoint, folder, name=None):
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        socket.linger, socket.rcvtimeo = 0, 20_000
        if name:
            keys = load_certificate(folder / f"{name}.key_secret")
            socket.curve_publickey, socket.curve_secretkey = keys
            socket.curve_serverkey = load_certificate(folder / "server.key")[0]
        with socket.get_monitor_socket(REFUSALS | zmq.EVENT_HANDSHAKE_SUCCEEDED) as monitor:
            monitor.rcvtimeo = 20_000
            socket.connect(endpoint)
            event = recv_monitor_message(monitor)["event"]
            socket.disable_monitor()
        if event & REFUSALS:
            return False
        socket.send(msgpack.packb({"id": 1, "method": "ping"}))
        return msgpack.unpackb(socket.recv()) == {"id": 1, "result": {}}


def test_tcp_admits_the_listed_keys_and_ipc_needs_none(start_daemon, configure, socket_dir):
    bind = ["ipc://before", "tcp://127.0.0.1:*", "ipc://after"]
    daemon = start_daemon(configure(allowing("indexer"), bind))
    before, tcp, after = daemon.endpoints

    def admitted():
        return [name for name in ("indexer", "crawler", None) if is_served(tcp, socket_dir, name)]

    assert admitted() == ["indexer"]
    assert is_served(before, socket_dir)
    assert "refused a client" in daemon.log
    with Client(after) as local:
        configure(allowing("crawler"), bind)
        local.call("reload")
        assert admitted() == ["crawler"]
        configure("", bind)
        local.call("reload")
        assert admitted() == ["crawler"]
        assert "need a restart: curve" in daemon.log
    daemon.process.terminate()
    assert daemon.process.wait(20) == 0
    assert "ERROR" not in daemon.log


def test_tcp_beyond_loopback_passes_the_check_only_with_keys(check, configure):
    done = check(configure("", ["tcp://*:5570"]))
    assert done.returncode == 1
    assert "[curve]" in done.stderr
    assert check(configure(allowing("indexer"), ["tcp://*:5570"])).returncode == 0


@pytest.mark.parametrize(
    ("server", "client", "cause"),
    [
        ("server.key", "indexer.key", "no secret key"),
        ("server.key_secret", "gone.key", "cannot read .*gone.key"),
        ("server.key_secret", "short.key", "short.key is not a ZeroMQ certificate"),
        ("empty.key", "indexer.key", "empty.key is not a ZeroMQ certificate"),
    ],
)
def test_a_wrong_key_file_is_named(socket_dir, write, server, client, cause):
    write("short.key", 'curve\n    public-key = "abcde"\n')
    write("empty.key", "")
    with pytest.raises(SetupError, match=cause):
        read_keys(Curve(socket_dir / server, [socket_dir / client]))
