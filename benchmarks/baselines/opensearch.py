"""What people do today in OpenSearch: rjieba's search mode, or an analyzer that is built in."""

import secrets
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any

import rjieba
from opensearchpy import OpenSearch, helpers

from irseg_client.engines.records import BATCH_DOCUMENTS

TIMEOUT = 300


class Baseline:
    def __init__(self, url: str, analyzer: str | None = None) -> None:
        self._client, self._analyzer = OpenSearch(url, timeout=TIMEOUT), analyzer
        self._name = f"baseline-{secrets.token_hex(8)}"
        properties = {
            "terms": {"type": "text", "analyzer": analyzer or "whitespace"},
            "body": {"type": "text", "index": False},
        }
        body = {"settings": {"number_of_shards": 1}, "mappings": {"properties": properties}}
        self._client.indices.create(index=self._name, body=body)

    def add(self, documents: Iterable[Mapping[str, Any]]) -> None:
        def action(document: Mapping[str, Any]) -> dict[str, Any]:
            source = {"id": document["id"], "terms": self._terms(document["body"])}
            if not self._analyzer:
                source["body"] = document["body"]
            return {"_id": document["id"], "_source": source}

        actions = map(action, documents)
        helpers.bulk(self._client, actions, index=self._name, chunk_size=BATCH_DOCUMENTS)
        self._client.indices.refresh(index=self._name)

    def search(self, query: str) -> list[Any]:
        wanted = {"match": {"terms": self._terms(query)}}
        body = {"query": wanted, "size": 10, "_source": ["id"], "track_total_hits": False}
        hits = self._client.search(index=self._name, body=body)["hits"]["hits"]
        return [hit["_source"]["id"] for hit in hits]

    def close(self) -> None:
        self._client.indices.delete(index=self._name)
        self._client.close()

    def _terms(self, text: str) -> str:
        return text if self._analyzer else " ".join(rjieba.cut_for_search(text))


def size(url: str, name: str) -> int:
    """The bytes of the `Index` called `name`, as it stands.

    Until a later merge, the server also keeps each document as it was sent, for replicas.
    """
    with closing(OpenSearch(url, timeout=TIMEOUT)) as client:
        index = f"irseg-{name}"
        client.indices.flush(index=index)
        stats = client.indices.stats(index=index, metric="store")
        return int(stats["_all"]["primaries"]["store"]["size_in_bytes"])
