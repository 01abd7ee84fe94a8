"""Finding a daemon, and one connection to it."""

import os
import weakref
from time import monotonic
from typing import Protocol

import zmq
from zmq.backend import Socket
from zmq.utils.monitor import parse_monitor_message

from irseg_client.errors import DaemonUnavailableError
from irseg_client.keys import Keys
from irseg_protocol.endpoints import (
    ENDPOINT_VARIABLE,
    SYSTEM_SOCKET,
    is_listening,
    secure_directory,
    user_socket,
)

# How often unanswered requests are looked at, and so the longest that a receive blocks.
CHECK_MS = 40

# The least time between attempts on an endpoint, and the most that one may take.
RECONNECT_SECONDS = 0.1
HANDSHAKE_SECONDS = 5.0

# Plain integers and the backend's `send`, since pyzmq's wrappers cost microseconds.
NO_WAIT = int(zmq.DONTWAIT)
_send = Socket.send

_SOCKET_OPTIONS = {
    # Lets a last cancellation out. Closing does not wait for it.
    zmq.LINGER: 200,
    zmq.RCVTIMEO: CHECK_MS,
    # With these three the socket is writable from its handshake until its daemon goes, and never
    # again. If ZeroMQ reconnected by itself, a quick restart would lose requests unnoticed.
    zmq.IMMEDIATE: 1,
    zmq.SNDHWM: 0,
    zmq.RECONNECT_IVL: -1,
    # Replies are taken off the daemon's hands even while the caller is busy.
    zmq.RCVHWM: 0,
}

_REFUSALS: dict[int, str] = {
    zmq.EVENT_HANDSHAKE_FAILED_AUTH: "the client's key is not among those that it allows",
    zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL: "one side uses CURVE keys and the other does not",
}
_ENDINGS = zmq.EVENT_CLOSED | zmq.EVENT_DISCONNECTED


class Watcher(Protocol):
    """Is told of each socket's descriptor, so that an event loop can wait on it."""

    def watch(self, descriptor: int) -> None: ...

    def unwatch(self, descriptor: int) -> None: ...


def find_endpoint() -> str:
    """Return IRSEG_ENDPOINT, else the user's socket, else the system service's.

    While neither socket is live, the user's is the one to wait on.
    """
    if endpoint := os.environ.get(ENDPOINT_VARIABLE):
        return endpoint
    path = user_socket()
    if not is_listening(path) and is_listening(SYSTEM_SOCKET):
        return f"ipc://{SYSTEM_SOCKET}"
    try:
        secure_directory(path.parent)
    except OSError as error:
        raise DaemonUnavailableError(f"cannot use the user's irsegd socket: {error}") from None
    return f"ipc://{path}"


class Connection:
    """A DEALER socket that connects once: it is opening, then up, then closed for good."""

    def __init__(self, endpoint: str, keys: Keys | None, watcher: Watcher | None) -> None:
        self.endpoint = endpoint
        self.opened = monotonic()
        self.is_opening = True
        self.is_up = False
        self.fault: str | None = None  # Why the handshake failed.
        self.is_refused = False  # The fault is certain, not perhaps a daemon that was dying.
        self.pinged = 0.0
        self.is_silent = False  # Nothing has come since that ping.
        self._has_keys = keys is not None
        self._watcher = watcher
        self._pid = os.getpid()
        # pyzmq makes a new shared context after a fork.
        self.socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        for option, value in _SOCKET_OPTIONS.items():
            self.socket.set(option, value)
        self.socket.set(zmq.IPV6, endpoint.startswith("tcp://["))
        if keys is not None:
            self.socket.set(zmq.CURVE_PUBLICKEY, keys.public)
            self.socket.set(zmq.CURVE_SECRETKEY, keys.secret)
            self.socket.set(zmq.CURVE_SERVERKEY, keys.server)
        # The default address is named after a descriptor, which may be reused before it is free.
        self._monitor: zmq.Socket[bytes] = self.socket.get_monitor_socket(
            _ENDINGS | sum(_REFUSALS) | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL,
            f"inproc://irseg-{os.urandom(8).hex()}",
        )
        self._stop_monitor = weakref.finalize(
            self, _stop_monitor, self._pid, self.socket, self._monitor
        )
        self._stop_monitor.atexit = False
        if watcher is not None:
            watcher.watch(self.socket.fileno())
        try:
            self.socket.connect(endpoint)
        except zmq.ZMQError as error:
            self.close()
            raise DaemonUnavailableError(
                f"cannot connect to {endpoint!r}: {zmq.strerror(error.errno or 0)}; "
                "an endpoint is ipc://PATH or tcp://HOST:PORT"
            ) from None

    def close(self) -> None:
        """In a forked child, leave the parent's socket alone, and the selector that they share."""
        if self.is_opening or self.is_up:
            self.is_opening = self.is_up = False
            if self._watcher is not None and self._pid == os.getpid():
                self._watcher.unwatch(self.socket.fileno())
            self._stop_monitor()
            self.socket.close()

    def send(self, frame: bytes) -> bool:
        """Return whether the connection was up to take the frame."""
        if self.is_up:
            try:
                _send(self.socket, frame, NO_WAIT)
            except zmq.Again:
                self.close()
        return self.is_up

    def refresh(self) -> None:
        """Notice the end of the handshake, or of the connection."""
        if self.is_up:
            if not self._is_writable():
                self.close()
        elif self.is_opening:
            if self._is_writable():
                self.is_opening, self.is_up = False, True
                self._stop_monitor()
            elif self._has_failed():
                self.close()

    def _is_writable(self) -> bool:
        return bool(self.socket.poll(0, zmq.POLLOUT))

    def _has_failed(self) -> bool:
        if not self._monitor.poll(0):
            return monotonic() - self.opened > HANDSHAKE_SECONDS
        event = parse_monitor_message(self._monitor.recv_multipart())["event"]
        if event in _REFUSALS:
            self.is_refused = True
            self.fault = f"refused the handshake: {_REFUSALS[event]}"
        elif not event & _ENDINGS:
            cause = "have another server key, or none" if self._has_keys else "need CURVE keys"
            self.fault = f"broke off the handshake: it may {cause}"
        return True


def _stop_monitor(pid: int, socket: zmq.Socket[bytes], monitor: zmq.Socket[bytes]) -> None:
    """Keep this order even in garbage collection: an event with no reader blocks all of ZeroMQ."""
    if pid == os.getpid() and not socket.closed:
        socket.disable_monitor()
    monitor.close()
