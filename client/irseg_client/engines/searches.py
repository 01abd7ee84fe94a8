"""What to find in an index of your own, from the results of `expand` and `analyze`."""

from typing import NamedTuple

from irseg_protocol.plans import make_plan
from irseg_protocol.results import Analysis, Clause, Expansion, Plan
from irseg_protocol.tokens import LONGEST_TERM, terms_by_position


class Search(NamedTuple):
    expansion: Expansion
    match: str

    @property
    def weights(self) -> dict[str, float]:
        """Each term's, summed over the clauses."""
        weights: dict[str, float] = {}
        for clause in self.expansion["clauses"]:
            for term, weight in clause["terms"]:
                weights[term] = weights.get(term, 0.0) + weight
        return weights

    def plan(self, longest: int | None = LONGEST_TERM) -> Plan:
        """As the operation `plan` gives, but with nothing left out."""
        return make_plan(self.expansion, self.match, None, longest)


def all_words(expansion: Expansion) -> Search:
    """AND: find the documents that match every required clause."""
    return Search(expansion, "all")


def most_words(expansion: Expansion) -> Search:
    """Find the documents that match at least half of the required clauses."""
    return Search(expansion, "most")


def any_word(expansion: Expansion) -> Search:
    """OR: find the documents that match any clause, required or not."""
    return Search(expansion, "any")


def exact_phrase(analysis: Analysis, expansion: Expansion | None = None) -> Search:
    """Find the documents that hold the analyzed text.

    They are ranked by `expansion`, that of the same text, or else by its terms at equal weights.
    """
    if not (phrase := [group[-1] for group in terms_by_position(analysis)]):
        return all_words({"clauses": []})
    weights = any_word(expansion).weights if expansion else dict.fromkeys(analysis["terms"], 1.0)
    clauses: list[Clause] = [
        {"required": True, "terms": [], "phrases": [phrase]},
        {"required": False, "terms": list(weights.items()), "phrases": []},
    ]
    return all_words({**expansion, "clauses": clauses} if expansion else {"clauses": clauses})
