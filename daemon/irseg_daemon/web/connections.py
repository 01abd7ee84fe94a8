"""Bounding the connections, and the time and memory that a slow client can hold."""

import asyncio
import logging
import secrets
from dataclasses import dataclass, field
from http import HTTPStatus
from itertools import count
from math import inf
from time import monotonic
from typing import Any

from aiohttp import web
from aiohttp.http import HttpProcessingError

from irseg_daemon.core.capacity import Capacity
from irseg_daemon.core.stats import Stats
from irseg_daemon.web.access import RefusalError
from irseg_daemon.web.codec import Answer, JsonCodec
from irseg_daemon.zeromq.outbox import BACKLOG_MULTIPLE, IN_TRANSIT_SECONDS
from irseg_protocol import MAX_REQUEST_BYTES, BusyError
from irseg_protocol.limits import MAX_FIELD_BYTES

log = logging.getLogger(__name__)

# A client must send or read this much in each `backlog_seconds`, so a trickle does not count.
STEP_BYTES = 256 * 1024
MAX_HEADERS, MAX_HEADER_BYTES = 64, 4096
PIPELINED_BYTES = 1024 * 1024
_SWEEP_SECONDS = 0.25

_HEADERS = {"Content-Type": "application/json", "X-Content-Type-Options": "nosniff"}
_STATUS_HEADERS = {
    HTTPStatus.UNAUTHORIZED: _HEADERS | {"WWW-Authenticate": "Bearer"},
    HTTPStatus.SERVICE_UNAVAILABLE: _HEADERS | {"Retry-After": "1"},
}
_NO_ROOM = (
    b"HTTP/1.1 503 Service Unavailable\r\nContent-Type: application/json\r\nRetry-After: 1\r\n"
    b"Connection: close\r\nContent-Length: %d\r\n\r\n%s"
)


@dataclass(eq=False, slots=True)
class Connection:
    peer: bytes
    transport: asyncio.Transport
    # Since when the daemon has waited for the client. Infinite while the client waits for it.
    waiting_since: float = field(default_factory=monotonic)
    received: int = 0  # of a large body that the scheduler does not have yet
    unread: int = 0  # the size of the reply that is being sent


class _Reader(web.RequestHandler):
    """aiohttp bounds pipelined requests only by their number."""

    def __init__(self, server: "Connections") -> None:
        super().__init__(
            server,
            loop=asyncio.get_running_loop(),
            logger=log,
            access_log=None,  # type: ignore[arg-type]
            auto_decompress=False,
            max_headers=MAX_HEADERS,
            max_field_size=MAX_HEADER_BYTES,
            read_bufsize=MAX_FIELD_BYTES,
        )
        self._open, self._ahead = server.open, 0

    def data_received(self, data: bytes) -> None:
        if data and (connection := self._open.get(self)):
            is_early = connection.unread or connection.waiting_since == inf
            self._ahead = self._ahead + len(data) if is_early else 0
            if self._ahead > PIPELINED_BYTES:
                self.close()  # after the current reply
        super().data_received(data)


class Connections(web.Server):
    def __init__(self, handler: Any, limit: int, capacity: Capacity, stats: Stats) -> None:
        log.addFilter(_is_our_fault)
        super().__init__(handler, handler_cancellation=True)
        self.open: dict[web.RequestHandler, Connection] = {}
        self._limit, self._capacity, self._stats = limit, capacity, stats
        self._received = 0
        # A ZeroMQ peer may choose its name, but not one of over 255 bytes.
        self._prefix, self._numbers = secrets.token_bytes(256), count()

    def __call__(self) -> web.RequestHandler:
        return _Reader(self)

    def connection_made(self, handler: web.RequestHandler, transport: asyncio.Transport) -> None:
        super().connection_made(handler, transport)
        if len(self.open) >= self._limit:
            idlest = min(self.open, key=lambda each: self.open[each].waiting_since)
            if monotonic() - self.open[idlest].waiting_since < IN_TRANSIT_SECONDS:
                self._turn_away(transport)
                return
            self._give_up(idlest)
        transport.set_write_buffer_limits(0)  # A write then ends when the system has all of it.
        self.open[handler] = Connection(b"%s%d" % (self._prefix, next(self._numbers)), transport)

    def connection_lost(
        self, handler: web.RequestHandler, exc: BaseException | None = None
    ) -> None:
        super().connection_lost(handler, exc)
        self.open.pop(handler, None)

    def is_crowded(self) -> bool:
        return self._stats.gauges["backlog_bytes"] > BACKLOG_MULTIPLE * self._capacity.backlog_bytes

    async def sweep(self) -> None:
        """Close connections that are idle, or too slow with their headers, body or reply."""
        while True:
            await asyncio.sleep(_SWEEP_SECONDS)
            now, is_crowded = monotonic(), self.is_crowded()
            for handler, each in list(self.open.items()):
                is_in_the_way = is_crowded and each.unread
                patience = IN_TRANSIT_SECONDS if is_in_the_way else self._capacity.backlog_seconds
                if now - each.waiting_since > patience:
                    self._give_up(handler)

    async def receive(self, connection: Connection, request: web.BaseRequest) -> bytearray:
        """Read a body. It counts against `pending_bytes` until `release`."""
        _check_size(request.content_length or 0)
        if request.headers.get("Expect", "").lower() == "100-continue":
            connection.transport.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        body = bytearray()
        while chunk := await request.content.readany():
            if len(body) % STEP_BYTES + len(chunk) >= STEP_BYTES:
                connection.waiting_since = monotonic()
            body += chunk
            if len(body) > MAX_FIELD_BYTES:
                _check_size(len(body))
                if self._received - connection.received >= self._capacity.pending_bytes:
                    busy = BusyError("busy: too many large requests are arriving; try again later")
                    raise RefusalError(HTTPStatus.SERVICE_UNAVAILABLE, busy)
                self._received += len(body) - connection.received
                connection.received = len(body)
        connection.waiting_since = inf
        return body

    def release(self, connection: Connection) -> None:
        self._received -= connection.received
        connection.received = 0

    async def send(
        self, connection: Connection, request: web.BaseRequest, response: web.Response, body: bytes
    ) -> None:
        connection.waiting_since, connection.unread = monotonic(), len(body)
        self._stats.gauges["backlog_bytes"] += len(body)
        try:
            if len(body) <= STEP_BYTES:
                response.body = body
                await response.prepare(request)
            else:
                response.headers["Content-Length"] = str(len(body))
                await response.prepare(request)
                for at in range(0, len(body), STEP_BYTES):
                    await response.write(body[at : at + STEP_BYTES])
                    connection.waiting_since = monotonic()
                    await asyncio.sleep(0)  # A write to a quick reader never waits.
            await response.write_eof()
        except ConnectionError:
            self._stats.events["replies_dropped"] += 1
        finally:
            self._stats.gauges["backlog_bytes"] -= len(body)
            connection.waiting_since, connection.unread = monotonic(), 0
        await asyncio.sleep(0)  # Pipelined requests take turns with other clients.

    def _give_up(self, handler: web.RequestHandler) -> None:
        connection = self.open.pop(handler)
        if connection.unread or connection.received:
            self._stats.events["peers_given_up"] += 1
            log.warning("gave up on an HTTP client that had stopped sending or reading")
        connection.transport.abort()

    def _turn_away(self, transport: asyncio.Transport) -> None:
        busy = BusyError("busy: too many HTTP connections are in use; try again later")
        self._stats.errors[busy.code or 0] += 1
        body = JsonCodec().error(None, busy).body
        transport.write(_NO_ROOM % (len(body), body))
        transport.close()


def response_to(answer: Answer) -> web.Response:
    return web.Response(status=answer.status, headers=_STATUS_HEADERS.get(answer.status, _HEADERS))


def _check_size(size: int) -> None:
    if size > MAX_REQUEST_BYTES:
        raise RefusalError(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"the request is too large: {size:,} bytes, over the limit of {MAX_REQUEST_BYTES:,} "
            f"({MAX_REQUEST_BYTES >> 20} MiB); send less text at a time",
        )


def _is_our_fault(record: logging.LogRecord) -> bool:
    """aiohttp logs a traceback for malformed HTTP, with which anyone could fill the log."""
    theirs = HttpProcessingError, web.RequestPayloadError
    return not (record.exc_info and isinstance(record.exc_info[1], theirs))
