"""Index a folder and search it. Nothing here prints or reads arguments."""

import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, NamedTuple

from examples.site_search.titles import is_html, title_of
from irseg_client import Client
from irseg_client.engines import Found, Index, StaleIndexError
from irseg_client.engines.records import MAX_ID

Mode = Literal["all", "close", "any", "phrase"]

SUFFIXES = (".htm", ".html", ".md", ".txt")
# A page's name is in the navigation of every other page, so its title must count for more.
FIELDS = {"title": 5, "html": 1, "text": 1}
MAX_PAGE = 4_000_000  # characters of JSON, which `Index` takes with room to spare

# Marks a database as ours, so that indexing never replaces another program's.
APPLICATION_ID = int.from_bytes(b"irsg")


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

    def rebuild(self, folder: Path) -> Report:
        """Replace the index with the pages under `folder`. A failure leaves the old one whole."""
        paths = sorted(p for p in folder.rglob("*") if p.suffix.lower() in SUFFIXES and p.is_file())
        if not paths:
            raise SiteError(f"{folder} is not a folder with {' or '.join(SUFFIXES)} files")
        with (
            closing(sqlite3.connect(self._database)) as live,
            TemporaryDirectory(dir=self._database.parent) as scratch,
            closing(sqlite3.connect(draft := Path(scratch, "draft.db"))) as db,
        ):
            if live.execute("SELECT 1 FROM sqlite_master").fetchone():
                self._check_is_ours(live)
            db.executescript(f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1")
            skipped: dict[Path, str] = {}
            with self._index(draft) as index:
                index.add(_documents(folder, paths, skipped))
            db.backup(live)  # One transaction, so a running server sees the old or the new.
        return Report(len(paths) - len(skipped), skipped)

    def search(self, query: str, mode: Mode = "all", limit: int = 10, **options: Any) -> Found:
        """Find pages with the query's words, or with its phrase. `options` are `Index.search`'s."""
        if mode == "phrase":
            # A quote inside would end the phrase, and any punctuation matches any other.
            query = '"' + re.sub('["＂]', ",", query) + '"'
        loosest = "all" if mode == "phrase" else mode
        with self._open() as index:
            try:
                return index.search(query, limit, loosest=loosest, documents=True, **options)
            except StaleIndexError:
                raise SiteError("the index is of another version; index again") from None

    def page(self, path: str) -> str | None:
        """Return the text of a page as it was indexed."""
        with self._open() as index:
            found = index.get([path]) if len(json.dumps(path)) <= MAX_ID else []
        return str(found[0].get("html", found[0].get("text"))) if found else None

    def _index(self, database: Path) -> Index:
        url = database.resolve().as_uri().replace("file", "sqlite", 1)
        return Index(url, self._client, fields=FIELDS, html=["html"], facets=["section"])

    def _open(self) -> Index:
        if not self._database.is_file() or not self._database.stat().st_size:
            raise SiteError(f"there is no index at {self._database}; index a folder first")
        with closing(sqlite3.connect(self._database)) as db:
            self._check_is_ours(db)
            if db.execute("PRAGMA user_version").fetchone() != (1,):
                raise SiteError(f"{self._database} is in another format; index again")
        return self._index(self._database)

    def _check_is_ours(self, db: sqlite3.Connection) -> None:
        if db.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise SiteError(f"{self._database} is not a site search index")


def _documents(
    folder: Path, paths: list[Path], skipped: dict[Path, str]
) -> Iterator[dict[str, str | None]]:
    for path in paths:
        name = path.relative_to(folder).as_posix()
        try:
            with path.open(encoding="utf-8-sig") as file:
                text = file.read(MAX_PAGE)
            name.encode()
        except UnicodeError:
            skipped[path] = "it is not UTF-8; convert it with iconv"
        except OSError as error:
            skipped[path] = str(error.strerror)
        else:
            if (
                len(json.dumps(name)) <= MAX_ID
                and len(json.dumps(text, ensure_ascii=False)) <= MAX_PAGE
            ):
                yield {
                    "id": name,
                    "title": title_of(name, text),
                    "section": name.partition("/")[0] if "/" in name else None,
                    "html" if is_html(name) else "text": text,
                }
            else:
                skipped[path] = f"it has over {MAX_PAGE:,} characters as JSON, or too long a path"
