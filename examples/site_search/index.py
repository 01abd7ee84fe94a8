"""Index a folder and search it. Nothing here prints or reads arguments."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Literal, NamedTuple

from examples.site_search.titles import is_html, title_of
from irseg_client import Client, InvalidRequestError
from irseg_client.engines import Search, all_words, any_word, exact_phrase, fts5
from irseg_protocol import MAX_REQUEST_BYTES

Mode = Literal["all", "any", "phrase"]

SUFFIXES = (".htm", ".html", ".md", ".txt")

# Marks a database as ours, so that indexing never replaces another program's tables.
APPLICATION_ID = int.from_bytes(b"irsg")

_RESET = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
DROP TABLE IF EXISTS pages;
DROP TABLE IF EXISTS terms;
DROP TABLE IF EXISTS analyzer;
CREATE TABLE pages (id INTEGER PRIMARY KEY, path TEXT, title TEXT, text TEXT);
CREATE VIRTUAL TABLE terms USING fts5({fts5.COLUMNS}, content = '');
CREATE TABLE analyzer (fingerprint TEXT);
"""


class SiteError(Exception):
    """The folder or the index cannot be used."""


class Report(NamedTuple):
    indexed: int
    skipped: dict[Path, str]  # The reason for each.


class Hit(NamedTuple):
    path: str
    title: str
    text: str
    score: float


class SiteIndex:
    """The index in the file `database`, whose terms come from the daemon behind `client`."""

    def __init__(self, database: Path, client: Client) -> None:
        self._database = database
        self._client = client

    def rebuild(self, folder: Path) -> Report:
        """Replace the index with the pages under `folder`. A failure leaves the old one whole."""
        paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() in SUFFIXES and p.is_file())
        if not paths:
            raise SiteError(f"{folder} is not a folder with {' or '.join(SUFFIXES)} files")
        fingerprint = self._fingerprint()
        skipped = {}
        with closing(sqlite3.connect(self._database)) as db, db:
            if db.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._check_is_ours(db)
            db.executescript(_RESET)
            db.execute("INSERT INTO analyzer VALUES (?)", (fingerprint,))
            for path in paths:
                try:
                    self._add(db, path.relative_to(folder).as_posix(), _read(path))
                except UnicodeError:
                    skipped[path] = "it is not UTF-8; convert it with iconv"
                except (SiteError, InvalidRequestError) as error:
                    skipped[path] = str(error)
        return Report(len(paths) - len(skipped), skipped)

    def search(self, query: str, mode: Mode = "all", limit: int = 10) -> list[Hit]:
        """Return the best pages that hold all the query's words, any of them, or the phrase."""
        with closing(self._open()) as db:
            self._check_is_ours(db)
            if db.execute("SELECT fingerprint FROM analyzer").fetchone() != (self._fingerprint(),):
                raise SiteError("the daemon's model or dictionaries have changed; index again")
            sql, parameters = fts5.select("terms", self._plan(query, mode))
            rows = db.execute(
                f"SELECT path, title, text, score FROM ({sql} LIMIT :limit) JOIN pages USING (id) "
                "ORDER BY score DESC, id",
                {**parameters, "limit": limit},
            )
            return [Hit(*row) for row in rows]

    def page(self, path: str) -> str | None:
        """Return the text of a page as it was indexed."""
        with closing(self._open()) as db:
            row = db.execute("SELECT text FROM pages WHERE path = ?", (path,)).fetchone()
        return row[0] if row else None

    def _open(self) -> sqlite3.Connection:
        if not self._database.is_file():
            raise SiteError(f"there is no index at {self._database}; index a folder first")
        return sqlite3.connect(self._database)

    def _add(self, db: sqlite3.Connection, path: str, text: str) -> None:
        row = fts5.row(self._client.analyze(text, html=is_html(path)))
        title = title_of(path, text)
        page = db.execute("INSERT INTO pages VALUES (NULL, ?, ?, ?)", (path, title, text))
        db.execute(
            "INSERT INTO terms (rowid, parts, words) VALUES (?, ?, ?)", (page.lastrowid, *row)
        )

    def _plan(self, query: str, mode: Mode) -> Search:
        expansion = self._client.expand(query)
        if mode == "phrase":
            return exact_phrase(self._client.analyze(query), expansion)
        return all_words(expansion) if mode == "all" else any_word(expansion)

    def _fingerprint(self) -> str:
        """Name what the terms depend on. Synonyms change only queries."""
        daemon = self._client.initialize()
        prints = daemon["fingerprints"]
        return json.dumps([daemon["version"], prints["model"], prints["user_dicts"]])

    def _check_is_ours(self, db: sqlite3.Connection) -> None:
        if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise SiteError(f"{self._database} is not a site search index")


def _read(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_REQUEST_BYTES:
            raise SiteError(f"it is over {MAX_REQUEST_BYTES >> 20} MiB")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise SiteError(error.strerror) from None
