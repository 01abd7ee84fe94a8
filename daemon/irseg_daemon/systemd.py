"""systemd's two protocols for a service: sd_listen_fds(3) and sd_notify(3)."""

import asyncio
import logging
import os
import socket
import time

log = logging.getLogger(__name__)

FIRST_PASSED_DESCRIPTOR = 3

# systemd advises two in each period. A third leaves room for one that comes late.
PINGS_PER_WATCHDOG_PERIOD = 3


def passed_descriptors() -> range:
    """The sockets of socket activation. The variables may have been meant for a parent."""
    is_ours = os.environ.get("LISTEN_PID") == str(os.getpid())
    count = int(os.environ.get("LISTEN_FDS", 0)) if is_ours else 0
    return range(FIRST_PASSED_DESCRIPTOR, FIRST_PASSED_DESCRIPTOR + count)


class Notifier:
    """Tells the service manager, if there is one, what the daemon is doing."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._is_stopping = False

    def ready(self, status: str) -> None:
        if not self._is_stopping:
            self._send("READY=1", f"STATUS={' '.join(status.splitlines())}")

    def reloading(self) -> None:
        if not self._is_stopping:
            now = time.monotonic_ns() // 1000
            self._send("RELOADING=1", f"MONOTONIC_USEC={now}", "STATUS=Reloading")

    def stopping(self) -> None:
        self._is_stopping = True
        self._send("STOPPING=1", "STATUS=Finishing accepted requests")

    async def feed_watchdog(self) -> None:
        """Run on the loop that serves, so that the pings stop if it hangs."""
        period = int(os.environ.get("WATCHDOG_USEC", 0)) / 1e6
        is_ours = os.environ.get("WATCHDOG_PID") in (None, str(os.getpid()))
        while period and is_ours:
            self._send("WATCHDOG=1")
            await asyncio.sleep(period / PINGS_PER_WATCHDOG_PERIOD)

    def _send(self, *assignments: str) -> None:
        if not self._address:
            return
        message = "\n".join(assignments).encode(errors="replace")
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.sendto(message, socket.MSG_DONTWAIT, self._address)
        except OSError as error:
            log.warning("cannot send %s to systemd: %s", assignments[0], error)
