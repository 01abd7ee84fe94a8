"""Turning connections away before the file descriptors run out.

When they do, ZeroMQ aborts the process at an ipc listener and spins at a TCP one. It cannot be told
to stop accepting, but it reports each new descriptor, and waits while 1,001 reports are unread.
"""

import logging
import resource
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Thread

import zmq
from zmq.utils.monitor import recv_monitor_message

log = logging.getLogger(__name__)

# For connections that are not yet reported or not yet closed, and for the daemon's own files.
RESERVED_DESCRIPTORS = 2048
# With more refused connections open than this, the reports are read slowly, so that ZeroMQ waits.
_CLOSING, _PAUSE_SECONDS = 256, 0.001
# macOS calls its hard limit infinite, but refuses more than this on some versions.
_OPEN_MAX = 10_240
_REFUSAL_LOG_SECONDS = 10.0


def raise_descriptor_limit() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    limit = max(soft, _OPEN_MAX) if hard == resource.RLIM_INFINITY else hard
    resource.setrlimit(resource.RLIMIT_NOFILE, (limit, hard))
    if limit < 2 * RESERVED_DESCRIPTORS:
        log.warning(
            "the hard limit of %d file descriptors leaves too few to survive a burst of ipc "
            "connections. Raise it to %d",
            *(limit, 2 * RESERVED_DESCRIPTORS),
        )


def hang_up(descriptor: int) -> None:
    """End a connection of ZeroMQ's, which then closes it and frees what it had queued."""
    with suppress(OSError):
        borrowed = socket.socket(fileno=descriptor)
        try:
            borrowed.shutdown(socket.SHUT_RDWR)
        finally:
            borrowed.detach()


@contextmanager
def reserving_descriptors(router: zmq.Socket[bytes]) -> Iterator[None]:
    """Enter this before binding. It has a thread, as a busy event loop would hold ZeroMQ up."""
    address = f"inproc://accepted-{id(router)}"
    router.monitor(address, zmq.EVENT_ACCEPTED | zmq.EVENT_MONITOR_STOPPED)
    with router.context.socket(zmq.PAIR) as reports:
        reports.rcvhwm = 1  # This adds to the sender's 1,000.
        reports.connect(address)
        thread = Thread(target=_turn_away, args=[reports], name="descriptors")
        thread.start()
        try:
            yield
        finally:
            router.disable_monitor()
            thread.join()


def _turn_away(reports: zmq.Socket[bytes]) -> None:
    """A new descriptor takes the lowest free number, so a high one shows that the rest are used."""
    quiet_until = 0.0
    while (report := recv_monitor_message(reports))["event"] == zmq.EVENT_ACCEPTED:
        limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)  # `prlimit` can change it.
        ceiling = limit - min(RESERVED_DESCRIPTORS, limit // 2)
        if (descriptor := report["value"]) < ceiling:
            continue
        hang_up(descriptor)
        if descriptor >= ceiling + _CLOSING:
            time.sleep(_PAUSE_SECONDS)
        if time.monotonic() >= quiet_until:
            quiet_until = time.monotonic() + _REFUSAL_LOG_SECONDS
            log.warning("refusing new connections, as %d file descriptors are in use", ceiling)
