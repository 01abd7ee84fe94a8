"""rjieba's search mode in an FTS5 table that also stores the text."""

import sqlite3
from collections.abc import Iterable, Mapping
from typing import Any

import rjieba

from irseg_client.engines.urls import local_path


class Baseline:
    def __init__(self, url: str) -> None:
        self._path = local_path(url).with_suffix(".baseline")
        self._db = sqlite3.connect(self._path)
        self._db.execute("CREATE VIRTUAL TABLE t USING fts5(id UNINDEXED, body UNINDEXED, words)")

    def add(self, documents: Iterable[Mapping[str, Any]]) -> None:
        rows = ((d["id"], d["body"], " ".join(rjieba.cut_for_search(d["body"]))) for d in documents)
        with self._db:
            self._db.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)

    def search(self, query: str) -> list[Any]:
        words = [f'"{word}"' for word in rjieba.cut_for_search(query) if word.isalnum()]
        sql = "SELECT id FROM t WHERE t MATCH ? ORDER BY rank LIMIT 10"
        return [found for (found,) in self._db.execute(sql, [" OR ".join(words) or '""'])]

    def close(self) -> None:
        self._db.close()
        self._path.unlink()


def size(url: str, _name: str) -> int:
    """Of the whole file, once its log has been written back."""
    return local_path(url).stat().st_size
