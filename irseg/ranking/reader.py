"""Reading one query's candidates, each in steps of bounded work."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from irseg.highlight.highlighter import Desk
from irseg.highlight.hits import begin_piece, take_hits
from irseg.highlight.patterns import SHARE_BITS, Patterns
from irseg.highlight.search import Search, find_hits
from irseg.jit import as_int, entry, kernel
from irseg.query.plan import Plan
from irseg.ranking.evidence import SHOWN, SIGNS, gather
from irseg.ranking.sought import Sought, describe, sought_of
from irseg.runtime.resources import Cutter, Resources
from irseg.runtime.workspace import Workspace
from irseg.terms.indexer import IS_NORMAL, Indexer
from irseg.terms.making import FOR_MARKS
from irseg.terms.normal import NO_ROOM, normalize
from irseg.text.alphabet import from_code_points
from irseg.text.document import Document
from irseg_protocol.limits import RANKED_CHARACTERS
from irseg_protocol.options import RankOptions


@kernel
def make_normal(indexer: Indexer, text: Document, stop: int, reflow: bool) -> int:
    """In place, so that hits, words and vectors have one text. ㍿ and its like make it grow."""
    length, language, normal = NO_ROOM, indexer.model.language, indexer.normal
    while length == NO_ROOM:
        length, _ = normalize(language, text.chars[:stop], as_int(0), stop, reflow, normal)
        stop //= 2
    length = min(length, RANKED_CHARACTERS)
    for at in range(length):
        text.chars[at] = normal.text.chars[at]
    return length


RANK_KERNELS = make_normal, describe, gather


class Question(NamedTuple):
    """A query, ready for any number of texts and threads."""

    folded: str
    patterns: Patterns
    sought: Sought

    @classmethod
    def of(cls, plan: Plan, fuzzy: bool, resources: Resources) -> Self:
        plan = replace(plan, needs=plan.needs[:SHARE_BITS])
        sought = sought_of(plan, resources.model, resources.vectors)
        return cls(_folded(plan.text), Patterns(plan, fuzzy, for_ranking=True), sought)


class Reading:
    """The evidence in so many texts, with a row for each."""

    def __init__(
        self,
        resources: Resources,
        cutter: Cutter,
        options: RankOptions,
        question: Question,
        count: int,
    ) -> None:
        self._desks, self._table = resources.pool(Desk), resources.vectors
        self._cutter, self._options, self.question = cutter, options, question
        self.shown = np.zeros((count, len(question.sought.weights)), SHOWN)
        self.signs = np.zeros((count, len(SIGNS)), np.float32)
        self.is_title = np.zeros(count, bool)  # Its first line is the query.
        self.is_cut = np.zeros(count, bool)  # It goes on beyond what was read.
        self.is_barred = np.zeros(count, bool)  # by a quote or an exclusion

    def read(self, number: int, parts: Sequence[str]) -> Iterator[None]:
        """The text is given as short strings that follow each other."""
        desk, (_, patterns, sought) = self._desks.borrow(), self.question
        pieces, work = desk.page if self._options.html else desk.plain, desk.work
        pieces.open(parts)
        while not pieces.read_to(RANKED_CHARACTERS):
            yield
        self.is_cut[number] = not pieces.load(work, 0, RANKED_CHARACTERS)
        pieces.close()
        work.length = length = entry(make_normal)(
            work.indexer.address, work.document.address, work.length, self._options.reflow
        )
        (dictionary, method), flags = self._cutter, patterns.flags | FOR_MARKS | IS_NORMAL
        indexer, terms, _, _, _ = work.find_terms(dictionary.words, method, flags)
        words, _ = self._cutter.find_words(work)
        search = desk.search if indexer is work.indexer else Search(indexer, desk.hits)
        found = np.zeros(patterns.count, np.uint8)
        entry(begin_piece)(desk.hits.address, 0, length, True)
        for table, step, stop in patterns.steps(found, False):
            arguments = search.address, *table, terms, found
            while (step := entry(find_hits)(*arguments, step, stop)) < stop:
                yield
        may_be_title = entry(gather)(
            *(sought.address, search.address, self._table.address, work.document.address),
            *(length, words, terms, self.shown[number], self.signs[number]),
        )
        entry(take_hits)(desk.hits.address, length)
        self.is_title[number] = may_be_title and self._starts_with_query(work)
        self.is_barred[number] = patterns.has_operands and patterns.bars(found)
        self._desks.give_back(desk)

    def _starts_with_query(self, work: Workspace) -> bool:
        folded = self.question.folded
        longest = 2 * len(folded) + 8  # with room for spaces
        opening = from_code_points(work.document.chars[: min(work.length, longest + 1)])
        line = opening.lstrip().partition("\n")[0]
        is_whole = work.length <= longest or not opening.endswith(line)
        return is_whole and _folded(line) == folded != ""


def _folded(normal: str) -> str:
    return "".join(normal.lower().split())
