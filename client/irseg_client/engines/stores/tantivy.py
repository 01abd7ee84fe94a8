"""An index in a folder: one Tantivy index for each generation, and `live.json`, which names one."""

import io
import json
import os
import re
import secrets
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, Self

import tantivy
from filelock import FileLock, Timeout
from tantivy import Document, FieldType, IndexWriter, Occur, SchemaBuilder, Searcher

from irseg_client.engines.store import (
    MAX_FACET_VALUES,
    Convert,
    Order,
    Query,
    Record,
    ReplacedError,
    Shape,
)
from irseg_client.engines.tantivy import any_of, combined, phrase_query
from irseg_protocol.plans import MANY_DOCUMENTS, certain_terms, split
from irseg_protocol.stages import RANKED_FOR_PREFIXES
from irseg_protocol.tokens import COLUMNS, WORDS

_GENERATION = re.compile("generation-[0-9a-f]{16}")
# The files of a segment, which start with its id, and Tantivy's drafts of its own lists.
_WRITTEN = re.compile(r"([0-9a-f]{32})(?:\.(\d+)\.del|\.[a-z.]+)|\.tmp\w{6}")
_MANY_TERMS = 5
_WAIT_SECONDS = 30  # for another writer
# Deleting costs more than adding, so keys are looked up first. Those that are not yet committed
# must be remembered, and a commit after this many keeps memory flat.
_UNCOMMITTED = 200_000


class TantivyError(Exception):
    """Stands for the `ValueError` that the library raises for everything."""


class TantivyStore:
    failures: tuple[type[Exception], ...] = (TantivyError, OSError)
    batch_characters = 1

    def __init__(self, parent: Path, name: str) -> None:
        self._folder = parent / name
        self._pointer = self._folder / "live.json"
        self._generation = ""  # if there is none
        self._seen: _Commit | None = None

    def sibling(self) -> Self:
        return type(self)(self._folder.parent, self._folder.name)

    def open(self) -> str | None:
        self._generation, layout = self._live()
        return layout

    def build(self, layout: str, shape: Shape, convert: Convert) -> None:
        new = self._folder / f"generation-{secrets.token_hex(8)}"
        with self._locked():
            new.mkdir()
            with _library():
                tantivy.Index(_schema(shape), str(new))
            with _writing(new) as writer:
                for records in convert(self._all_sources() if self._generation else ()):
                    _add(writer, records)
            with (new / "live.json").open("w") as draft:
                json.dump({"generation": new.name, "layout": layout}, draft)
                draft.flush()
                os.fsync(draft.fileno())
            (new / "live.json").replace(self._pointer)
            self._sweep()
        self.close()

    def write(self, batches: Iterable[list[Record]]) -> None:
        with self._locked(), _writing(self._folder / self._generation) as writer:
            uncommitted: set[str] = set()
            for records in batches:
                if len(uncommitted) >= _UNCOMMITTED:
                    with _library():
                        writer.commit()
                    uncommitted.clear()
                searcher, keys = self._commit().searcher, [record.key for record in records]
                has_documents = searcher.num_docs > 0
                for key in keys:
                    if key in uncommitted or (has_documents and searcher.doc_freq("key", key)):
                        writer.delete_documents_by_term("key", key)
                uncommitted.update(keys)
                _add(writer, records)

    def delete(self, keys: list[str]) -> None:
        with self._locked(), _writing(self._folder / self._generation) as writer:
            for key in keys:
                writer.delete_documents_by_term("key", key)

    def drop(self) -> None:
        with self._locked():
            self._pointer.unlink()
            shutil.rmtree(self._folder / self._generation, ignore_errors=True)
        self.close()
        with suppress(OSError):  # The user may keep files of their own there.
            (self._folder / "irseg.lock").unlink(missing_ok=True)
            self._folder.rmdir()

    def holders(self, query: Query, lookups: list[str]) -> tuple[int, dict[str, int]]:
        searcher, counts = self._commit().searcher, dict.fromkeys(lookups, 0)
        for lookup, field in product(
            lookups, query.fields if searcher.num_docs >= MANY_DOCUMENTS else ()
        ):
            column, _, token = lookup.partition(":")
            counts[lookup] += searcher.doc_freq(f"{column}{field}", token)
        return searcher.num_docs, counts

    def top(self, query: Query, count: int) -> list[tuple[str, float, str | None]]:
        commit = self._commit()
        with _library():
            hits = commit.searcher.search(_query(commit, query), count, False).hits
            found = [(commit.searcher.doc(address), score) for score, address in hits]
        return [
            (
                each["key"][0],
                score,
                each["source"][0].decode() if count <= RANKED_FOR_PREFIXES else None,
            )
            for each, score in found
        ]

    def ordered(self, query: Query, order: Order | None, count: int) -> list[str]:
        commit, name = self._commit(), order and f"n{order.number}"
        way = tantivy.Order.Desc if order and order.is_descending else tantivy.Order.Asc
        with _library():
            wanted = tantivy.Query.const_score_query(_query(commit, query), 1)
            hits = commit.searcher.search(wanted, count, False, name, order=way).hits
            return [commit.searcher.doc(address)["key"][0] for _, address in hits]

    def tally(self, query: Query, facets: Sequence[int]) -> tuple[int, list[Counter[str]]]:
        commit, sizes = (
            self._commit(),
            dict.fromkeys(["size", "segment_size"], MAX_FACET_VALUES + 1),
        )
        terms = {f"v{n}": {"terms": {"field": f"v{n}", **sizes}} for n in facets}
        with _library():
            wanted = _query(commit, query)
            result: Any = commit.searcher.search(wanted, 1)
            found = commit.searcher.aggregate(wanted, terms) if terms else {}
        buckets = (found[name]["buckets"] for name in terms)
        return result.count, [Counter({x["key"]: x["doc_count"] for x in each}) for each in buckets]

    def sources(self, keys: list[str]) -> dict[str, str]:
        _, searcher, schema = self._commit()
        with _library():
            wanted = tantivy.Query.term_set_query(schema, "key", list(keys))
            found = [
                searcher.doc(address) for _, address in searcher.search(wanted, len(keys)).hits
            ]
        return {each["key"][0]: each["source"][0].decode() for each in found}

    def count(self) -> int:
        return self._commit().searcher.num_docs

    def close(self) -> None:
        self._seen = None

    def _live(self) -> tuple[str, str | None]:
        try:
            with suppress(ValueError, TypeError, KeyError):
                live = json.loads(self._pointer.read_bytes())
                if _GENERATION.fullmatch(live["generation"]):
                    return live["generation"], live["layout"]
        except FileNotFoundError:
            return "", None
        raise TantivyError(f"{self._pointer} is damaged, or irseg did not make it")

    def _commit(self) -> "_Commit":
        """The last one, whoever made it."""
        folder = f"{self._folder}/{self._generation}"
        meta = _meta_of(folder)
        if meta and not (self._seen and self._seen.meta == meta):
            try:
                self._seen = _Commit(meta, *_opened(Path(folder)))
            except (TantivyError, OSError):
                # Its files are removed once another commit or a rebuild has replaced it.
                if _meta_of(folder) != meta or self._live()[0] != self._generation:
                    raise ReplacedError from None
                raise
        if meta and self._seen:
            return self._seen
        if self._live()[0] == self._generation:
            raise TantivyError(f"{folder}/meta.json is missing")
        raise ReplacedError

    def _all_sources(self) -> Iterator[str]:
        searcher = self._commit().searcher
        with _library():
            hits = searcher.search(tantivy.Query.all_query(), max(searcher.num_docs, 1)).hits
        return (searcher.doc(address)["source"][0].decode() for _, address in hits)

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Writers of all generations take turns, and clear up after any that failed."""
        self._folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._folder / "irseg.lock").acquire(_WAIT_SECONDS)
        except Timeout:
            raise TantivyError("another program is writing to the index") from None
        with lock:
            if self._live()[0] != self._generation:
                raise ReplacedError
            self._sweep()
            try:
                yield
            except BaseException:
                self._sweep()
                raise

    def _sweep(self) -> None:
        """Remove what irseg wrote and no commit names. It may be what fills the disk."""
        live, _ = self._live()
        if live:
            _remove_uncommitted(self._folder / live)
        for folder in self._folder.iterdir():
            if folder.name != live and _GENERATION.fullmatch(folder.name) and _is_an_index(folder):
                if not live and any(folder.glob("*.store")):
                    raise TantivyError(f"{folder} holds documents, but live.json is missing")
                shutil.rmtree(folder, ignore_errors=True)


class _Commit(NamedTuple):
    meta: bytes
    searcher: Searcher
    schema: tantivy.Schema


def _query(commit: _Commit, query: Query) -> tantivy.Query:
    (_, searcher, schema), make = commit, tantivy.Query

    @cache
    def in_fields(lookup: str) -> list[tuple[tantivy.Query, float]]:
        column, tokens = split(lookup)
        return [
            (phrase_query(schema, f"{column}{field}", tokens, searcher), weight)
            for field, weight in query.fields.items()
        ]

    needed = [make.term_set_query(schema, "labels", list(each)) for each in query.labels]
    for number, low, high in query.ranges:
        needed.append(make.range_query(schema, f"n{number}", FieldType.Float, low, high))
    if query.keys is not None:
        needed.append(make.term_set_query(schema, "key", list(query.keys)))
    if not query.plan:
        return make.boolean_query([(Occur.Must, each) for each in needed or [make.all_query()]])
    # Most questions have no strict match, and that is quicker to see without phrases.
    if len(certain := certain_terms(query.plan)) >= _MANY_TERMS:
        each = [(Occur.Must, any_of([term], in_fields)) for term in certain]
        if not searcher.search(make.boolean_query(each), 1, False).hits:
            return make.empty_query()
    return combined(query.plan, in_fields, needed)


def _meta_of(folder: str) -> bytes:
    with suppress(FileNotFoundError), io.FileIO(f"{folder}/meta.json") as file:
        return file.readall()
    return b""


def _opened(folder: Path) -> tuple[Searcher, tantivy.Schema]:
    """Even a reader makes a lock file. One that may not write makes it among links to the rest."""
    with ExitStack() as cleanup, _library():
        if not all(os.access(x, os.W_OK) for x in (folder, *folder.glob(".tantivy-meta.lock"))):
            files, folder = (
                list(folder.iterdir()),
                Path(cleanup.enter_context(TemporaryDirectory())),
            )
            for file in files:
                if file.suffix != ".lock":
                    (folder / file.name).symlink_to(file)
        index = tantivy.Index.open(str(folder))
        index.config_reader("Manual")
        return index.searcher(), index.schema


def _is_an_index(folder: Path) -> bool:
    own = {"meta.json", ".managed.json", ".tantivy-meta.lock", ".tantivy-writer.lock", "live.json"}
    return folder.is_dir() and all(
        file.name in own or _WRITTEN.fullmatch(file.name) for file in folder.iterdir()
    )


def _remove_uncommitted(folder: Path) -> None:
    """Tantivy does so only after a commit, which needs room, and may need these names again."""
    segments = json.loads((folder / "meta.json").read_bytes())["segments"]
    deletions = {
        each["segment_id"].replace("-", ""): str((each["deletes"] or {}).get("opstamp"))
        for each in segments
    }
    for file in folder.iterdir():
        if written := _WRITTEN.fullmatch(file.name):
            segment, stamp = written.groups()
            if segment not in deletions or stamp not in (None, deletions[segment]):
                with suppress(OSError):  # Windows keeps a file that a searcher has mapped.
                    file.unlink()


def _schema(shape: Shape) -> tantivy.Schema:
    builder = SchemaBuilder()
    builder.add_text_field("key", stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("source", stored=True)
    builder.add_text_field("labels", tokenizer_name="whitespace", index_option="basic")
    numbers, facets = shape.value_names()
    for name in numbers:
        builder.add_float_field(name, fast=True)
    for name in facets:
        builder.add_text_field(name, fast=True, tokenizer_name="raw", index_option="basic")
    for field in range(shape.fields):
        for column in COLUMNS:
            detail = "freq" if column == WORDS else "position"
            builder.add_text_field(
                f"{column}{field}", tokenizer_name="whitespace", index_option=detail
            )
    return builder.build()


def _add(writer: IndexWriter, records: list[Record]) -> None:
    with _library():
        for key, source, fields, labels, numbers, facets in records:
            document = Document()
            document.add_text("key", key)
            document.add_bytes("source", source.encode())
            if labels:
                document.add_text("labels", " ".join(labels))
            for n, value in enumerate(numbers):
                if value is not None:
                    document.add_float(f"n{n}", value)
            for n, values in enumerate(facets):
                for each in values:
                    document.add_text(f"v{n}", each)
            columns: Any
            for number, columns in enumerate(fields):
                for column, tokens in columns.items():
                    if tokens:
                        document.add_text(f"{column}{number}", tokens)
            writer.add_document(document)


@contextmanager
def _writing(folder: Path) -> Iterator[IndexWriter]:
    """Commit unless the block fails."""
    with _library():
        writer = tantivy.Index.open(str(folder)).writer()
    try:
        yield writer
        with _library():
            writer.commit()
    finally:
        # A failed merge loses nothing, and after a failed write this would hide the cause.
        with suppress(ValueError):
            writer.wait_merging_threads()
        with suppress(OSError):  # A child that was forked meanwhile would go on holding it.
            (folder / ".tantivy-writer.lock").unlink()


@contextmanager
def _library() -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise TantivyError(error) from None
