"""An index in OpenSearch or Elasticsearch: the alias `irseg-NAME` points to its live generation.

A generation is the index `irseg-NAME.RANDOM`. Writes go through its gate, an alias of its own, and
count as done only if the gate is still there afterwards. A rebuild fills a draft while writes go
on, takes the gate away, copies what has changed, and switches. The switch removes the old
generation, and putting the gate back removes the draft. Each is one atomic request that names both
indexes, so only one of them can succeed, and a writer can safely end a rebuild that has died.
"""

import math
import secrets
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from hashlib import blake2b
from itertools import chain
from json.encoder import encode_basestring
from typing import Any, Self

from irseg_client.engines.opensearch import document
from irseg_client.engines.store import (
    MAX_FACET_VALUES,
    Convert,
    Order,
    Query,
    Record,
    ReplacedError,
    Shape,
    overlapped,
)
from irseg_client.engines.stores.cluster import (
    LOOK_SECONDS,
    SEARCH_SECONDS,
    Cluster,
    RefusedError,
    ServerError,
    encode,
)
from irseg_protocol.dialects import opensearch
from irseg_protocol.dialects.opensearch import Json
from irseg_protocol.stages import RANKED_FOR_PREFIXES

_WAIT_SECONDS = 30  # for a rebuild's last step
_POLL_SECONDS, _REMOVAL_POLLS = 0.1, 20
_PLAIN_REFUSALS = 400, 401, 403, 413, 429  # statuses that no removal causes
_LONGEST_ID = 512
_PAGE_HITS, _PAGE_CHARACTERS = 2048, 2_000_000
# A key is read from doc values, since a stored field costs a block's decompression.
_KEYS_ONLY = {"stored_fields": "_none_", "docvalue_fields": ["key"]}
_WITH_SOURCES = {"stored_fields": ["source"], "docvalue_fields": ["key"]}
_NOT_FOUND = "index_not_found_exception"


class OpenSearchStore:
    failures: tuple[type[Exception], ...] = (ServerError,)
    batch_characters = 150_000

    def __init__(self, url: str, name: str) -> None:
        self._url, self._name = url, name
        self._cluster, self._alias = Cluster(url), f"irseg-{name}"
        self._generation = ""  # if there is none

    def sibling(self) -> Self:
        return type(self)(self._url, self._name)

    def open(self) -> str | None:
        self._generation, layout = self._live()
        return layout

    def build(self, layout: str, shape: Shape, convert: Convert) -> None:
        new = f"{self._alias}.{secrets.token_hex(8)}"
        definition = _definition(layout, shape)
        definition["aliases"] = {_gate(new): {}}
        with self._watching():
            if not self._generation:
                # An alias has only one write index, so of two first builds one is refused.
                definition["aliases"][self._alias] = {"is_write_index": True}
                self._cluster.ask("PUT", new, definition)
                return
            try:
                self._cluster.ask("PUT", new, definition)
                # Since this draft is made first, two rebuilds cannot both miss each other.
                if others := [draft for draft in self._drafts() if draft != new]:
                    self._discard(others)
                self._fill_and_switch(new, convert)
            except BaseException as error:
                with suppress(ServerError):  # Then the next rebuild or waiting writer does it.
                    self._abandon(new)
                if isinstance(error, RefusedError) and error.kind == _NOT_FOUND:
                    self._check_live()
                    cause = "another rebuild, or a writer that had waited too long, ended this one"
                    raise ServerError(cause) from None
                raise

    def write(self, batches: Iterable[list[Record]]) -> None:
        self._change(map(_additions, batches))

    def delete(self, keys: list[str]) -> None:
        self._change([_deletions(keys)] if keys else [])

    def drop(self) -> None:
        with self._watching():
            indexes = self._generation, *self._drafts()
            self._at_once(*({"remove_index": {"index": each}} for each in indexes))

    def holders(self, query: Query, lookups: list[str]) -> tuple[int, dict[str, int]]:
        return 0, {}

    def top(self, query: Query, count: int) -> list[tuple[str, float, str | None]]:
        hits = self._first(
            query, count, _WITH_SOURCES if count <= RANKED_FOR_PREFIXES else _KEYS_ONLY
        )
        return [
            (x["fields"]["key"][0], x["_score"], x["fields"].get("source", [None])[0]) for x in hits
        ]

    def ordered(self, query: Query, order: Order | None, count: int) -> list[str]:
        by = [{f"n{order.number}": "desc" if order.is_descending else "asc"}] if order else []
        return _values(self._first(query, count, {"sort": [*by, "_doc"], **_KEYS_ONLY}), "key")

    def tally(self, query: Query, facets: Sequence[int]) -> tuple[int, list[Counter[str]]]:
        terms = {
            f"v{n}": {"terms": {"field": f"v{n}", "size": MAX_FACET_VALUES + 1}} for n in facets
        }
        body = {"query": _query(query), "size": 0, "track_total_hits": True, "aggs": terms}
        with self._watching():
            answer = self._cluster.ask("POST", f"{self._generation}/_search", body, SEARCH_SECONDS)
        buckets = (answer["aggregations"][name]["buckets"] for name in terms)
        counts = [Counter({x["key"]: x["doc_count"] for x in each}) for each in buckets]
        return answer["hits"]["total"]["value"], counts

    def sources(self, keys: list[str]) -> dict[str, str]:
        with self._watching():
            hits = self._by_key(keys, _WITH_SOURCES)
        return dict(zip(_values(hits, "key"), _values(hits, "source"), strict=True))

    def count(self) -> int:
        with self._watching():
            return self._count(self._generation)

    def close(self) -> None:
        self._cluster.close()

    def _first(self, query: Query, count: int, rest: Json) -> list[Json]:
        body = encode({"query": _query(query), "size": count, "track_total_hits": False, **rest})
        # Replicas order ties differently, so the same search always goes to the same one.
        replica = str(zlib.crc32(ascii(query[:4]).encode()))
        with self._watching():
            return self._cluster.hits(self._generation, body, preference=replica)

    def _live(self) -> tuple[str, str | None]:
        found = self._layouts(self._alias)
        if len(found) > 1 or None in found.values():
            raise ServerError(
                f"{self._alias} is there, but irseg did not make it. Use another name"
            )
        return next(iter(found.items()), ("", None))

    def _drafts(self) -> list[str]:
        found = self._layouts(f"{self._alias}.*")
        return [index for index, layout in found.items() if layout and index != self._generation]

    def _layouts(self, pattern: str) -> dict[str, str | None]:
        """Of the indexes that match. Someone else's has none."""
        path = f"{pattern}/_mapping"
        found = self._cluster.ask("GET", path, None, LOOK_SECONDS, ignore_unavailable="true")
        try:
            metas = {index: each["mappings"].get("_meta", {}) for index, each in found.items()}
        except (KeyError, TypeError):
            raise ServerError("the answer is not that of OpenSearch or Elasticsearch") from None
        return {
            index: meta.get("irseg") if index.startswith(f"{self._alias}.") else None
            for index, meta in metas.items()
        }

    def _check_live(self) -> None:
        if self._live()[0] != self._generation:
            raise ReplacedError

    @contextmanager
    def _watching(self) -> Iterator[None]:
        """An index that is removed during a request fails it in many ways, some time before
        the server says that it is gone."""
        try:
            yield
        except RefusedError as error:
            self._check_live()
            for _ in range(0 if error.status in _PLAIN_REFUSALS else _REMOVAL_POLLS):
                time.sleep(_POLL_SECONDS)
                self._check_live()
            raise

    def _change(self, requests: Iterable[list[bytes]]) -> None:
        gate = _gate(self._generation)

        def send(actions: list[bytes]) -> None:
            self._gated(partial(self._cluster.bulk, gate, actions))
            # It fails if the gate is gone, and so says that a rebuild will copy these.
            self._gated(partial(self._cluster.ask, "GET", f"{gate}/_settings/index.uuid"))

        with self._watching():
            overlapped(send, requests)
            self._gated(partial(self._refresh, gate))

    def _gated(self, action: Callable[[], object]) -> object:
        """While the gate is gone, wait for the rebuild to switch, and in the end discard it."""
        deadline = None
        while True:
            try:
                return action()
            except RefusedError as error:
                if error.kind != _NOT_FOUND:
                    raise
            self._check_live()
            deadline = deadline or time.monotonic() + _WAIT_SECONDS
            if time.monotonic() > deadline:
                break
            time.sleep(_POLL_SECONDS)
        with suppress(RefusedError):  # Another writer may have been first.
            self._discard(self._drafts())
        return action()

    def _discard(self, drafts: list[str]) -> None:
        self._at_once(
            *({"remove_index": {"index": draft}} for draft in drafts),
            {"add": {"index": self._generation, "alias": _gate(self._generation)}},
        )

    def _abandon(self, new: str) -> None:
        if (live := self._live()[0]) == self._generation:
            self._discard([new])
        elif live != new:  # With the old generation gone, this one can never become live.
            self._cluster.ask("DELETE", new)

    def _fill_and_switch(self, new: str, convert: Convert) -> None:
        old = self._generation
        copied = self._catch_up(new, convert, -1)
        copied = self._catch_up(new, convert, copied)  # so that writers wait for little
        self._at_once(
            {"add": {"index": new, "alias": _gate(new)}},  # This fails if the draft is discarded.
            {"remove": {"index": old, "alias": _gate(old)}},
        )
        self._catch_up(new, convert, copied, is_last=True)
        self._at_once(
            {"remove_index": {"index": old}},
            {"add": {"index": new, "alias": self._alias, "is_write_index": True}},
        )

    def _catch_up(self, new: str, convert: Convert, copied: int, is_last: bool = False) -> int:
        """Bring over the changes after the sequence number `copied`, and return the new number."""
        old, send = self._generation, partial(self._cluster.bulk, _gate(new))
        from_old, checkpoint = self._primary(old)
        # Every write up to a checkpoint is done, so the refresh shows it.
        self._refresh(old)

        def sources() -> Iterator[str]:
            nonlocal copied
            for page in self._pages(old, from_old, copied, {"stored_fields": ["source"]}):
                yield from _values(page, "source")
                if (copied := page[-1]["sort"][0]) >= (math.inf if is_last else checkpoint):
                    break

        overlapped(send, map(_additions, convert(sources())))
        self._refresh(new)
        from_new, _ = self._primary(new)
        # Deletions leave no trace, but for the count.
        seen = {"query": {"range": {"_seq_no": {"lte": copied}}}}
        if (surplus := self._count(new, None, **from_new) - self._count(old, seen, **from_old)) > 0:
            for page in self._pages(new, from_new, -1, _KEYS_ONLY):
                keys = _values(page, "key")
                kept = _values(self._by_key(keys, _KEYS_ONLY, **from_old), "key")
                if gone := set(keys).difference(kept):
                    send(_deletions(gone))
                if (surplus := surplus - len(gone)) <= 0:
                    break
            self._refresh(new)
        return checkpoint

    def _primary(self, index: str) -> tuple[dict[str, str], int]:
        """The parameters that read it, and its checkpoint. A replica may lag behind a refresh."""
        stats = self._cluster.ask("GET", f"{index}/_stats/docs", level="shards")
        for copy in stats.get("indices", {}).get(index, {}).get("shards", {}).get("0", ()):
            if copy["routing"]["primary"] and "seq_no" in copy:
                # Elasticsearch has no `_primary`.
                preference = f"_only_nodes:{copy['routing']['node']}"
                return {"preference": preference}, int(copy["seq_no"]["local_checkpoint"])
        raise ServerError(f"the primary shard of {index} is not running")

    def _pages(
        self, index: str, params: dict[str, str], after: int, fields: Json
    ) -> Iterator[list[Json]]:
        """Documents in the order of their last change. Pages grow while documents are short."""
        size = 1
        while True:
            body = {"query": {"range": {"_seq_no": {"gt": after}}}, "sort": "_seq_no", **fields}
            if not (page := self._cluster.hits(index, body | {"size": size}, **params)):
                return
            yield page
            after = page[-1]["sort"][0]
            longest = max(len(value) for hit in page for (value,) in hit["fields"].values())
            size = max(min(4 * size, _PAGE_HITS, _PAGE_CHARACTERS // longest), 1)

    def _by_key(self, keys: list[str], fields: Json, **params: str) -> list[Json]:
        body = {"query": {"ids": {"values": list(map(_id, keys))}}, "size": len(keys), **fields}
        return self._cluster.hits(self._generation, body, **params)

    def _count(self, index: str, body: Json | None = None, **params: str) -> int:
        answer = self._cluster.ask("POST", f"{index}/_count", body, SEARCH_SECONDS, **params)
        return int(answer["count"])

    def _refresh(self, index: str) -> None:
        self._cluster.ask("POST", f"{index}/_refresh")

    def _at_once(self, *actions: Json) -> None:
        self._cluster.ask("POST", "_aliases", {"actions": actions})


def _definition(layout: str, shape: Shape) -> Json:
    numbers, facets = shape.value_names()
    return {
        # More would each have their own statistics and sequence numbers.
        "settings": {"number_of_shards": 1},
        "mappings": {
            "_meta": {"irseg": layout},
            # It would hold the tokens. With none at all, an update is refused and cannot drop them.
            "_source": {"enabled": False},
            "dynamic": "strict",
            "properties": {
                "key": {"type": "keyword", "index": False},
                "source": {"type": "text", "index": False, "store": True},
                "labels": {"type": "keyword", "doc_values": False},
                **{name: {"type": "double"} for name in numbers},
                **{name: {"type": "keyword", "index": False} for name in facets},
                **opensearch.mapping(_field_names(shape.fields)),
            },
        },
    }


def _query(query: Query) -> Json:
    filters: list[Json] = [{"terms": {"labels": list(labels)}} for labels in query.labels]
    filters += ({"range": {f"n{n}": {"gte": low, "lte": high}}} for n, low, high in query.ranges)
    if query.keys is not None:
        filters.append({"ids": {"values": [*map(_id, query.keys)]}})
    fields = {f"f{number}": weight for number, weight in query.fields.items()}
    return (
        opensearch.query(query.plan, fields, filters)
        if query.plan
        else {"bool": {"filter": filters}}
    )


def _gate(generation: str) -> str:
    return f"{generation}.write"


def _field_names(count: int) -> list[str]:
    return [f"f{number}" for number in range(count)]


def _id(key: str) -> str:
    """No key starts with #."""
    return key if len(key) <= _LONGEST_ID else f"#{blake2b(key.encode()).hexdigest()}"


def _values(hits: list[Json], field: str) -> list[Any]:
    return [hit["fields"][field][0] for hit in hits]


def _additions(records: list[Record]) -> list[bytes]:
    names = _field_names(len(records[0].fields))
    actions: list[bytes] = []
    values = [*chain(*Shape.of(records[0]).value_names())]
    for key, source, fields, labels, numbers, facets in records:
        body = document(dict(zip(names, fields, strict=True))) | {"key": key, "source": source}
        body["labels"] = labels
        body.update(zip(values, [*numbers, *facets], strict=True))
        action = f'{{"index":{{"_id":{encode_basestring(_id(key))}}}}}\n{encode(body)}\n'
        actions.append(action.encode())
    return actions


def _deletions(keys: Iterable[str]) -> list[bytes]:
    return [f"{encode({'delete': {'_id': _id(key)}})}\n".encode() for key in keys]
