"""From a query and a text to the marked text and its snippets, in steps of bounded work."""

from collections.abc import Generator, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from irseg.errors import InputError
from irseg.highlight.edges import Vocabulary
from irseg.highlight.hits import PIECE, Collector, begin_piece, take_hits
from irseg.highlight.marks import Marks, insert_marks, plain_bounds, source_bounds
from irseg.highlight.patterns import Patterns
from irseg.highlight.pieces import PagePieces, PlainPieces, in_parts, overlap
from irseg.highlight.search import Search, find_hits
from irseg.highlight.snippets import Passages, score_passages
from irseg.jit import Array, entry
from irseg.model.tables import Model
from irseg.runtime.resources import Resources
from irseg.runtime.workspace import Workspace
from irseg.terms.indexer import REFLOW
from irseg.terms.making import FOR_MARKS
from irseg.terms.term_list import PART
from irseg.text.document import MAX_CHARACTERS
from irseg.text.objects import ReadyObjects, make_pairs
from irseg.text.offsets import OFFSET_UNITS
from irseg_protocol.options import HighlightOptions, RankOptions
from irseg_protocol.results import Highlighting

HIGHLIGHT_KERNELS = (
    find_hits,
    begin_piece,
    take_hits,
    plain_bounds,
    source_bounds,
    insert_marks,
    score_passages,
    make_pairs,
)


class Highlighted(NamedTuple):
    stretches: Iterator[tuple[str, list[int]]]  # as `Marks.written` makes them, on demand
    snippets: list[str]


class Desk:
    """The memory for working on one query or text."""

    def __init__(self, model: Model, ready: ReadyObjects) -> None:
        self.work, self.hits, self.plain = (
            Workspace.create(model, ready),
            Collector(),
            PlainPieces(),
        )
        self.search = Search(self.work.indexer, self.hits)

    @cached_property
    def page(self) -> PagePieces:
        return PagePieces()


def vocabulary_for(resources: Resources, options: HighlightOptions | RankOptions) -> Vocabulary:
    dictionary, method = resources.cutter(options.method, options.dictionary)
    return Vocabulary.of(dictionary.words, method, resources.vectors)


class Highlighter:
    """One query with its options, ready for any number of texts and threads."""

    piece = PIECE  # A smaller one gives the same results.

    def __init__(
        self,
        resources: Resources,
        vocabulary: Vocabulary,
        patterns: Patterns,
        options: HighlightOptions,
    ) -> None:
        self._resources, self._vocabulary, self._options = resources, vocabulary, options
        self._cutter = vocabulary.user, int(vocabulary.method[0])
        self._patterns, self._desks = patterns, resources.pool(Desk)
        self._flags = patterns.flags | FOR_MARKS | REFLOW * bool(options.reflow)

    def highlight(self, text: str) -> Highlighting:
        """Run through all the steps."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the text has over {MAX_CHARACTERS:,} characters")
        (outcome,) = filter(None, self.steps(in_parts(text)))
        marked, bounds = [], []
        for stretch, inside in outcome.stretches:
            marked.append(stretch)
            bounds += inside
        spans = entry(make_pairs)(bounds, len(bounds))
        return {"marked": "".join(marked), "spans": spans, "snippets": outcome.snippets}

    def steps(self, parts: Sequence[str]) -> Iterator[Highlighted | None]:
        """Yield None after each step of bounded work, and at last the outcome.

        The text is given as short strings that follow each other.
        """
        options = self._options
        marks, found = Marks(options.pre, options.post), np.zeros(self._patterns.count, np.uint8)
        passages = Passages() if options.snippets else None
        if any(parts):
            desk = self._desks.borrow()
            if not (yield from self._read(desk, parts, found, marks, passages, True)):
                yield from self._read(desk, parts, found, marks, passages, False)
            self._desks.give_back(desk)
        snippets: list[str] = []
        if passages:
            tags = options.pre, options.post
            snippets = yield from passages.best(options.snippets, self._word_bounds, *tags)
        escaped = options.escape and not options.html
        yield Highlighted(
            marks.written(parts, escaped, OFFSET_UNITS[options.offset_unit]), snippets
        )

    def _read(
        self,
        desk: Desk,
        parts: Sequence[str],
        found: Array,
        marks: Marks,
        passages: Passages | None,
        may_survey: bool,
    ) -> Generator[None, None, bool]:
        """Go through the pieces, and return whether their hits were kept.

        Some patterns are sought only if the whole text has no hit of another. So a text of several
        pieces is first surveyed, until `found` settles that for every pattern.
        """
        patterns, work = self._patterns, desk.work
        page = desk.page if self._options.html else None
        pieces = page or desk.plain
        pieces.open(parts)
        start, is_last, is_survey = 0, False, False
        while not is_last:
            while not pieces.read_to(start + self.piece):
                yield
            is_last = pieces.load(work, start, start + self.piece)
            indexer, count, _, _, _ = work.find_terms(*self._cutter, self._flags)
            search = desk.search if indexer is work.indexer else Search(indexer, desk.hits)
            resume = settled = work.length
            if not is_last:
                terms = indexer.terms
                part_starts = terms.starts[:count][terms.roles[:count] & PART != 0]
                resume, settled = overlap(part_starts, work.length, patterns.longest_hit())
                is_survey = is_survey or (may_survey and patterns.is_undecided(found))
            entry(begin_piece)(desk.hits.address, start, settled, is_last)
            for table, step, stop in patterns.steps(found, is_survey):
                arguments = search.address, self._vocabulary.address, *table, found, count
                while (step := entry(find_hits)(*arguments, step, stop)) < stop:
                    yield
            if is_survey and not patterns.is_undecided(found):
                desk.hits.clear()
                break
            hits, certain = entry(take_hits)(desk.hits.address, resume)
            if not is_survey:
                if page:
                    marks.add_in_page(hits, page, self._resources.model.alphabet)
                else:
                    marks.add_plain(hits)
                if passages:
                    passages.add(hits, pieces, certain)
            if not is_last:
                pieces.drop(certain)
                start += resume
                yield
        pieces.close()
        return not is_survey

    def _word_bounds(self, text: str) -> list[int]:
        work = self._resources.workspaces.borrow()
        count, _ = work.holding(text).find_words(*self._cutter, final=True)
        bounds = {
            *work.integers(work.document.starts, count),
            *work.integers(work.document.ends, count),
        }
        self._resources.workspaces.give_back(work)
        return sorted(bounds)
