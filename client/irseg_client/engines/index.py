"""A whole search index in a few lines, on any of the engines."""

import json
import math
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice
from typing import Any, Literal, NotRequired, Self, TypedDict, TypeVar

from irseg_client.engines.analyzer import Analyzer, fingerprints_of
from irseg_client.engines.errors import SearchEngineError, StaleIndexError
from irseg_client.engines.layout import LAYOUT_VERSION, Layout
from irseg_client.engines.records import BATCH_DOCUMENTS, Document, Recorder, filter_labels, key_of
from irseg_client.engines.searches import all_words, any_word, most_words, without_light_terms
from irseg_client.engines.store import Query, Record, ReplacedError
from irseg_client.engines.urls import open_store, without_passwords

Result = TypeVar("Result")
Matched = Literal["all", "most", "any"]

MAX_DEPTH = 10_000  # of offset plus limit, as in Elasticsearch
MAX_FIELDS = 16

_SEARCHES = {"all": all_words, "most": most_words, "any": any_word}


class Hit(TypedDict):
    id: str | int
    score: float
    snippets: list[str]  # HTML, in which the document's text is escaped
    document: NotRequired[dict[str, Any]]


class Found(TypedDict):
    hits: list[Hit]
    matched: Matched  # how much of the query the last hit was asked to have


class Index:
    """Documents in the engine at `url`, which `analyzer`, an `Engine` or a `Client`, reads.

    `fields` gives each searched field a weight, and `html` names those that hold web pages. The
    index is made if it is not there. Threads can share it, and take turns.
    """

    def __init__(
        self,
        url: str,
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
        self._url, self._name, self._analyzer, self._dictionary = url, name, analyzer, dictionary
        self._weights = [float(fields[field]) for field in sorted(fields)]
        self._options = sorted(fields), pages, bool(phonetic), bool(reflow)
        self._lock = threading.RLock()
        self._refusal: str | None = None  # why it cannot be used now
        self._store = open_store(url, name)
        try:
            self._guarded(self._open)
        except BaseException:
            self._store.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._lock:
            self._refusal = "the index is closed"
            self._store.close()

    def count(self) -> int:
        """How many documents there are."""
        return self._guarded(self._store.count)

    def add(self, documents: Iterable[Document]) -> None:
        """Add documents, replacing any of the same `id`. Searches see them on return.

        If this fails, every earlier document is still there, as it was or as it was replaced.
        """
        if isinstance(documents, Mapping):
            raise ValueError("give a list of documents, not one")

        def batches(layout: Layout) -> Iterator[list[Record]]:
            self._refusal = "the index is busy with add. Read it through a second Index"
            for batch in self._recorder(layout).batches(_relayed(documents)):
                if self._wanted_layout() != layout:
                    raise StaleIndexError(
                        "the model or dictionary changed meanwhile. Call rebuild()"
                    )
                yield batch

        # The documents can be read only once, so this looks first in place of trying again.
        with self._lock:
            self._guarded(self._open)
            try:
                self._guarded(lambda: self._store.write(batches(self._fresh_layout())), False)
            except _CallersError as relayed:
                raise relayed.args[0] from None
            finally:
                self._refusal = None

    def delete(self, ids: Iterable[str | int]) -> None:
        """Remove the documents that have these ids, if there are any."""
        keys = _keys(ids)
        while batch := list(islice(keys, BATCH_DOCUMENTS)):
            self._guarded(lambda: self._store.delete(batch))

    def get(self, ids: Iterable[str | int]) -> list[dict[str, Any]]:
        """The documents that have these ids, as they were added. Unknown ids are passed over."""
        keys, found = _keys(ids), list[dict[str, Any]]()
        while batch := list(islice(keys, BATCH_DOCUMENTS)):
            sources = self._guarded(lambda: self._store.sources(batch))
            found += [json.loads(sources[key]) for key in batch if key in sources]
        return found

    def rebuild(self) -> None:
        """Index the stored documents again. The old index is whole until the new one is done."""

        def build() -> None:
            self._open()
            self._build(self._wanted_layout())
            self._open()

        self._guarded(build)

    def search(
        self,
        query: str,
        limit: int = 10,
        *,
        offset: int = 0,
        snippets: int = 0,
        filter: Mapping[str, Any] | None = None,
        loosest: Matched = "any",
        prefix: bool = False,
        documents: bool = False,
    ) -> Found:
        """Find documents with all the query's words, and after them those with any.

        `filter` gives keys of the documents a value, or a list of which any will do. `loosest`
        can ask for "most" or "all" in place of "any".
        With `documents`, each hit has the one that was added.
        """
        if (
            not (type(limit) is type(offset) is type(snippets) is int)
            or min(limit, offset, snippets) < 0
        ):
            raise ValueError("limit, offset and snippets must be ints of 0 or more")
        if limit + offset > MAX_DEPTH:
            raise ValueError(f"offset plus limit is over {MAX_DEPTH:,}")
        if loosest not in _SEARCHES:
            raise ValueError('loosest must be "all", "most" or "any"')
        labels = self._labels(filter or {})
        typing = {"syntax": True, "prefix": prefix, "dictionary": self._dictionary}

        def find() -> Found:
            layout = self._fresh_layout()
            expansion = self._analyzer.expand(query, phonetic=layout.phonetic, **typing)
            scores, matched = self._relaxing(expansion, labels, offset + limit, loosest)
            keys = list(scores)[offset : offset + limit]
            hits: list[Hit] = [
                {"id": json.loads(k), "score": scores[k], "snippets": []} for k in keys
            ]
            if not (hits and (snippets or documents)):
                return {"hits": hits, "matched": matched}
            sources = self._store.sources(keys)
            # Another program may have deleted one since it was found.
            hits = [hit for hit, key in zip(hits, keys, strict=True) if key in sources]
            stored = [json.loads(sources[key]) for key in keys if key in sources]
            for hit, document in zip(hits, stored, strict=True):
                if snippets:
                    hit["snippets"] = self._snippets(document, layout, query, snippets, typing)
                if documents:
                    hit["document"] = document
            return {"hits": hits, "matched": matched}

        return self._guarded(find)

    def _relaxing(
        self, expansion: Any, labels: list[list[str]], wanted: int, loosest: Matched
    ) -> tuple[dict[str, float], Matched]:
        """Each step finds all that the one before did, so its best hold enough new ones."""
        scores: dict[str, float] = {}
        matched, ceiling, tried = loosest, math.inf, None
        expansion = without_light_terms(expansion)
        # A step for most words between these would rank worse than the scores do.
        steps: list[Matched] = ["all", loosest]
        for name in steps:
            search = _SEARCHES[name](expansion)
            if wanted and search.conditions and all(labels) and search != tried:
                for key, score in self._store.top(Query(search, self._weights, labels), wanted):
                    if key not in scores and len(scores) < wanted:
                        # A looser match never outscores a closer one.
                        scores[key] = ceiling = min(ceiling, score)
                        matched = name
            if len(scores) == wanted or name == loosest:
                break
            tried = search
        return scores, matched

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
                phonetic=layout.phonetic,
                reflow=layout.reflow,
                **typing,
            )
            for _, name in sorted(zip(self._weights, layout.fields, strict=True))
            if document.get(name)
        ]
        with_hits = [each for each in marked if each["spans"]] or marked[:1]
        return [snippet for each in with_hits for snippet in each["snippets"]][:count]

    def _labels(self, wanted: Mapping[str, Any]) -> list[list[str]]:
        if not isinstance(wanted, Mapping):
            raise ValueError('a filter is a dict, such as {"shop": "北京"}')
        for name in wanted.keys() & {"id", *self._options[0]}:
            raise ValueError(f"a filter cannot use {name!r}. Repeat it under another key")
        return [filter_labels(name, value) for name, value in wanted.items()]

    def _open(self) -> None:
        if (stored := self._store.open()) is None:
            self._build(self._wanted_layout())
            stored = self._store.open()
        if stored is None:
            raise ReplacedError
        self._stored = Layout.parse(stored)

    def _build(self, layout: Layout) -> None:
        def convert(sources: list[str]) -> list[Record]:
            blank = dict.fromkeys(layout.fields[:1])  # for one that has none of the new fields
            documents = (json.loads(source) for source in sources)
            filled = (d if d.keys() & layout.fields else d | blank for d in documents)
            records = [each for batch in self._recorder(layout).batches(filled) for each in batch]
            if self._wanted_layout() != layout:
                raise StaleIndexError("the model or dictionary changed meanwhile. Rebuild again")
            return records

        self._store.build(layout.dumps(), len(layout.fields), convert)

    def _recorder(self, layout: Layout) -> Recorder:
        return Recorder(self._analyzer, layout, self._dictionary)

    def _wanted_layout(self) -> Layout:
        model, dictionary = fingerprints_of(self._analyzer, self._dictionary)
        return Layout(LAYOUT_VERSION, model, dictionary, *self._options)

    def _fresh_layout(self) -> Layout:
        if (wanted := self._wanted_layout()) != self._stored:
            self._open()  # Someone else may have rebuilt it.
            if wanted != self._stored:
                raise StaleIndexError(
                    f"the index {self._name!r} would miss documents, since its "
                    f"{wanted.changes_from(self._stored)}. Call rebuild(), or open it as before"
                )
        return wanted

    def _guarded(self, action: Callable[[], Result], may_repeat: bool = True) -> Result:
        with self._lock:
            if self._refusal:
                raise ValueError(self._refusal)
            try:
                try:
                    return action()
                except ReplacedError:
                    if not may_repeat:
                        raise
                    self._open()
                    return action()
            except ReplacedError:
                cause = "someone else rebuilt the index meanwhile. Try again"
            except self._store.failures as error:
                cause = str(error) or type(error).__name__
        # Outside the handler, so that no traceback carries the library's own message.
        raise SearchEngineError(without_passwords(f"{self._url}: {cause}", self._url))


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
    if not isinstance(fields, Mapping) or not 0 < len(fields) <= MAX_FIELDS:
        raise ValueError(f"fields must give a weight to each of 1 to {MAX_FIELDS} names")
    for name, weight in fields.items():
        if not isinstance(name, str) or not isinstance(weight, int | float) or not 0 < weight < 1e6:
            raise ValueError(f"the field {name!r} needs a string as its name and a positive weight")
    if unknown := set(html) - set(fields):
        raise ValueError(f"html names {min(unknown)!r}, which is not among the fields")
