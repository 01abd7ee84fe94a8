"""One method with one dictionary: the steps behind each of the engine's calls."""

from itertools import islice

import numpy as np

from irseg.jit import entry
from irseg.lexicon.user import Dictionary
from irseg.model.tables import Model
from irseg.results import Result, Shape
from irseg.search import expansion
from irseg.search.covering import CANDIDATES, covering_words
from irseg.search.expansion import Clause, Term, Weighted
from irseg.search.limits import MAX_COVERING
from irseg.search.synonyms import Synonyms, single_spaced
from irseg.search.terms import NO_CONTEXT
from irseg.stream import Progress
from irseg.workspace import Workspace

# A covering word that weighs less than this is a wrong reading, as 中华人民共和国 is of 华人.
MIN_COVERING_WEIGHT = 0.01


class Analyzer:
    def __init__(
        self, model: Model, idle: list[Workspace], dictionary: Dictionary, method: int
    ) -> None:
        self._model, self._idle, self._dictionary = model, idle, dictionary
        self.user, self.method = dictionary.words, method

    def words(self, text: str, shape: Shape, progress: Progress | None) -> Result:
        reused = self._borrow()
        work = reused.holding(text, shape.html)
        count, settled = work.find_words(self.user, self.method, not progress or progress.final)
        document = work.document
        result = {"words": shape.strings(work, document, work.length, count)} if shape.words else {}
        if shape.offsets:
            result |= shape.bounds(work, text, document.starts, document.ends, count)
        self._idle.append(reused)
        if progress:
            progress.settled = settled
        return result

    def terms(self, full: bool, text: str, shape: Shape, progress: Progress | None) -> Result:
        progress = progress or Progress(final=True)
        reused = self._borrow()
        work = reused.holding(text, shape.html)
        words, progress.settled = work.find_words(self.user, self.method, progress.final)
        terms, count, size, progress.positions, progress.context = work.find_terms(
            words, progress.settled, full, progress.context
        )
        result = {
            "terms": shape.strings(work, terms.text, size, count),
            **shape.bounds(work, text, terms.starts, terms.ends, count),
            "positions": shape.numbers(work, terms.positions, count),
        }
        self._idle.append(reused)
        return result

    def clauses(self, query: str, full: bool, covering: bool, synonyms: Synonyms) -> list[Clause]:
        if synonyms:
            query = single_spaced(query)
        terms = self._query_terms(query, full)
        if full:
            words = expansion.full_words(terms)
        else:
            words = expansion.plain_words(terms, self._covering if covering else lambda _: [])
        if synonyms:
            folded = self._model.alphabet.fold_text(query)
            expansion.add_synonyms(
                folded, words, synonyms, lambda text: self._query_terms(text, full), full
            )
        return expansion.gather(words)

    def _query_terms(self, query: str, full: bool) -> list[Term]:
        reused = self._borrow()
        work = reused.holding(query)
        words, length = work.find_words(self.user, self.method, True)
        terms, count, *_ = work.find_terms(words, length, full, NO_CONTEXT)
        columns = terms.roles, terms.positions, terms.starts, terms.ends
        found = list(
            zip(
                work.strings(terms.text, count),
                *[work.integers(each, count) for each in columns],
                strict=True,
            )
        )
        self._idle.append(reused)
        return found

    def _covering(self, word: str) -> Weighted:
        model, weights, found = self._model, np.empty(CANDIDATES, np.float32), {}
        # The user's words come first, and then the commonest.
        for index in self._dictionary.covering, model.covering:
            words = entry(covering_words)(
                model.alphabet.address, model.statistics.address, index.address, word, weights
            )
            for longer, weight in zip(words, weights[: len(words)].tolist(), strict=True):
                if weight >= MIN_COVERING_WEIGHT and longer not in found:
                    found[longer] = round(weight, 3)
        best = sorted(islice(found, MAX_COVERING), key=found.__getitem__, reverse=True)
        return [[longer, found[longer]] for longer in best]

    def _borrow(self) -> Workspace:
        """Popping and appending are atomic, so threads need no lock."""
        try:
            return self._idle.pop()
        except IndexError:
            return Workspace.create(self._model)
