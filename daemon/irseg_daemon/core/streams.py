"""The open streams, each of which belongs to one peer."""

import asyncio
import secrets
from collections import Counter
from dataclasses import dataclass, field
from time import monotonic
from typing import Any

from irseg.serving import Steps, Stream
from irseg_daemon.core.capacity import Capacity
from irseg_daemon.core.contracts import STREAM_NUMBERS, Codec, Parts
from irseg_daemon.core.joining import Joiner
from irseg_daemon.core.service import write_in_pieces
from irseg_daemon.core.stats import Stats
from irseg_daemon.core.texts import Text
from irseg_protocol import BusyError, RequestFailedError

# JavaScript holds integers of this size exactly. Random ones do not recur after a restart.
_ID_BITS = 53
# One peer may open a quarter of the streams, so that it cannot shut the others out.
_PEER_SHARE = 4


@dataclass(eq=False)
class OpenStream:
    number: int
    peer: bytes
    stream: Stream[Any]
    packed: bool
    last_used: float = field(default_factory=monotonic)
    in_flight: int = 0
    is_broken: bool = False
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)  # first come, first served

    def advance(self, codec: Codec[Any], text: Text | None) -> Steps[Parts]:
        """Write a text, or with None, close."""
        if self.is_broken:
            raise RequestFailedError("the stream has ended, as an earlier write to it failed")
        joiner = Joiner(codec, STREAM_NUMBERS if self.packed else None)
        if text is None:
            joiner.add(self.stream.close())
        else:
            yield from write_in_pieces(self.stream, text, joiner)
        return joiner.encoded()


class Streams:
    def __init__(self, capacity: Capacity, stats: Stats) -> None:
        self._capacity, self._stats = capacity, stats
        self._open: dict[int, OpenStream] = {}
        self._counts: Counter[bytes] = Counter()

    def add(self, peer: bytes, stream: Stream[Any], packed: bool) -> int:
        limit = self._capacity.streams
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
                f"{self._capacity.stream_idle_seconds:g} s, or was opened on another connection"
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
        for stream in self._idle_for(self._capacity.stream_idle_seconds):
            self.remove(stream)
            self._stats.events["streams_expired"] += 1

    def any_used_within(self, seconds: float) -> bool:
        return len(self._idle_for(seconds)) < len(self._open)

    def _idle_for(self, seconds: float) -> list[OpenStream]:
        since = monotonic() - seconds
        return [
            each for each in self._open.values() if each.last_used < since and not each.in_flight
        ]
