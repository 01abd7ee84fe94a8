"""Counts and latencies since the start. They hold nothing that a peer wrote."""

from bisect import bisect_left
from collections import Counter
from itertools import accumulate
from time import monotonic
from typing import Any

from irseg_protocol import PARAMETERS

# The upper bounds of the latency buckets, in seconds. One more bucket takes the rest.
BUCKETS = tuple(float(f"{step}e{power}") for power in range(-5, 2) for step in (1, 2, 5))

# Stands for the operation of a request that names none that exists.
INVALID = "invalid"

EVENTS = ("peers_given_up", "replies_dropped", "streams_expired", "reloads", "reloads_failed")


class Latencies:
    """From reading a request to having its reply."""

    __slots__ = ("buckets", "seconds")

    def __init__(self) -> None:
        self.buckets = [0] * (len(BUCKETS) + 1)
        self.seconds = 0.0

    def add(self, seconds: float, requests: int = 1) -> None:
        self.buckets[bisect_left(BUCKETS, seconds)] += requests
        self.seconds += seconds * requests

    def summary(self) -> dict[str, float]:
        """A percentile is its bucket's upper bound."""
        totals = list(accumulate(self.buckets))
        shares = {"p50_seconds": 0.5, "p99_seconds": 0.99}
        return {"count": totals[-1], "mean_seconds": self.seconds / totals[-1]} | {
            name: BUCKETS[min(bisect_left(totals, share * totals[-1]), len(BUCKETS) - 1)]
            for name, share in shares.items()
        }


class Stats:
    """Written by the event loop alone. No key is added but to `errors`."""

    def __init__(self) -> None:
        self._started = monotonic()
        self.operations = {name: Latencies() for name in (*PARAMETERS, INVALID)}
        self.errors: Counter[int] = Counter()  # by code
        self.events = dict.fromkeys(EVENTS, 0)
        self.gauges = dict.fromkeys(
            ("pending_requests", "pending_bytes", "streams", "backlog_bytes"), 0
        )

    def report(self) -> dict[str, Any]:
        used = {name: each.summary() for name, each in self.operations.items() if any(each.buckets)}
        return {
            "uptime_seconds": monotonic() - self._started,
            "requests": sum(each["count"] for each in used.values()),
            "methods": used,
            "errors": {str(code): count for code, count in self.errors.items()},
            **self.events,
            **self.gauges,
        }
