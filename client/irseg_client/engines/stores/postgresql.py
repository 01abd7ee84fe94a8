"""An index in PostgreSQL: a row in `irseg_indexes`, and a mapped table for each generation."""

import os
import secrets
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from typing import Any, Self

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.errors import InsufficientPrivilege, LockNotAvailable, UndefinedTable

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
from irseg_protocol.dialects import postgresql, postings
from irseg_protocol.tokens import COLUMNS

_CONNECT_SECONDS = "10"
_COPY_CHARACTERS = 4_000_000  # One COPY ends here, or with its block of rows.
_BATCH = 200  # of sources, in a rebuild
_DROP_ATTEMPTS, _DROP_PAUSE_SECONDS = 20, 0.05  # while the last searches of old tables end
# Every statement here has an index to use, also before the planner has statistics to tell it so.
_SETTINGS = """
    SET jit = off; SET enable_seqscan = off; SET enable_bitmapscan = off; SET work_mem = '64MB';
    SET default_transaction_isolation = 'read committed'
"""
# A name is made in the path's first schema, but would be sought along all of it.
_ONE_SCHEMA = "SELECT set_config('search_path', coalesce(quote_ident(current_schema()), ''), false)"
_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended(current_schema() || ' irseg ' || %s, 0))"
_CATALOG = """
    CREATE TABLE IF NOT EXISTS irseg_indexes (name text PRIMARY KEY, generation text, layout text)
"""
# Rows are read often, so they stay uncompressed as long as they fit a page.
_TABLE = """
    CREATE TABLE {} (key text COLLATE "C" PRIMARY KEY, source text, labels text[]{})
    WITH (toast_tuple_target = 8160)
"""
# The statements that give a new table the owner of an old one, and the same privileges.
_SAME_ACCESS = """
    WITH tables AS (SELECT * FROM pg_class WHERE oid IN (%(old)s::regclass, %(new)s::regclass)),
    privileges AS (
        SELECT oid = %(old)s::regclass AS is_old, columns, privilege_type, is_grantable,
            CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END AS role
        FROM tables, LATERAL (
            SELECT '' AS columns, coalesce(relacl, acldefault('r', relowner)) AS acl
            UNION ALL SELECT format('(%%I)', attname), attacl FROM pg_attribute WHERE attrelid = oid
                AND attname IN (SELECT attname FROM pg_attribute WHERE attrelid = %(new)s::regclass)
        ) lists, aclexplode(acl)
    )
    SELECT 1, format('REVOKE ALL ON %%s FROM %%s', %(new)s::regclass, role)
    FROM privileges WHERE NOT is_old
    UNION SELECT 2, format('ALTER TABLE %%s OWNER TO %%s', %(new)s::regclass, relowner::regrole)
    FROM tables WHERE oid = %(old)s::regclass
    UNION SELECT 3, format('GRANT %%s %%s ON %%s TO %%s %%s', privilege_type, columns,
        %(new)s::regclass, role, CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END)
    FROM privileges WHERE is_old ORDER BY 1
"""
_OWNER = "SELECT relowner::regrole::text FROM pg_class WHERE oid = %s::regclass"
# A backup holds the old tables. Searches would queue behind a DROP that waited for it.
_DROP = """
    LOCK {0}_totals, {0}_postings, {0} NOWAIT;
    DROP TABLE {0}_totals, {0}_postings, {0}; DROP FUNCTION {0}_post;
    DELETE FROM irseg_indexes WHERE generation = '{0}'
"""
# A generation that waits to be dropped has a row with no layout, under a name that no index has.
_RETIRE = "INSERT INTO irseg_indexes VALUES ('retired ' || %(old)s, %(old)s, NULL)"
_RETIRED = "SELECT generation FROM irseg_indexes WHERE layout IS NULL"
# Gives no row once the generation is replaced, and one of nulls if the query itself has none.
_IF_LIVE = """
    SELECT found.* FROM irseg_indexes LEFT JOIN ({}) found ON true
    WHERE name = %(index)s AND generation = %(generation)s
"""
_HOLDERS = """
    SELECT '', max(documents) FROM {0}_totals UNION ALL
    SELECT lookup, sum((SELECT coalesce(sum(holders), 0) FROM {0}_postings p
        WHERE p.source = w.source AND p.term = w.term))::bigint
    FROM unnest(%(lookups)s::text[], %(sources)s::int[], %(terms)s::text[]) w(lookup, source, term)
    GROUP BY lookup
"""
_SWITCH = """
    INSERT INTO irseg_indexes VALUES (%s, %s, %s)
    ON CONFLICT (name) DO UPDATE SET generation = excluded.generation, layout = excluded.layout
"""


class PostgresqlStore:
    failures: tuple[type[Exception], ...] = (psycopg.Error,)
    batch_characters = 1  # It makes blocks of its own.

    def __init__(self, url: str, name: str) -> None:
        self._url, self._name = url, name
        self._generation: str | None = None
        self._connection: psycopg.Connection[Any] | None = None
        self._is_writing = False

    def sibling(self) -> Self:
        return type(self)(self._url, self._name)

    def open(self) -> str | None:
        self._generation, layout = self._live()
        return layout

    def build(self, layout: str, shape: Shape, convert: Convert) -> None:
        new, old = f"irseg_{secrets.token_hex(8)}", self._generation
        if old is None:
            with self._turn("") as db:  # IF NOT EXISTS alone fails in a race.
                db.execute(_CATALOG)
        with self._writing() as db:
            numbers, facets = shape.value_names()
            values = [*(f", {x} float8" for x in numbers), *(f", {x} text" for x in facets)]
            db.execute(_TABLE.format(new, "".join(values)))
            db.execute(postings.mapping(new, shape.fields))
            for name, way in product(numbers, ("ASC", "DESC")):
                db.execute(f"CREATE INDEX ON {new} ({name} {way} NULLS LAST, irseg_row)")
            if old:
                with db.cursor("irseg_sources") as rows:
                    rows.itersize = _BATCH
                    rows.execute(f"SELECT source FROM {old} ORDER BY irseg_row")
                    _load(db, new, convert(source for (source,) in rows))
                _copy_access(db, old, new)
                db.execute(_RETIRE, {"old": old})
            db.execute(_SWITCH, [self._name, new, layout])
        self._clear_up()

    def drop(self) -> None:
        with self._writing() as db:
            db.execute(_RETIRE, {"old": self._table})
            db.execute("DELETE FROM irseg_indexes WHERE name = %s", [self._name])
        self._clear_up()

    def write(self, batches: Iterable[list[Record]]) -> None:
        with self._writing() as db:
            _load(db, self._table, batches)
        self._drop_retired()

    def delete(self, keys: list[str]) -> None:
        with self._writing() as db:
            _remove(db, self._table, keys)

    def holders(self, query: Query, lookups: list[str]) -> tuple[int, dict[str, int]]:
        wanted = [
            (lookup, field * len(COLUMNS) + COLUMNS.index(column), token)
            for lookup in lookups
            for column, _, token in [lookup.partition(":")]
            for field in query.fields
        ]
        names = "lookups", "sources", "terms"
        arrays = dict(zip(names, map(list, zip(*wanted, strict=True)), strict=True))
        counts = dict(self._read(_HOLDERS.format(self._table), arrays))
        return counts.pop(""), counts

    def top(self, query: Query, count: int) -> list[tuple[str, float, str | None]]:
        sql, parameters = self._select(query, "key", count)
        return self._read(f"SELECT *, NULL FROM ({sql}) best", parameters)

    def ordered(self, query: Query, order: Order | None, count: int) -> list[str]:
        by = f"n{order.number} {'DESC' * order.is_descending} NULLS LAST, " if order else ""
        rows, parameters = self._matches(query)
        sql = f"SELECT key FROM {rows} ORDER BY {by}irseg_row LIMIT {count:d}"
        return [key for (key,) in self._read(sql, parameters)]

    def tally(self, query: Query, facets: Sequence[int]) -> tuple[int, list[Counter[str]]]:
        (rows, parameters), columns = self._matches(query), "".join(f", v{n}" for n in facets)
        sql = f"SELECT count(*){columns} FROM {rows} GROUP BY (){columns}"
        return tallied(self._read(sql, parameters), len(facets))

    def sources(self, keys: list[str]) -> dict[str, str]:
        sql = f"SELECT key, source FROM {self._table} WHERE key = ANY(%(keys)s)"
        return dict(self._read(sql, {"keys": keys}))

    def count(self) -> int:
        return int(self._read(f"SELECT count(*) FROM {self._table}", {})[0][0])

    def close(self) -> None:
        if self._connection:
            self._connection.close()

    @property
    def _table(self) -> str:
        if self._generation is None:
            raise ReplacedError
        return self._generation

    def _select(self, query: Query, column: str, limit: int | None) -> tuple[str, dict[str, Any]]:
        assert query.plan
        where, parameters = _where(query)
        rest = query.weights, column, where, query.holders
        return postgresql.select(self._table, query.plan, limit, *rest), parameters

    def _matches(self, query: Query) -> tuple[str, dict[str, Any]]:
        """What follows FROM, and its parameters."""
        if query.plan:
            sql, parameters = self._select(query, "irseg_row", None)
            # The OFFSET keeps the planner from reading the whole table in some other order.
            row = f"SELECT * FROM {self._table} WHERE irseg_row = matches.found OFFSET 0"
            return f"({sql}) matches(found), LATERAL ({row}) d", parameters
        where, parameters = _where(query)
        return f"{self._table} WHERE {where}", parameters

    def _clear_up(self) -> None:
        for _ in range(_DROP_ATTEMPTS):
            if self._drop_retired():
                break
            time.sleep(_DROP_PAUSE_SECONDS)

    def _live(self) -> tuple[str | None, str | None]:
        sql = "SELECT generation, layout FROM irseg_indexes WHERE name = %s"
        try:
            return self._execute(sql, [self._name]).fetchone() or (None, None)
        except UndefinedTable:  # The schema has no index yet.
            return None, None

    def _read(self, sql: str, parameters: dict[str, Any]) -> list[Any]:
        live = {"index": self._name, "generation": self._generation}
        with suppress(UndefinedTable):
            if rows := self._execute(_IF_LIVE.format(sql), parameters | live).fetchall():
                return [row for row in rows if row[0] is not None]
        raise ReplacedError

    def _drop_retired(self) -> bool:
        """Return whether none is still in use. Only an owner may drop one."""
        is_done = True
        for (generation,) in self._execute(_RETIRED).fetchall():
            try:
                with suppress(InsufficientPrivilege, UndefinedTable):
                    self._execute(_DROP.format(generation))
            except LockNotAvailable:
                is_done = False
        return is_done

    def _execute(self, sql: str, parameters: Any = None) -> psycopg.Cursor[Any]:
        """Run a statement that can be repeated, on a new connection if the last one was lost."""
        if self._connection:
            try:
                return self._connection.execute(sql, parameters)
            except psycopg.OperationalError:
                if not self._connection.closed or self._is_writing:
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


def _where(query: Query) -> tuple[str, dict[str, Any]]:
    tests, parameters = [], dict[str, Any]()
    for n, labels in enumerate(query.labels):
        tests.append(f"labels && %(labels{n})s::text[]")
        parameters[f"labels{n}"] = list(labels)
    for n, (number, low, high) in enumerate(query.ranges):
        tests.append(f"n{number} BETWEEN %(low{n})s AND %(high{n})s")
        parameters |= {f"low{n}": low, f"high{n}": high}
    if query.keys is not None:
        tests.append("key = ANY(%(keys)s)")
        parameters["keys"] = query.keys
    return " AND ".join(tests) or "true", parameters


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
        db.execute(f"{_SETTINGS}; {_ONE_SCHEMA}")
    except BaseException:
        db.close()
        raise
    return db


def _copy_access(db: psycopg.Connection[Any], old: str, new: str) -> None:
    for suffix in "", "_postings", "_totals":
        for _, statement in db.execute(_SAME_ACCESS, {"old": old + suffix, "new": new + suffix}):
            db.execute(statement)
    ((owner,),) = db.execute(_OWNER, [old])
    db.execute(f"ALTER FUNCTION {new}_post OWNER TO {owner}")


def _remove(db: psycopg.Connection[Any], table: str, keys: list[str]) -> None:
    db.execute(f"DELETE FROM {table} WHERE key = ANY(%b)", [keys])


def _load(db: psycopg.Connection[Any], table: str, batches: Iterable[list[Record]]) -> None:
    """The server makes the postings of one block while the next is analyzed."""
    ((first,),) = db.execute(f"SELECT coalesce(max(irseg_row) + 1, 0) FROM {table}")
    overlapped(lambda block: _copy(db, table, *block), _blocks(first, batches))


def _blocks(first: int, batches: Iterable[list[Record]]) -> Iterator[tuple[int, list[Record]]]:
    """Records with distinct keys, and the first one's row. Postings are best written once."""
    block: dict[str, Record] = {}
    size = 0
    for batch in batches:
        for record in batch:
            block[record.key] = record
            size += len(record.source)
            if (first + len(block)) % postings.BLOCK_ROWS == 0 or size >= _COPY_CHARACTERS:
                yield first, list(block.values())
                first, block, size = first + len(block), {}, 0
    if block:
        yield first, list(block.values())


def _copy(db: psycopg.Connection[Any], table: str, first: int, records: list[Record]) -> None:
    _remove(db, table, [record.key for record in records])
    (numbers, facets), texts = (
        Shape.of(records[0]).value_names(),
        postings.columns(len(records[0].fields)),
    )
    names = ", ".join([*numbers, *facets, *texts])
    with db.cursor().copy(
        f"COPY {table} (irseg_row, key, source, labels, {names}) FROM STDIN BINARY"
    ) as copy:
        kinds = ["float8"] * len(numbers) + ["text"] * len(facets + texts)
        copy.set_types(["bigint", "text", "text", "text[]", *kinds])
        for row, each in enumerate(records, first):
            tokens = [text for f in each.fields for text in (f["parts"], f["words"], f["sounds"])]
            values = *each.numbers, *map("\n".join, each.facets)
            copy.write_row([row, each.key, each.source, each.labels, *values, *tokens])
