"""A connection as a ZeroMQ socket."""

import errno
import os
import socket
import weakref
from contextlib import ExitStack
from typing import Protocol

import zmq
from zmq.backend import Socket
from zmq.utils.monitor import parse_monitor_message

from irseg_client.errors import DaemonUnavailableError
from irseg_client.exchange import Connection
from irseg_client.policy import TICK_SECONDS
from irseg_protocol import Encoder, Params

TICK_MS = round(TICK_SECONDS * 1000)

# No request has this id, so the replies to pings are dropped.
PING_ID = 0

# ZeroMQ aborts, or fails without a word, if its own thread finds no descriptor. A first connection
# takes nine, and the rest are left to the program.
SPARE_DESCRIPTORS = 16

# Plain integers and the backend's `send`, since pyzmq's wrappers cost microseconds.
NO_WAIT = int(zmq.DONTWAIT)
_send = Socket.send

_SOCKET_OPTIONS: dict[int, int | bytes] = {
    # Lets a last cancellation out. Closing does not wait for it.
    zmq.LINGER: 200,
    zmq.RCVTIMEO: TICK_MS,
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


class _ClientContext(zmq.Context[zmq.Socket[bytes]]):
    """The clients' own. The program may fill or end the usual one, which holds 1,023 sockets."""

    _instance = None  # pyzmq keeps one here for each process.

    def __init__(self, io_threads: int = 1) -> None:
        super().__init__(io_threads)
        self.set(zmq.MAX_SOCKETS, self.get(zmq.SOCKET_LIMIT))


class Dealer(Connection):
    """A DEALER socket that connects once. One that could not be made has only a `fault`."""

    socket: zmq.Socket[bytes]
    fault: str | None = None  # Why the attempt failed.
    is_refused = False
    _is_made = False
    is_touched = True  # It has been used since a look at it last found nothing.

    def __init__(self, endpoint: str, curve: dict[int, bytes], watcher: Watcher | None) -> None:
        super().__init__(endpoint)
        self._curve = curve
        self._watcher = watcher
        self._pid = os.getpid()
        try:
            self._open()
        except (OSError, zmq.ZMQError) as error:
            if error.errno not in (errno.EMFILE, errno.ENFILE, errno.ENOBUFS):
                raise DaemonUnavailableError(_unusable(endpoint, error.errno or 0)) from None
            self.fault = (
                f"cannot connect to {endpoint}: this process has too many open files; "
                "raise its limit (ulimit -n), or run fewer threads and streams at once"
            )

    @property
    def is_open(self) -> bool:
        """The garbage collector can close the socket of a stream that was left in a cycle."""
        return self._is_made and not self.socket.closed

    def send(self, frame: bytes) -> bool:
        self.is_touched = True
        try:
            _send(self.socket, frame, NO_WAIT)
        except zmq.ZMQError:
            return False
        return True

    def ping(self) -> None:
        self._tell({"id": PING_ID, "method": "ping"})

    def notify(self, method: str, params: Params) -> None:
        self._tell({"method": method, "params": params})

    def close(self) -> None:
        """In a forked child, leave the parent's socket alone, and the selector that they share."""
        if self._is_made:
            self._is_made = False
            if self._watcher is not None and self._pid == os.getpid():
                self._watcher.unwatch(self._descriptor)
            self.stop_monitor()
            self.socket.close()

    def is_connected(self) -> bool:
        self.is_touched = True
        return self.is_open and bool(self.socket.poll(0, zmq.POLLOUT))

    def has_failed(self) -> bool:
        """Return whether the attempt to connect has ended badly, and note why."""
        if not self.is_open:
            return True
        if not self._monitor.poll(0):
            return False
        event = parse_monitor_message(self._monitor.recv_multipart())["event"]
        if event in _REFUSALS:
            self.is_refused = True
            self.fault = f"irsegd at {self.endpoint} refused the handshake: {_REFUSALS[event]}"
        elif not event & _ENDINGS:
            cause = "have another server key, or none" if self._curve else "need CURVE keys"
            self.fault = f"irsegd at {self.endpoint} broke off the handshake: it may {cause}"
        return True

    def _tell(self, message: Params) -> None:
        if self.is_open and self._pid == os.getpid():
            self.send(Encoder().value(message))

    def _open(self) -> None:
        with ExitStack() as spares:
            for _ in range(SPARE_DESCRIPTORS):
                spares.enter_context(socket.socket())
        with ExitStack() as undo:
            self.socket = undo.enter_context(_ClientContext.instance().socket(zmq.DEALER))
            for option, value in (_SOCKET_OPTIONS | self._curve).items():
                self.socket.set(option, value)
            self.socket.set(zmq.IPV6, self.endpoint.startswith("tcp://["))
            # The default address is named after a descriptor, which may be reused too soon.
            self._monitor: zmq.Socket[bytes] = self.socket.get_monitor_socket(
                _ENDINGS | sum(_REFUSALS) | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL,
                f"inproc://irseg-{os.urandom(8).hex()}",
            )
            self.stop_monitor = weakref.finalize(
                self, _stop_monitor, self._pid, self.socket, self._monitor
            )
            self.stop_monitor.atexit = False
            undo.callback(self.stop_monitor)
            self.socket.connect(self.endpoint)
            self._descriptor = self.socket.fileno()
            if self._watcher is not None:
                self._watcher.watch(self._descriptor)
            undo.pop_all()
        self._is_made = True


def _unusable(endpoint: str, number: int) -> str:
    if endpoint.startswith("ipc://") and not zmq.has("ipc"):
        return f"cannot connect to {endpoint!r}: this system has no ipc; use tcp://HOST:PORT"
    return (
        f"cannot connect to {endpoint!r}: {zmq.strerror(number)}; "
        "an endpoint is ipc://PATH or tcp://HOST:PORT"
    )


def _stop_monitor(pid: int, watched: zmq.Socket[bytes], monitor: zmq.Socket[bytes]) -> None:
    """Keep this order even in garbage collection: an event with no reader blocks all of ZeroMQ."""
    if pid == os.getpid() and not watched.closed:
        watched.disable_monitor()
    monitor.close()
