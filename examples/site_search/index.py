"""Index a folder and search it. Nothing here prints or reads arguments."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

from examples.site_search.titles import is_html, title_of
from irseg_client import Client
from irseg_client.engines import Hit, Index, StaleIndexError

Mode = Literal["all", "any", "phrase"]

SUFFIXES = (".htm", ".html", ".md", ".txt")
# A page's name is in the navigation of every other page, so its title must count for more.
FIELDS = {"title": 5, "html": 1, "text": 1}
MAX_PAGE = 4_000_000  # characters of JSON, which `Index` takes with room to spare

# Marks a database as ours, so that indexing never touches another program's tables.
APPLICATION_ID = int.from_bytes(b"irsg")

# `files` tells which pages have gone, and serves the others.
_START = f"""
PRAGMA application_id = {APPLICATION_ID};
CREATE TABLE IF NOT EXISTS files (id INTEGER PRIMARY KEY, path TEXT UNIQUE, text TEXT);
"""
_KEEP = (
    "INSERT INTO files VALUES (NULL, ?, ?) ON CONFLICT (path) DO UPDATE SET text = excluded.text"
)
# Version 0 is unfinished, or has these tables in place of an `Index`.
_FINISH = """
DROP TABLE IF EXISTS pages; DROP TABLE IF EXISTS terms; DROP TABLE IF EXISTS analyzer;
PRAGMA user_version = 1;
"""


class SiteError(Exception):
    """The folder or the index cannot be used."""


class Report(NamedTuple):
    indexed: int
    skipped: dict[Path, str]  # The reason for each.


class SiteIndex:
    """The index in the file `database`, whose terms come from the daemon behind `client`."""

    def __init__(self, database: Path, client: Client) -> None:
        self._database = database
        self._client = client

    def update(self, folder: Path) -> Report:
        """Make the index hold just the pages under `folder`. A failure loses no page."""
        paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() in SUFFIXES and p.is_file())
        if not paths:
            raise SiteError(f"{folder} is not a folder with {' or '.join(SUFFIXES)} files")
        with closing(sqlite3.connect(self._database)) as db:
            if db.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._check_is_ours(db)
            db.executescript(_START)
            with self._index() as index:
                try:
                    index.search("")
                except StaleIndexError:
                    index.rebuild()
                kept, skipped = _copy_files(db, folder, paths)
                rows = db.execute("SELECT id, path, text FROM files")
                index.add(_document(*row) for row in rows if row[1] in kept)
                gone = [
                    n for n, path in db.execute("SELECT id, path FROM files") if path not in kept
                ]
                index.delete(gone)
            with db:
                db.executemany("DELETE FROM files WHERE id = ?", zip(gone))
            db.executescript(_FINISH)
        return Report(len(kept), skipped)

    def search(
        self, query: str, mode: Mode = "all", limit: int = 10, snippets: int = 0
    ) -> list[Hit]:
        """Return the best pages that hold all the query's words, any of them, or the phrase."""
        if mode == "phrase":
            # A quote inside would end the phrase, and any punctuation matches any other.
            query = '"' + re.sub('["＂]', ",", query) + '"'
        self._check_is_ready()
        with self._index() as index:
            loosest: Literal["all", "any"] = "any" if mode == "any" else "all"
            try:
                found = index.search(
                    query, limit, snippets=snippets, loosest=loosest, documents=True
                )
            except StaleIndexError:
                raise SiteError("the model or dictionaries have changed; index again") from None
        return found["hits"]

    def page(self, path: str) -> str | None:
        """Return the text of a page as it was indexed."""
        self._check_is_ready()
        with closing(sqlite3.connect(self._database)) as db:
            row = db.execute("SELECT text FROM files WHERE path = ?", (path,)).fetchone()
        return row[0] if row else None

    def _index(self) -> Index:
        url = self._database.resolve().as_uri().replace("file", "sqlite", 1)
        return Index(url, self._client, fields=FIELDS, html=["html"])

    def _check_is_ready(self) -> None:
        if not self._database.is_file():
            raise SiteError(f"there is no index at {self._database}; index a folder first")
        with closing(sqlite3.connect(self._database)) as db:
            self._check_is_ours(db)
            if db.execute("PRAGMA user_version").fetchone() == (0,):
                raise SiteError(f"{self._database} is unfinished or in an old format; index again")

    def _check_is_ours(self, db: sqlite3.Connection) -> None:
        if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise SiteError(f"{self._database} is not a site search index")


def _document(number: int, path: str, text: str) -> dict[str, str | int]:
    body = "html" if is_html(path) else "text"
    return {"id": number, "path": path, "title": title_of(path, text), body: text}


def _copy_files(
    db: sqlite3.Connection, folder: Path, paths: list[Path]
) -> tuple[set[str], dict[Path, str]]:
    """Return the names of those that were copied, and why each of the others was not."""
    kept, skipped = set(), {}
    with db:
        for path in paths:
            name = path.relative_to(folder).as_posix()
            try:
                with path.open(encoding="utf-8-sig") as file:
                    text = file.read(MAX_PAGE)
                if len(json.dumps(text, ensure_ascii=False)) > MAX_PAGE:
                    skipped[path] = f"it has over {MAX_PAGE:,} characters as JSON"
                    continue
                db.execute(_KEEP, (name, text))
                kept.add(name)
            except UnicodeError:
                skipped[path] = "it is not UTF-8; convert it with iconv"
            except OSError as error:
                skipped[path] = str(error.strerror)
    return kept, skipped
