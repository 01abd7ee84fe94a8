"""The mapping, documents and queries for OpenSearch and Elasticsearch, as plain JSON values.

Each searched field is an object with the columns of `tokens`. No parser reads users' text.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from irseg_client.engines.searches import Phrase, Prefix, Search, lookup, within
from irseg_protocol.results import TokenColumns
from irseg_protocol.tokens import COLUMNS, SOUNDS, WORDS

Json = dict[str, Any]

# Servers take 1,024 in one request. The rest are left for a query that is put around this one.
MAX_CLAUSES = 1000
# By default, a phrase's prefix would stand for only the first 50 terms that have it.
_EVERY_TERM = 2**31 - 1


def mapping(fields: Iterable[str]) -> Json:
    """Make the `properties` of an index's mappings, for fields of these names."""

    def column(name: str) -> Json:
        text: Json = {"type": "text", "analyzer": "whitespace"}
        if name == WORDS:
            text["index_options"] = "freqs"
        elif name == SOUNDS:  # An initial is then one term, and not a clause for each syllable.
            text["index_prefixes"] = {"min_chars": 2, "max_chars": 2}
        return text

    return {field: {"properties": {name: column(name) for name in COLUMNS}} for field in fields}


def document(fields: Mapping[str, TokenColumns]) -> Json:
    """Make a document's fields, from each one's result of `tokens`."""
    return {
        field: {name: tokens for name, tokens in columns.items() if tokens}
        for field, columns in fields.items()
    }


def query(search: Search, fields: Mapping[str, float], filters: Sequence[Json] = ()) -> Json:
    """Make the query over fields with these weights. Each of `filters` counts as one clause.

    If not all of a long search fits, its last conditions and its lightest terms are left out.
    """
    if not fields:
        raise ValueError("name at least one field")
    if not search.conditions:
        return {"match_none": {}}
    # From here on, clauses are counted for one field.
    room = (MAX_CLAUSES - len(filters)) // len(fields)
    room -= sum(_cost([phrase]) for phrase in search.quoted) + _cost(search.excluded)
    if room < 2 * len(COLUMNS):
        raise ValueError("the query has more quoted and excluded phrases than the server takes")

    needed = [*filters, *(_any_of([phrase], fields) for phrase in search.quoted)]
    if sum(map(_cost, search.conditions)) + len(search.scoring()) > room:
        search = within(search, room // 2, lambda phrases, _: _cost(phrases))
    if not (is_union := search.is_union):
        conditions = [_any_of(condition, fields) for condition in search.conditions]
        needed += [_at_least(search.at_least, conditions)] if search.may_miss else conditions
    should = [
        _scored(field, *lookup(phrase), weight * field_weight)
        for phrase, weight in search.scoring().items()
        for field, field_weight in fields.items()
    ]
    return {
        "bool": {
            "filter": needed,
            "must_not": [_any_of(search.excluded, fields)] if search.excluded else [],
            "should": should,
            "minimum_should_match": int(is_union),
        }
    }


def _cost(phrases: Sequence[Phrase]) -> int:
    """The clauses that Lucene counts in `_any_of`. A phrase with a prefix has one for each item."""
    columns = {lookup(phrase)[0] for phrase in phrases if _is_term(phrase)}
    return len(columns) + sum(
        1 if _is_whole(phrase) else len(phrase) for phrase in phrases if not _is_term(phrase)
    )


def _is_whole(phrase: Phrase) -> bool:
    return Prefix not in map(type, phrase)


def _is_term(phrase: Phrase) -> bool:
    return len(phrase) == 1 and isinstance(phrase[0], str)


def _at_least(count: int, clauses: list[Json]) -> Json:
    if len(clauses) == 1:
        return clauses[0]
    return {"bool": {"should": clauses, "minimum_should_match": count}}


def _any_of(phrases: Iterable[Phrase], fields: Iterable[str]) -> Json:
    terms: dict[str, list[str | Prefix]] = {}
    clauses: list[Json] = []
    for column, tokens in map(lookup, phrases):
        if _is_term(tokens):
            terms.setdefault(column, []).append(tokens[0])
        else:
            clauses += (_phrase(f"{field}.{column}", tokens) for field in fields)
    for column, each in terms.items():
        kind, value = ("term", each[0]) if len(each) == 1 else ("terms", each)
        clauses += ({kind: {f"{field}.{column}": value}} for field in fields)
    return _at_least(1, clauses)


def _scored(field: str, column: str, tokens: Phrase, boost: float) -> Json:
    name = f"{field}.{column}"
    if len(tokens) == 1:
        return {"term": {name: {"value": tokens[0], "boost": boost}}}
    return {"match_phrase": {name: {"query": _text(tokens), "boost": boost}}}


def _phrase(name: str, tokens: Phrase) -> Json:
    if _is_whole(tokens):
        return {"match_phrase": {name: _text(tokens)}}
    if len(tokens) == 1:
        return {"prefix": {name: _text(tokens)}}
    if _is_whole(tokens[:-1]):
        rule = {"query": _text(tokens), "max_expansions": _EVERY_TERM}
        return {"match_phrase_prefix": {name: rule}}
    spans = [
        {"span_multi": {"match": {"prefix": {name: item.start}}}}
        if isinstance(item, Prefix)
        else {"span_term": {name: item}}
        for item in tokens
    ]
    return {"span_near": {"clauses": spans, "slop": 0, "in_order": True}}


def _text(tokens: Phrase) -> str:
    return " ".join(item.start if isinstance(item, Prefix) else item for item in tokens)
