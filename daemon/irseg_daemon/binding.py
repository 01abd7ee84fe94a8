"""Which endpoints the daemon may listen on, and taking one without harming its owner."""

import fcntl
import ipaddress
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import zmq

from irseg_protocol.endpoints import is_listening, secure_directory, user_socket

MAX_PORT = 65_535


class BindError(Exception):
    """An endpoint is unsafe, malformed or taken."""

    def __init__(self, endpoint: str, reason: object) -> None:
        super().__init__(f"cannot listen on {endpoint}: {reason}")


@contextmanager
def claim(endpoint: str) -> Iterator[str]:
    """Check an endpoint and reserve it, yielding the address to give `bind`."""
    transport, _, address = endpoint.partition("://")
    if transport == "tcp":
        yield _loopback_address(endpoint, address)
    elif transport == "ipc" and address:
        path = Path(address)
        try:
            lock = _lock_socket_path(path)
        except (OSError, ValueError) as error:
            raise BindError(endpoint, error) from None
        try:
            yield endpoint
        finally:
            if path.is_socket() and not is_listening(path):
                path.unlink()
            # The lock's file stays: removing it would let two daemons lock different files.
            os.close(lock)
    else:
        raise BindError(endpoint, "an endpoint is ipc://PATH or tcp://127.0.0.1:PORT")


def bind(socket: zmq.Socket[bytes], address: str) -> str:
    """Listen on a claimed address. Return it with any wildcard port filled in."""
    socket.ipv6 = address.startswith("tcp://[")
    try:
        socket.bind(address)
    except zmq.ZMQError as error:
        raise BindError(address, zmq.strerror(error.errno or 0)) from None
    return os.fsdecode(socket.last_endpoint)  # type: ignore[arg-type]


def _loopback_address(endpoint: str, address: str) -> str:
    host, _, port = address.rpartition(":")
    if port != "*" and not (port.isdecimal() and int(port) <= MAX_PORT):
        raise BindError(endpoint, f"it must end in a port up to {MAX_PORT}, or * for a free one")
    if host == "localhost":  # ZeroMQ resolves no names when it binds.
        host = "127.0.0.1"
    try:
        is_loopback = ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        is_loopback = False
    if not is_loopback:
        raise BindError(
            endpoint, "irsegd has no authentication, so TCP is limited to loopback (127.0.0.1)"
        )
    return f"tcp://{host}:{port}"


def _lock_socket_path(path: Path) -> int:
    """Return a descriptor that holds the path's lock. ZeroMQ's `bind` deletes whatever is there."""
    if str(path).startswith(("@", "*")):
        raise ValueError("name a file, so that its permissions can guard the socket")
    if len(bytes(path)) > zmq.IPC_PATH_MAX_LEN:
        raise ValueError(f"the path is too long; the limit is {zmq.IPC_PATH_MAX_LEN} bytes")
    if path == user_socket():
        secure_directory(path.parent)
    if not path.parent.is_dir():
        raise ValueError(f"the directory {path.parent} does not exist")
    if os.path.lexists(path) and not stat.S_ISSOCK(path.lstat().st_mode):
        raise ValueError("the path exists and is not a socket")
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
