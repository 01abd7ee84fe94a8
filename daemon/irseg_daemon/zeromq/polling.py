"""Deciding whether to poll for the next request, or to sleep until it comes."""

from time import monotonic

# The mean follows about this many waits. Requests that are near by chance do not start polling.
_WAITS = 8
# A wait counts as at most this many times the limit, so that one pause does not stop polling.
_LONGEST = 4
# A burst of this many shows that clients do not wait for each reply, or that there are many.
_CROWD = 4


class Polling:
    """Polling pays only if it finds a request, so it is on while the mean wait is under `limit`.

    A wait is timed whether it is spent polling or asleep, so finding out costs no polling.
    """

    def __init__(self, limit: float) -> None:
        self._limit = self._mean = limit
        self._began: float | None = None

    def begin_wait(self) -> float:
        """Note that no request is left. Return until when to poll."""
        self._began = now = monotonic()
        return now + self._limit if self._mean < self._limit else now

    def note_burst(self, requests: int) -> None:
        """After a crowd, the core is of more use to clients, and sleeping lets the next gather."""
        if requests >= _CROWD:
            self._mean = _LONGEST * self._limit

    def end_wait(self) -> None:
        if self._began is not None:
            waited = min(monotonic() - self._began, _LONGEST * self._limit)
            self._mean += (waited - self._mean) / _WAITS
            self._began = None
