"""An index in a folder: one Tantivy index for each generation, and `live.json`, which names one."""

import json
import os
import secrets
import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import tantivy
from tantivy import Document, IndexWriter, Occur, SchemaBuilder, Searcher

from irseg_client.engines.searches import Phrase, lookup
from irseg_client.engines.store import Query, Record, ReplacedError
from irseg_client.engines.stores.paths import local_path
from irseg_client.engines.tantivy import any_of, combined, phrase_query
from irseg_protocol.tokens import COLUMNS, WORDS

_BATCH = 200
_MANY_TERMS = 5
_WAIT_SECONDS = 30  # for another writer
# Deleting costs more than adding, so keys are looked up first. Those that are not yet committed
# must be remembered, and a commit after this many keeps memory flat.
_UNCOMMITTED = 200_000


class TantivyError(Exception):
    """Stands for the `ValueError` that the library raises for everything."""


class TantivyStore:
    failures: tuple[type[Exception], ...] = (TantivyError, OSError)

    def __init__(self, url: str, name: str) -> None:
        self._folder = local_path(url) / name
        self._pointer = self._folder / "live.json"
        self._generation: str | None = None

    def open(self) -> str | None:
        if not (live := self._live()):
            self._generation = None
            return None
        if live["generation"] != self._generation:
            folder = self._folder / live["generation"]
            with _library():
                self._index = tantivy.Index.open(str(folder))
                self._index.config_reader("Manual")
            self._generation, self._schema = live["generation"], self._index.schema
            self._meta, self._seen = folder / "meta.json", b""
        return str(live["layout"])

    def build(self, layout: str, fields: int, convert: Callable[[list[str]], list[Record]]) -> None:
        generation = f"generation-{secrets.token_hex(8)}"
        with self._locked():
            for stale in self._folder.glob("generation-*"):  # of builds that were cut short
                if not self._generation and any(stale.glob("*.store")):
                    raise TantivyError(f"{stale} holds documents, but live.json is missing")
                if stale.name != self._generation:
                    shutil.rmtree(stale, ignore_errors=True)
            (self._folder / generation).mkdir()
            with _library():
                index = tantivy.Index(_schema(fields), str(self._folder / generation))
            with _writing(index) as writer:
                for sources in self._all_sources() if self._generation else ():
                    _add(writer, convert(sources))
            with (self._folder / "next.json").open("w") as draft:
                json.dump({"generation": generation, "layout": layout}, draft)
                draft.flush()
                os.fsync(draft.fileno())
            (self._folder / "next.json").replace(self._pointer)
            if self._generation:
                shutil.rmtree(self._folder / self._generation, ignore_errors=True)

    def write(self, batches: Iterable[list[Record]]) -> None:
        with self._locked(), _writing(self._index) as writer:
            uncommitted: set[str] = set()
            for records in batches:
                if len(uncommitted) >= _UNCOMMITTED:
                    with _library():
                        writer.commit()
                    uncommitted.clear()
                searcher, keys = self._searcher(), [record.key for record in records]
                has_documents = searcher.num_docs > 0
                for key in keys:
                    if key in uncommitted or (has_documents and searcher.doc_freq("key", key)):
                        writer.delete_documents_by_term("key", key)
                uncommitted.update(keys)
                _add(writer, records)

    def delete(self, keys: list[str]) -> None:
        with self._locked(), _writing(self._index) as writer:
            for key in keys:
                writer.delete_documents_by_term("key", key)

    def top(self, query: Query, count: int) -> list[tuple[str, float]]:
        searcher, schema = self._searcher(), self._schema

        def in_fields(phrase: Phrase) -> list[tuple[tantivy.Query, float]]:
            column, tokens = lookup(phrase)
            return [
                (phrase_query(schema, f"{column}{field}", tokens), weight)
                for field, weight in enumerate(query.weights)
            ]

        with _library():
            # Most questions have no strict match, and that is quicker to see without phrases.
            if len(certain := {*query.search.certain_terms()}) >= _MANY_TERMS:
                each = [(Occur.Must, any_of([(term,)], in_fields)) for term in certain]
                if not searcher.search(tantivy.Query.boolean_query(each), 1, False).hits:
                    return []
            needed = [tantivy.Query.term_set_query(schema, "labels", list(x)) for x in query.labels]
            hits = searcher.search(combined(query.search, in_fields, needed), count, False).hits
            return [(searcher.doc(address)["key"][0], score) for score, address in hits]

    def sources(self, keys: list[str]) -> dict[str, str]:
        searcher = self._searcher()
        with _library():
            wanted = tantivy.Query.term_set_query(self._schema, "key", list(keys))
            found = [
                searcher.doc(address) for _, address in searcher.search(wanted, len(keys)).hits
            ]
        return {each["key"][0]: each["source"][0].decode() for each in found}

    def count(self) -> int:
        return self._searcher().num_docs

    def close(self) -> None:
        vars(self).pop("_index", None)
        self._generation = None

    def _live(self) -> dict[str, str]:
        try:
            return dict(json.loads(self._pointer.read_bytes()))
        except FileNotFoundError:
            return {}
        except (ValueError, TypeError):
            raise TantivyError(f"{self._pointer} is damaged") from None

    def _searcher(self) -> Searcher:
        """One that sees the last commit, whoever made it."""
        try:
            with self._meta.open("rb", buffering=0) as file:
                meta = file.read()
        except FileNotFoundError:
            raise ReplacedError from None
        if meta != self._seen:
            with _library():
                self._index.reload()
            self._seen = meta
        return self._index.searcher()

    def _all_sources(self) -> Iterator[list[str]]:
        searcher = self._searcher()
        with _library():
            hits = searcher.search(tantivy.Query.all_query(), max(searcher.num_docs, 1)).hits
        for start in range(0, len(hits), _BATCH):
            documents = (searcher.doc(address) for _, address in hits[start : start + _BATCH])
            yield [each["source"][0].decode() for each in documents]

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Writers of all generations take turns. SQLite has a lock that waits, on every system."""
        self._folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self._folder / "lock", _WAIT_SECONDS)) as lock:
            try:
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.Error as error:
                raise TantivyError(f"another program is writing to the index: {error}") from None
            if self._live().get("generation") != self._generation:
                raise ReplacedError
            yield


def _schema(fields: int) -> tantivy.Schema:
    builder = SchemaBuilder()
    builder.add_text_field("key", stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("source", stored=True)
    builder.add_text_field("labels", tokenizer_name="whitespace", index_option="basic")
    for field in range(fields):
        for column in COLUMNS:
            detail = "freq" if column == WORDS else "position"
            builder.add_text_field(
                f"{column}{field}", tokenizer_name="whitespace", index_option=detail
            )
    return builder.build()


def _add(writer: IndexWriter, records: list[Record]) -> None:
    with _library():
        for key, source, fields, labels in records:
            document = Document()
            document.add_text("key", key)
            document.add_bytes("source", source.encode())
            if labels:
                document.add_text("labels", " ".join(labels))
            columns: Any
            for number, columns in enumerate(fields):
                for column, tokens in columns.items():
                    if tokens:
                        document.add_text(f"{column}{number}", tokens)
            writer.add_document(document)


@contextmanager
def _writing(index: tantivy.Index) -> Iterator[IndexWriter]:
    """Commit unless the block fails."""
    with _library():
        writer = index.writer()
    try:
        yield writer
        with _library():
            writer.commit()
    finally:
        with _library():
            writer.wait_merging_threads()


@contextmanager
def _library() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise TantivyError(error) from None
