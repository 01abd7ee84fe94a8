"""One socket to a daemon, and what both clients do while a reply is overdue."""

import os
from dataclasses import dataclass
from time import monotonic

import zmq
from zmq.backend import Socket

from irseg_client.errors import DaemonUnavailableError, RequestTimeoutError
from irseg_protocol import Encoder, Params
from irseg_protocol.endpoints import (
    ENDPOINT_VARIABLE,
    SYSTEM_SOCKET,
    is_listening,
    secure_directory,
    user_socket,
)

# Ample for the largest request on a busy daemon.
DEFAULT_TIMEOUT = 30.0

# Long enough to ride out a restart, short enough to report a missing daemon promptly.
DEFAULT_CONNECT_TIMEOUT = 5.0

# How often an unanswered request is looked at. It is less than ZeroMQ's 100 ms pause before it
# reconnects, so that a lost connection is seen even if the daemon is back at once.
CHECK_MS = 40

# A request that the daemon died on is sent again, but not for ever: it may have been the cause.
MAX_SENDS = 3

# Plain integers and the backend's `send`, since pyzmq's wrappers cost microseconds.
NO_WAIT = int(zmq.DONTWAIT)
_send = Socket.send

_SOCKET_OPTIONS = {
    zmq.LINGER: 0,
    zmq.RCVTIMEO: CHECK_MS,
    zmq.SNDTIMEO: CHECK_MS,
    # With these two the socket is writable exactly while a daemon is connected.
    zmq.IMMEDIATE: 1,
    zmq.SNDHWM: 0,
    # Replies are taken off the daemon's hands even while the caller is busy.
    zmq.RCVHWM: 0,
}


@dataclass(frozen=True)
class Settings:
    endpoint: str | None
    timeout: float
    connect_timeout: float

    def __post_init__(self) -> None:
        if not (self.timeout > 0 and self.connect_timeout > 0):
            raise ValueError("timeout and connect_timeout must be positive numbers of seconds")


class Request:
    """A request from its encoding to its reply."""

    __slots__ = ("frame", "id", "is_sent", "sends", "started", "unsent_since")

    def __init__(self, request_id: int, frame: bytes) -> None:
        self.id = request_id
        self.frame = frame
        self.started = self.unsent_since = monotonic()
        self.is_sent = False
        self.sends = 0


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
    """A DEALER socket, for one thread at a time in the process that made it."""

    def __init__(self, settings: Settings) -> None:
        self.pid = os.getpid()
        self._settings = settings
        self._endpoint = settings.endpoint or find_endpoint()
        self._encoder = Encoder()
        self._last_id = 0
        # pyzmq makes a new shared context after a fork.
        self.socket: zmq.Socket[bytes] = zmq.Context.instance().socket(zmq.DEALER)
        for option, value in _SOCKET_OPTIONS.items():
            self.socket.set(option, value)
        self.socket.set(zmq.IPV6, self._endpoint.startswith("tcp://["))
        try:
            self.socket.connect(self._endpoint)
        except zmq.ZMQError as error:
            self.close()
            raise DaemonUnavailableError(
                f"cannot connect to {self._endpoint!r}: {zmq.strerror(error.errno or 0)}; "
                "an endpoint is ipc://PATH or tcp://HOST:PORT"
            ) from None

    def close(self) -> None:
        """Close the socket. In a forked child, pyzmq leaves the parent's socket alone."""
        self.socket.close()

    def prepare(self, method: str, params: Params) -> Request:
        self._last_id += 1
        return Request(self._last_id, self._encoder.request(self._last_id, method, params))

    def offer(self, request: Request, flags: int = 0) -> None:
        """Send a request if a daemon is connected. Without NO_WAIT, wait CHECK_MS for one."""
        try:
            _send(self.socket, request.frame, flags)
        except zmq.Again:
            return
        request.is_sent = True
        request.sends += 1

    def is_connected(self) -> bool:
        return bool(self.socket.poll(0, zmq.POLLOUT))

    def check(self, request: Request, is_connected: bool) -> None:
        """Raise if an unanswered request is out of time. Mark it unsent if its daemon has gone."""
        now = monotonic()
        if request.is_sent and not is_connected:
            if request.sends >= MAX_SENDS:
                raise DaemonUnavailableError(
                    f"irsegd at {self._endpoint} went away {MAX_SENDS} times during this request"
                )
            request.is_sent = False
            request.unsent_since = now
        is_late = now - request.started >= self._settings.timeout
        if is_connected:
            if is_late:
                raise RequestTimeoutError(
                    f"irsegd at {self._endpoint} did not answer within {self._settings.timeout:g} s"
                )
        elif is_late or now - request.unsent_since >= self._settings.connect_timeout:
            raise DaemonUnavailableError(
                f"no daemon answers at {self._endpoint} after {now - request.started:.1f} s; "
                f"start one with `irsegd`, or set {ENDPOINT_VARIABLE} to where it listens"
            )
