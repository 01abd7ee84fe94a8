"""An index in an SQLite file: a row in `irseg_indexes`, and two tables for each generation."""

import json
import secrets
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from operator import itemgetter

from irseg_client.engines import fts5
from irseg_client.engines.searches import Phrase, lookup
from irseg_client.engines.store import Query, Record, ReplacedError
from irseg_client.engines.stores.paths import local_path
from irseg_protocol.tokens import COLUMNS

_WAIT_SECONDS = 30  # for another writer
_CACHE_KIB = 32_000
_BATCH = 200


class SqliteStore:
    failures: tuple[type[Exception], ...] = (sqlite3.Error, OSError)

    def __init__(self, url: str, name: str) -> None:
        self._path, self._name = local_path(url), name
        self._is_in_memory = self._path.name == ":memory:"
        self._generation: str | None = None

    @cached_property
    def _db(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        path = ":memory:" if self._is_in_memory else self._path
        db = sqlite3.connect(path, _WAIT_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            # With a write-ahead log, others can search while documents are added.
            db.executescript(f"""
                PRAGMA page_size = 16384; PRAGMA journal_mode = WAL;
                PRAGMA cache_size = -{_CACHE_KIB};
                CREATE TABLE IF NOT EXISTS irseg_indexes (name TEXT PRIMARY KEY, generation, layout)
            """)
        except BaseException:
            db.close()
            raise
        return db

    def open(self) -> str | None:
        self._generation, layout = self._live()
        return layout

    def build(self, layout: str, fields: int, convert: Callable[[list[str]], list[Record]]) -> None:
        new = f"irseg_{secrets.token_hex(8)}"
        columns = ", ".join(f"{column}{field}" for field in range(fields) for column in COLUMNS)
        with self._transaction("IMMEDIATE") as old:
            run = self._db.execute
            run(f"CREATE TABLE {new}_documents (id INTEGER PRIMARY KEY, key TEXT UNIQUE, source)")
            run(f"CREATE VIRTUAL TABLE {new} USING fts5(labels, {columns}, {fts5.TOKENIZER})")
            # By default FTS5 writes a segment for each megabyte, and spends its time merging them.
            run(f"INSERT INTO {new} ({new}, rank) VALUES ('hashsize', {_CACHE_KIB * 1000})")
            if old:
                rows = run(f"SELECT source FROM {old}_documents ORDER BY id")
                while batch := rows.fetchmany(_BATCH):
                    self._insert(new, convert([source for (source,) in batch]))
                run(f"DROP TABLE {old}")
                run(f"DROP TABLE {old}_documents")
            run("REPLACE INTO irseg_indexes VALUES (?, ?, ?)", (self._name, new, layout))

    def write(self, batches: Iterable[list[Record]]) -> None:
        with self._transaction("IMMEDIATE") as table:
            for records in batches:
                self._remove(table, [record.key for record in records])
                self._insert(table, records)

    def delete(self, keys: list[str]) -> None:
        with self._transaction("IMMEDIATE") as table:
            self._remove(table, keys)

    def top(self, query: Query, count: int) -> list[tuple[str, float]]:
        def expression(phrase: Phrase) -> str:
            column, tokens = lookup(phrase)
            columns = " ".join(f"{column}{field}" for field in range(len(query.weights)))
            return f"{{{columns}}} : {fts5.quoted(tokens)}"

        needed = [f"labels : ({' OR '.join(labels)})" for labels in query.labels]
        weights = [0.0, *(weight for weight in query.weights for _ in COLUMNS)]
        with self._transaction() as table:
            sql, parameters = fts5.Syntax(expression).select(table, query.search, needed, weights)
            sql = f"""SELECT key, score FROM ({sql} LIMIT :count) JOIN {table}_documents USING (id)
                ORDER BY score DESC, id"""
            return self._db.execute(sql, {**parameters, "count": count}).fetchall()

    def sources(self, keys: list[str]) -> dict[str, str]:
        with self._transaction() as table:
            return dict(self._by_key(table, "key, source", keys))

    def count(self) -> int:
        with self._transaction() as table:
            return int(self._db.execute(f"SELECT count(*) FROM {table}_documents").fetchone()[0])

    def close(self) -> None:
        if "_db" in vars(self):
            self._db.close()

    def _live(self) -> tuple[str | None, str | None]:
        sql = "SELECT generation, layout FROM irseg_indexes WHERE name = ?"
        return self._db.execute(sql, [self._name]).fetchone() or (None, None)

    @contextmanager
    def _transaction(self, kind: str = "DEFERRED") -> Iterator[str]:
        """Yield the generation, which cannot change inside."""
        # SQLite would go on writing to a file that has been deleted.
        if kind == "IMMEDIATE" and not (self._is_in_memory or self._path.exists()):
            raise sqlite3.OperationalError("the file has been removed")
        self._db.execute(f"BEGIN {kind}")
        with self._db:
            if self._live()[0] != self._generation:
                raise ReplacedError
            yield self._generation or ""

    def _by_key(self, table: str, columns: str, keys: list[str]) -> sqlite3.Cursor:
        sql = (
            f"SELECT {columns} FROM {table}_documents WHERE key IN (SELECT value FROM json_each(?))"
        )
        return self._db.execute(sql, [json.dumps(keys)])

    def _remove(self, table: str, keys: list[str]) -> None:
        rows = sorted(self._by_key(table, "id", keys))
        self._db.executemany(f"DELETE FROM {table} WHERE rowid = ?", rows)
        self._db.executemany(f"DELETE FROM {table}_documents WHERE id = ?", rows)

    def _insert(self, table: str, records: list[Record]) -> None:
        (first,) = self._db.execute(
            f"SELECT ifnull(max(id), 0) + 1 FROM {table}_documents"
        ).fetchone()
        numbered = list(enumerate(records, first))
        self._db.executemany(
            f"INSERT INTO {table}_documents VALUES (?, ?, ?)",
            [(number, record.key, record.source) for number, record in numbered],
        )
        names = [f"{c}{field}" for field in range(len(records[0].fields)) for c in COLUMNS]
        places, in_order = ", ?" * len(names), itemgetter(*COLUMNS)
        self._db.executemany(
            f"INSERT INTO {table} (rowid, labels, {', '.join(names)}) VALUES (?, ?{places})",
            [
                [number, " ".join(record.labels), *chain(*map(in_order, record.fields))]
                for number, record in numbered
            ],
        )
