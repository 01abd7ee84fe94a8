"""The sockets and the clock around the failover policy. Both clients drive this."""

import os
from collections.abc import Iterable
from functools import partial
from math import inf
from random import SystemRandom
from time import monotonic, sleep
from typing import Any

import zmq

from irseg_client.dealer import NO_WAIT, PING_ID, TICK_MS, Dealer, Watcher
from irseg_client.endpoints import find_endpoint
from irseg_client.errors import ClientClosedError
from irseg_client.exchange import Exchange
from irseg_client.policy import TICK_SECONDS, Policy
from irseg_client.settings import Settings, list_endpoints
from irseg_protocol import Encoder, Params, RequestCancelledError, ServiceError, decode_reply


class Dispatcher:
    """Connections to the endpoints, for one thread at a time in the process that made it.

    Only `wait` blocks. An event loop calls `receive` instead, when a watched descriptor is readable
    and after any other method, and `tick` every `TICK_SECONDS` while requests are pending.
    """

    def __init__(self, settings: Settings, watcher: Watcher | None = None) -> None:
        self.pid = os.getpid()
        self.is_closed = False
        endpoints = settings.endpoints or list_endpoints(find_endpoint())
        self.policy: Policy[Dealer] = Policy(
            endpoints,
            partial(Dealer, curve=settings.curve, watcher=watcher),
            settings.connect_timeout,
            # Short-lived clients must not all begin with the first daemon.
            SystemRandom().randrange(len(endpoints)),
        )
        self._timeout = settings.timeout
        self._encoder = Encoder()
        self._last_id = PING_ID
        self._next_tick = 0.0

    def close(self) -> None:
        self.is_closed = True
        if self.pid != os.getpid():
            self.policy.pending.clear()  # Their callers are in the parent.
        self.policy.close(ClientClosedError("the client was closed during the call"))

    def submit(
        self,
        method: str,
        params: Params,
        endpoint: str | None = None,
        pin: Dealer | None = None,
        opens_stream: bool = False,
    ) -> Exchange[Dealer]:
        exchange = self.prepare(method, params)
        if endpoint or pin or opens_stream:
            exchange.endpoint, exchange.pin, exchange.opens_stream = endpoint, pin, opens_stream
        self.start((exchange,))
        return exchange

    def submit_to_all(self, method: str) -> dict[str, Exchange[Dealer]]:
        return {endpoint: self.submit(method, {}, endpoint) for endpoint in self.policy.endpoints}

    def prepare(self, method: str, params: Params) -> Exchange[Dealer]:
        if self.is_closed:
            raise ClientClosedError("the client is closed")
        self._last_id = request_id = self._last_id + 1
        frame = self._encoder.request(request_id, method, params)
        return Exchange(request_id, frame, inf, self._timeout)

    def start(self, exchanges: Iterable[Exchange[Dealer]]) -> None:
        """Send prepared requests. Their time runs from now."""
        now = monotonic()
        if now >= self._next_tick:
            self.tick()
        for exchange in exchanges:
            exchange.started = now
            self.policy.submit(exchange)

    def cancel(self, exchange: Exchange[Dealer]) -> None:
        """Forget a request that its caller no longer waits for, and tell its daemon."""
        if self.pid == os.getpid() and not exchange.is_done:
            error = RequestCancelledError("the call was cancelled")
            self.policy.give_up(exchange, error, monotonic())

    def wait(self, exchange: Exchange[Dealer]) -> None:
        """Block until a request is done."""
        while not exchange.is_done:
            dealer = exchange.connection
            if dealer is not None and dealer.state == "up":
                try:
                    request_id, outcome = decode_reply(dealer.socket.recv())
                except zmq.Again:
                    pass
                else:
                    self.policy.replied(dealer, request_id, outcome, monotonic())
                    if exchange.is_done:
                        return
            else:
                self._wait_for_any()
            if monotonic() >= self._next_tick:
                self.tick()

    def receive(self) -> None:
        """Report the handshakes and replies that have come.

        A descriptor is edge-triggered, and any use of its socket can swallow the edge. So this ends
        only when the last thing done with each socket was a look that found nothing.
        """
        dealers = list(self.policy.connections)
        while dealers:
            for dealer in dealers:
                if dealer.state == "opening":
                    self._follow_handshake(dealer)
                if dealer.state != "opening" and dealer.is_open:
                    self._drain(dealer)
                dealer.is_touched = False
            dealers = [each for each in self.policy.connections if each.is_touched]

    def tick(self) -> None:
        self.receive()  # A reply that came while the caller was busy is not late.
        for dealer in self.policy.connections:
            if dealer.state != "opening" and not dealer.is_connected():
                self.policy.disconnected(dealer)
        self.policy.tick(monotonic())
        self._next_tick = monotonic() + TICK_SECONDS

    def _follow_handshake(self, dealer: Dealer) -> None:
        if dealer.is_connected():
            dealer.stop_monitor()
            self.policy.connected(dealer, monotonic())
        elif dealer.has_failed():
            self.policy.disconnected(dealer, dealer.fault, dealer.is_refused)

    def _drain(self, dealer: Dealer) -> None:
        replied, now = self.policy.replied, monotonic()
        try:
            while dealer.state != "closed":
                request_id, outcome = decode_reply(dealer.socket.recv(NO_WAIT))
                replied(dealer, request_id, outcome, now)
        except zmq.Again:
            pass

    def _wait_for_any(self) -> None:
        poller = zmq.Poller()
        for each in self.policy.connections:
            if each.is_open:
                poller.register(each.socket, zmq.POLLOUT if each.state == "opening" else zmq.POLLIN)
        # With no sockets, pyzmq's poll would return at once.
        if poller.sockets:
            poller.poll(TICK_MS)
        else:
            sleep(TICK_SECONDS)
        self.receive()


def by_endpoint(exchanges: dict[str, Exchange[Dealer]], return_exceptions: bool) -> dict[str, Any]:
    """Return the outcomes, or raise an error of the first failure's kind that names them all."""
    outcomes = {endpoint: exchange.outcome for endpoint, exchange in exchanges.items()}
    errors = [outcome for outcome in outcomes.values() if isinstance(outcome, ServiceError)]
    if return_exceptions or not errors:
        return outcomes
    summary = type(errors[0])(
        "; ".join(
            f"{endpoint} failed: {outcome}" if outcome in errors else f"{endpoint} succeeded"
            for endpoint, outcome in outcomes.items()
        )
    )
    summary.code = errors[0].code
    raise summary
