"""`expand`: the clauses of a query."""

from itertools import islice
from typing import Any

import numpy as np

from irseg.jit import entry
from irseg.model.covering import CANDIDATES
from irseg.runtime.jobs import Job, check
from irseg.runtime.resources import Resources
from irseg.search import expansion
from irseg.search.covering import covering_words
from irseg.search.expansion import Term, Weighted
from irseg.search.terms import NO_CONTEXT
from irseg.userdata.synonyms import single_spaced
from irseg_protocol.operations import EXPAND, QUERY
from irseg_protocol.options import ExpandOptions

# For each query word. Further covering words are rare ones, which cost a look-up and seldom match.
MAX_COVERING = 32
# A covering word that weighs less than this is a wrong reading, as 中华人民共和国 is of 华人.
MIN_COVERING_WEIGHT = 0.01


class Expand(Job[ExpandOptions, dict[str, Any]]):
    operation, options_type = EXPAND, ExpandOptions
    kernels = (covering_words,)

    def __init__(self, resources: Resources, options: ExpandOptions) -> None:
        super().__init__(resources, options)
        self._cutter = resources.cutter(options.method, options.dictionary)
        self._is_full = options.granularity == "full"

    def decoded(self, text: Any) -> Any:
        check(QUERY, text)
        return text

    def compute(self, text: str, *_: Any) -> dict[str, Any]:
        synonyms = self.resources.synonyms
        query = single_spaced(text) if synonyms else text
        terms = self._terms(query)
        if self._is_full:
            words = expansion.full_words(terms)
        else:
            words = expansion.plain_words(terms, self._covering)
        if synonyms:
            folded = self.resources.model.alphabet.fold_text(query)
            expansion.add_synonyms(folded, words, synonyms.find(folded), self._terms, self._is_full)
        return {"clauses": expansion.gather(words)}

    def _terms(self, query: str) -> list[Term]:
        borrowed = self.resources.workspaces.borrow()
        work = borrowed.holding(query)
        words, length = self._cutter.find_words(work)
        terms, count, *_ = work.find_terms(words, length, self._is_full, NO_CONTEXT)
        numbers = terms.roles, terms.positions, terms.starts, terms.ends
        columns = work.strings(terms.text, count), *[work.integers(each, count) for each in numbers]
        self.resources.workspaces.give_back(borrowed)
        return list(zip(*columns, strict=True))

    def _covering(self, word: str) -> Weighted:
        if not self.options.covering:
            return []
        model, weights, found = self.resources.model, np.empty(CANDIDATES, np.float32), {}
        # The user's words come first, and then the commonest.
        for index in self._cutter.dictionary.covering, model.covering:
            words = entry(covering_words)(
                model.alphabet.address, model.statistics.address, index.address, word, weights
            )
            for longer, weight in zip(words, weights[: len(words)].tolist(), strict=True):
                if weight >= MIN_COVERING_WEIGHT and longer not in found:
                    found[longer] = round(weight, 3)
        best = sorted(islice(found, MAX_COVERING), key=found.__getitem__, reverse=True)
        return [[longer, found[longer]] for longer in best]
