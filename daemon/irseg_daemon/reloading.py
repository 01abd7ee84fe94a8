"""Replacing the model, the word lists, the allowed keys and the token while requests are served."""

import asyncio
import gc
import json
import logging
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path

from msgspec.structs import asdict

from irseg_daemon.config import Config
from irseg_daemon.core.scheduler import Scheduler
from irseg_daemon.core.service import Service
from irseg_daemon.core.stats import Stats
from irseg_daemon.errors import SetupError
from irseg_daemon.loading import Loaded, load
from irseg_daemon.memory import release_memory
from irseg_daemon.systemd import Notifier
from irseg_daemon.web.access import Access
from irseg_daemon.zeromq.curve import Gate, ServerKeys
from irseg_protocol import RequestFailedError

log = logging.getLogger(__name__)

# How often to look whether requests and streams have let go of a replaced service.
RELEASE_SECONDS = 2.0


class Reloader:
    """Runs one reload at a time. Those asked for meanwhile share the next one.

    A reload changes the service of `scheduler`, the keys of `gate` and the token of `access`.
    """

    def __init__(
        self,
        read_config: Callable[[], Config],
        started: Config,
        loaded: Loaded,
        stats: Stats,
        notifier: Notifier,
    ) -> None:
        self.scheduler = Scheduler(loaded.service, started.limits, stats, self._reload)
        self.gate = Gate(loaded.keys) if loaded.keys else None
        self.access = Access(loaded.token)
        self._read_config, self._started = read_config, started
        self._stats, self._notifier = stats, notifier
        self._turn = asyncio.Lock()
        self._next: asyncio.Task[str | None] | None = None
        self._running: asyncio.Task[str | None] | None = None
        self._retired: weakref.WeakSet[Service] = weakref.WeakSet()
        self._sweeper: asyncio.Task[None] | None = None

    def request(self) -> asyncio.Task[str | None]:
        """Return a reload that has read nothing yet. Its result says why it failed, for a peer."""
        if self._next is None:
            self._next = asyncio.create_task(self._run())
        return self._next

    async def _reload(self) -> None:
        if failure := await asyncio.shield(self.request()):
            raise RequestFailedError(failure)

    async def _run(self) -> str | None:
        async with self._turn:
            self._running, self._next = self._next, None  # The loop refers to a task only weakly.
            self._notifier.reloading()
            config = None
            # Large word lists would set off full collections, each of which stops the event loop.
            gc.disable()
            try:
                config = await asyncio.to_thread(self._read_config)
                loaded = await asyncio.to_thread(load, config)
            except Exception as error:
                return self._fail(error, config)
            else:
                self._succeed(config, loaded)
                return None
            finally:
                gc.enable()
                if self._sweeper is None or self._sweeper.done():
                    self._sweeper = asyncio.create_task(self._free_memory())

    def _succeed(self, config: Config, loaded: Loaded) -> None:
        self._retired.add(self.scheduler.service)
        self.scheduler.service = loaded.service
        if self.gate and loaded.keys:
            self.gate.allow(loaded.keys.clients)
        self.access.token = loaded.token or self.access.token  # Only a restart drops it.
        self._stats.events["reloads"] += 1
        status = "Serving"
        if changed := ", ".join(self._needing_restart(config, loaded.keys)):
            log.warning("these changed settings need a restart: %s", changed)
            status += f"; these changed settings need a restart: {changed}"
        log.info("reloaded: %s", json.dumps(loaded.service.engine.fingerprints, ensure_ascii=False))
        self._notifier.ready(status)

    def _fail(self, error: Exception, config: Config | None) -> str:
        self._stats.events["reloads_failed"] += 1
        summary = "the reload failed, and the old files still serve"
        if isinstance(error, SetupError):
            log.error("%s: %s", summary, error)
            summary += f": the fault is in {_place(error, config)}"
        else:
            log.error("%s", summary, exc_info=error)
        self._notifier.ready(f"Serving; {summary}")
        return f"{summary}. The daemon's log has the cause"

    def _needing_restart(self, config: Config, keys: ServerKeys | None) -> Iterator[str]:
        for name in "bind", "http", "metrics":
            if getattr(config, name) != getattr(self._started, name):
                yield name
        old_limits = asdict(self._started.limits)
        for name, limit in asdict(config.limits).items():
            if limit != old_limits[name]:
                yield f"limits.{name}"
        if keys and self.gate:
            if keys.server_secret != self.gate.server_secret:
                yield "curve.server_key"
        elif keys or self.gate:
            yield "curve"

    async def _free_memory(self) -> None:
        """An engine holds reference cycles, and a quiet process may never collect them."""
        while True:
            await release_memory()
            if not self._retired:
                return
            await asyncio.sleep(RELEASE_SECONDS)


def _place(error: SetupError, config: Config | None) -> str:
    """Name the file and line of an error, with none of its words, which may quote the file."""
    if config is None:
        return "the configuration"
    if not error.path:
        return "one of its files"
    return Path(error.path).name + (f", line {error.line}" if error.line else "")
