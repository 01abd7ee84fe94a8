"""An index in an SQLite file: a row in `irseg_indexes`, and two tables for each generation."""

import copy
import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Self

from irseg_client.engines.store import Convert, Query, Record, ReplacedError
from irseg_client.engines.stores.database import CACHE_KIB, Database
from irseg_protocol.dialects import sqlite as dialect
from irseg_protocol.tokens import COLUMNS

_CATALOG = "CREATE TABLE IF NOT EXISTS irseg_indexes (name TEXT PRIMARY KEY, generation, layout)"


class SqliteStore:
    failures: tuple[type[Exception], ...] = (sqlite3.Error, OSError)
    batch_characters = 2_000_000  # Each is a transaction, and so a segment that FTS5 has to merge.

    def __init__(self, path: Path | None, name: str) -> None:
        self._database, self._name = Database(path), name
        self._generation: str | None = None

    def sibling(self) -> Self:
        other = copy.copy(self)
        if self._database.path:
            other._database = Database(self._database.path)
        return other

    def open(self) -> str | None:
        with self._database.transaction() as db:
            self._generation, layout = self._live(db)
        return layout

    def build(self, layout: str, fields: int, convert: Convert) -> None:
        new = f"irseg_{secrets.token_hex(8)}"
        with self._transaction("IMMEDIATE") as (db, old):
            run = db.execute
            run(_CATALOG)
            run(f"CREATE TABLE {new}_documents (id INTEGER PRIMARY KEY, key TEXT UNIQUE, source)")
            run(dialect.mapping(new, ["labels", *dialect.columns(fields)]))
            # By default FTS5 writes a segment for each megabyte, and spends its time merging them.
            run(f"INSERT INTO {new} ({new}, rank) VALUES ('hashsize', {CACHE_KIB * 1000})")
            if old:
                rows = run(f"SELECT source FROM {old}_documents ORDER BY id")
                for records in convert(source for (source,) in rows):
                    _insert(db, new, records)
                run(f"DROP TABLE {old}")
                run(f"DROP TABLE {old}_documents")
            run("REPLACE INTO irseg_indexes VALUES (?, ?, ?)", (self._name, new, layout))

    def write(self, batches: Iterable[list[Record]]) -> None:
        for records in batches:
            with self._transaction("IMMEDIATE") as (db, table):
                _remove(db, table, [record.key for record in records])
                _insert(db, table, records)

    def delete(self, keys: list[str]) -> None:
        with self._transaction("IMMEDIATE") as (db, table):
            _remove(db, table, keys)

    def top(self, query: Query, count: int) -> list[tuple[str, float]]:
        needed = [f"labels : ({' OR '.join(labels)})" for labels in query.labels]
        with self._transaction() as (db, table):
            sql, parameters = dialect.Table(query.weights, 1).select(table, query.plan, needed)
            sql = f"""SELECT key, score FROM ({sql} LIMIT :count) JOIN {table}_documents USING (id)
                ORDER BY score DESC, id"""
            return db.execute(sql, {**parameters, "count": count}).fetchall()

    def sources(self, keys: list[str]) -> dict[str, str]:
        with self._transaction() as (db, table):
            return dict(_by_key(db, table, "key, source", keys))

    def count(self) -> int:
        with self._transaction() as (db, table):
            return int(db.execute(f"SELECT count(*) FROM {table}_documents").fetchone()[0])

    def close(self) -> None:
        self._database.close()

    def _live(self, db: sqlite3.Connection) -> tuple[str | None, str | None]:
        sql = "SELECT generation, layout FROM irseg_indexes WHERE name = ?"
        try:
            return db.execute(sql, [self._name]).fetchone() or (None, None)
        except sqlite3.OperationalError:
            if db.execute("PRAGMA table_info(irseg_indexes)").fetchall():
                raise
            return None, None

    @contextmanager
    def _transaction(self, kind: str = "DEFERRED") -> Iterator[tuple[sqlite3.Connection, str]]:
        """Also yield the generation, which cannot change inside."""
        with self._database.transaction(kind) as db:
            if self._live(db)[0] != self._generation:
                raise ReplacedError
            yield db, self._generation or ""


def _by_key(db: sqlite3.Connection, table: str, columns: str, keys: list[str]) -> sqlite3.Cursor:
    sql = f"SELECT {columns} FROM {table}_documents WHERE key IN (SELECT value FROM json_each(?))"
    return db.execute(sql, [json.dumps(keys)])


def _remove(db: sqlite3.Connection, table: str, keys: list[str]) -> None:
    rows = sorted(_by_key(db, table, "id", keys))
    db.executemany(f"DELETE FROM {table} WHERE rowid = ?", rows)
    db.executemany(f"DELETE FROM {table}_documents WHERE id = ?", rows)


def _insert(db: sqlite3.Connection, table: str, records: list[Record]) -> None:
    (first,) = db.execute(f"SELECT ifnull(max(id), 0) + 1 FROM {table}_documents").fetchone()
    numbered = list(enumerate(records, first))
    db.executemany(
        f"INSERT INTO {table}_documents VALUES (?, ?, ?)",
        [(number, record.key, record.source) for number, record in numbered],
    )
    names = dialect.columns(len(records[0].fields))
    places, in_order = ", ?" * len(names), itemgetter(*COLUMNS)
    db.executemany(
        f"INSERT INTO {table} (rowid, labels, {', '.join(names)}) VALUES (?, ?{places})",
        [
            [number, " ".join(record.labels), *chain(*map(in_order, record.fields))]
            for number, record in numbered
        ],
    )
