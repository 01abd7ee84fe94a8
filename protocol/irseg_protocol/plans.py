"""From a query's clauses to what an engine looks up and scores. Engines only print the result."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain

from irseg_protocol.results import Expansion, Plan
from irseg_protocol.tokens import (
    KEPT_TERMS,
    LATIN_SIGN,
    LONGEST_TERM,
    PARTS,
    SOUNDS,
    WORDS,
    column_for,
    is_initial,
    linked,
    token,
)

# Below these are the characters of function words, and pairs of characters but not of sounds. They
# are most of a query's cost, and ranking is no worse without them.
_LEAST_WEIGHT, _LEAST_PAIR_WEIGHT = 0.2, 0.35
PREFIX_WEIGHT = 0.01  # It only has to order what has nothing else that scores.
# What a plan may cost, in terms looked up: for its conditions, and again for its scores.
MAX_WORK = 128
# A prefix stands for many terms. A term that comes again is at hand, and costs more each time,
# since what a query repeats is likely to be common.
_PREFIX_WORK, _REPEAT_WORK = 8, 1 / 24
_COUNTED_SHARE = 0.75  # Conditions that have to be counted cost more.
_FEW_TOKENS = 75  # So many cost less than MAX_WORK, however they repeat.
SCORED_COMPLETIONS = 64  # of a prefix, by an engine that scores them one by one
# In an index of so many documents, a first stage reads about so many postings times their root.
MANY_DOCUMENTS, _POSTINGS = 10_000, 50
# A phrase is cut where it has more items than this for each distinct one. No prose does.
_MOST_REPEATS = 16

# What a choice of look-ups costs, given how often each token has come before.
Cost = Callable[[Sequence[str], Counter[str]], float]
# About how many documents there are, and how many hold each of a plan's `single_terms`.
Holders = tuple[int, Mapping[str, int]]


def make_plan(
    expansion: Expansion,
    match: str,
    room: int | None = MAX_WORK,
    longest: int | None = LONGEST_TERM,
) -> Plan:
    """With no `room`, nothing is left out. Only the `longest` first characters of a term count."""

    def phrase(items: Sequence[str], has_prefixes: bool = False) -> str:
        tokens = []
        for item in _without_repeats(items) if room and items[_MOST_REPEATS:] else items:
            is_prefix = has_prefixes and item[-1] == "*" and len(item) > 1
            tokens.append(token(item[:-1][:longest]) + "*" if is_prefix else token(item[:longest]))
        if (column := column_for(items[0])) == SOUNDS and all(x[0] == items[0][0] for x in items):
            return f"{column}:{' '.join(linked(tokens))}"
        return f"{PARTS if tokens[1:] else column}:{' '.join(tokens)}"

    clauses = expansion["clauses"]
    has_needs = any(clause["required"] for clause in clauses)
    least, least_pair = (_LEAST_WEIGHT, _LEAST_PAIR_WEIGHT) if room and has_needs else (0, 0)
    is_any = match == "any" or not has_needs
    scores: dict[str, float] = {}
    conditions = []
    for clause in clauses:
        choices, is_required = [], clause["required"]
        for term, weight in clause["terms"]:
            if is_required or weight >= least:
                choices.append(lookup := _lookup(term[:longest]))
                scores[lookup] = scores.get(lookup, 0.0) + weight
        choices += map(phrase, clause["phrases"])
        if "prefixes" in clause:
            choices += (opened := [phrase(each, True) for each in clause["prefixes"]])
            for lookup in chain(*map(_scoring, opened)):
                scores.setdefault(lookup, PREFIX_WEIGHT)
        if is_required or is_any:
            conditions.append(choices)
    if is_any:
        conditions = [choices] if (choices := _without_implied(chain(*conditions))) else []
    for one, other, weight in expansion.get("pairs", ()):
        if weight >= least_pair:
            scores[lookup] = scores.get(lookup := phrase((one, other)), 0.0) + weight
    plan: Plan = {
        "conditions": conditions,
        "at_least": len(conditions) - len(conditions) // 2 * (match == "most"),
        "scores": scores,
        "quoted": [*map(phrase, expansion.get("quoted", ()))],
        "excluded": [*map(phrase, expansion.get("excluded", ()))],
    }
    tokens = " ".join(chain(scores, *conditions, plan["quoted"], plan["excluded"]))
    is_cheap = tokens.count(" ") < _FEW_TOKENS and "*" not in tokens
    if room is None or is_cheap:
        return plan
    return within(plan, room * (_COUNTED_SHARE if match == "most" else 1))


@lru_cache(KEPT_TERMS)
def _lookup(term: str) -> str:
    return f"{column_for(term)}:{token(term)}"


def _scoring(lookup: str) -> list[str]:
    """What scores for a look-up with prefixes. Sounds have plain terms that say nearly as much."""
    column, tokens = split(lookup)
    if column != SOUNDS or (lookup[-1] == "*" and not tokens[1:]):
        return [lookup]
    latin = [each for each in tokens if LATIN_SIGN in each]
    return [f"{column}:{each}" for each in latin or tokens if each[-1] != "*"]


def _without_repeats(items: Sequence[str]) -> Sequence[str]:
    seen = set()
    for at, item in enumerate(items):
        seen.add(item)
        if at >= _MOST_REPEATS * len(seen):
            return items[:at]
    return items


def _without_implied(choices: Iterable[str]) -> list[str]:
    """Phrases are slow to match, so those are left out that hold a token which is enough alone."""
    tokens = {choice: split(choice)[1] for choice in choices}
    enough = {each[0] for each in tokens.values() if len(each) == 1}
    return [choice for choice, each in tokens.items() if len(each) == 1 or enough.isdisjoint(each)]


def split(lookup: str) -> tuple[str, list[str]]:
    """Its column and its tokens."""
    column, _, tokens = lookup.partition(":")
    return column, tokens.split(" ")


def _work(choices: Sequence[str], before: Counter[str]) -> float:
    work = 0.0
    for each, count in Counter(_tokens(choices)).items():
        for earlier in range(before[each], before[each] + count):
            is_expanded = each[-1] == "*" and not is_initial(each)
            work += _PREFIX_WORK if is_expanded else earlier * _REPEAT_WORK or 1
    return work


def _tokens(choices: Iterable[str]) -> list[str]:
    return [each for choice in choices for each in split(choice)[1]]


def within(plan: Plan, room: float, cost: Cost = _work) -> Plan:
    """Leave out the last conditions and the last scores, where either cost over `room`.

    Words come before their characters, so those go first. Quotes and exclusions stay.
    """

    def fitting(conditions: Iterable[list[str]]) -> list[list[str]]:
        kept, left, before = [], room, Counter[str]()
        for choices in conditions:
            if (each := cost(choices, before)) <= left:
                kept.append(choices)
                left -= each
                before.update(_tokens(choices))
        return kept

    def first_of(choices: Iterable[str]) -> list[str]:
        return [*chain(*fitting([choice] for choice in choices))]

    conditions, whole = fitting(plan["conditions"]), len(plan["conditions"])
    if whole and not conditions:
        first = plan["conditions"][0]
        conditions = [first_of(first) or [first[0].partition(" ")[0]]]
    return {
        "conditions": conditions,
        "at_least": -(-plan["at_least"] * len(conditions) // max(whole, 1)),
        "scores": {lookup: plan["scores"][lookup] for lookup in first_of(plan["scores"])},
        "quoted": list(dict.fromkeys(plan["quoted"])),
        "excluded": list(dict.fromkeys(plan["excluded"])),
    }


def single_terms(plan: Plan) -> set[str]:
    """The look-up of each whole token in its scores and conditions."""
    lookups = map(split, chain(plan["scores"], *plan["conditions"]))
    return {f"{column}:{each}" for column, tokens in lookups for each in tokens if each[-1] != "*"}


def rarest(lookup: str, holders: Mapping[str, int]) -> str | None:
    """The one of its single terms that the fewest documents hold."""
    column, tokens = split(lookup)
    terms = [f"{column}:{each}" for each in tokens if each[-1] != "*"]
    return min(terms, key=holders.__getitem__, default=None)


def with_rare_terms(plan: Plan, size: int, holders: Mapping[str, int], may_miss: bool) -> Plan:
    """Keep the scores that say most for what they cost. `rank` will see the other words.

    If it `may_miss`, a plan for any word finds only the documents that these terms score.
    """
    scores = plan["scores"]
    costs = {x: holders[term] if (term := rarest(x, holders)) else 0 for x in scores}
    room = budget = _POSTINGS * size**0.5
    kept = set()
    for lookup in sorted(scores, key=lambda x: costs[x] / scores[x]):
        if costs[lookup] <= room or room == budget:
            room -= costs[lookup]
            kept.add(lookup)
    if len(kept) == len(scores):
        return plan
    plan = plan | {"scores": {x: weight for x, weight in scores.items() if x in kept}}
    return plan | {"conditions": [_without_implied(plan["scores"])]} if may_miss else plan


def is_union(plan: Plan) -> bool:
    """Whether its one condition is met by whatever scores, so that an engine need not check it."""
    if len(plan["conditions"]) != 1:
        return False
    choices, scores = plan["conditions"][0], plan["scores"]
    return {*choices} == {*_without_implied(scores)} and {" ", "*"}.isdisjoint("".join(choices))


def certain_terms(plan: Plan) -> set[str]:
    """Look-ups of some single tokens that every match holds, at the granularity `full`."""
    terms = set[str]()
    for choices in plan["conditions"] if plan["at_least"] == len(plan["conditions"]) else ():
        longest = max(choices, key=lambda choice: choice.count(" "))
        column, tokens = split(longest)
        # A word is indexed with its parts. Another spelling, as 3室 is of 三室, is not.
        word = f"{WORDS}:{''.join(tokens)}" if {*map(column_for, tokens)} == {PARTS} else longest
        if {*choices} <= {longest, word}:
            terms.update(f"{column}:{each}" for each in tokens if each[-1] != "*")
    return terms
