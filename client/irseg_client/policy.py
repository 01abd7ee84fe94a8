"""The failover policy: which connection gets a request, and when either is given up.

It has no sockets and no clock. It is told each event and its time, and acts through `Connection`.
client/node/src/policy.js is its twin, and client/failover.json holds both to one behaviour.

A daemon answers a ping at once, whatever else it is doing, so a slow request is no cause for
alarm. An unanswered ping means a hung daemon, or a connection that the network has dropped. A
second connection to the same endpoint tells which: only in the second case does it get an answer.
"""

from collections.abc import Callable
from math import inf
from typing import Any, Generic, NamedTuple

from irseg_client.endpoints import ENDPOINT_VARIABLE
from irseg_client.errors import DaemonUnavailableError, RequestTimeoutError
from irseg_client.exchange import AnyConnection, Exchange, State
from irseg_protocol import BusyError, RequestId, ServiceError

# How often `tick` is due while requests are pending.
TICK_SECONDS = 0.04

# The least time between attempts on an endpoint, and the most that one may take.
RECONNECT_SECONDS = 0.1
HANDSHAKE_SECONDS = 5.0

# A request that a daemon died on is sent again, but not for ever: it may have been the cause.
MAX_LOSSES = 3

# A connection is silent this long after a ping, or a quarter of the timeout if that is less.
SILENCE_SECONDS = 1.0

# A ping queues behind a large request or its reply. So such a request stays on a silent connection
# for as long as it would take at this rate, up to half of its timeout.
SLOW_BYTES_PER_SECOND = 50_000

# The pause doubles each time that all daemons are busy, so that retries do not add to the load.
FIRST_PAUSE_SECONDS = 0.02
MAX_DOUBLINGS = 5


class Failure(NamedTuple):
    """How the last attempt to connect to an endpoint ended."""

    began: float
    fault: str | None
    is_refusal: bool  # The fault is certain, not perhaps a daemon that was dying.


class Policy(Generic[AnyConnection]):
    """`dial` starts a connection to an endpoint. The first `tick` dials them all."""

    def __init__(
        self,
        endpoints: list[str],
        dial: Callable[[str], AnyConnection],
        connect_timeout: float,
        first_turn: int,
    ) -> None:
        self.endpoints = endpoints
        self.pending: dict[RequestId | None, Exchange[AnyConnection]] = {}
        self.connections: tuple[AnyConnection, ...] = ()  # Those not closed, oldest first.
        self.usable: list[AnyConnection] = []  # Those that take turns.
        self._best: dict[str, AnyConnection] = {}  # By endpoint.
        self._dial = dial
        self._connect_timeout = connect_timeout
        self._turn = first_turn
        self._silence = SILENCE_SECONDS
        self._dialled = dict.fromkeys(endpoints, -inf)
        self._failures: dict[str, Failure] = {}
        self._has_given_up = False

    def submit(self, exchange: Exchange[AnyConnection]) -> None:
        self.pending[exchange.id] = exchange
        self._send(exchange)

    def give_up(self, exchange: Exchange[AnyConnection], error: ServiceError, now: float) -> None:
        """End a pending request with an error, and tell its daemon."""
        self._settle(exchange, error)
        if (connection := exchange.connection) is not None:
            self._has_given_up = True
            connection.notify("$/cancelRequest", {"id": exchange.id})
            self._ping(connection, now)

    def end_stream(self, connection: AnyConnection) -> None:
        connection.streams -= 1

    def connected(self, connection: AnyConnection, now: float) -> None:
        self._failures.pop(connection.endpoint, None)
        if connection.endpoint in self._best:
            self._enter(connection, "probing", now)
            self._ping(connection, now)
        else:
            self._enter(connection, "up", now)
            # Otherwise the first to connect would get all that waits. The next tick is the limit.
            if all(each.state != "opening" for each in self.connections):
                self._review(now)

    def disconnected(
        self, connection: AnyConnection, fault: str | None = None, is_refusal: bool = False
    ) -> None:
        """Note the end of a connection, or of an attempt. The next tick moves its requests."""
        if connection.state == "opening":
            self._failures[connection.endpoint] = Failure(connection.since, fault, is_refusal)
        self._close(connection)

    def replied(
        self, connection: AnyConnection, request_id: RequestId | None, outcome: Any, now: float
    ) -> None:
        connection.heard = now
        if connection.awaits_pong:
            connection.awaits_pong = False
            if connection.state != "up":
                self._enter(connection, "up", now)
                self._choose()
        if request_id is None and len(self.pending) == 1 and not self._has_given_up:
            (request_id,) = self.pending  # An error with no id can be about no other.
        exchange = self.pending.get(request_id)
        if exchange is None:
            if isinstance(outcome, dict) and "stream" in outcome:  # Nobody will write to it.
                connection.notify("stream/close", {"stream": outcome["stream"]})
        elif not isinstance(outcome, ServiceError):
            exchange.connection = connection
            if exchange.opens_stream:
                connection.streams += 1
            self._settle(exchange, outcome)
        elif connection is exchange.connection:
            if isinstance(outcome, BusyError) and exchange.pin is None:
                self._retry(exchange, connection, outcome, now)
            else:
                self._settle(exchange, outcome)

    def tick(self, now: float) -> None:
        """Act on the time that has passed. Report the replies that have come first."""
        timeout = min((each.timeout for each in self.pending.values()), default=inf)
        self._silence = min(SILENCE_SECONDS, timeout / 4)
        for each in self.connections:
            if each.state in ("opening", "probing"):
                if now - each.since >= HANDSHAKE_SECONDS:
                    self.disconnected(each)
            elif each.state == "up" and each.awaits_pong and now - each.pinged >= self._silence:
                self._enter(each, "silent", now)
        self._review(now)
        self._close_spares()
        served = {each.endpoint for each in self.connections if each.state != "silent"}
        for endpoint in self.endpoints:
            if endpoint not in served and now - self._dialled[endpoint] >= RECONNECT_SECONDS:
                connection = self._dial(endpoint)
                self._dialled[endpoint] = connection.since = now
                self.connections += (connection,)

    def close(self, error: ServiceError) -> None:
        for exchange in list(self.pending.values()):
            self._settle(exchange, error)
            if exchange.connection is not None:
                exchange.connection.notify("$/cancelRequest", {"id": exchange.id})
        for connection in self.connections:
            self._close(connection)

    # Connections

    def _enter(self, connection: AnyConnection, state: State, now: float) -> None:
        connection.state, connection.since = state, now

    def _close(self, connection: AnyConnection) -> None:
        connection.state = "closed"
        connection.close()
        self.connections = tuple(each for each in self.connections if each is not connection)
        self._choose()

    def _choose(self) -> None:
        """Use each endpoint's oldest connection that is up. Silent ones are the last resort."""
        self._best = {}
        for state in "up", "silent":
            for each in self.connections:
                if each.state == state:
                    self._best.setdefault(each.endpoint, each)
        best = list(self._best.values())
        self.usable = [each for each in best if each.state == "up"] or best

    def _close_spares(self) -> None:
        """Close what an endpoint has beside its best connection, once nothing depends on it."""
        for each in self.connections:
            best = self._best.get(each.endpoint, each)
            is_spare = best is not each and best.state == "up" and not each.streams
            if is_spare and not any(each in (x.connection, x.left) for x in self.pending.values()):
                self._close(each)

    def _ping(self, connection: AnyConnection, now: float) -> None:
        if not connection.awaits_pong and now - connection.pinged >= self._silence / 4:
            connection.pinged, connection.awaits_pong = now, True
            connection.ping()

    # Requests

    def _choices(self, exchange: Exchange[AnyConnection]) -> list[AnyConnection]:
        if exchange.pin is not None:
            return [] if exchange.pin.state == "closed" else [exchange.pin]
        if exchange.endpoint is not None:
            return [self._best[exchange.endpoint]] if exchange.endpoint in self._best else []
        return self.usable

    def _send(self, exchange: Exchange[AnyConnection]) -> None:
        """Send a request if there is a daemon for it. If not, `_review` tries again."""
        while choices := self._choices(exchange):
            connection = choices[self._turn % len(choices)]
            self._turn += 1
            if connection.send(exchange.frame):
                exchange.connection = connection
                return
            self._close(connection)

    def _send_to(self, exchange: Exchange[AnyConnection], connection: AnyConnection) -> None:
        exchange.connection = connection if connection.send(exchange.frame) else None

    def _retry(
        self, exchange: Exchange[AnyConnection], refuser: AnyConnection, busy: BusyError, now: float
    ) -> None:
        """Go on to the next daemon at once, but pause when each has had its turn."""
        exchange.connection, exchange.stranded, exchange.busy = None, None, busy
        exchange.refusals += 1
        choices = self._choices(exchange)
        rounds, is_mid_round = divmod(exchange.refusals, len(choices) if refuser in choices else 1)
        if is_mid_round:
            self._send_to(exchange, choices[choices.index(refuser) - 1])
        else:
            exchange.not_before = now + FIRST_PAUSE_SECONDS * 2 ** min(rounds - 1, MAX_DOUBLINGS)

    def _settle(self, exchange: Exchange[AnyConnection], outcome: Any) -> None:
        del self.pending[exchange.id]
        exchange.settle(outcome)

    def _review(self, now: float) -> None:
        self._choose()
        for exchange in list(self.pending.values()):
            if error := self._advance(exchange, now):
                self.give_up(exchange, error, now)

    def _advance(self, exchange: Exchange[AnyConnection], now: float) -> ServiceError | None:
        """Move an unanswered request on if it is stuck, or return the error that ends it."""
        if exchange.pin is not None and exchange.pin.state == "closed":
            exchange.connection = None
            return DaemonUnavailableError(
                f"the stream is lost, since irsegd at {exchange.pin.endpoint} went away; "
                "send it again from its start"
            )
        if now - exchange.started >= exchange.timeout:
            return self._late(exchange, now)
        if (connection := exchange.connection) is not None:
            if connection.state != "closed":
                if connection.state == "silent":
                    self._rescue(exchange, connection, now)
                elif now - exchange.started >= self._silence / 4:
                    self._ping(connection, now)
                return None
            exchange.connection = exchange.stranded = exchange.busy = None
            exchange.losses += 1
            if exchange.losses >= MAX_LOSSES:
                return DaemonUnavailableError(
                    f"irsegd went away {MAX_LOSSES} times during this request, "
                    f"last at {connection.endpoint}"
                )
        if now >= exchange.not_before:
            self._send(exchange)
            if exchange.connection is None:
                return self._strand(exchange, now)
        return None

    def _rescue(self, exchange: Exchange[AnyConnection], silent: AnyConnection, now: float) -> None:
        """Send a request again, over a connection that has answered since its own fell silent."""
        transfer = min(len(exchange.frame) / SLOW_BYTES_PER_SECOND, exchange.timeout / 2)
        if exchange.losses >= MAX_LOSSES - 1 or now - silent.pinged < transfer:
            return
        for other in self._choices(exchange):
            if other.state != "up":
                continue
            if other.heard <= silent.pinged:  # The network may have dropped them all.
                self._ping(other, now)
            # A daemon that wakes answers both of its connections, in either order.
            elif other.endpoint != silent.endpoint or now - other.since >= self._silence / 4:
                exchange.left, exchange.stranded, exchange.busy = silent, None, None
                exchange.losses += 1
                self._send_to(exchange, other)
                return

    def _strand(self, exchange: Exchange[AnyConnection], now: float) -> ServiceError | None:
        """Let a request wait for a daemon, unless all have refused this client since it began."""
        exchange.busy = None
        if exchange.stranded is None:
            exchange.stranded = now
        is_refused = all(
            failure is not None and failure.is_refusal and failure.began >= exchange.started
            for failure in map(self._failures.get, self._endpoints_for(exchange))
        )
        if is_refused or now - exchange.stranded >= self._connect_timeout:
            return self._unavailable(exchange, now)
        return None

    def _late(self, exchange: Exchange[AnyConnection], now: float) -> ServiceError:
        limit = f"{exchange.timeout:g} s"
        # A retry that has only just gone out has not had the time to be refused again.
        if exchange.busy is not None and now - exchange.not_before < 2 * TICK_SECONDS:
            return BusyError(f"{exchange.busy} (tried for {limit})")
        if exchange.connection is not None:
            return RequestTimeoutError(
                f"irsegd at {exchange.connection.endpoint} did not answer within {limit}"
            )
        return self._unavailable(exchange, now)

    def _unavailable(self, exchange: Exchange[AnyConnection], now: float) -> ServiceError:
        endpoints = self._endpoints_for(exchange)
        failures = filter(None, map(self._failures.get, endpoints))
        return DaemonUnavailableError(
            "; ".join(failure.fault for failure in failures if failure.fault)
            or f"no daemon answers at {', '.join(endpoints)} after {now - exchange.started:.1f} s; "
            f"start one with `irsegd`, or set {ENDPOINT_VARIABLE} to where it listens"
        )

    def _endpoints_for(self, exchange: Exchange[AnyConnection]) -> list[str]:
        return self.endpoints if exchange.endpoint is None else [exchange.endpoint]
