"""One call of `Index.search`. The policy is all here, and the store only finds and counts."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, NotRequired, TypedDict, get_args

from irseg_client.engines.analyzer import Analyzer
from irseg_client.engines.candidates import candidate_texts
from irseg_client.engines.errors import StaleIndexError
from irseg_client.engines.layout import Layout, Options
from irseg_client.engines.marking import marked_field, snippets_of
from irseg_client.engines.store import MAX_FACET_VALUES, Order, Query, Store
from irseg_client.engines.values import (
    LONGEST_FILTERED,
    filter_labels,
    listed,
    number_of,
    range_of,
)
from irseg_protocol.limits import MAX_HITS, RANKED_CHARACTERS
from irseg_protocol.plans import MANY_DOCUMENTS, Holders, single_terms
from irseg_protocol.results import Plan, Ranking
from irseg_protocol.stages import Matched, Matches, Scored, search


class Hit(TypedDict):
    id: str | int
    score: float  # from 0 to 1. It is 0 where relevance does not decide the order.
    matched: Matched  # "all" if it has all the words, and otherwise the search's `loosest`
    snippets: list[str]  # HTML, in which the document's text is escaped
    highlights: NotRequired[dict[str, str | list[str]]]  # the same, for whole fields
    document: NotRequired[dict[str, Any]]


class Found(TypedDict):
    hits: list[Hit]
    matched: Matched  # "all" if that is true of every hit so far, and otherwise `loosest`
    total: NotRequired[int]
    facets: NotRequired[dict[str, dict[Any, int]]]  # the commonest values first


class Request(NamedTuple):
    """The arguments of `Index.search`."""

    query: str
    limit: int
    offset: int
    snippets: int
    filter: Mapping[str, Any]
    loosest: Matched
    prefix: bool
    documents: bool
    sort: str | None
    boost: str | None
    total: bool
    facets: Sequence[str]
    highlight: Sequence[str]

    def check(self) -> None:
        counts = self.limit, self.offset, self.snippets
        if {*map(type, counts)} != {int} or min(counts) < 0:
            raise ValueError("limit, offset and snippets must be ints of 0 or more")
        if self.limit + self.offset > MAX_HITS:
            raise ValueError(f"offset plus limit is over {MAX_HITS:,}")
        if self.loosest not in get_args(Matched):
            raise ValueError('loosest must be "all", "close", "most" or "any"')
        if not isinstance(self.filter, Mapping):
            raise ValueError('a filter is a dict, such as {"shop": "北京"}')
        if not isinstance(self.sort or self.boost or "", str) or (self.sort and self.boost):
            raise ValueError('give sort or boost the name of one key, as in sort="-price"')


class Setup(NamedTuple):
    """What an `Index` was opened with."""

    analyzer: Analyzer
    fields: Mapping[str, float]
    options: Options
    dictionary: str | None


class Searching:
    def __init__(self, setup: Setup, store: Store, layout: Layout, request: Request) -> None:
        self._setup, self._store, self._layout, self._request = setup, store, layout, request
        self._typing = {"syntax": True, "prefix": request.prefix, "dictionary": setup.dictionary}
        self._typing["phonetic"] = setup.options.phonetic
        self._sources: dict[str, str] = {}
        self._documents: dict[str, dict[str, Any]] = {}
        self._size, self._holders = MANY_DOCUMENTS, dict[str, int]()  # until they are counted
        self._all = self._filtered()

    def run(self) -> Found:
        request, stop = self._request, self._request.offset + self._request.limit
        sort = request.sort or (request.boost and f"-{request.boost}")
        order = Order(self._number(sort.removeprefix("-")), sort[0] == "-") if sort else None
        facets = [self._number(name, "facets") for name in request.facets]
        matches = None
        if not isinstance(request.query, str) or request.query.strip():
            wanted, phonetic = 0 if request.sort else stop, self._setup.options.phonetic
            boost = self if request.boost else None
            matches = search(self, wanted, request.loosest, phonetic, boost)
        if matches and not request.sort:
            found = matches.hits[:stop]
        else:
            found = self._in_order(matches, order, stop)
        so_far = found or (matches.hits[:1] if matches else [])
        is_full = so_far and all(each.matched == "all" for each in so_far)
        result: Found = {
            "hits": self._hits(found[request.offset :]),
            "matched": "all" if is_full else request.loosest,
        }
        if request.total or facets:
            self._count(result, matches, facets)
        return result

    # The next six are what `stages.search` calls.

    def plan(self, match: str, homophones: bool) -> Plan:
        options = {"match": match, "homophones": homophones, **self._typing}
        plan: Plan = self._setup.analyzer.plan(self._request.query, **options)
        return plan

    def holders(self, plan: Plan) -> Holders | None:
        if self._size >= MANY_DOCUMENTS and (new := single_terms(plan) - self._holders.keys()):
            self._size, counts = self._store.holders(self._all, sorted(new))
            self._holders |= counts
        return (self._size, self._holders) if self._size >= MANY_DOCUMENTS else None

    def top(self, plan: Plan, count: int) -> list[tuple[str, float]]:
        query = self._all._replace(plan=plan, holders=self.holders(plan))
        best = self._store.top(query, min(count, MAX_HITS)) if query.may_match else []
        self._sources |= {key: source for key, _, source in best if source}
        return [(key, score) for key, score, _ in best]

    def rank(self, keys: list[str], scores: list[float], keep: int) -> Ranking:
        self._fetch(keys)
        layout, documents = self._layout, [self._documents.get(key, {}) for key in keys]
        texts = candidate_texts(documents, self._setup.fields, layout.html)
        # Engines' scores differ, so they count only where `rank` cannot read everything.
        given = scores if max(map(len, texts)) > RANKED_CHARACTERS else None
        reading = {"html": bool(layout.html), "reflow": layout.reflow, **self._typing}
        ranking: Ranking = self._setup.analyzer.rank(
            self._request.query, texts, scores=given, keep=keep, **reading
        )
        return ranking

    def highest(self, plan: Plan, count: int) -> list[str]:
        order = Order(self._number(self._request.boost or ""), is_descending=True)
        return self._store.ordered(self._finding(plan), order, count)

    def value(self, key: str) -> float | None:
        value = self._documents.get(key, {}).get(name := self._request.boost or "")
        return None if value is None else number_of(name, value)

    def _filtered(self) -> Query:
        """The query for all that the filter lets through."""
        labels, ranges = [], []
        for name, wanted in self._request.filter.items():
            if name == "id":
                raise ValueError(
                    "a filter cannot use 'id'. Call get, or repeat it under another key"
                )
            if isinstance(wanted, Mapping):
                ranges.append((self._number(name), *range_of(name, wanted)))
                continue
            if name in self._layout.fields and any(
                len(str(each)) > LONGEST_FILTERED for each in listed(wanted)
            ):
                raise ValueError(f"the filter on {name!r} has over {LONGEST_FILTERED} characters")
            labels.append(filter_labels(name, wanted))
        weights = [self._setup.fields.get(name, 0.0) for name in self._layout.fields]
        return Query(None, weights, labels, ranges)

    def _number(self, name: str, kind: str = "sortable") -> int:
        """The place of a key among those that the index keeps for sorting, or for facets."""
        if name in (stored := getattr(self._layout, kind)):
            return int(stored.index(name))
        if name in getattr(self._setup.options, kind):
            raise StaleIndexError(f"the index was made without {name!r} in {kind}. Call rebuild()")
        raise ValueError(f"open the index with {kind}=[{name!r:.60}] to use that key so")

    def _finding(self, plan: Plan) -> Query:
        """For when scores do not matter."""
        return self._all._replace(plan=plan | {"scores": {}}, holders=self.holders(plan))

    def _every_hit(self, matches: Matches[str] | None) -> tuple[Query | None, list[str]]:
        """The query that finds them, if there may be any, and the keys that it finds in excess."""
        request, excess = self._request, list[str]()
        if matches and matches.every:
            query, excess = self._finding(matches.every), matches.dropped
        elif matches:
            query = self._all._replace(keys=[each.key for each in matches.hits])
        elif request.filter or request.sort or request.boost:  # An empty query browses.
            query = self._all
        else:
            return None, []
        return query if query.may_match else None, excess

    def _in_order(
        self, matches: Matches[str] | None, order: Order | None, count: int
    ) -> list[Scored[str]]:
        every, dropped = self._every_hit(matches)
        if not (every and count):
            return []
        keys = self._store.ordered(every, order, min(count + len(dropped), MAX_HITS))
        keys = full = [key for key in keys if key not in dropped][:count]
        if matches and matches.every is None:
            full = [each.key for each in matches.hits if each.matched == "all"]
        elif matches and matches.every is not matches.full and keys:
            full = self._store.ordered(self._finding(matches.full)._replace(keys=keys), None, count)
        kinds: dict[str, Matched] = dict.fromkeys(full, "all")
        return [Scored(key, 0.0, kinds.get(key, self._request.loosest)) for key in keys]

    def _count(self, result: Found, matches: Matches[str] | None, facets: list[int]) -> None:
        every, dropped = self._every_hit(matches)
        total, counts = 0, [Counter[str]() for _ in facets]
        if every:
            total, counts = self._store.tally(every, facets)
        if any(len(each) > MAX_FACET_VALUES for each in counts):
            raise ValueError(f"a facet has over {MAX_FACET_VALUES:,} values among these hits")
        if every and dropped:
            too_many, surplus = self._store.tally(self._all._replace(keys=dropped), facets)
            total, counts = total - too_many, [x - y for x, y in zip(counts, surplus, strict=True)]
        if self._request.total:
            result["total"] = total
        for name, each in zip(self._request.facets, counts, strict=True):
            values = result.setdefault("facets", {}).setdefault(name, {})
            for spelt, count in sorted(each.items(), key=lambda item: (-item[1], item[0])):
                value = json.loads(spelt)
                values[value] = values.get(value, 0) + count

    def _hits(self, page: list[Scored[str]]) -> list[Hit]:
        request, html, hits = self._request, self._layout.html, []
        if request.snippets or request.highlight or request.documents:
            self._fetch(each.key for each in page)
            # Another program may have deleted one since it was found.
            page = [each for each in page if each.key in self._documents]
        for key, score, matched in page:
            hit: Hit = {"id": json.loads(key), "score": score, "matched": matched, "snippets": []}
            document = self._documents.get(key, {})
            if count := request.snippets:
                hit["snippets"] = snippets_of(document, self._setup.fields, html, count, self._mark)
            if request.highlight:
                hit["highlights"] = {
                    name: marked_field(document.get(name), name in html, self._mark)
                    for name in request.highlight
                }
            if request.documents:
                hit["document"] = document
            hits.append(hit)
        return hits

    def _mark(self, *text: str, **options: Any) -> Any:
        options |= {"query": self._request.query, "reflow": self._layout.reflow, **self._typing}
        return self._setup.analyzer.highlight(*text, **options)

    def _fetch(self, keys: Iterable[str]) -> None:
        new = [key for key in keys if key not in self._documents]
        if missing := [key for key in new if key not in self._sources]:
            self._sources |= self._store.sources(missing)
        self._documents |= {x: json.loads(self._sources[x]) for x in new if x in self._sources}
