"""An index in an SQLite file: a row in `irseg_indexes`, and two tables for each generation."""

import copy
import json
import secrets
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

from irseg_client.engines.store import (
    Convert,
    Order,
    Query,
    Record,
    ReplacedError,
    Shape,
    overlapped,
    tallied,
)
from irseg_client.engines.stores.database import CACHE_KIB, Database
from irseg_protocol.dialects import sqlite as dialect
from irseg_protocol.plans import MANY_DOCUMENTS
from irseg_protocol.tokens import COLUMNS

_CATALOG = "CREATE TABLE IF NOT EXISTS irseg_indexes (name TEXT PRIMARY KEY, generation, layout)"
_STRETCHES, _STRETCH = 3, 500  # rows
_EXTENT = """SELECT ifnull((SELECT min(id) FROM {0}_documents), 0),
    ifnull((SELECT max(id) FROM {0}_documents), 0)"""
_SAMPLED = """
    SELECT count(*) FROM json_each(:starts) s CROSS JOIN {0}_docsize d
    WHERE d.id BETWEEN s.value AND s.value + :more
    UNION ALL SELECT (
        SELECT count(*) FROM json_each(:starts) s CROSS JOIN {0}
        WHERE {0} MATCH t.value AND {0}.rowid BETWEEN s.value AND s.value + :more
    ) FROM json_each(:terms) t
"""


class SqliteStore:
    failures: tuple[type[Exception], ...] = (sqlite3.Error, OSError)
    batch_characters = 4_000_000  # Each is a transaction, and so a segment that FTS5 has to merge.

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

    def build(self, layout: str, shape: Shape, convert: Convert) -> None:
        new = f"irseg_{secrets.token_hex(8)}"
        with self._transaction("IMMEDIATE") as (db, old):
            run = db.execute
            run(_CATALOG)
            numbers, facets = shape.value_names()
            columns = ["id INTEGER PRIMARY KEY", "key TEXT UNIQUE", *numbers, *facets, "source"]
            run(f"CREATE TABLE {new}_documents ({', '.join(columns)})")
            for name in numbers:
                run(f"CREATE INDEX {new}_{name} ON {new}_documents ({name})")
            run(dialect.mapping(new, ["labels", *dialect.columns(shape.fields)]))
            # By default FTS5 writes a segment for each megabyte, and spends its time merging them.
            run(f"INSERT INTO {new} ({new}, rank) VALUES ('hashsize', {CACHE_KIB * 1000})")
            if old:
                rows = run(f"SELECT source FROM {old}_documents ORDER BY id")
                for records in convert(source for (source,) in rows):
                    _insert(db, new, records)
                _drop(db, old)
            run("REPLACE INTO irseg_indexes VALUES (?, ?, ?)", (self._name, new, layout))

    def write(self, batches: Iterable[list[Record]]) -> None:
        def send(records: list[Record]) -> None:
            with self._transaction("IMMEDIATE") as (db, table):
                _remove(db, table, [record.key for record in records])
                _insert(db, table, records)

        overlapped(send, batches)

    def delete(self, keys: list[str]) -> None:
        with self._transaction("IMMEDIATE") as (db, table):
            _remove(db, table, keys)

    def drop(self) -> None:
        with self._transaction("IMMEDIATE") as (db, table):
            _drop(db, table)
            db.execute("DELETE FROM irseg_indexes WHERE name = ?", [self._name])

    def holders(self, query: Query, lookups: list[str]) -> tuple[int, dict[str, int]]:
        """FTS5 counts a term only by reading it, so this counts within a few stretches of rows."""
        with self._transaction() as (db, table):
            first, last = db.execute(_EXTENT.format(table)).fetchone()
            if (span := last - first + 1) < MANY_DOCUMENTS:
                return 0, {}
            starts = [first + (span - _STRETCH) * n // (_STRETCHES - 1) for n in range(_STRETCHES)]
            terms = [f'"{lookup.partition(":")[2]}"' for lookup in lookups]
            sample = {
                "starts": json.dumps(starts),
                "more": _STRETCH - 1,
                "terms": json.dumps(terms),
            }
            rows, *counts = (x for (x,) in db.execute(_SAMPLED.format(table), sample))
        scale = span / (_STRETCHES * _STRETCH)
        return int(rows * scale), {x: int(n * scale) for x, n in zip(lookups, counts, strict=True)}

    def top(self, query: Query, count: int) -> list[tuple[str, float, str | None]]:
        with self._transaction() as (db, table):
            matches, parameters = _matches(table, query, count)
            sql = f"SELECT key, score, NULL FROM {matches} ORDER BY score DESC, id LIMIT {count:d}"
            return db.execute(sql, parameters).fetchall()

    def ordered(self, query: Query, order: Order | None, count: int) -> list[str]:
        by = f"n{order.number} {'DESC' * order.is_descending} NULLS LAST, id" if order else "id"
        with self._transaction() as (db, table):
            matches, parameters = _matches(table, query)
            sql = f"SELECT key FROM {matches} ORDER BY {by} LIMIT {count:d}"
            return [key for (key,) in db.execute(sql, parameters)]

    def tally(self, query: Query, facets: Sequence[int]) -> tuple[int, list[Counter[str]]]:
        with self._transaction() as (db, table):
            matches, parameters = _matches(table, query)
            columns = "".join(f", v{number}" for number in facets)
            sql = f"SELECT count(*){columns} FROM {matches} GROUP BY NULL{columns}"
            return tallied(db.execute(sql, parameters), len(facets))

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


def _matches(table: str, query: Query, best: int = -1) -> tuple[str, dict[str, Any]]:
    """What follows FROM, for at least the `best` matches, and its parameters."""
    labels = [f"labels : ({' OR '.join(each)})" for each in query.labels]
    tests, parameters, rows = [], dict[str, Any](), f"{table}_documents"
    for n, (number, low, high) in enumerate(query.ranges):
        tests.append(f"n{number} BETWEEN :low{n} AND :high{n}")
        parameters |= {f"low{n}": low, f"high{n}": high}
    if query.keys is not None:
        tests.append("key IN (SELECT value FROM json_each(:keys))")
        parameters["keys"] = json.dumps(query.keys)
    if query.plan:
        sql, own = dialect.Table(query.weights, 1).select(table, query.plan, labels)
        rows = f"({sql} LIMIT {-1 if tests else best:d}) CROSS JOIN {rows} USING (id)"
        parameters |= own
    elif labels:
        tests.append(f"id IN (SELECT rowid FROM {table} WHERE {table} MATCH :labels)")
        parameters["labels"] = " AND ".join(labels)
    return f"{rows} WHERE {' AND '.join(tests) or 1}", parameters


def _drop(db: sqlite3.Connection, table: str) -> None:
    db.execute(f"DROP TABLE {table}")
    db.execute(f"DROP TABLE {table}_documents")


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
    rows = [
        (number, each.key, *each.numbers, *map("\n".join, each.facets), each.source)
        for number, each in numbered
    ]
    db.executemany(f"INSERT INTO {table}_documents VALUES (?{', ?' * (len(rows[0]) - 1)})", rows)
    names = dialect.columns(len(records[0].fields))
    places, in_order = ", ?" * len(names), itemgetter(*COLUMNS)
    db.executemany(
        f"INSERT INTO {table} (rowid, labels, {', '.join(names)}) VALUES (?, ?{places})",
        [
            [number, " ".join(record.labels), *chain(*map(in_order, record.fields))]
            for number, record in numbered
        ],
    )
