"""Lending an index's connections to threads, and giving a forked child its own."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from queue import LifoQueue

from irseg_client.engines.layout import Layout
from irseg_client.engines.store import Store

# Each is connected only when threads need it. More would soon use up a database's connections.
MAX_CONNECTIONS = 8


@dataclass(slots=True)
class Handle:
    store: Store
    layout: Layout | None = None  # of the generation that the store has open


class _Process:
    def __init__(self, first: Store) -> None:
        self.handles = [Handle(first.sibling()) for _ in range(MAX_CONNECTIONS)]
        self.idle = LifoQueue[Handle]()
        for handle in self.handles:
            self.idle.put(handle)
        # Writers would wait in the engine anyway, and there they would take up every connection.
        self.turn = threading.Lock()
        self.writer: int | None = None  # the thread whose turn it is


class Handles:
    def __init__(self, first: Store) -> None:
        self._first, self._is_closed = first, False
        # A child keeps its parent's, untouched: closing them would end the parent's sessions.
        self._processes: dict[int, _Process] = {}

    @contextmanager
    def borrowed(self) -> Iterator[Handle]:
        if self._is_closed:
            raise ValueError("the index is closed")
        idle = self._own().idle
        handle = idle.get()
        try:
            yield handle
        finally:
            idle.put(handle)
            if self._is_closed:
                handle.store.close()

    @contextmanager
    def turn_to_write(self) -> Iterator[None]:
        own = self._own()
        if own.writer == threading.get_ident():
            raise ValueError("the documents that are being added cannot write to the index")
        with own.turn:
            try:
                own.writer = threading.get_ident()
                yield
            finally:
                own.writer = None

    def close(self) -> None:
        """Calls under way in other threads finish."""
        self._is_closed, idle = True, self._own().idle
        with idle.mutex:
            for handle in idle.queue:
                handle.store.close()

    def _own(self) -> _Process:
        pid = os.getpid()
        return self._processes.get(pid) or self._processes.setdefault(pid, _Process(self._first))
