"""`rank`: the candidates that are worth showing, best first."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from irseg.errors import InputError
from irseg.highlight.highlighter import Desk, vocabulary_for
from irseg.highlight.pieces import in_parts
from irseg.query.planner import Planner
from irseg.ranking.model import ranking
from irseg.ranking.reader import RANK_KERNELS, Question, Reading
from irseg.runtime.jobs import Job, Steps, as_tuple, check, run_through
from irseg.runtime.resources import Resources
from irseg_protocol.operations import CANDIDATES, KEEP, QUERY, RANK, SCORES
from irseg_protocol.options import RankOptions
from irseg_protocol.results import Ranking


class Rank(Job[RankOptions, Ranking]):
    operation, options_type = RANK, RankOptions
    kernels = RANK_KERNELS

    def __init__(self, resources: Resources, options: RankOptions) -> None:
        super().__init__(resources, options)
        self._vocabulary = vocabulary_for(resources, options)
        self._planner = Planner.of(resources, options)

    def run(self, texts: Any, *inputs: Any) -> Ranking:
        if not isinstance(texts := as_tuple(texts), tuple):
            raise InputError("texts must be a list of strings", parameter=CANDIDATES.name)
        return run_through(self.steps(texts, self._parts, *inputs))

    def steps(
        self, texts: Sequence[Any], decoded: Callable[[Any], Steps[Sequence[str]]], *inputs: Any
    ) -> Steps[Ranking]:
        """`decoded` gives a text as short strings that follow each other."""
        query, scores, keep = inputs
        check(QUERY, query)
        check(SCORES, given := as_tuple(scores))
        scores = None if given is None else np.array(given, float)
        check(KEEP, keep)
        check(CANDIDATES, ("",) * len(texts))
        if scores is not None and len(scores) != len(texts):
            raise InputError("give one score for each text", parameter=SCORES.name)
        if not len(texts):
            return {"order": [], "scores": []}
        in_turn = []
        for text in texts:
            in_turn.append((yield from decoded(text)))
        reading = yield from self.read(query, in_turn)
        return ranking(reading, scores, np.array([[*x] == [query] for x in in_turn]), keep)

    def read(self, query: str, texts: Sequence[Sequence[str]]) -> Steps[Reading]:
        question = Question.of(self._planner.plan(query), self.options.fuzzy, self.resources)
        reading, desks = Reading(question, len(texts)), self.resources.pool(Desk)
        yield from reading.read(desk := desks.borrow(), self._vocabulary, self.options, texts)
        desks.give_back(desk)
        return reading

    def _parts(self, text: object) -> Steps[Sequence[str]]:
        yield from ()
        return in_parts(self.decoded(text))
