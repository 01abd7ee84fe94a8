"""The bounds on the daemon's work and memory. `[limits]` in its configuration sets them."""

import os
from dataclasses import dataclass, field

MIB = 1 << 20


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # macOS has none.
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@dataclass(frozen=True)
class Capacity:
    # For large requests and batches. Small ones run on the event loop.
    threads: int = field(default_factory=_usable_cores)
    # Waking a core costs more than a short request does. So while requests come sooner than this,
    # the socket is polled for this long before sleeping. Zero turns that off.
    busy_poll_microseconds: int = 400
    # Requests that wait for a thread or run on one. One peer may take half of each.
    pending_requests: int = 2048
    pending_bytes: int = 128 * MIB
    # Open streams. One peer may take a quarter.
    streams: int = 1024
    stream_idle_seconds: float = 60.0
    # A peer with this much in unread replies is told `busy`, and is given up if it then reads
    # nothing for so long.
    backlog_bytes: int = 128 * MIB
    backlog_seconds: float = 30.0
    # How long a stop may wait for accepted requests and their readers.
    stop_seconds: float = 20.0
