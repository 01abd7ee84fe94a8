"""The two stages of a search. `Index` and `irseg eval` share them, so that both find the same."""

from collections.abc import Hashable
from itertools import islice
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from irseg_protocol.plans import Holders, with_rare_terms
from irseg_protocol.results import Plan, Ranking

Key = TypeVar("Key", bound=Hashable)
Matched = Literal["all", "close", "most", "any"]

# So many of the first stage's best are ranked. Its scores say less of prefixes.
RANKED, RANKED_FOR_PREFIXES = 30, 100
_LEAST_SCORE = 0.1
_BOOST = 0.3  # the share of its score that the hit with the lowest value loses
# `rank` gives more only to a text that is the query, or has it as its title. No boost passes that.
TITLE_SCORE = 0.98


class Scored(NamedTuple, Generic[Key]):
    key: Key
    score: float
    matched: Matched


class Stages(Protocol[Key]):
    """One query, on one index."""

    def plan(self, match: str, homophones: bool) -> Plan: ...

    def holders(self, plan: Plan) -> Holders | None:
        """None for an index in which every term is cheap."""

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
    first = _FirstStage(stages, wanted, phonetic)
    full, depth = first.full, first.depth
    has_enough, takes_all = len(first.found) >= depth, loosest in ("most", "any")
    every = stages.plan(loosest, homophones=True) if takes_all else full if has_enough else None
    best = first.candidates(loosest, every if takes_all else None, wanted)
    if not best:
        return Matches([], full, None, [])
    least = best[-1].score
    if boost and has_enough:
        keys = {each.key for each in best}
        best += (Scored(key, least, "all") for key in boost.highest(full, depth) if key not in keys)
    # An engine cannot tell which of its homophones straddle two words.
    keep = sum(takes_all or (each.matched == "all" and not first.is_heard) for each in best)
    ranking = stages.rank([each.key for each in best], [each.score for each in best], keep)
    ordered = zip(ranking["order"], ranking["scores"], strict=True)
    hits = [Scored(best[number].key, score, best[number].matched) for number, score in ordered]
    hits = _boosted(hits, boost) if boost else hits
    ranked = {each.key for each in best}
    dropped = [*ranked.difference(each.key for each in hits)]
    # The rest follow in the first stage's order, and never outscore what is before them.
    last = hits[-1].score if hits else _LEAST_SCORE
    scale = last / (least or 1)
    for each in first.found.values() if every else ():
        if each.key not in ranked:
            hits.append(each._replace(score=(last := min(last, scale * each.score))))
    return Matches(hits, full, every, dropped)


class _FirstStage(Generic[Key]):
    """What the engine has found, in steps from strict to loose. It starts with the full matches."""

    def __init__(self, stages: Stages[Key], wanted: int, phonetic: bool) -> None:
        self._stages, self._tried = stages, list[tuple[Plan, int]]()
        self.found: dict[Key, Scored[Key]] = {}
        self.full, self.is_heard = stages.plan("all", homophones=False), False
        has_prefixes = any(lookup[-1] == "*" for lookup in self.full["scores"])
        self.depth = RANKED_FOR_PREFIXES if has_prefixes else RANKED
        self._step(self._cheap(self.full), "all", max(wanted, self.depth))
        # Only then may a like sound have been meant.
        if phonetic and not self.found and (heard := stages.plan("all", True)) != self.full:
            self.full, self.is_heard = heard, True
            self._step(self._cheap(heard), "all", wanted + self.depth)

    def candidates(self, loosest: Matched, every: Plan | None, wanted: int) -> list[Scored[Key]]:
        """Those to rank. With `every`, what else it finds is `found` after them."""
        in_full, depth = len(self.found), self.depth
        if loosest != "all" and in_full < depth:
            loose = every or self._stages.plan("any", homophones=True)
            self._step(self._cheap(loose, may_miss=loosest != "most"), loosest, depth)
        best = [*islice(self.found.values(), depth)]
        if every and (wanted > max(in_full, len(best)) or not best):
            self._step(every, loosest, max(wanted, depth) + depth)
        return best or [*islice(self.found.values(), depth)]

    def _step(self, plan: Plan, matched: Matched, count: int) -> None:
        if plan["conditions"] and not any(plan == x and count <= got for x, got in self._tried):
            self._tried.append((plan, count))
            for key, score in self._stages.top(plan, count):
                self.found.setdefault(key, Scored(key, score, matched))

    def _cheap(self, plan: Plan, may_miss: bool = False) -> Plan:
        counted = self._stages.holders(plan) if plan["conditions"] else None
        return with_rare_terms(plan, *counted, may_miss) if counted else plan


def _boosted(hits: list[Scored[Key]], boost: Boost[Key]) -> list[Scored[Key]]:
    """Values count by where they lie among those of the best kind of hit, so no unit matters."""
    kind = [each for each in hits if each.matched == "all"] or hits
    values = {each.key: value for each in kind if (value := boost.value(each.key)) is not None}
    low, high = min(values.values(), default=0), max(values.values(), default=0)

    def score(hit: Scored[Key]) -> float:
        share = (values.get(hit.key, low) / 2 - low / 2) / (high / 2 - low / 2) if low < high else 1
        floor = TITLE_SCORE * (hit.score > TITLE_SCORE)
        return floor + (hit.score - floor) * float(1 - _BOOST * (1 - share**0.5))

    return sorted((each._replace(score=score(each)) for each in hits), key=lambda x: -x.score)
