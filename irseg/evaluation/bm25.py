"""A small positional index in memory, which answers clauses as the protocol defines them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Lucene's defaults.
K1 = 1.2
B = 0.75

# A place is a document's number above a position, so the next position is the next place.
_POSITION_BITS = 32

Analysis = Mapping[str, Any]  # "terms" and "positions"
Clause = Mapping[str, Any]  # "required", "terms" and "phrases"


class Index:
    """Documents are numbered in the order given. A document's length is its number of terms."""

    def __init__(self, documents: Iterable[Analysis]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        tokens, positions, lengths = array("i"), array("i"), array("i")
        for document in documents:
            tokens.extend(map(numbers.__getitem__, document["terms"]))
            positions.extend(document["positions"])
            lengths.append(len(document["terms"]))
        self._numbers = dict(numbers)
        self.size = len(lengths)

        order = np.argsort(tokens, kind="stable")
        terms = np.asarray(tokens)[order]
        owners = np.repeat(np.arange(self.size), lengths)[order]
        self._places = owners << _POSITION_BITS | np.asarray(positions)[order]
        self._place_bounds = np.searchsorted(terms, np.arange(len(numbers) + 1))

        firsts = np.flatnonzero(np.diff(terms, prepend=-1) | np.diff(owners, prepend=-1))
        self.postings = len(firsts)  # distinct pairs of a term and a document
        self._documents = owners[firsts]
        self._bounds = np.searchsorted(firsts, self._place_bounds)

        frequency = np.diff(firsts, append=len(terms))
        holders = np.diff(self._bounds)[terms[firsts]]
        idf = np.log1p((self.size - holders + 0.5) / (holders + 0.5))
        relative_length = np.asarray(lengths)[self._documents] * (self.size / max(len(terms), 1))
        self._impacts = idf * frequency / (frequency + K1 * (1 - B + B * relative_length))

    def scores(self, clauses: Sequence[Clause], require_all: bool = False) -> NDArray[np.float64]:
        """Each document's score. `require_all` gives 0 to those that miss a required clause."""
        scores = np.zeros(self.size)
        for clause in clauses:
            for term, weight in clause["terms"]:
                postings = self._range(term, self._bounds)
                scores[self._documents[postings]] += weight * self._impacts[postings]
        if require_all:
            for clause in clauses:
                if clause["required"]:
                    scores *= self._matches(clause)
        return scores

    def _matches(self, clause: Clause) -> NDArray[np.bool_]:
        found = np.zeros(self.size, np.bool_)
        for phrase in [*([term] for term, _ in clause["terms"]), *clause["phrases"]]:
            starts = (
                self._places[self._range(term, self._place_bounds)] - distance
                for distance, term in enumerate(phrase)
            )
            found[reduce(np.intersect1d, starts) >> _POSITION_BITS] = True
        return found

    def _range(self, term: str, bounds: NDArray[np.intp]) -> slice:
        number = self._numbers.get(term)
        return slice(0) if number is None else slice(bounds[number], bounds[number + 1])
