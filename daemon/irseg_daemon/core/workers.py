"""Threads that take turns at the pieces of large requests."""

import asyncio
import os
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from irseg.serving import Steps
from irseg_daemon.core.failures import for_peer
from irseg_protocol import RequestCancelledError, ServiceError

Result = TypeVar("Result")


class Workers:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._executor = ThreadPoolExecutor(threads, "worker", _give_way)

    async def run(self, pieces: Steps[Result], is_wanted: Callable[[], bool]) -> Result:
        """After each piece the rest goes to the back of the queue, so no request holds a thread."""
        return _unwrapped(await self._start(pieces, is_wanted))

    async def run_all(self, lanes: Iterable[Steps[None]], is_wanted: Callable[[], bool]) -> None:
        """Run them side by side, and fail as soon as one does."""
        for outcome in asyncio.as_completed([self._start(lane, is_wanted) for lane in lanes]):
            _unwrapped(await outcome)

    def _start(
        self, pieces: Steps[Result], is_wanted: Callable[[], bool]
    ) -> asyncio.Future[Result | ServiceError]:
        outcome: Future[Result | ServiceError] = Future()
        outcome.set_running_or_notify_cancel()
        self._executor.submit(self._step, pieces, is_wanted, outcome)
        return asyncio.wrap_future(outcome)

    def _step(
        self,
        pieces: Steps[Result],
        is_wanted: Callable[[], bool],
        outcome: Future[Result | ServiceError],
    ) -> None:
        try:
            if not is_wanted():
                raise RequestCancelledError("the request was cancelled")
            next(pieces)
            self._executor.submit(self._step, pieces, is_wanted, outcome)
        except StopIteration as end:
            outcome.set_result(end.value)
        except Exception as error:
            pieces.close()
            outcome.set_result(for_peer(error))

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)


def _unwrapped(outcome: Result | ServiceError) -> Result:
    """Raise a copy. A future that held a raised error would be in a cycle with its traceback."""
    if isinstance(outcome, ServiceError):
        raise for_peer(outcome)
    return outcome


def _give_way() -> None:
    """Let the event loop, the socket's thread and clients take a core from this thread at once."""
    if not hasattr(os, "sched_setscheduler"):  # On macOS, `nice` would slow the whole process.
        return
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        os.nice(10)
