"""Which endpoints the daemon may listen on, and taking one without harming its owner."""

import errno
import fcntl
import ipaddress
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from socket import AF_INET, AF_INET6, AF_UNIX, SO_ACCEPTCONN, SOCK_STREAM, SOL_SOCKET, if_nameindex
from socket import socket as SystemSocket  # noqa: N812
from typing import NamedTuple

import zmq

from irseg_daemon.errors import BindError
from irseg_protocol.sockets import is_listening, secure_directory, user_socket

MAX_PORT = 65_535

_NO_DESCRIPTOR = -1  # ZeroMQ's word for "make the socket yourself"
_NO_SUCH_ADDRESS = errno.ENODEV, errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT


class Listener(NamedTuple):
    """An endpoint that is ready for `bind`."""

    address: str
    descriptor: int = _NO_DESCRIPTOR


def check(endpoint: str, has_curve: bool = False) -> str:
    """Return an endpoint as ZeroMQ spells it, or raise `BindError`. This touches nothing."""
    transport, _, address = endpoint.partition("://")
    try:
        if transport == "tcp":
            return _checked_tcp(address, has_curve)
        if transport != "ipc" or not address:
            raise ValueError("an endpoint is ipc://PATH or tcp://127.0.0.1:PORT")
        _check_socket_path(Path(address))
    except (OSError, ValueError) as error:
        raise BindError(endpoint, error) from None
    return endpoint


@contextmanager
def claim(endpoint: str, has_curve: bool = False) -> Iterator[Listener]:
    """Check an endpoint and reserve it."""
    address = check(endpoint, has_curve)
    if address.startswith("tcp://"):
        yield Listener(address)
        return
    path = Path(address.removeprefix("ipc://"))
    try:
        lock = _lock_socket_path(path)
    except (OSError, ValueError) as error:
        raise BindError(endpoint, error) from None
    try:
        yield Listener(address)
    finally:
        if path.is_socket() and not is_listening(path):
            path.unlink()
        # The lock's file stays: removing it would let two daemons lock different files.
        os.close(lock)


def adopt(descriptor: int, has_curve: bool) -> Listener:
    """Take over a socket that systemd listens on. Its file, if it has one, remains systemd's."""
    try:
        with SystemSocket(fileno=descriptor) as inherited:
            address = _address_of(inherited, has_curve)
            inherited.setblocking(False)
            inherited.set_inheritable(False)
            return Listener(address, inherited.detach())
    except (OSError, ValueError) as error:
        raise BindError(f"the socket passed as descriptor {descriptor}", error) from None


def bind(
    socket: zmq.Socket[bytes], listener: Listener, secret_key: bytes | None = None
) -> list[str]:
    """Listen, with CURVE if this is TCP and there is a key. Return the addresses with their ports.

    Each listener keeps the options that the socket had when it was bound, so one socket serves
    ipc without keys beside TCP with them.
    """
    socket.use_fd = listener.descriptor
    is_tcp = listener.address.startswith("tcp://")
    if secret_key and is_tcp:
        socket.curve_secretkey = secret_key
        socket.curve_server = True
    else:
        socket.curve_server = False
    try:
        if is_tcp:
            return _bind_tcp(socket, listener.address)
        return [_bind(socket, listener.address, ipv6=False)]
    except zmq.ZMQError as error:
        raise BindError(listener.address, zmq.strerror(error.errno or 0)) from None


def _bind_tcp(socket: zmq.Socket[bytes], address: str) -> list[str]:
    host, _, port = address.removeprefix("tcp://").rpartition(":")
    if host == "*" or _ip_address(host):
        # One IPv6 listener on * takes IPv4 too, and ZeroMQ falls back if the host has no IPv6.
        return [_bind(socket, address, ipv6=host == "*" or ":" in host)]
    # ZeroMQ resolves no names when it binds, and takes one address of an interface.
    hosts = ("127.0.0.1", "[::1]") if host == "localhost" else (host, host)
    bound: list[str] = []
    for each, ipv6 in zip(hosts, (False, True), strict=True):
        try:
            bound.append(_bind(socket, f"tcp://{each}:{port}", ipv6))
        except zmq.ZMQError as error:
            if error.errno not in _NO_SUCH_ADDRESS or (ipv6 and not bound):
                raise
        else:
            port = bound[-1].rpartition(":")[2]
    return bound


def _bind(socket: zmq.Socket[bytes], address: str, ipv6: bool) -> str:
    socket.ipv6 = ipv6
    socket.bind(address)
    return os.fsdecode(socket.last_endpoint)  # type: ignore[arg-type]


def _ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host.strip("[]"))
    except ValueError:
        return None


def _address_of(inherited: SystemSocket, has_curve: bool) -> str:
    if inherited.type != SOCK_STREAM or not inherited.getsockopt(SOL_SOCKET, SO_ACCEPTCONN):
        raise ValueError("the socket unit must have ListenStream= and Accept=no")
    name = inherited.getsockname()
    if inherited.family in (AF_INET, AF_INET6):
        host = f"[{name[0]}]" if inherited.family == AF_INET6 else name[0]
        return _checked_tcp(f"{host}:{name[1]}", has_curve)
    if inherited.family != AF_UNIX or not isinstance(name, str):
        raise ValueError("it must be TCP, or a file whose permissions can guard it")
    return f"ipc://{name}"


def _checked_tcp(address: str, has_curve: bool) -> str:
    host, _, port = address.rpartition(":")
    if port != "*" and not (port.isascii() and port.isdecimal() and int(port) <= MAX_PORT):
        raise ValueError(f"it must end in a port up to {MAX_PORT}, or * for a free one")
    ip = _ip_address("127.0.0.1" if host == "localhost" else host)
    if not has_curve and not (ip and ip.is_loopback):
        raise ValueError(
            "TCP beyond loopback (127.0.0.1) needs a [curve] table in the configuration, "
            "with server_key and client_keys"
        )
    if ip is None and host != "*" and host not in dict(if_nameindex()).values():
        raise ValueError("its host must be an IP address, a network interface, or *")
    return f"tcp://{host}:{port}"


def _check_socket_path(path: Path) -> None:
    if str(path).startswith(("@", "*")):
        raise ValueError("name a file, so that its permissions can guard the socket")
    if len(bytes(path)) > zmq.IPC_PATH_MAX_LEN:
        raise ValueError(f"the path is too long; the limit is {zmq.IPC_PATH_MAX_LEN} bytes")
    if path != user_socket() and not path.parent.is_dir():
        raise ValueError(f"the directory {path.parent} does not exist")
    if path != user_socket() and not os.access(path.parent, os.W_OK):
        raise ValueError(f"this user cannot write to the directory {path.parent}")
    if os.path.lexists(path) and not stat.S_ISSOCK(path.lstat().st_mode):
        raise ValueError("the path exists and is not a socket")


def _lock_socket_path(path: Path) -> int:
    """Return a descriptor that holds the path's lock. ZeroMQ's `bind` deletes whatever is there."""
    if path == user_socket():
        secure_directory(path.parent)
    lock = os.open(f"{path}.lock", os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o600)
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        owner = "another irsegd is running there"
    else:
        if not is_listening(path):
            return lock
        owner = "another program is listening there"
    os.close(lock)
    raise ValueError(f"already in use: {owner}")
