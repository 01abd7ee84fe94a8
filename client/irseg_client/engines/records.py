"""From users' documents to records."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from json.encoder import encode_basestring_ascii
from typing import Any

from irseg_client.engines.analyzer import Analyzer
from irseg_client.engines.layout import Layout
from irseg_client.engines.store import Record
from irseg_client.engines.values import LONGEST_FILTERED, facet_values, labels_of, listed, number_of

Document = Mapping[str, Any]
_Read = tuple[list[str], Record]  # a document's texts, and all of its record but their tokens

MAX_ID = 2000  # characters of JSON, which PostgreSQL can still index
MAX_DOCUMENT = 5_000_000  # characters of JSON
# What the analyzer is given at once ends at either, so that it fits one request.
BATCH_DOCUMENTS, BATCH_CHARACTERS = 1000, 500_000

_MAPPINGS, _TEXTS = (dict, Mapping), (str, type(None))


def key_of(document_id: object) -> str:
    if type(document_id) is int:
        return str(document_id)
    if not isinstance(document_id, str):
        raise ValueError(f"an id must be a string or an int, not {type(document_id).__name__}")
    if len(key := encode_basestring_ascii(document_id)) > MAX_ID:
        raise ValueError(f"the id {document_id[:40]!r}... has over {MAX_ID} characters as JSON")
    return key


def text_of(document: Document, name: str, is_html: bool = False) -> str:
    """No phrase runs from one string of a list into the next."""
    value = document.get(name) or ""
    return value if isinstance(value, str) else ("<p>" if is_html else "\n\n").join(value)


class Recorder:
    """It analyzes documents for one layout."""

    def __init__(self, analyzer: Analyzer, layout: Layout, dictionary: str | None) -> None:
        self._analyzer, self._layout, self._dictionary = analyzer, layout, dictionary
        self._encode = json.JSONEncoder(
            ensure_ascii=False, check_circular=False, separators=(",", ":")
        ).encode

    def batches(self, documents: Iterable[Document], characters: int) -> Iterator[list[Record]]:
        """Each has distinct keys, and ends soon after so many characters of sources."""
        batch: dict[str, Record] = {}
        size = 0
        for records in map(self._records, self._requests(documents)):
            for record in records:
                batch[record.key] = record
                size += len(record.source)
            if size >= characters:
                yield list(batch.values())
                batch, size = {}, 0
        if batch:
            yield list(batch.values())

    def _requests(self, documents: Iterable[Document]) -> Iterator[list[_Read]]:
        request: list[_Read] = []
        size, fields = 0, [(name, name in self._layout.html) for name in self._layout.fields]
        for number, document in enumerate(documents):
            try:
                record = self._unanalyzed(document)
            except (TypeError, ValueError, RecursionError) as error:
                known = isinstance(document, Mapping) and "id" in document
                name = f"with the id {document['id']!r:.60}" if known else f"at index {number}"
                raise ValueError(f"the document {name}: {error}") from None
            # All is read now, since a generator may change a dict or a list that it has yielded.
            request.append(([text_of(document, *each) for each in fields], record))
            size += len(record.source)
            if len(request) == BATCH_DOCUMENTS or size >= BATCH_CHARACTERS:
                yield request
                request, size = [], 0
        if request:
            yield request

    def _unanalyzed(self, document: Document) -> Record:
        if not isinstance(document, _MAPPINGS) or "id" not in document:
            raise ValueError('it must be a dict with an "id"')
        layout, has_text = self._layout, False
        for name in layout.fields:
            if not isinstance(value := document.get(name), _TEXTS) and not (
                isinstance(value, list | tuple) and all(isinstance(each, str) for each in value)
            ):
                raise ValueError(f"its field {name!r} must be a string, or a list of them")
            has_text |= name in document
        if not has_text:
            raise ValueError(f"it has none of the fields {self._layout.fields}")
        if {*map(type, document)} != {str}:
            raise ValueError("its keys must be strings")
        if len(source := self._encode(dict(document))) > MAX_DOCUMENT:
            raise ValueError(f"it has over {MAX_DOCUMENT:,} characters. Divide it")
        # Only a half surrogate pair cannot be encoded, and its escape is JSON's too.
        source = source.encode(errors="backslashreplace").decode()
        numbers, facets = self._values(document) if layout.sortable or layout.facets else ((), ())
        return Record(key_of(document["id"]), source, (), self._labels(document), numbers, facets)

    def _records(self, request: list[_Read]) -> list[Record]:
        layout = self._layout
        columns: list[Sequence[Any]] = [
            self._analyzer.tokens(
                texts=[texts[number] for texts, _ in request],
                html=name in layout.html,
                phonetic=layout.phonetic,
                reflow=layout.reflow,
                dictionary=self._dictionary,
            )
            for number, name in enumerate(layout.fields)
        ]
        return [
            Record(key, source, fields, labels, numbers, facets)
            for (_, (key, source, _, labels, numbers, facets)), *fields in zip(
                request, *columns, strict=True
            )
        ]

    def _values(self, document: Document) -> tuple[list[float | None], list[list[str]]]:
        given = ((name, document.get(name)) for name in self._layout.sortable)
        numbers = [None if value is None else number_of(name, value) for name, value in given]
        return numbers, [facet_values(name, document.get(name)) for name in self._layout.facets]

    def _labels(self, document: Document) -> list[str]:
        labels: list[str] = []
        for name, value in document.items():
            if name not in self._layout.fields:
                labels += labels_of(name, value) if name != "id" else ()
            elif not isinstance(value, str):
                labels += labels_of(
                    name, [x for x in listed(value) if len(str(x)) <= LONGEST_FILTERED]
                )
            elif len(value) <= LONGEST_FILTERED:
                labels += labels_of(name, value)
        return labels
