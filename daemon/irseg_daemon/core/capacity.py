"""The bounds on the daemon's work and memory. `[limits]` in its configuration sets them."""

import os
from typing import Annotated

from msgspec import Meta, Struct, field

MIB = 1 << 20

Count = Annotated[int, Meta(gt=0)]
# A year is longer than any useful wait, and keeps `inf` out of the event loop's timers.
Seconds = Annotated[float, Meta(gt=0, le=365 * 86_400)]
# The event loop runs no timer while it polls, and a longer poll saves nothing.
PollMicroseconds = Annotated[int, Meta(ge=0, le=100_000)]


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):  # macOS has none.
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Capacity(Struct, frozen=True, forbid_unknown_fields=True):
    # For large requests and batches. Small ones run on the event loop.
    threads: Count = field(default_factory=_usable_cores)
    # Waking a core costs more than a short request does. So while requests come sooner than this,
    # the socket is polled for this long before sleeping. Zero turns that off.
    busy_poll_microseconds: PollMicroseconds = 400
    # Requests that wait for a thread or run on one. One peer may take half of each.
    pending_requests: Count = 2048
    pending_bytes: Count = 128 * MIB
    # Open streams. One peer may take a quarter.
    streams: Count = 1024
    stream_idle_seconds: Seconds = 60.0
    # A peer with this much in unread replies is told `busy`, and is given up if it then reads
    # nothing for so long.
    backlog_bytes: Count = 128 * MIB
    backlog_seconds: Seconds = 30.0
    # How long a stop may wait for accepted requests and their readers.
    stop_seconds: Seconds = 20.0
