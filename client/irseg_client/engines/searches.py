"""What a search finds and how it ranks, in a form that is the same for every engine."""

from collections.abc import Iterable
from typing import NamedTuple

from irseg_client.engines.positions import terms_by_position
from irseg_protocol.results import Analysis, Clause, Expansion

# Terms at consecutive positions. A lone term is a phrase of one.
Phrase = tuple[str, ...]


class Search(NamedTuple):
    """Finds the documents that hold a phrase from each of the `conditions`, or none without any.

    Their score is the sum of weight times BM25 over `weights`.
    """

    conditions: list[list[Phrase]]
    weights: dict[str, float]


def all_words(expansion: Expansion) -> Search:
    """AND: find the documents that match every required clause."""
    required = [_alternatives([clause]) for clause in expansion["clauses"] if clause["required"]]
    return Search(required, _weights(expansion)) if required else any_word(expansion)


def any_word(expansion: Expansion) -> Search:
    """OR: find the documents that match any clause, required or not."""
    alternatives = _alternatives(expansion["clauses"])
    return Search([alternatives] if alternatives else [], _weights(expansion))


def exact_phrase(analysis: Analysis, expansion: Expansion | None = None) -> Search:
    """Find the documents that hold the analyzed text.

    They are ranked by `expansion`, that of the same text, or else by its terms at equal weights.
    """
    phrase = tuple(group[0] for group in terms_by_position(analysis))
    weights = dict.fromkeys(analysis["terms"], 1.0) if expansion is None else _weights(expansion)
    return Search([[phrase]] if phrase else [], weights)


def _alternatives(clauses: Iterable[Clause]) -> list[Phrase]:
    phrases: list[Phrase] = []
    for clause in clauses:
        phrases += [(term,) for term, _ in clause["terms"]]
        phrases += map(tuple, clause["phrases"])
    return list(dict.fromkeys(phrases))


def _weights(expansion: Expansion) -> dict[str, float]:
    weights: dict[str, float] = {}
    for clause in expansion["clauses"]:
        for term, weight in clause["terms"]:
            weights[term] = weights.get(term, 0.0) + weight
    return weights
