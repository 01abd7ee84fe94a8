"""`expand`: the clauses of a query."""

from itertools import islice
from typing import Any

import numpy as np

from irseg.jit import entry
from irseg.model.covering import CANDIDATES
from irseg.query.covering import covering_words
from irseg.query.expansion import Rows, expansion_of
from irseg.query.planner import Planner, normal_query
from irseg.query.weights import list_terms
from irseg.runtime.jobs import Job, check
from irseg.runtime.resources import Resources
from irseg_protocol.operations import EXPAND, QUERY
from irseg_protocol.options import ExpandOptions
from irseg_protocol.results import Expansion

# For each query word. Further covering words are rare ones, which cost a look-up and seldom match.
MAX_COVERING = 32
# A covering word that weighs less than this is a wrong reading, as 中华人民共和国 is of 华人.
MIN_COVERING_WEIGHT = 0.01


class Expand(Job[ExpandOptions, Expansion]):
    operation, options_type = EXPAND, ExpandOptions
    kernels = (covering_words, normal_query, list_terms)

    def __init__(self, resources: Resources, options: ExpandOptions) -> None:
        super().__init__(resources, options)
        self._cutter = resources.cutter(options.method, options.dictionary)
        self._planner = Planner.of(resources, options, options.granularity)

    def decoded(self, text: Any) -> Any:
        check(QUERY, text)
        return text

    def compute(self, text: str, *_: Any) -> Expansion:
        return self.expansion(text, homophones=True)

    def expansion(self, query: str, homophones: bool) -> Expansion:
        plan, is_full = self._planner.plan(query), self.options.granularity == "full"
        if self.options.phonetic and not homophones:
            plan = plan.as_typed()
        return expansion_of(plan, None if is_full else self._covering)

    def _covering(self, word: str) -> Rows:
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
