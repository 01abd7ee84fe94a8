"""OpenSearch and Elasticsearch. Each searched field is an object with the columns of `tokens`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from irseg_protocol.plans import SCORED_COMPLETIONS, is_union, split, within
from irseg_protocol.results import Plan
from irseg_protocol.tokens import COLUMNS, SOUNDS, WORDS, is_initial

Json = dict[str, Any]
Names = Mapping[str, list[str]]  # of a column in each field

# Servers take 1,024 in one request. The rest are left for a query that is put around this one.
MAX_CLAUSES = 1000
# By default, a phrase's prefix would stand for only the first 50 terms that have it.
_EVERY_TERM = 2**31 - 1
_MOST_SYLLABLES = 20  # that start with the same two letters


def mapping(fields: Iterable[str]) -> Json:
    """Make the `properties` of an index's mappings, for fields of these names."""

    def column(name: str) -> Json:
        text: Json = {"type": "text", "analyzer": "whitespace"}
        if name == WORDS:
            text["index_options"] = "freqs"
        return text

    return {field: {"properties": {name: column(name) for name in COLUMNS}} for field in fields}


def query(plan: Plan, fields: Mapping[str, float], filters: Sequence[Json] = ()) -> Json:
    """Make the query over fields with these weights. Each of `filters` counts as one clause."""
    if not fields:
        raise ValueError("name at least one field")
    if not plan["conditions"]:
        return {"match_none": {}}
    spacings = [lookup.count(" ") for lookup in plan["scores"] if lookup[-1] == "*"]
    extra = sum(spaces * len(fields) or SCORED_COMPLETIONS for spaces in spacings)
    plan = _fitted(plan, (MAX_CLAUSES - len(filters) - min(extra, MAX_CLAUSES // 2)) // len(fields))
    names = {column: [f"{field}.{column}" for field in fields] for column in COLUMNS}
    needed = [*filters, *(_any_of([lookup], names) for lookup in plan["quoted"])]
    if not (is_met_by_scores := is_union(plan)):
        conditions = [_any_of(choices, names) for choices in plan["conditions"]]
        may_miss = plan["at_least"] < len(conditions)
        needed += [_at_least(plan["at_least"], conditions)] if may_miss else conditions
    should: list[Json] = []
    for at, field_weight in enumerate(fields.values()):
        for lookup, weight in plan["scores"].items():
            column, _, text = lookup.partition(":")
            kind, key = ("match_phrase", "query") if " " in text else ("term", "value")
            name, boost = names[column][at], weight * field_weight
            if text[-1] == "*":
                opened = _open(name, text, SCORED_COMPLETIONS // len(fields))
                should.append({"bool": {"must": opened, "boost": boost}})
            else:
                should.append({kind: {name: {key: text, "boost": boost}}})
    return {
        "bool": {
            "filter": needed,
            "must_not": [_any_of(plan["excluded"], names)] if plan["excluded"] else [],
            "should": should,
            "minimum_should_match": int(is_met_by_scores),
        }
    }


def _fitted(plan: Plan, room: int) -> Plan:
    """`room` is in clauses for one field."""
    room -= len(plan["quoted"]) + _clauses(plan["excluded"])
    if room < 2 * len(COLUMNS):
        raise ValueError("the query has more quoted and excluded phrases than the server takes")
    most = " ".join(map(" ".join, plan["conditions"])).count(" ") + 1  # one for each token
    if (room_left := room - len(plan["scores"])) >= most:
        return plan
    fits = sum(map(_clauses, plan["conditions"])) <= room_left
    return plan if fits else within(plan, room // 2, _clauses)


def _clauses(choices: Sequence[str], _: object = None) -> int:
    """What Lucene counts in `_any_of`. A phrase with a prefix has a clause for each token."""
    columns = {choice.partition(":")[0] for choice in choices if _is_term(choice)}
    return len(columns) + sum(_in_phrase(x) if "*" in x else 1 for x in choices if not _is_term(x))


def _in_phrase(lookup: str) -> int:
    column, tokens = split(lookup)
    begun = [x for x in tokens if x[-1] == "*" and not is_initial(x) and column == SOUNDS]
    return len(tokens) + _MOST_SYLLABLES * len(begun)


def _is_term(lookup: str) -> bool:
    return " " not in lookup and "*" not in lookup


def _at_least(count: int, clauses: list[Json]) -> Json:
    if len(clauses) == 1:
        return clauses[0]
    return {"bool": {"should": clauses, "minimum_should_match": count}}


def _any_of(choices: Iterable[str], names: Names) -> Json:
    terms: dict[str, list[str]] = {}
    clauses: list[Json] = []
    for lookup in choices:
        column, _, text = lookup.partition(":")
        if _is_term(text):
            terms.setdefault(column, []).append(text)
        else:
            for name in names[column]:
                clauses.append(_open(name, text) if "*" in text else {"match_phrase": {name: text}})
    for column, each in terms.items():
        for name in names[column]:
            clauses.append({"terms": {name: each}} if each[1:] else {"term": {name: each[0]}})
    return _at_least(1, clauses)


def _open(name: str, text: str, scored: int = 0) -> Json:
    """For tokens among which there is a prefix. One alone scores by so many of its terms."""
    if " " not in text:
        rewrite = f"top_terms_{scored}" if scored else "constant_score"
        return {"prefix": {name: {"value": text[:-1], "rewrite": rewrite}}}
    if "*" not in text[:-1]:
        return {"match_phrase_prefix": {name: {"query": text[:-1], "max_expansions": _EVERY_TERM}}}
    spans: list[Json] = []
    for token in text.split(" "):
        if is_initial(token):
            spans.append({"span_gap": {name: 1}})
        elif token[-1] == "*":
            spans.append({"span_multi": {"match": {"prefix": {name: token[:-1]}}}})
        else:
            spans.append({"span_term": {name: token}})
    return {"span_near": {"clauses": spans, "slop": 0, "in_order": True}}
