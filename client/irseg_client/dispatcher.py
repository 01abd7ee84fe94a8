"""Spreading requests over daemons, and seeing each to its outcome. Both clients drive this."""

import os
from random import SystemRandom
from time import monotonic, sleep
from typing import Any

import zmq

from irseg_client.connection import (
    CHECK_MS,
    NO_WAIT,
    RECONNECT_SECONDS,
    Connection,
    Watcher,
    find_endpoint,
)
from irseg_client.errors import ClientClosedError, DaemonUnavailableError, RequestTimeoutError
from irseg_client.request import Request, Target
from irseg_client.settings import Settings, list_endpoints
from irseg_protocol import (
    BusyError,
    Encoder,
    Params,
    RequestCancelledError,
    RequestId,
    ServiceError,
    decode_reply,
)
from irseg_protocol.endpoints import ENDPOINT_VARIABLE

CHECK_SECONDS = CHECK_MS / 1000

# A request that a daemon died on is sent again, but not for ever: it may have been the cause.
MAX_LOSSES = 3

# A daemon answers a ping at once, whatever else it is doing. One that has sent nothing for this
# long after a ping, or for a quarter of the timeout if that is less, is passed over.
SILENCE_SECONDS = 1.0

# The pause doubles each time that all daemons are busy, so that retries do not add to the load.
FIRST_PAUSE_SECONDS = 0.02
MAX_DOUBLINGS = 5

# No request has this id, so the replies to health checks are dropped.
_PING_ID = 0


class Dispatcher:
    """A connection to each endpoint, for one thread at a time in the process that made it.

    Only `wait` blocks. An event loop calls `receive` instead, when a watched descriptor is readable
    and after any other method, and `check` every `CHECK_SECONDS` while requests are `pending`.
    """

    def __init__(self, settings: Settings, watcher: Watcher | None = None) -> None:
        self.pid = os.getpid()
        self.endpoints = settings.endpoints or list_endpoints(find_endpoint())
        self.is_closed = False
        self.pending: dict[RequestId | None, Request] = {}
        self.usable: list[Connection] = []
        self._settings = settings
        self._watcher = watcher
        self._silence = min(SILENCE_SECONDS, settings.timeout / 4)
        self._encoder = Encoder()
        self._last_id = _PING_ID
        # Short-lived clients must not all begin with the first daemon.
        self._turn = SystemRandom().randrange(len(self.endpoints))
        self._next_check = monotonic() + CHECK_SECONDS
        self._must_look_again = False
        self._has_given_up = False
        self._failed: dict[str, Connection] = {}  # The last attempt, until one succeeds.
        self._connections: dict[str, Connection] = {}
        try:
            for endpoint in self.endpoints:
                self._connections[endpoint] = Connection(endpoint, settings.keys, watcher)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self.is_closed = True
        if self.pid == os.getpid():
            for request in list(self.pending.values()):
                self._give_up(request, ClientClosedError("the client was closed during the call"))
        for connection in self._connections.values():
            connection.close()

    def submit(self, method: str, params: Params, target: Target = None) -> Request:
        if self.is_closed:
            raise ClientClosedError("the client is closed")
        self._last_id = request_id = self._last_id + 1
        request = Request(request_id, self._encoder.request(request_id, method, params), target)
        if request.started >= self._next_check:
            self.check()
        self.pending[request_id] = request
        self._send(request)
        return request

    def cancel(self, request: Request) -> None:
        """Forget a request that its caller no longer waits for, and tell its daemon."""
        if self.pid != os.getpid():
            return
        if not request.is_done:
            self._give_up(request, RequestCancelledError("the call was cancelled"))
        elif request.connection is not None:
            self._discard(request.connection, request.outcome)

    def notify(self, connection: Connection, method: str, params: Params) -> None:
        if self.pid == os.getpid():
            self._must_look_again = True
            connection.send(self._encoder.value({"method": method, "params": params}))

    def wait(self, request: Request) -> None:
        """Block until a request is done."""
        while not request.is_done:
            connection = request.connection
            if connection is not None and connection.is_up:
                try:
                    frame = connection.socket.recv()
                except zmq.Again:
                    pass
                else:
                    self._deliver(connection, frame)
                    if request.is_done:
                        return
            else:
                self._wait_for_any()
            if monotonic() >= self._next_check:
                self.check()

    def receive(self) -> None:
        """Deliver the replies that have come.

        A descriptor is edge-triggered, and any use of its socket can swallow the edge. So this ends
        only when the last thing done with each socket was a look that found nothing.
        """
        self._must_look_again = True
        while self._must_look_again:
            self._must_look_again = False
            for connection in self._connections.values():
                if connection.is_opening:
                    connection.refresh()
                    # Otherwise the first to connect would get all that waits. `check` is the limit.
                    if not any(each.is_opening for each in self._connections.values()):
                        self._review()
                try:
                    while connection.is_up:
                        self._deliver(connection, connection.socket.recv(NO_WAIT))
                except zmq.Again:
                    pass

    def check(self) -> None:
        """Renew lost connections, and resend or fail the requests that need it."""
        self.receive()  # A reply that came while the caller was busy is not late.
        now = monotonic()
        for endpoint, connection in self._connections.items():
            connection.refresh()
            if connection.is_up:
                self._failed.pop(endpoint, None)
            elif not connection.is_opening:
                self._failed[endpoint] = connection
                if now - connection.opened >= RECONNECT_SECONDS:
                    renewed = Connection(endpoint, self._settings.keys, self._watcher)
                    self._connections[endpoint] = renewed
        self._review()
        self._next_check = monotonic() + CHECK_SECONDS

    def _wait_for_any(self) -> None:
        poller = zmq.Poller()
        for connection in self._connections.values():
            if connection.is_opening or connection.is_up:
                poller.register(connection.socket, zmq.POLLIN if connection.is_up else zmq.POLLOUT)
        # With no sockets, pyzmq's poll would return at once.
        if poller.sockets:
            poller.poll(CHECK_MS)
        else:
            sleep(CHECK_SECONDS)
        self.receive()

    def _send(self, request: Request) -> None:
        """Send a request if there is a daemon for it. If not, `_review` tries again."""
        if (target := request.target) is None:
            for _ in self.usable:
                self._turn += 1
                connection = self.usable[self._turn % len(self.usable)]
                if connection.send(request.frame):
                    request.connection = connection
                    return
        else:
            connection = self._connections[target] if isinstance(target, str) else target
            if connection.send(request.frame):
                request.connection = connection

    def _deliver(self, connection: Connection, frame: bytes) -> None:
        connection.is_silent = False
        request_id, outcome = decode_reply(frame)
        if request_id is None and len(self.pending) == 1 and not self._has_given_up:
            (request_id,) = self.pending  # An error with no id can be about no other.
        request = self.pending.get(request_id)
        if request is None:
            self._discard(connection, outcome)
        elif not isinstance(outcome, ServiceError):
            request.connection = connection  # A daemon that was passed over may yet be first.
            self._settle(request, outcome)
        elif connection is request.connection:
            if isinstance(outcome, BusyError) and not isinstance(request.target, Connection):
                self._retry(request, connection, outcome)
            else:
                self._settle(request, outcome)

    def _discard(self, connection: Connection, outcome: Any) -> None:
        """Drop an outcome that nobody waits for. If it opened a stream, abandon that."""
        if isinstance(outcome, dict) and "stream" in outcome:
            self.notify(connection, "stream/close", {"stream": outcome["stream"]})

    def _retry(self, request: Request, refuser: Connection, busy: BusyError) -> None:
        """Go on to the next daemon at once, but pause when each has had its turn."""
        request.connection, request.stranded, request.busy = None, None, busy
        request.refusals += 1
        choices = self.usable if request.target is None and refuser in self.usable else [refuser]
        rounds, is_mid_round = divmod(request.refusals, len(choices))
        if is_mid_round:
            self._must_look_again = True
            following = choices[choices.index(refuser) - 1]
            if following.send(request.frame):
                request.connection = following
        else:
            pause = FIRST_PAUSE_SECONDS * 2 ** min(rounds - 1, MAX_DOUBLINGS)
            request.not_before = monotonic() + pause

    def _settle(self, request: Request, outcome: Any) -> None:
        del self.pending[request.id]
        request.outcome = outcome
        request.is_done = True
        if (future := request.future) is not None and not future.done():
            future.set_result(None)

    def _give_up(self, request: Request, error: ServiceError) -> None:
        self._settle(request, error)
        if request.connection is not None:
            self._has_given_up = True
            self.notify(request.connection, "$/cancelRequest", {"id": request.id})
            self._ping(request.connection, monotonic())

    def _ping(self, connection: Connection, now: float) -> None:
        """Tell a slow request from a hung daemon, if there is another daemon to turn to."""
        is_due = not connection.is_silent and now - connection.pinged >= self._silence / 4
        if is_due and len(self.endpoints) > 1:
            connection.pinged, connection.is_silent = now, True
            connection.send(self._encoder.request(_PING_ID, "ping", {}))

    def _review(self) -> None:
        self._must_look_again = True
        now = monotonic()
        up = [each for each in self._connections.values() if each.is_up]
        hung = [each for each in up if each.is_silent and now - each.pinged >= self._silence]
        self.usable = [each for each in up if each not in hung] or up
        for request in list(self.pending.values()):
            if error := self._advance(request, now):
                self._give_up(request, error)

    def _advance(self, request: Request, now: float) -> ServiceError | None:
        """Move an unanswered request on if it is stuck, or return the error that ends it."""
        connection, target = request.connection, request.target
        if isinstance(target, Connection) and not target.is_up:
            return DaemonUnavailableError(
                f"the stream is lost, since irsegd at {target.endpoint} went away; "
                "send it again from its start"
            )
        if now - request.started >= self._settings.timeout:
            return self._late(request, now)
        if connection is not None:
            can_move = target is None and request.losses < MAX_LOSSES - 1
            if connection.is_up and (connection in self.usable or not can_move):
                if now - request.started >= self._silence / 4:
                    self._ping(connection, now)
                return None
            request.connection = request.stranded = request.busy = None
            request.losses += 1
            if request.losses >= MAX_LOSSES:
                return DaemonUnavailableError(
                    f"irsegd went away {MAX_LOSSES} times during this request, "
                    f"last at {connection.endpoint}"
                )
        if now >= request.not_before:
            self._send(request)
            if request.connection is None:
                return self._strand(request, now)
        return None

    def _strand(self, request: Request, now: float) -> ServiceError | None:
        """Let a request wait for a daemon, unless all have refused this client since it began."""
        request.busy = None
        if request.stranded is None:
            request.stranded = now
        is_refused = all(
            attempt is not None and attempt.is_refused and attempt.opened >= request.started
            for attempt in map(self._failed.get, self._endpoints_for(request))
        )
        if is_refused or now - request.stranded >= self._settings.connect_timeout:
            return self._unavailable(request, now)
        return None

    def _late(self, request: Request, now: float) -> ServiceError:
        limit = f"{self._settings.timeout:g} s"
        connection = request.connection
        # A retry that has only just gone out has not had the time to be refused again.
        if request.busy is not None and now - request.not_before < 2 * CHECK_SECONDS:
            return BusyError(f"{request.busy} (tried for {limit})")
        if connection is not None:
            return RequestTimeoutError(
                f"irsegd at {connection.endpoint} did not answer within {limit}"
            )
        return self._unavailable(request, now)

    def _unavailable(self, request: Request, now: float) -> DaemonUnavailableError:
        endpoints = self._endpoints_for(request)
        attempts = filter(None, map(self._failed.get, endpoints))
        if faults := [f"irsegd at {each.endpoint} {each.fault}" for each in attempts if each.fault]:
            return DaemonUnavailableError("; ".join(faults))
        return DaemonUnavailableError(
            f"no daemon answers at {', '.join(endpoints)} after {now - request.started:.1f} s; "
            f"start one with `irsegd`, or set {ENDPOINT_VARIABLE} to where it listens"
        )

    def _endpoints_for(self, request: Request) -> list[str]:
        return [request.target] if isinstance(request.target, str) else self.endpoints
