"""Threads that take turns at the pieces of large requests."""

import asyncio
import os
from collections.abc import Callable, Generator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from irseg_daemon.failures import for_peer
from irseg_protocol import RequestCancelledError

Result = TypeVar("Result")

# Work that yields after each bounded piece.
Pieces = Generator[None, None, Result]


class Workers:
    def __init__(self, threads: int) -> None:
        self.threads = threads
        self._executor = ThreadPoolExecutor(threads, "worker", _give_way)

    async def run(self, pieces: Pieces[Result], is_wanted: Callable[[], bool]) -> Result:
        """After each piece the rest goes to the back of the queue, so no request holds a thread."""
        outcome: Future[Result] = Future()
        outcome.set_running_or_notify_cancel()
        self._executor.submit(self._step, pieces, is_wanted, outcome)
        try:
            return await asyncio.wrap_future(outcome)
        finally:
            del outcome  # Or it, its error and this frame would be a cycle that holds the request.

    def _step(
        self, pieces: Pieces[Result], is_wanted: Callable[[], bool], outcome: Future[Result]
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
            outcome.set_exception(for_peer(error))

    def close(self) -> None:
        self._executor.shutdown(wait=False, cancel_futures=True)


def _give_way() -> None:
    """Let the event loop, the socket's thread and clients take a core from this thread at once."""
    if not hasattr(os, "sched_setscheduler"):  # On macOS, `nice` would slow the whole process.
        return
    with suppress(OSError):
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        os.nice(10)
