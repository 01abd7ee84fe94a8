"""HTTP requests, from their headers to the scheduler and back."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from http import HTTPStatus
from time import monotonic

from aiohttp import web
from aiohttp.http import HttpProcessingError

from irseg_daemon.config import Http
from irseg_daemon.core.capacity import Capacity
from irseg_daemon.core.contracts import Body, Envelope
from irseg_daemon.core.scheduler import Scheduler
from irseg_daemon.core.stats import Stats
from irseg_daemon.errors import BindError
from irseg_daemon.web.access import Access, RefusalError, address
from irseg_daemon.web.codec import Answer, JsonCodec
from irseg_daemon.web.connections import Connection, Connections, response_to
from irseg_daemon.web.frames import large_frame, small_frame
from irseg_daemon.web.openapi import FINGERPRINTS, HEALTH, OPENAPI, description
from irseg_protocol import PARAMETERS, Encoder, MethodNotFoundError, ParseError, ServiceError
from irseg_protocol.limits import MAX_FIELD_BYTES, MAX_QUOTED_CHARACTERS
from irseg_protocol.operations import SERVED

# How long the last errors may delay the exit.
LINGER_SECONDS = 0.5

_VERBS = {
    **{f"/{name}": ("POST",) for name in SERVED},
    **dict.fromkeys((HEALTH, FINGERPRINTS, OPENAPI), ("GET", "HEAD")),
}
# An old browser's form sends no Origin, and with these types it can spell JSON.
_FORM_TYPES = ("text/plain", "multipart/form-data")


class HttpServer:
    """A `Transport`. Each connection is a peer, and has one request at a time."""

    def __init__(
        self, settings: Http, access: Access, scheduler: Scheduler, capacity: Capacity, stats: Stats
    ) -> None:
        self.codec = JsonCodec()
        self.backlogs: set[Connection] = set()
        self._settings, self._access, self._scheduler = settings, access, scheduler
        self._connections = Connections(self._serve, settings.connections, capacity, stats)
        self.is_crowded = self._connections.is_crowded
        self._encoder = Encoder()
        self._description = self.codec.value(description())
        self._awaited: dict[bytes, asyncio.Future[Answer]] = {}
        self._arriving = 0

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[str]:
        """Listen, and give the URL."""
        host, port = address(self._settings)
        try:
            self._listener = await asyncio.get_running_loop().create_server(
                self._connections, host, port, backlog=self._settings.connections
            )
        except OSError as error:
            raise BindError(self._settings.bind, os.strerror(error.errno or 0)) from None
        sweeper = asyncio.create_task(self._connections.sweep())
        try:
            port = self._listener.sockets[0].getsockname()[1]
            yield f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
        finally:
            sweeper.cancel()
            self._listener.close()
            self._connections.pre_shutdown()
            await self._connections.shutdown(LINGER_SECONDS)

    def is_full(self, peer: bytes) -> bool:
        return False  # Its next request is not taken until it has read the last reply.

    def reply(self, envelope: Envelope, reply: Answer) -> None:
        if not (awaited := self._awaited[envelope[0]]).cancelled():
            awaited.set_result(reply)

    async def drain(self, deadline: float) -> None:
        await asyncio.sleep(0.01)  # for connections that the system has accepted
        self._listener.close()
        while self._arriving and monotonic() < deadline:
            await asyncio.sleep(0.01)

    async def _serve(self, request: web.BaseRequest) -> web.StreamResponse:
        connection = self._connections.open.get(request.protocol)
        if connection is None:  # It has just been closed.
            raise asyncio.CancelledError
        connection.waiting_since = monotonic()
        try:
            try:
                self._access.admit(request.headers)
                answer = await self._answer(connection, request)
            except RefusalError as refusal:
                body = self._scheduler.refuse(self.codec, b"", refusal.error).body
                answer = Answer(refusal.status, body)
                response = response_to(answer)
                response.force_close()  # The request's body may be unread.
                if refusal.status == HTTPStatus.METHOD_NOT_ALLOWED:
                    response.headers["Allow"] = ", ".join(_VERBS[request.path])
            except ServiceError as error:
                answer = self._scheduler.refuse(self.codec, b"", error)
                error.__traceback__ = None  # With a thread's future it makes a cycle of megabytes.
                response = response_to(answer)
            else:
                response = response_to(answer)
            self.backlogs.add(connection)
            await self._connections.send(connection, request, response, answer.body)
            return response
        finally:
            self.backlogs.discard(connection)

    async def _answer(self, connection: Connection, request: web.BaseRequest) -> Answer:
        path = _checked_path(request)
        if path == OPENAPI:
            return Answer(HTTPStatus.OK, self._description)
        if path == FINGERPRINTS:
            fingerprints = self._scheduler.service.engine.fingerprints
            return Answer(HTTPStatus.OK, self.codec.value(fingerprints))
        frame: Body
        if path == HEALTH:
            frame = small_frame(self._encoder, "ping", b"")
        else:
            frame = await self._frame(connection, request, path[1:])
        peer = connection.peer
        if answer := self._scheduler.handle(self, [peer], frame):
            return answer
        self.backlogs.add(connection)
        awaited = self._awaited[peer] = asyncio.Future[Answer]()
        try:
            return await awaited
        except asyncio.CancelledError:  # The client has gone.
            self._scheduler.forget(peer)
            raise
        finally:
            del self._awaited[peer]

    async def _frame(self, connection: Connection, request: web.BaseRequest, name: str) -> Body:
        _check_format(request)
        self._arriving += 1
        try:
            body = await self._connections.receive(connection, request)
            if len(body) <= MAX_FIELD_BYTES:
                return small_frame(self._encoder, name, body)
            return await asyncio.to_thread(large_frame, name, body)
        except (HttpProcessingError, web.RequestPayloadError):
            malformed = ParseError("the body's chunks are malformed")
            raise RefusalError(HTTPStatus.BAD_REQUEST, malformed) from None
        finally:
            self._arriving -= 1
            self._connections.release(connection)


def _checked_path(request: web.BaseRequest) -> str:
    path = request.path
    if path not in _VERBS:
        fault = "is not offered over HTTP" if path[1:] in PARAMETERS else "is unknown"
        known = ", ".join(f"{verbs[0]} {each}" for each, verbs in _VERBS.items())
        error = MethodNotFoundError(f"{path[:MAX_QUOTED_CHARACTERS]!r} {fault}; use {known}")
        raise RefusalError(HTTPStatus.NOT_FOUND, error)
    if request.method not in _VERBS[path]:
        raise RefusalError(HTTPStatus.METHOD_NOT_ALLOWED, f"{path} takes {_VERBS[path][0]}")
    if request.method == "POST" and request.query_string:
        raise RefusalError(HTTPStatus.BAD_REQUEST, "parameters go in the JSON body, not in the URL")
    return path


def _check_format(request: web.BaseRequest) -> None:
    if request.headers.get("Content-Type", "").lower().startswith(_FORM_TYPES):
        fault = "send JSON, with the header 'Content-Type: application/json'"
    elif request.headers.get("Content-Encoding", "identity").lower() != "identity":
        fault = "send the body without compression"
    else:
        return
    raise RefusalError(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, fault)
