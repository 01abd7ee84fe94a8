"""rjieba's search mode in PostgreSQL's own full-text search: a tsvector with a GIN index."""

import secrets
from collections.abc import Iterable, Mapping
from typing import Any

import psycopg
import rjieba


class Baseline:
    def __init__(self, url: str) -> None:
        self._table = f"baseline_{secrets.token_hex(8)}"
        self._db = psycopg.connect(url, autocommit=True)
        self._db.execute("SET jit = off; SET work_mem = '64MB'; SET maintenance_work_mem = '128MB'")
        self._db.execute(
            f"CREATE TABLE {self._table} (id text PRIMARY KEY, body text, terms tsvector)"
        )

    def add(self, documents: Iterable[Mapping[str, Any]]) -> None:
        """As PostgreSQL's manual advises for a bulk load: COPY, then the index, then ANALYZE."""
        run, table = self._db.execute, self._table
        with self._db.transaction():
            run("CREATE TEMPORARY TABLE incoming (id text, body text, cut text) ON COMMIT DROP")
            with self._db.cursor().copy("COPY incoming FROM STDIN") as copy:
                for document in documents:
                    body = document["body"]
                    copy.write_row([document["id"], body, " ".join(rjieba.cut_for_search(body))])
            run(f"INSERT INTO {table} SELECT id, body, to_tsvector('simple', cut) FROM incoming")
            run(f"CREATE INDEX IF NOT EXISTS {table}_terms ON {table} USING gin (terms)")
        run(f"ANALYZE {table}")

    def search(self, query: str) -> list[str]:
        words = [word for word in rjieba.cut_for_search(query) if word.isalnum()]
        sql = f"""SELECT id FROM {self._table}, to_tsquery('simple', %s) query
            WHERE terms @@ query ORDER BY ts_rank(terms, query) DESC LIMIT 10"""
        return [key for (key,) in self._db.execute(sql, [" | ".join(words)], prepare=False)]

    def close(self) -> None:
        self._db.execute(f"DROP TABLE {self._table}")
        self._db.close()


def size(url: str, name: str) -> int:
    """The bytes of the `Index` called `name`, with its postings and B-trees."""
    sql = """SELECT sum(pg_total_relation_size(generation || suffix))
        FROM irseg_indexes, unnest(ARRAY['', '_postings', '_totals']) suffix WHERE name = %s"""
    with psycopg.connect(url) as db:
        ((total,),) = db.execute(sql, [name])
    return int(total)
