"""The two stages of a search. `Index` and `irseg eval` share them, so that both find the same."""

from collections.abc import Callable, Hashable
from itertools import islice
from typing import Generic, Literal, NamedTuple, TypeVar

from irseg_protocol.results import Plan, Ranking

Key = TypeVar("Key", bound=Hashable)
Matched = Literal["all", "close", "most", "any"]

# So many of the first stage's best are ranked. Its scores say less of prefixes.
RANKED, RANKED_FOR_PREFIXES = 30, 100
_LEAST_SCORE = 0.1


class Scored(NamedTuple, Generic[Key]):
    key: Key
    score: float
    matched: Matched


def search(
    plan: Callable[..., Plan],
    top: Callable[[Plan, int], list[tuple[Key, float]]],
    rank: Callable[[list[Key], list[float], int], Ranking],
    wanted: int,
    loosest: Matched,
    phonetic: bool,
) -> list[Scored[Key]]:
    """The best hits. Which ones are ranked does not depend on `wanted`, so pages add up.

    `plan` takes `match` and `homophones`, `top` gives a plan's best matches, and `rank` takes keys,
    their scores and `keep`.
    """
    typed = plan(match="all", homophones=False)
    has_prefixes = any(lookup[-1] == "*" for lookup in typed["scores"])
    depth = RANKED_FOR_PREFIXES if has_prefixes else RANKED
    found: dict[Key, Scored[Key]] = {}
    tried: list[Plan] = []

    def step(each: Plan, matched: Matched) -> None:
        """It finds all that the one before did, so its best hold enough new ones."""
        if each["conditions"] and each not in tried:
            tried.append(each)
            for key, score in top(each, max(wanted, depth)):
                found.setdefault(key, Scored(key, score, matched))

    step(typed, "all")
    if is_heard := phonetic and not found:  # Only then may a like sound have been meant.
        step(plan(match="all"), "all")
    full = len(found)
    if loosest != "all" and full < (depth if loosest == "close" else max(wanted, depth)):
        step(plan(match="most" if loosest == "most" else "any"), loosest)
    if not found:
        return []
    best = list(islice(found.values(), depth))
    # An engine cannot tell which of its homophones straddle two words.
    keep = len(best) if loosest in ("most", "any") else 0 if is_heard else min(full, depth)
    ranking = rank([each.key for each in best], [each.score for each in best], keep)
    hits = [
        best[number]._replace(score=score)
        for number, score in zip(ranking["order"], ranking["scores"], strict=True)
    ]
    # The rest follow in the first stage's order, and never outscore what is before them.
    last = hits[-1].score if hits else _LEAST_SCORE
    scale = last / (best[-1].score or 1)
    for each in islice(found.values(), depth, full if loosest == "close" else None):
        hits.append(each._replace(score=(last := min(last, scale * each.score))))
    return hits[:wanted]
