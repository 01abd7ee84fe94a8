"""Reading one query's candidates, each in steps of bounded work."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from msgspec.structs import replace

from irseg.highlight.edges import Vocabulary
from irseg.highlight.highlighter import Desk
from irseg.highlight.hits import begin_piece
from irseg.highlight.patterns import SHARE_BITS, Patterns
from irseg.highlight.search import Search, find_hits
from irseg.jit import U8, as_int, entry, kernel
from irseg.query.plan import Plan
from irseg.ranking.evidence import SHOWN, SIGNS, gather
from irseg.ranking.sought import Sought, describe, sought_of
from irseg.runtime.resources import Resources
from irseg.runtime.workspace import Workspace
from irseg.terms.indexer import IS_NORMAL, WITH_WORDS, index_text
from irseg.terms.making import FOR_MARKS, NO_CONTEXT
from irseg.terms.normal import NO_ROOM, normalize
from irseg.text.alphabet import from_code_points
from irseg.text.document import Document
from irseg_protocol.limits import RANKED_CHARACTERS
from irseg_protocol.options import RankOptions


@kernel
def begin_text(search: Search, text: Document, stop: int, reflow: bool, found: U8) -> int:
    """Make it normal in place, so that hits, words and vectors have one text. ㍿ makes it grow."""
    length, language, normal = NO_ROOM, search.indexer.model.language, search.indexer.normal
    while length == NO_ROOM:
        length, _ = normalize(language, text.chars[:stop], as_int(0), stop, reflow, normal)
        stop //= 2
    length = min(length, RANKED_CHARACTERS)
    for at in range(length):
        text.chars[at] = normal.text.chars[at]
    begin_piece(search.hits, as_int(0), length, True)
    found[:] = 0
    return length


RANK_KERNELS = begin_text, describe, gather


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

    def __init__(self, question: Question, count: int) -> None:
        self.question = question
        self.shown = np.zeros((count, len(question.sought.weights)), SHOWN)
        self.signs = np.zeros((count, len(SIGNS)), np.float32)
        self.is_title = np.zeros(count, bool)  # Its first line is the query.
        self.is_cut = np.zeros(count, bool)  # It goes on beyond what was read.
        self.is_barred = np.zeros(count, bool)  # by a quote or an exclusion

    def read(
        self,
        desk: Desk,
        vocabulary: Vocabulary,
        options: RankOptions,
        texts: Sequence[Sequence[str]],
    ) -> Iterator[None]:
        """Each text is given as short strings that follow each other.

        A title takes the kernels less time than calling them does, so the loop is kept lean.
        """
        (_, patterns, sought), work, search = self.question, desk.work, desk.search.address
        pieces, document = desk.page if options.html else desk.plain, work.document.address
        begin, index, find, weigh = (
            entry(begin_text),
            entry(index_text),
            entry(find_hits),
            entry(gather),
        )
        found, (table, stop) = np.zeros(patterns.count, np.uint8), patterns.all_steps()
        cutter = work.indexer.address, vocabulary.user.address, int(vocabulary.method[0]), document
        flags = patterns.flags | FOR_MARKS | IS_NORMAL | WITH_WORDS
        sources = sought.address, search, vocabulary.vectors.address, document
        shown, signs = self.shown.reshape(-1), self.signs.reshape(-1)
        wanted = search, vocabulary.address, *table, found
        for number, parts in enumerate(texts):
            pieces.open(parts)
            while not pieces.read_to(RANKED_CHARACTERS):
                yield
            if not pieces.load(work, 0, RANKED_CHARACTERS):
                self.is_cut[number] = True
            work.length = begin(search, document, work.length, options.reflow, found)
            # There is room for the terms of eight times as much.
            terms, step = index(*cutter, work.length, flags, NO_CONTEXT)[0], 0
            while (step := find(*wanted, terms, step, stop)) < stop:
                yield
            if weigh(*sources, terms, number, shown, signs):
                self.is_title[number] = self._starts_with_query(work)
            if patterns.has_operands:
                self.is_barred[number] = patterns.bars(found)
            yield
        pieces.close()

    def _starts_with_query(self, work: Workspace) -> bool:
        folded = self.question.folded
        longest = 2 * len(folded) + 8  # with room for spaces
        opening = from_code_points(work.document.chars[: min(work.length, longest + 1)])
        line = opening.lstrip().partition("\n")[0]
        is_whole = work.length <= longest or not opening.endswith(line)
        return is_whole and _folded(line) == folded != ""


def _folded(normal: str) -> str:
    return "".join(normal.lower().split())
