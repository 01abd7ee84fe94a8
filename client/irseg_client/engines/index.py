"""A whole search index in a few lines, on any of the engines."""

import json
import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any, NotRequired, Self, TypedDict, TypeVar, get_args

from irseg_client.engines.analyzer import Analyzer, fingerprints_of
from irseg_client.engines.candidates import candidate_texts
from irseg_client.engines.errors import SearchEngineError, StaleIndexError
from irseg_client.engines.handles import Handle, Handles
from irseg_client.engines.layout import LAYOUT_VERSION, Layout, Options
from irseg_client.engines.records import BATCH_DOCUMENTS, Document, Recorder, filter_labels, key_of
from irseg_client.engines.store import UNSETTLED_BATCHES, Query, Record, ReplacedError, Store
from irseg_client.engines.urls import open_store, without_passwords
from irseg_protocol.limits import MAX_HITS, RANKED_CHARACTERS
from irseg_protocol.operations import FIELDS
from irseg_protocol.results import Plan, Ranking
from irseg_protocol.stages import Matched, search

log = logging.getLogger("irseg")

Result = TypeVar("Result")

_ATTEMPTS = 10  # of a call that rebuilds keep overtaking


class Hit(TypedDict):
    id: str | int
    score: float  # from 0 to 1
    matched: Matched  # "all" if it has all the words, and otherwise the search's `loosest`
    snippets: list[str]  # HTML, in which the document's text is escaped
    document: NotRequired[dict[str, Any]]


class Found(TypedDict):
    hits: list[Hit]
    matched: Matched  # "all" if that is true of every hit so far, and otherwise `loosest`


class Index:
    """Documents in the engine at `url`, which `analyzer`, an `Engine` or a `Client`, reads.

    `fields` gives each searched field a weight, and `html` names those that hold web pages. The
    index is made if it is not there. Threads can share it, and it survives a fork.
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
    ) -> None:
        fields = {"body": 1} if fields is None else fields
        pages = sorted({html} if isinstance(html, str) else set(html))
        _check_fields(fields, pages)
        self._url, self._name, self._analyzer = str(url), name, analyzer
        self._fields = {field: float(weight) for field, weight in fields.items()}
        self._options = Options(sorted(fields), pages, bool(phonetic), bool(reflow))
        self._dictionary, self._reported = dictionary, ""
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
    ) -> Found:
        """Find the documents with all the query's words, and others that come close. Best first.

        `filter` gives keys of the documents a value, or a list of which any will do. `loosest`
        can ask for those with "all", "most" or "any" of the words.
        With `documents`, each hit has the one that was added.
        """
        if (
            not (type(limit) is type(offset) is type(snippets) is int)
            or min(limit, offset, snippets) < 0
        ):
            raise ValueError("limit, offset and snippets must be ints of 0 or more")
        if limit + offset > MAX_HITS:
            raise ValueError(f"offset plus limit is over {MAX_HITS:,}")
        if loosest not in get_args(Matched):
            raise ValueError('loosest must be "all", "close", "most" or "any"')
        if not isinstance(filter := filter or {}, Mapping):
            raise ValueError('a filter is a dict, such as {"shop": "北京"}')
        typing = {"syntax": True, "prefix": prefix, "dictionary": self._dictionary}
        typing["phonetic"] = self._options.phonetic

        def find(handle: Handle) -> Found:
            layout, store = self._usable_layout(handle), handle.store
            weights = [self._fields.get(name, 0.0) for name in layout.fields]
            labels, stored = _labels(filter, layout), dict[str, dict[str, Any]]()

            def fetch(keys: Iterable[str]) -> None:
                if new := [key for key in keys if key not in stored]:
                    stored.update((key, json.loads(x)) for key, x in store.sources(new).items())

            def top(plan: Plan, count: int) -> list[tuple[str, float]]:
                is_wanted = offset + limit and all(labels)
                return store.top(Query(plan, weights, labels), count) if is_wanted else []

            def rank(keys: list[str], scores: list[float], keep: int) -> Ranking:
                fetch(keys)
                texts = candidate_texts(
                    [stored.get(x, {}) for x in keys], self._fields, layout.html
                )
                # Engines' scores differ, so they count only where `rank` cannot read everything.
                given = scores if max(map(len, texts)) > RANKED_CHARACTERS else None
                reading = {"html": bool(layout.html), "reflow": layout.reflow, **typing}
                ranking: Ranking = self._analyzer.rank(
                    query, texts, scores=given, keep=keep, **reading
                )
                return ranking

            plan = partial(self._analyzer.plan, query, **typing)
            found = search(plan, top, rank, offset + limit, loosest, self._options.phonetic)
            is_full = found and all(each.matched == "all" for each in found)
            page, hits = found[offset:], list[Hit]()
            if snippets or documents:
                fetch(each.key for each in page)
                # Another program may have deleted one since it was found.
                page = [each for each in page if each.key in stored]
            for key, score, matched in page:
                hit: Hit = {
                    "id": json.loads(key),
                    "score": score,
                    "matched": matched,
                    "snippets": [],
                }
                if snippets:
                    hit["snippets"] = self._snippets(stored[key], layout, query, snippets, typing)
                if documents:
                    hit["document"] = stored[key]
                hits.append(hit)
            return {"hits": hits, "matched": "all" if is_full else loosest}

        return self._guarded(find)

    def _snippets(
        self, document: Document, layout: Layout, query: str, count: int, typing: dict[str, Any]
    ) -> list[str]:
        """From the fields with hits, the lightest first: a page shows the title anyway."""
        marked = [
            self._analyzer.highlight(
                document[name],
                query,
                snippets=count,
                html=name in layout.html,
                reflow=layout.reflow,
                **typing,
            )
            for _, name in sorted((weight, name) for name, weight in self._fields.items())
            if document.get(name)
        ]
        with_hits = [each for each in marked if each["spans"]] or marked[:1]
        return [snippet for each in with_hits for snippet in each["snippets"]][:count]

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

        store.build(layout.dumps(), len(layout.fields), convert)

    def _batches(self, layout: Layout, documents: Iterable[Document]) -> Iterator[list[Record]]:
        recorder = Recorder(self._analyzer, layout, self._dictionary)
        for batch in recorder.batches(documents, self._batch_characters):
            self._check(layout)  # A daemon may have been upgraded meanwhile.
            yield batch

    def _wanted_layout(self) -> Layout:
        model, dictionary = fingerprints_of(self._analyzer, self._dictionary)
        return Layout(LAYOUT_VERSION, model, dictionary, *self._options)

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


def _labels(wanted: Mapping[str, Any], layout: Layout) -> list[list[str]]:
    for name in wanted.keys() & {"id", *layout.fields}:
        raise ValueError(f"a filter cannot use {name!r}. Repeat it under another key")
    return [filter_labels(name, value) for name, value in wanted.items()]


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
