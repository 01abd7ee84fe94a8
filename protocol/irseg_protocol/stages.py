"""The two stages of a search. `Index` and `irseg eval` share them, so that both find the same."""

from collections.abc import Hashable, Mapping
from itertools import islice
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from irseg_protocol.plans import with_rare_terms
from irseg_protocol.results import Plan, Ranking

Key = TypeVar("Key", bound=Hashable)
Matched = Literal["all", "close", "most", "any"]

# So many of the first stage's best are ranked. Its scores say less of prefixes.
RANKED, RANKED_FOR_PREFIXES = 30, 100
_LEAST_SCORE = 0.1
_BOOST = 0.3  # the share of its score that the hit with the lowest value loses
_TITLE = 0.98  # Above this score, the query is the text's title, and nothing overtakes that.


class Scored(NamedTuple, Generic[Key]):
    key: Key
    score: float
    matched: Matched


class Stages(Protocol[Key]):
    """One query, on one index."""

    def plan(self, match: str, homophones: bool) -> Plan: ...

    def holders(self, plan: Plan) -> tuple[int, Mapping[str, int]] | None:
        """About how many documents there are, and how many hold each of its `single_terms`."""

    def top(self, plan: Plan, count: int) -> list[tuple[Key, float]]:
        """Its best matches."""

    def rank(self, keys: list[Key], scores: list[float], keep: int) -> Ranking: ...


class Boost(Protocol[Key]):
    def highest(self, plan: Plan, count: int) -> list[Key]:
        """Its matches that have the highest values."""

    def value(self, key: Key) -> float | None: ...


class Matches(NamedTuple, Generic[Key]):
    hits: list[Scored[Key]]  # best first
    full: Plan  # It finds those with all the words.
    # If there may be more hits, the plan that finds them all, and also those that were `dropped`.
    every: Plan | None
    dropped: list[Key]


def search(
    stages: Stages[Key],
    wanted: int,
    loosest: Matched,
    phonetic: bool,
    boost: Boost[Key] | None = None,
) -> Matches[Key]:
    """At least `wanted` hits. Which ones are ranked does not depend on that, so pages add up."""
    full = stages.plan("all", homophones=False)
    depth = RANKED_FOR_PREFIXES if any(x[-1] == "*" for x in full["scores"]) else RANKED
    found: dict[Key, Scored[Key]] = {}
    tried: list[tuple[Plan, int]] = []

    def step(plan: Plan, matched: Matched, count: int) -> None:
        if plan["conditions"] and not any(plan == x and count <= got for x, got in tried):
            tried.append((plan, count))
            for key, score in stages.top(plan, count):
                found.setdefault(key, Scored(key, score, matched))

    def cheaply(plan: Plan, may_miss: bool = False) -> Plan:
        counted = stages.holders(plan) if plan["conditions"] else None
        return with_rare_terms(plan, *counted, may_miss) if counted else plan

    step(cheaply(full), "all", max(wanted, depth))
    if is_heard := phonetic and not found:  # Only then may a like sound have been meant.
        full = stages.plan("all", homophones=True)
        if (heard := cheaply(full)) not in [plan for plan, _ in tried]:
            step(heard, "all", wanted + depth)
    in_full, every = len(found), full if len(found) >= depth else None
    if loosest in ("most", "any"):
        every = stages.plan(loosest, homophones=True)
    if loosest != "all" and in_full < depth:
        loose = stages.plan("any", homophones=True) if every is None else every
        step(cheaply(loose, may_miss=loosest != "most"), loosest, depth)
    best = list(islice(found.values(), depth))
    # Common terms were left out, and documents that have only those come after the ranked ones.
    if every and every is not full and (in_full < wanted > len(best) or not best):
        step(every, loosest, max(wanted, depth) + depth)
        best = best or list(islice(found.values(), depth))
    if not best:
        return Matches([], full, None, [])

    least = best[-1].score
    if boost and in_full >= depth:
        extra = [x for x in boost.highest(full, depth) if x not in {each.key for each in best}]
        best += (Scored(key, least, "all") for key in extra)
    keep = len(best) if loosest in ("most", "any") or in_full >= depth else in_full
    # An engine cannot tell which of its homophones straddle two words.
    keep *= not is_heard or loosest in ("most", "any")
    ranking = stages.rank([each.key for each in best], [each.score for each in best], keep)
    ordered = zip(ranking["order"], ranking["scores"], strict=True)
    hits = [Scored(best[number].key, score, best[number].matched) for number, score in ordered]
    if boost:
        hits = _boosted(hits, boost)
    ranked = dict.fromkeys(each.key for each in best)
    dropped = [*ranked.keys() - {each.key for each in hits}]
    # The rest follow in the first stage's order, and never outscore what is before them.
    last = hits[-1].score if hits else _LEAST_SCORE
    scale = last / (least or 1)
    for each in found.values() if every else ():
        if each.key not in ranked:
            hits.append(each._replace(score=(last := min(last, scale * each.score))))
    return Matches(hits, full, every, dropped)


def _boosted(hits: list[Scored[Key]], boost: Boost[Key]) -> list[Scored[Key]]:
    """Values count by where they lie among those of the best kind of hit, so no unit matters."""
    kind = [each for each in hits if each.matched == "all"] or hits
    values = {each.key: value for each in kind if (value := boost.value(each.key)) is not None}
    low, high = min(values.values(), default=0), max(values.values(), default=0)

    def score(hit: Scored[Key]) -> float:
        share = (values.get(hit.key, low) / 2 - low / 2) / (high / 2 - low / 2) if low < high else 1
        return hit.score if hit.score > _TITLE else hit.score * float(1 - _BOOST * (1 - share**0.5))

    return sorted((each._replace(score=score(each)) for each in hits), key=lambda x: -x.score)
