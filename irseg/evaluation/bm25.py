"""A small positional index in memory, which answers the plans that the real engines answer."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from irseg_protocol.plans import split
from irseg_protocol.results import Plan
from irseg_protocol.tokens import GAP_TOKEN, LONGEST_TERM, token, unlinked

# Lucene's defaults.
K1 = 1.2
B = 0.75

# A hit that holds no scoring term ranks last, but above the 0 of a document that is not found.
LEAST_SCORE = 1e-20

# A place is a document's number above a position, so the next position is the next place.
_POSITION_BITS = 32

Analysis = Mapping[str, Any]  # "terms" and "positions"
Integers = NDArray[np.int64]


class Index:
    """Documents are numbered in the order given. A document's length is its number of terms."""

    def __init__(self, documents: Iterable[Analysis]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        number_of = cache(lambda term: numbers[token(term[:LONGEST_TERM])])
        tokens, positions, lengths = array("i"), array("i"), array("i")
        for document in documents:
            tokens.extend(map(number_of, document["terms"]))
            positions.extend(document["positions"])
            lengths.append(len(document["terms"]))
        self._numbers = dict(numbers)
        self.size = len(lengths)
        self.terms = len(numbers)

        places = np.repeat(np.arange(self.size), lengths) << _POSITION_BITS | np.asarray(positions)
        self._gaps: Integers = places[:-1][np.diff(places) == 2] + 1
        order = np.argsort(tokens, kind="stable")
        terms = np.asarray(tokens)[order]
        self._places: Integers = places[order]
        self._place_bounds = np.searchsorted(terms, np.arange(len(numbers) + 1))

        owners = self._places >> _POSITION_BITS
        firsts = np.flatnonzero(np.diff(terms, prepend=-1) | np.diff(owners, prepend=-1))
        self.postings = len(firsts)  # distinct pairs of a term and a document
        self._documents = owners[firsts]
        self._bounds = np.searchsorted(firsts, self._place_bounds)

        holders = np.diff(self._bounds)
        self._idf = np.log1p((self.size - holders + 0.5) / (holders + 0.5))
        self._norms = K1 * (1 - B + B * np.asarray(lengths) * (self.size / max(len(terms), 1)))
        frequency = np.diff(firsts, append=len(terms))
        self._impacts = (
            self._idf[terms[firsts]] * frequency / (frequency + self._norms[self._documents])
        )

    def scores(self, plan: Plan) -> NDArray[np.float64]:
        """Each document's score. It is 0 for those that are not found."""
        scores = np.full(self.size, LEAST_SCORE)
        for lookup, weight in plan["scores"].items():
            documents, impacts = self._bm25(unlinked(split(lookup)[1]))
            scores[documents] += weight * impacts
        scores *= self.matches(plan)
        return scores

    def top(self, plan: Plan, count: int) -> list[tuple[int, float]]:
        """The best documents, with their scores."""
        found = np.flatnonzero(scores := self.scores(plan))
        best = found[np.argsort(-scores[found], kind="stable")[:count]]
        return list(zip(best.tolist(), scores[best].tolist(), strict=True))

    def holders(self, lookup: str) -> int:
        return int(self._hold_any([lookup]).sum())

    def matches(self, plan: Plan) -> NDArray[np.bool_]:
        """Whether the plan finds each document."""
        met = sum(map(self._hold_any, plan["conditions"]), np.zeros(self.size, np.int32))
        found = (met >= max(plan["at_least"], 1)) & ~self._hold_any(plan["excluded"])
        for lookup in plan["quoted"]:
            found &= self._hold_any([lookup])
        return found

    def _bm25(self, phrase: list[str]) -> tuple[Integers, NDArray[np.float64]]:
        """Its holders and their scores. As in Lucene, its IDF is the sum of those of its terms."""
        if len(phrase) == 1 and phrase[0][-1] != "*":
            postings = self._range(phrase[0], self._bounds)
            return self._documents[postings], self._impacts[postings]
        documents, frequency = np.unique(self._starts(phrase) >> _POSITION_BITS, return_counts=True)
        idf = sum(self._idf[self._numbers[term]] for term in phrase if term in self._numbers)
        if phrase[-1][-1] == "*":  # With a prefix, it counts as one term.
            idf = np.log1p((self.size - len(documents) + 0.5) / (len(documents) + 0.5))
        return documents, idf * frequency / (frequency + self._norms[documents])

    def _hold_any(self, choices: list[str]) -> NDArray[np.bool_]:
        found = np.zeros(self.size, np.bool_)
        for phrase in (unlinked(split(each)[1]) for each in choices):
            if len(phrase) == 1 and phrase[0][-1] != "*":
                found[self._documents[self._range(phrase[0], self._bounds)]] = True
            else:
                found[self._starts(phrase) >> _POSITION_BITS] = True
        return found

    def _starts(self, phrase: list[str]) -> Integers:
        """Each place of its rarest item is looked up among those of the others."""
        items = sorted(enumerate(map(self._places_of, phrase)), key=lambda item: len(item[1]))
        starts = items[0][1] - items[0][0]
        for distance, places in items[1:]:
            wanted = starts + distance
            starts = starts[places.take(places.searchsorted(wanted), mode="clip") == wanted]
        return starts

    def _places_of(self, item: str) -> Integers:
        if item[-1] != "*":
            is_gap = item == GAP_TOKEN
            return self._gaps if is_gap else self._places[self._range(item, self._place_bounds)]
        terms = self._sorted_terms
        starting = terms[
            bisect_left(terms, item[:-1]) : bisect_left(terms, f"{item[:-1]}\U0010ffff")
        ]
        runs = [self._places[:0], *map(self._places_of, starting)]
        return np.sort(np.concatenate(runs))

    @cached_property
    def _sorted_terms(self) -> list[str]:
        return sorted(self._numbers)

    def _range(self, term: str, bounds: NDArray[np.intp]) -> slice:
        number = self._numbers.get(term)
        return slice(0) if number is None else slice(bounds[number], bounds[number + 1])
