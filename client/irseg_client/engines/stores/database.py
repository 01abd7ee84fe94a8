"""A connection to an SQLite file that outlasts a fork, a replaced file and a read-only folder."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from weakref import WeakSet

from irseg_client.engines.store import ReplacedError

CACHE_KIB = 32_000
_WAIT_SECONDS = 30  # for another writer
_POLL_SECONDS = 0.01


class Database:
    """In memory if `path` is None. Threads that share one take turns."""

    def __init__(self, path: Path | None) -> None:
        self.path, self.lock = path, threading.RLock()
        self._db: sqlite3.Connection | None = None
        self._identity: object = None
        self._is_frozen = False
        _forks().add(self)

    @contextmanager
    def transaction(self, kind: str = "DEFERRED") -> Iterator[sqlite3.Connection]:
        """A fork waits for it, so it must not wait for the caller's own code."""
        with self.lock:
            if self._db is None or self._identity != self._identify():
                self.close()
                self._db = self._connect()
            db = self._db
            try:
                db.execute(f"BEGIN {kind}")
                with db:
                    yield db
            finally:
                # SQLite goes on with a file that has been deleted, or that it was told is frozen.
                if self._identity != self._identify():
                    raise ReplacedError

    def close(self) -> None:
        with self.lock:
            if self._db:
                self._db.close()
            self._db = None

    def _identify(self) -> object:
        try:
            status = self.path.stat() if self.path else None
        except FileNotFoundError:
            return None
        if status and self._is_frozen:
            return status.st_ino, status.st_mtime_ns, self._beside("-wal").exists()
        return status and status.st_ino

    def _beside(self, suffix: str) -> Path:
        return Path(f"{os.path.realpath(self.path or '')}{suffix}")

    def _connect(self) -> sqlite3.Connection:
        uri, is_writable = "file::memory:", True
        if path := self.path:
            path.parent.mkdir(parents=True, exist_ok=True)
            # Whoever still has a deleted file open must not share its log with the new one.
            for leftover in [x for x in map(self._beside, ("-shm", "-wal")) if x.exists()]:
                if not path.exists():
                    leftover.unlink(missing_ok=True)
            is_writable = not path.exists() or all(
                os.access(each, os.W_OK) for each in (path, self._beside("").parent)
            )
            # Reading a log needs its files, which a reader cannot make. With none, no one writes.
            self._is_frozen = not is_writable and not self._beside("-wal").exists()
            uri = path.as_uri() + "?immutable=1" * self._is_frozen
        db = sqlite3.connect(
            uri, _WAIT_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        try:
            self._identity = self._identify()
            db.executescript(f"PRAGMA page_size = 16384; PRAGMA cache_size = -{CACHE_KIB}")
            if is_writable:
                _use_a_log(db)
        except BaseException:
            db.close()
            raise
        return db


def _use_a_log(db: sqlite3.Connection) -> None:
    """Others can then search while documents are added. This switch has no timeout of its own."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            db.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
        time.sleep(_POLL_SECONDS)


class _Forks:
    """Closes every file for the moment of a fork, so it has to know all those of the process.

    A child inherits SQLite's record of the locks on an open file, but not the locks. Even a new
    connection there would trust that record, and others would delete the log under it.
    """

    def __init__(self) -> None:
        self._databases = WeakSet[Database]()
        self._turn, self._held = threading.RLock(), ExitStack()
        with suppress(AttributeError):  # Windows has no fork.
            os.register_at_fork(
                before=self._hold, after_in_parent=self._release, after_in_child=self._release
            )

    def add(self, database: Database) -> None:
        with self._turn:
            self._databases.add(database)

    def _hold(self) -> None:
        self._turn.acquire()
        for database in list(self._databases):
            self._held.enter_context(database.lock)
            if database.path:
                database.close()

    def _release(self) -> None:
        self._held.close()
        self._turn.release()


_forks = cache(_Forks)
