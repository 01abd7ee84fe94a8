"""The daemon's life: load, listen, tell systemd, serve and reload until told to stop."""

import asyncio
import gc
import logging
import signal
from collections.abc import Callable
from contextlib import AsyncExitStack, nullcontext
from typing import Any

import zmq

from irseg_daemon.config import Config
from irseg_daemon.core.contracts import Transport
from irseg_daemon.core.stats import Stats
from irseg_daemon.descriptors import reserving_descriptors
from irseg_daemon.loading import load
from irseg_daemon.logs import log_loop_error
from irseg_daemon.memory import bound_allocator, release_when_idle
from irseg_daemon.reloading import Reloader
from irseg_daemon.systemd import Notifier
from irseg_daemon.zeromq.binding import Listener, bind
from irseg_daemon.zeromq.router import IO_THREADS, Router, router_socket

log = logging.getLogger(__name__)


async def run(listeners: list[Listener], config: Config, read_config: Callable[[], Config]) -> None:
    loop = asyncio.get_running_loop()
    loop.set_exception_handler(log_loop_error)
    # Or each full collection would walk Numba's objects while a peer waits. This comes before the
    # engine, which a reload could not free if it were frozen too.
    gc.freeze()
    bound_allocator()
    loaded = load(config)
    stats, notifier, stop = Stats(), Notifier(), asyncio.Event()
    reloader = Reloader(read_config, config, loaded, stats, notifier)
    del loaded  # This frame would keep its service alive after a reload.
    scheduler, gate = reloader.scheduler, reloader.gate
    if config.metrics:
        from irseg_daemon.metrics import serve_metrics

        serve_metrics(config.metrics, stats)

    def begin_to_stop() -> None:
        notifier.stopping()
        stop.set()

    with (
        zmq.Context(IO_THREADS) as context,
        gate.guarding(context) if gate else nullcontext(),
        router_socket(context) as socket,
        reserving_descriptors(socket),
    ):
        secret = gate.server_secret if gate else None
        bound = [address for each in listeners for address in bind(socket, each, secret)]
        router = Router(socket, scheduler, config.limits, stats, gate)
        loop.add_signal_handler(signal.SIGTERM, begin_to_stop)
        loop.add_signal_handler(signal.SIGINT, begin_to_stop)
        loop.add_signal_handler(signal.SIGHUP, reloader.request)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGHUP])
        transports: list[Transport[Any]] = [router]
        async with AsyncExitStack() as stack:
            if config.http:
                from irseg_daemon.web.server import HttpServer

                server = HttpServer(config.http, reloader.access, scheduler, config.limits, stats)
                bound.append(await stack.enter_async_context(server.serving()))
                transports.append(server)
            log.info("listening on %s", " ".join(bound))
            notifier.ready("Serving")
            for chore in notifier.feed_watchdog(), release_when_idle(stats):
                stack.callback(asyncio.create_task(chore).cancel)
            with router.serving():
                await scheduler.serve_until(stop, *transports)
