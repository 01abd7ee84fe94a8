"""CURVE, with bare sockets on loopback."""

from socket import AF_INET6, create_server, if_indextoname

import msgpack
import pytest
import zmq
from zmq.auth import create_certificates, load_certificate
from zmq.utils.monitor import recv_monitor_message

from irseg_client import Client
from irseg_daemon.config import Curve
from irseg_daemon.errors import SetupError
from irseg_daemon.zeromq.curve import read_keys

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


def has_ipv6_loopback():
    try:
        create_server(("::1", 0), family=AF_INET6).close()
    except OSError:
        return False
    return True


def keyed_socket(context, folder, name):
    socket = context.socket(zmq.DEALER)
    socket.linger, socket.rcvtimeo = 0, 20_000
    if name:
        keys = load_certificate(folder / f"{name}.key_secret")
        socket.curve_publickey, socket.curve_secretkey = keys
        socket.curve_serverkey = load_certificate(folder / "server.key")[0]
    return socket


def is_served(endpoint, folder, name=None):
    with zmq.Context() as context, keyed_socket(context, folder, name) as socket:
        socket.ipv6 = "[" in endpoint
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


def test_a_removed_key_loses_its_open_connection(start_daemon, configure, socket_dir):
    bind = ["ipc://s", "tcp://127.0.0.1:*"]
    daemon = start_daemon(configure(allowing("indexer"), bind))
    with Client(daemon.endpoint) as local, zmq.Context() as context:
        socket = keyed_socket(context, socket_dir, "indexer")
        with socket, socket.connect(daemon.endpoints[1]):

            def ask(method):
                socket.send(msgpack.packb({"id": 1, "method": method}))
                return msgpack.unpackb(socket.recv())

            assert "result" in ask("ping")
            configure(allowing("crawler"), bind)
            for _ in range(2):
                local.call("reload")
                assert "client_keys" in ask("reload")["error"]["message"]
            assert local.call("stats")["reloads"] == 2
            configure(allowing("indexer"), bind)
            local.call("reload")
            assert "result" in ask("ping")


@pytest.mark.skipif(not has_ipv6_loopback(), reason="this host has no IPv6")
@pytest.mark.parametrize("host", ["*", "localhost", if_indextoname(1)])
def test_a_name_listens_on_both_families(start_daemon, configure, socket_dir, host):
    daemon = start_daemon(configure(allowing("indexer"), [f"tcp://{host}:*"]))
    port = daemon.endpoint.rpartition(":")[2]
    for address in "127.0.0.1", "[::1]":
        assert is_served(f"tcp://{address}:{port}", socket_dir, "indexer")
