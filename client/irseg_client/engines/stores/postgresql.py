"""An index in PostgreSQL: a row in `irseg_indexes`, and a mapped table for each generation."""

import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import UndefinedTable

from irseg_client.engines import postgresql
from irseg_client.engines.store import Query, Record, ReplacedError

_CONNECT_SECONDS = "10"
_COPY_CHARACTERS = 4_000_000  # One COPY ends here, or with its block of rows.
_BATCH = 200  # of sources, in a rebuild
# Every statement here has an index to use, also before the planner has statistics to tell it so.
_SETTINGS = """
    SET jit = off; SET enable_seqscan = off; SET enable_bitmapscan = off; SET work_mem = '64MB';
    SET default_transaction_isolation = 'read committed'
"""
_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended('irseg ' || %s, 0))"
_CATALOG = """
    CREATE TABLE IF NOT EXISTS irseg_indexes (name text PRIMARY KEY, generation text, layout text)
"""
# Rows are read often, so they stay uncompressed as long as they fit a page.
_TABLE = """
    CREATE TABLE {} (key text COLLATE "C" PRIMARY KEY, source text, labels text[])
    WITH (toast_tuple_target = 8160)
"""
# In the order in which a search locks them, or the two could deadlock.
_DROP = "DROP TABLE {0}_totals, {0}_postings, {0}; DROP FUNCTION {0}_post"
_SWITCH = """
    INSERT INTO irseg_indexes VALUES (%s, %s, %s)
    ON CONFLICT (name) DO UPDATE SET generation = excluded.generation, layout = excluded.layout
"""


class PostgresqlStore:
    failures: tuple[type[Exception], ...] = (psycopg.Error,)

    def __init__(self, url: str, name: str) -> None:
        self._url, self._name = url, name
        self._generation: str | None = None
        self._connection: psycopg.Connection[Any] | None = None
        self._is_writing = self._is_closed = False

    def open(self) -> str | None:
        self._generation, layout = self._live()
        return layout

    def build(self, layout: str, fields: int, convert: Callable[[list[str]], list[Record]]) -> None:
        new, old = f"irseg_{secrets.token_hex(8)}", self._generation
        if old is None:
            with self._turn("") as db:  # IF NOT EXISTS alone fails in a race.
                db.execute(_CATALOG)
        with self._writing() as db:
            db.execute(_TABLE.format(new))
            db.execute(postgresql.mapping(new, fields))
            if old:
                with db.cursor("irseg_sources") as rows:
                    rows.execute(f"SELECT source FROM {old} ORDER BY irseg_row")
                    batches = iter(lambda: rows.fetchmany(_BATCH), [])
                    _load(db, new, (convert([source for (source,) in b]) for b in batches))
                db.execute(_DROP.format(old))
            db.execute(_SWITCH, [self._name, new, layout])

    def write(self, batches: Iterable[list[Record]]) -> None:
        with self._writing() as db:
            _load(db, self._table, batches)

    def delete(self, keys: list[str]) -> None:
        with self._writing() as db:
            _remove(db, self._table, keys)

    def top(self, query: Query, count: int) -> list[tuple[str, float]]:
        labels = {f"labels{number}": list(each) for number, each in enumerate(query.labels)}
        where = " AND ".join(f"labels && %({name})s::text[]" for name in labels) or "true"
        sql, parameters = postgresql.select(
            self._table, query.search, count, weights=query.weights, key="key", where=where
        )
        return self._read(sql, parameters | labels)

    def sources(self, keys: list[str]) -> dict[str, str]:
        return dict(
            self._read(f"SELECT key, source FROM {self._table} WHERE key = ANY(%s)", [keys])
        )

    def count(self) -> int:
        return int(self._read(f"SELECT count(*) FROM {self._table}")[0][0])

    def close(self) -> None:
        self._is_closed = True
        if self._connection:
            self._connection.close()

    @property
    def _table(self) -> str:
        if self._generation is None:
            raise ReplacedError
        return self._generation

    def _live(self) -> tuple[str | None, str | None]:
        sql = "SELECT generation, layout FROM irseg_indexes WHERE name = %s"
        try:
            return next(iter(self._read(sql, [self._name])), (None, None))
        except ReplacedError:  # The database has no index yet.
            return None, None

    def _read(self, sql: str, parameters: Any = None) -> list[Any]:
        """A rebuild drops the old tables as it switches, so a reader need not ask which is live."""
        try:
            return self._execute(sql, parameters).fetchall()
        except UndefinedTable:
            raise ReplacedError from None

    def _execute(self, sql: str, parameters: Any = None) -> psycopg.Cursor[Any]:
        """Run a statement that changes nothing, on a new connection if the last one was lost."""
        if self._connection:
            try:
                return self._connection.execute(sql, parameters)
            except psycopg.OperationalError:
                if not self._connection.closed or self._is_writing or self._is_closed:
                    raise
        self._connection = _connect(self._url)
        return self._connection.execute(sql, parameters)

    @contextmanager
    def _turn(self, name: str) -> Iterator[psycopg.Connection[Any]]:
        """A transaction that waits for any other of the same name."""
        db = self._execute("SELECT").connection
        was_writing, self._is_writing = self._is_writing, True
        try:
            with db.transaction():
                db.execute(_LOCK, [name])
                yield db
        finally:
            self._is_writing = was_writing

    @contextmanager
    def _writing(self) -> Iterator[psycopg.Connection[Any]]:
        with self._turn(self._name) as db:
            if self._live()[0] != self._generation:
                raise ReplacedError
            yield db


def _connect(url: str) -> psycopg.Connection[Any]:
    timeout = os.environ.get("PGCONNECT_TIMEOUT", _CONNECT_SECONDS)
    options: dict[str, Any] = {"connect_timeout": timeout, **conninfo_to_dict(url)}
    options["client_encoding"] = "UTF8"
    db = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
    try:
        if (encoding := db.info.parameter_status("server_encoding")) != "UTF8":
            raise psycopg.NotSupportedError(
                f"the database's encoding is {encoding}. Use one created with ENCODING 'UTF8'"
            )
        db.execute(_SETTINGS)
    except BaseException:
        db.close()
        raise
    return db


def _remove(db: psycopg.Connection[Any], table: str, keys: list[str]) -> None:
    db.execute(f"DELETE FROM {table} WHERE key = ANY(%b)", [keys])


def _load(db: psycopg.Connection[Any], table: str, batches: Iterable[list[Record]]) -> None:
    """The server makes the postings of one block while the next is analyzed."""
    ((first,),) = db.execute(f"SELECT coalesce(max(irseg_row) + 1, 0) FROM {table}")
    with ThreadPoolExecutor(1) as sender:
        sent = None
        for number, records in _blocks(first, batches):
            if sent:
                sent.result()
            sent = sender.submit(_copy, db, table, number, records)
        if sent:
            sent.result()


def _blocks(first: int, batches: Iterable[list[Record]]) -> Iterator[tuple[int, list[Record]]]:
    """Records with distinct keys, and the first one's row. Postings are best written once."""
    block: dict[str, Record] = {}
    size = 0
    for batch in batches:
        for record in batch:
            block[record.key] = record
            size += len(record.source)
            if (first + len(block)) % postgresql.BLOCK_ROWS == 0 or size >= _COPY_CHARACTERS:
                yield first, list(block.values())
                first, block, size = first + len(block), {}, 0
    if block:
        yield first, list(block.values())


def _copy(db: psycopg.Connection[Any], table: str, first: int, records: list[Record]) -> None:
    _remove(db, table, [record.key for record in records])
    names = postgresql.columns(len(records[0].fields))
    sql = f"COPY {table} (irseg_row, key, source, labels, {', '.join(names)}) FROM STDIN BINARY"
    with db.cursor().copy(sql) as copy:
        copy.set_types(["bigint", "text", "text", "text[]", *["text"] * len(names)])
        for number, (key, source, fields, labels) in enumerate(records, first):
            tokens = [text for f in fields for text in (f["parts"], f["words"], f["sounds"])]
            copy.write_row([number, key, source, labels, *tokens])
