"""The open streams, each of which belongs to one peer."""

import asyncio
import secrets
from collections import Counter
from dataclasses import dataclass, field
from time import monotonic

from irseg.runtime.stream import Stream
from irseg_daemon.columns import STREAM_NUMBERS, ColumnJoiner
from irseg_daemon.limits import Limits
from irseg_daemon.payload import Text
from irseg_daemon.service import write_in_pieces
from irseg_daemon.stats import Stats
from irseg_daemon.workers import Pieces
from irseg_protocol import BusyError, Encoder, RequestFailedError

# JavaScript holds integers of this size exactly. Random ones do not recur after a restart.
_ID_BITS = 53
# One peer may open a quarter of the streams, so that it cannot shut the others out.
_PEER_SHARE = 4


@dataclass(eq=False)
class OpenStream:
    number: int
    peer: bytes
    stream: Stream
    packed: bool
    last_used: float = field(default_factory=monotonic)
    in_flight: int = 0
    is_broken: bool = False
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # first come, first served

    def advance(self, encoder: Encoder, text: Text | None) -> Pieces[list[bytes]]:
        """Write a text, or with None, close."""
        if self.is_broken:
            raise RequestFailedError("the stream has ended, as an earlier write to it failed")
        joiner = ColumnJoiner(self.packed, STREAM_NUMBERS)
        if text is None:
            joiner.add(self.stream.close())
        else:
            yield from write_in_pieces(self.stream, text, joiner)
        return joiner.encoded(encoder)


class Streams:
    def __init__(self, limits: Limits, stats: Stats) -> None:
        self._limits, self._stats = limits, stats
        self._open: dict[int, OpenStream] = {}
        self._counts: Counter[bytes] = Counter()

    def add(self, peer: bytes, stream: Stream, packed: bool) -> int:
        limit = self._limits.streams
        if len(self._open) >= limit or self._counts[peer] >= max(1, limit // _PEER_SHARE):
            raise BusyError("busy: too many streams are open; close some, or try again later")
        number = secrets.randbits(_ID_BITS)
        self._open[number] = OpenStream(number, peer, stream, packed)
        self._counts[peer] += 1
        self._stats.gauges["streams"] = len(self._open)
        return number

    def get(self, peer: bytes, number: int) -> OpenStream:
        found = self._open.get(number)
        if found is None or found.peer != peer:
            raise RequestFailedError(
                "unknown stream: it was closed, failed, was idle for over "
                f"{self._limits.stream_idle_seconds:g} s, or was opened on another connection"
            )
        found.last_used = monotonic()
        return found

    def remove(self, stream: OpenStream) -> None:
        """Take no more messages for a stream. Those in flight still run."""
        if self._open.pop(stream.number, None) is not None:
            self._counts -= Counter([stream.peer])
            self._stats.gauges["streams"] = len(self._open)

    def fail(self, stream: OpenStream) -> None:
        """End a stream that has missed some text, since all that follows would be wrong."""
        stream.is_broken = True
        self.remove(stream)

    def forget(self, peer: bytes) -> None:
        for stream in [each for each in self._open.values() if each.peer == peer]:
            self.fail(stream)

    def expire(self) -> None:
        for stream in self._idle_for(self._limits.stream_idle_seconds):
            self.remove(stream)
            self._stats.events["streams_expired"] += 1

    def any_used_within(self, seconds: float) -> bool:
        return len(self._idle_for(seconds)) < len(self._open)

    def _idle_for(self, seconds: float) -> list[OpenStream]:
        since = monotonic() - seconds
        return [
            each for each in self._open.values() if each.last_used < since and not each.in_flight
        ]
