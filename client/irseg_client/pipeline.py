"""Driving a dispatcher from an event loop."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from select import select
from typing import Any

from irseg_client.dealer import Dealer
from irseg_client.dispatcher import Dispatcher
from irseg_client.exchange import Exchange
from irseg_client.policy import TICK_SECONDS
from irseg_client.settings import Settings
from irseg_protocol import Params, ServiceError


class Pipeline:
    """It has one timer, however many requests wait."""

    def __init__(self, settings: Settings) -> None:
        self.loop = asyncio.get_running_loop()
        self._will_receive = False
        self._held: list[Exchange[Dealer]] = []
        self._next_tick: asyncio.TimerHandle | None = None
        # Windows's default loop cannot watch descriptors, so there a thread waits on them.
        self._descriptors: set[int] = set()
        self._selector: ThreadPoolExecutor | None = None
        self._is_selecting = False
        self.dispatcher = Dispatcher(settings, self)

    def watch(self, descriptor: int) -> None:
        try:
            self.loop.add_reader(descriptor, self._receive)
        except NotImplementedError:
            self._descriptors.add(descriptor)

    def unwatch(self, descriptor: int) -> None:
        if descriptor in self._descriptors:
            self._descriptors.remove(descriptor)
        elif not self.loop.is_closed():
            self.loop.remove_reader(descriptor)

    async def request(self, method: str, params: Params) -> Any:
        """Requests after a turn's first leave together, since waking ZeroMQ costs more than one."""
        exchange = self.dispatcher.prepare(method, params)
        exchange.future = future = self.loop.create_future()
        if self._will_receive:
            self._held.append(exchange)
        else:
            self.dispatcher.start((exchange,))
            self.receive_soon()
        try:
            await future
        except asyncio.CancelledError:
            self._cancel(exchange)
            raise
        return exchange.result()

    async def wait(self, exchange: Exchange[Dealer]) -> None:
        if exchange.is_done:
            return
        exchange.future = future = self.loop.create_future()
        self.receive_soon()
        try:
            await future
        except asyncio.CancelledError:
            self._cancel(exchange)
            raise

    def receive_soon(self) -> None:
        """Look at the sockets once, after all that this turn of the loop sends."""
        if not self._will_receive and not self.dispatcher.is_closed and not self.loop.is_closed():
            self._will_receive = True
            self.loop.call_soon(self._receive)

    def close(self) -> None:
        self.dispatcher.policy.pending.update((each.id, each) for each in self._held)
        self._held = []
        if self.loop.is_closed():
            self.dispatcher.policy.pending.clear()  # Their callers can no longer be woken.
        if self._next_tick is not None:
            self._next_tick.cancel()
        if self._selector is not None:
            self._selector.shutdown(wait=False)
        self.dispatcher.close()

    def _cancel(self, exchange: Exchange[Dealer]) -> None:
        if exchange in self._held:
            self._held.remove(exchange)
        else:
            self.dispatcher.cancel(exchange)
            self.receive_soon()

    def _receive(self) -> None:
        self._will_receive = False
        if self.dispatcher.is_closed:
            return
        if self._held:
            held, self._held = self._held, []
            try:
                self.dispatcher.start(held)
            except ServiceError as error:  # An endpoint that cannot be used is news to them all.
                for exchange in held:
                    exchange.settle(type(error)(str(error)))
        self.dispatcher.receive()
        if self.dispatcher.policy.pending:
            if self._next_tick is None:
                self._next_tick = self.loop.call_later(TICK_SECONDS, self._tick)
            if self._descriptors and not self._is_selecting:
                self._select()

    def _tick(self) -> None:
        self._next_tick = None
        try:
            self.dispatcher.tick()
        finally:
            self._receive()

    def _select(self) -> None:
        self._is_selecting = True
        self._selector = self._selector or ThreadPoolExecutor(1, "irseg-client")
        waiting = self.loop.run_in_executor(self._selector, _wait_for, list(self._descriptors))
        waiting.add_done_callback(self._after_select)

    def _after_select(self, _: object) -> None:
        self._is_selecting = False
        self._receive()


def _wait_for(descriptors: list[int]) -> None:
    with suppress(OSError):  # One has just been closed.
        select(descriptors, [], [], TICK_SECONDS)
