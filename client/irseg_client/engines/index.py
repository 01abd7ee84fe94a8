"""A whole search index in a few lines, on any of the engines."""

import json
import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, Self, TypeVar

from irseg_client.engines.analyzer import Analyzer, fingerprints_of
from irseg_client.engines.errors import SearchEngineError, StaleIndexError
from irseg_client.engines.handles import Handle, Handles
from irseg_client.engines.layout import LAYOUT_VERSION, Layout, Options
from irseg_client.engines.records import BATCH_DOCUMENTS, Document, Recorder, key_of
from irseg_client.engines.searching import Found, Request, Searching, Setup
from irseg_client.engines.store import UNSETTLED_BATCHES, Record, ReplacedError, Shape, Store
from irseg_client.engines.urls import open_store, without_passwords
from irseg_protocol.operations import FIELDS
from irseg_protocol.stages import Matched

log = logging.getLogger("irseg")

Result = TypeVar("Result")

MAX_KEYS = 64
_ATTEMPTS = 10  # of a call that rebuilds keep overtaking


class Index:
    """Documents in the engine at `url`, which `analyzer`, an `Engine` or a `Client`, reads.

    `fields` gives each searched field a weight, and `html` names those that hold web pages.
    `sortable` names the keys for ranges, `sort` and `boost`, and `facets` those to count by.
    The index is made if it is not there. Threads can share it, and it survives a fork.
    """

    def __init__(
        self,
        url: str | os.PathLike[str],
        analyzer: Analyzer,
        name: str = "irseg",
        *,
        fields: Mapping[str, float] | None = None,
        html: Iterable[str] = (),
        phonetic: bool = False,
        reflow: bool = False,
        dictionary: str | None = None,
        sortable: Iterable[str] = (),
        facets: Iterable[str] = (),
    ) -> None:
        fields = {"body": 1} if fields is None else fields
        pages = sorted(_names("html", html))
        _check_fields(fields, pages)
        self._url, self._name = str(url), name
        weights = {field: float(weight) for field, weight in fields.items()}
        keys = sorted(_names("sortable", sortable)), sorted(_names("facets", facets))
        options = Options(sorted(fields), pages, bool(phonetic), bool(reflow), *keys)
        self._setup, self._reported = Setup(analyzer, weights, options, dictionary), ""
        store = open_store(url, name)
        self._handles, self._batch_characters = Handles(store), store.batch_characters
        try:
            self._guarded(partial(self._open, may_make=True))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._handles.close()

    @property
    def stale(self) -> bool:
        """Whether it was made with another model, dictionary or options, so `rebuild` is due."""
        return self._guarded(self._open) != self._wanted_layout()

    def count(self) -> int:
        """How many documents there are."""
        return self._in_store(lambda store: store.count())

    def add(self, documents: Iterable[Document]) -> None:
        """Add documents, replacing any of the same `id`. Searches see them on return.

        If this fails, every earlier document is still there, as it was or as it was replaced.
        """
        if isinstance(documents, Mapping):
            raise ValueError("give a list of documents, not one")
        layout = self._check(self._guarded(self._open))
        unread = self._batches(layout, _relayed(documents))
        # The documents can be read only once, and a rebuild may get in between.
        unsettled = deque[list[Record]](maxlen=UNSETTLED_BATCHES)

        def batches() -> Iterator[list[Record]]:
            yield from list(unsettled)
            for batch in unread:
                unsettled.append(batch)
                yield batch

        def write(handle: Handle) -> None:
            if self._usable_layout(handle).options != layout.options:
                raise StaleIndexError("the index was rebuilt with other options. Add them again")
            handle.store.write(batches())

        try:
            with self._handles.turn_to_write():
                self._guarded(write)
        except _CallersError as relayed:
            raise relayed.args[0] from None

    def delete(self, ids: Iterable[str | int]) -> None:
        """Remove the documents that have these ids, if there are any."""
        keys = _keys(ids)
        while batch := list(islice(keys, BATCH_DOCUMENTS)):
            with self._handles.turn_to_write():
                self._in_store(lambda store: store.delete(batch))

    def get(self, ids: Iterable[str | int]) -> list[dict[str, Any]]:
        """The documents that have these ids, as they were added. Unknown ids are passed over."""
        keys, found = _keys(ids), list[dict[str, Any]]()
        while batch := list(islice(keys, BATCH_DOCUMENTS)):
            sources = self._in_store(lambda store: store.sources(batch))
            found += [json.loads(sources[key]) for key in batch if key in sources]
        return found

    def rebuild(self) -> None:
        """Index the stored documents again. Searches use the old index until the new is done."""

        def build(handle: Handle) -> None:
            self._open(handle, may_make=True)
            self._build(handle.store)

        with self._handles.turn_to_write():
            self._guarded(build)

    def drop(self) -> None:
        """Remove the index with all its documents, if it is still there."""

        def remove(handle: Handle) -> None:
            handle.layout = None
            if handle.store.open() is not None:
                handle.store.drop()

        with self._handles.turn_to_write():
            self._guarded(remove)

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        offset: int = 0,
        snippets: int = 0,
        filter: Mapping[str, Any] | None = None,
        loosest: Matched = "close",
        prefix: bool = False,
        documents: bool = False,
        sort: str | None = None,
        boost: str | None = None,
        total: bool = False,
        facets: Iterable[str] = (),
        highlight: Iterable[str] = (),
    ) -> Found:
        """Find the documents with all the query's words, and others that come close. Best first.

        `filter` gives keys of the documents a value, a list of which any will do, or a range such
        as {"gte": 1, "lt": 5}. `loosest` asks for those with "all", "most" or "any" of the words.
        `sort` orders the same hits by a key, or by "-key" downwards, and `boost` lifts them by one.
        An empty query with any of those three browses. `total` and `facets` count all the hits.
        Each hit can have `snippets`, the fields named in `highlight`, and with `documents` its own.
        """
        page = limit, offset, snippets, filter or {}, loosest, prefix, documents
        names = _names("facets", facets), _names("highlight", highlight)
        request = Request(query, *page, sort, boost, total, *names)
        request.check()

        def find(handle: Handle) -> Found:
            layout = self._usable_layout(handle)
            try:
                return Searching(self._setup, handle.store, layout, request).run()
            except StaleIndexError:  # A rebuild may have brought the missing key since.
                if self._open(handle) == layout:
                    raise
                raise ReplacedError from None

        return self._guarded(find)

    def _open(self, handle: Handle, may_make: bool = False) -> Layout:
        handle.layout = None
        if (stored := handle.store.open()) is None and may_make:
            self._build(handle.store)
            raise ReplacedError
        if stored is None:
            raise SearchEngineError(f"the index {self._name!r} has been removed. Open it again")
        handle.layout = Layout.parse(stored)
        return handle.layout

    def _build(self, store: Store) -> None:
        layout = self._wanted_layout()
        blank = dict.fromkeys(layout.fields[:1])  # for one that has none of the new fields

        def convert(sources: Iterable[str]) -> Iterator[list[Record]]:
            documents = map(json.loads, sources)
            filled = (d if d.keys() & layout.fields else d | blank for d in documents)
            return self._batches(layout, filled)

        store.build(
            layout.dumps(),
            Shape(*map(len, (layout.fields, layout.sortable, layout.facets))),
            convert,
        )

    def _batches(self, layout: Layout, documents: Iterable[Document]) -> Iterator[list[Record]]:
        recorder = Recorder(self._setup.analyzer, layout, self._setup.dictionary)
        for batch in recorder.batches(documents, self._batch_characters):
            self._check(layout)  # A daemon may have been upgraded meanwhile.
            yield batch

    def _wanted_layout(self) -> Layout:
        model, dictionary = fingerprints_of(self._setup.analyzer, self._setup.dictionary)
        return Layout(LAYOUT_VERSION, model, dictionary, *self._setup.options)

    def _usable_layout(self, handle: Handle) -> Layout:
        with suppress(StaleIndexError):  # Someone else may have rebuilt it since.
            if handle.layout:
                return self._check(handle.layout)
        return self._check(self._open(handle))

    def _check(self, stored: Layout) -> Layout:
        if (wanted := self._wanted_layout()) != stored:
            changes = wanted.changes_from(stored)
            if wanted.would_miss_in(stored):
                raise StaleIndexError(
                    f"the index {self._name!r} would miss documents, since its {changes}. "
                    "Call rebuild(), or open it as before"
                )
            if changes != self._reported:
                self._reported = changes
                log.warning("the index %r is due for rebuild(), since its %s", self._name, changes)
        return stored

    def _in_store(self, action: Callable[[Store], Result]) -> Result:
        """For what needs no terms, and so works whatever the layout."""

        def opened(handle: Handle) -> Result:
            if handle.layout is None:
                self._open(handle)
            return action(handle.store)

        return self._guarded(opened)

    def _guarded(self, action: Callable[[Handle], Result]) -> Result:
        cause = "others keep rebuilding the index. Try again"
        with self._handles.borrowed() as handle:
            for _ in range(_ATTEMPTS):
                try:
                    return action(handle)
                except ReplacedError:
                    handle.layout = None
                except handle.store.failures as error:
                    cause = str(error) or type(error).__name__
                    break
        # Outside the handler, so that no traceback carries the library's own message.
        raise SearchEngineError(without_passwords(f"{self._url}: {cause}", self._url))


def _names(option: str, given: Iterable[str]) -> list[str]:
    """One alone will do."""
    names = [*given] if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if len(names) > MAX_KEYS or not all(isinstance(name, str) for name in names):
        raise ValueError(f"{option} must be a list of up to {MAX_KEYS} keys' names")
    return [*dict.fromkeys(names)]


class _CallersError(Exception):
    """Carries an error of the caller's own iterable, which may well read the same database."""


def _relayed(documents: Iterable[Document]) -> Iterator[Document]:
    try:
        yield from documents
    except Exception as error:
        raise _CallersError(error) from None


def _keys(ids: Iterable[str | int]) -> Iterator[str]:
    if isinstance(ids, str | bytes) or not isinstance(ids, Iterable):
        raise ValueError("give a list of ids, not one")
    return map(key_of, ids)


def _check_fields(fields: Mapping[str, float], html: list[str]) -> None:
    if not isinstance(fields, Mapping) or not fields:
        raise ValueError("fields must give a weight to at least one name")
    if fault := FIELDS.fault(tuple(fields.items())):
        raise ValueError(fault)
    if unknown := set(html) - set(fields):
        raise ValueError(f"html names {min(unknown)!r}, which is not among the fields")
