"""From users' documents to records, and from their filters to labels."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from hashlib import blake2b
from json.encoder import encode_basestring_ascii
from typing import Any

from irseg_client.engines.analyzer import Analyzer
from irseg_client.engines.layout import Layout
from irseg_client.engines.store import Record

Document = Mapping[str, Any]
_Read = tuple[str, str, list[str], list[str]]  # a document's key, source, texts and labels

MAX_ID = 2000  # characters of JSON, which PostgreSQL can still index
MAX_DOCUMENT = 5_000_000  # characters of JSON
# What the analyzer is given at once ends at either, so that it fits one request.
BATCH_DOCUMENTS, BATCH_CHARACTERS = 1000, 500_000

_MAPPINGS, _TEXTS = (dict, Mapping), (str, type(None))
_SCALARS = (str, int, float, type(None))
_LISTS = (list, tuple, set, frozenset)


def key_of(document_id: object) -> str:
    if type(document_id) is int:
        return str(document_id)
    if not isinstance(document_id, str):
        raise ValueError(f"an id must be a string or an int, not {type(document_id).__name__}")
    if len(key := encode_basestring_ascii(document_id)) > MAX_ID:
        raise ValueError(f"the id {document_id[:40]!r}... has over {MAX_ID} characters as JSON")
    return key


def filter_labels(name: str, wanted: object) -> list[str]:
    labels = labels_of(name, wanted)
    if len(labels) != (len(wanted) if isinstance(wanted, _LISTS) else 1):
        raise ValueError(f"the filter on {name!r} needs plain strings, numbers or booleans")
    return labels


def labels_of(name: str, wanted: object) -> list[str]:
    """A label for a value, or for each in a list. Nested values get none."""
    values = wanted if isinstance(wanted, _LISTS) else [wanted]
    # As in JSON, 2.0 is 2. The base type's spelling makes an enum's member equal to its value.
    plain = (int(v) if isinstance(v, float) and v.is_integer() else v for v in values)
    return [
        blake2b(json.dumps([name, value]).encode(), digest_size=16).hexdigest()
        for value in plain
        if isinstance(value, _SCALARS)
    ]


class Recorder:
    """It analyzes documents for one layout."""

    def __init__(self, analyzer: Analyzer, layout: Layout, dictionary: str | None) -> None:
        self._analyzer, self._layout, self._dictionary = analyzer, layout, dictionary
        self._unlabelled = {"id", *layout.fields}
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
        size = 0
        for number, document in enumerate(documents):
            try:
                key, source = self._checked(document)
            except (TypeError, ValueError, RecursionError) as error:
                known = isinstance(document, Mapping) and "id" in document
                name = f"with the id {document['id']!r:.60}" if known else f"at index {number}"
                raise ValueError(f"the document {name}: {error}") from None
            # All is read now, since a generator may change a dict or a list that it has yielded.
            texts = [document.get(name) or "" for name in self._layout.fields]
            request.append((key, source, texts, self._labels(document)))
            size += len(source)
            if len(request) == BATCH_DOCUMENTS or size >= BATCH_CHARACTERS:
                yield request
                request, size = [], 0
        if request:
            yield request

    def _checked(self, document: Document) -> tuple[str, str]:
        if not isinstance(document, _MAPPINGS) or "id" not in document:
            raise ValueError('it must be a dict with an "id"')
        has_text = False
        for name in self._layout.fields:
            if not isinstance(document.get(name), _TEXTS):
                raise ValueError(f"its field {name!r} must be a string")
            has_text |= name in document
        if not has_text:
            raise ValueError(f"it has none of the fields {self._layout.fields}")
        if not all(type(name) is str for name in document):
            raise ValueError("its keys must be strings")
        if len(source := self._encode(dict(document))) > MAX_DOCUMENT:
            raise ValueError(f"it has over {MAX_DOCUMENT:,} characters. Divide it")
        # Only a half surrogate pair cannot be encoded, and its escape is JSON's too.
        return key_of(document["id"]), source.encode(errors="backslashreplace").decode()

    def _records(self, request: list[_Read]) -> list[Record]:
        layout = self._layout
        columns: list[Sequence[Any]] = [
            self._analyzer.tokens(
                texts=[texts[number] for _, _, texts, _ in request],
                html=name in layout.html,
                phonetic=layout.phonetic,
                reflow=layout.reflow,
                dictionary=self._dictionary,
            )
            for number, name in enumerate(layout.fields)
        ]
        return [
            Record(key, source, fields, labels)
            for (key, source, _, labels), *fields in zip(request, *columns, strict=True)
        ]

    def _labels(self, document: Document) -> list[str]:
        if self._unlabelled.issuperset(document):
            return []
        names = document.keys() - self._unlabelled
        return [label for name in names for label in labels_of(name, document[name])]
