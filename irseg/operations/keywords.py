"""`keywords`: the words and phrases that say what a text is about."""

from collections.abc import Iterator, Sequence
from typing import Any

from irseg.errors import InputError
from irseg.html.reader import PageStream
from irseg.jit import entry
from irseg.keywords.candidates import Candidates, reset
from irseg.keywords.choosing import choose_keywords
from irseg.keywords.counting import count_mentions
from irseg.keywords.roles import Criteria, assign_roles
from irseg.runtime.jobs import Job, Steps
from irseg.runtime.resources import Resources
from irseg.segment.sizes import WINDOW
from irseg.text.offsets import CODE_POINT
from irseg_protocol.operations import KEYWORDS
from irseg_protocol.options import KeywordsOptions
from irseg_protocol.results import KeywordList

# A long text is counted this much at a time, however it arrived.
PIECE = 8 * WINDOW


def _new_table(*_: object) -> Candidates:
    return Candidates()


class Keywords(Job[KeywordsOptions, KeywordList]):
    operation, options_type = KEYWORDS, KeywordsOptions
    kernels = (reset, assign_roles, count_mentions, choose_keywords)

    def __init__(self, resources: Resources, options: KeywordsOptions) -> None:
        super().__init__(resources, options)
        resources.check_tagger("model")
        self._cutter = resources.cutter(options.method, options.dictionary)
        tags = self._cutter.dictionary.tags
        if options.allowed_tags and set(tags).isdisjoint(options.allowed_tags):
            raise InputError(
                "allowed_tags has no tag of the model or a dictionary, such as n or v",
                parameter="allowed_tags",
            )
        self._criteria = Criteria(
            resources.model.alphabet, tags, options.allowed_tags or (), options.stop_words or ()
        )
        self._tables = resources.pool(_new_table)

    def compute(self, text: str, *_: Any) -> KeywordList:
        table = self._empty_table(len(text))
        if len(text) <= PIECE:
            self._count(table, text, self.options.html, True)
        else:
            for _step in self._count_in_pieces(table, [text]):
                pass
        return self._choose(table)

    def compute_in_steps(self, parts: Sequence[str], *_: Any) -> Steps[KeywordList]:
        table = self._empty_table(sum(map(len, parts)))
        yield from self._count_in_pieces(table, parts)
        return self._choose(table)

    def _empty_table(self, length: int) -> Candidates:
        table = self._tables.borrow()
        entry(reset)(table.address, 0, length)
        return table

    def _count_in_pieces(self, table: Candidates, parts: Sequence[str]) -> Steps[None]:
        pending = ""
        for text in self._visible(parts):
            pending += text
            while len(pending) > PIECE:
                pending = pending[self._count(table, pending[:PIECE], False, False) :]
            yield
        self._count(table, pending, False, True)

    def _visible(self, parts: Sequence[str]) -> Iterator[str]:
        pieces = (part[at : at + PIECE] for part in parts for at in range(0, len(part), PIECE))
        if self.options.html:
            page = PageStream(CODE_POINT)
            yield from (page.read(piece, False)[0] for piece in pieces)
            yield page.read("", True)[0]
        else:
            yield from pieces

    def _count(self, table: Candidates, text: str, html: bool, final: bool) -> int:
        """Return how many characters are settled."""
        borrowed = self.resources.workspaces.borrow()
        work, phrases = borrowed.holding(text, html), bool(self.options.phrases)
        count, settled = work.find_tagged_words(*self._cutter, final)
        model, words = work.model.address, (work.document.address, work.tagged.address)
        entry(assign_roles)(work.model.alphabet.address, self._criteria.address, *words, count)
        done, count_from = 0, entry(count_mentions)
        while (done := count_from(model, *words, done, count, phrases, table.address)) < count:
            table.keep_better_half()
        self.resources.workspaces.give_back(borrowed)
        return settled

    def _choose(self, table: Candidates) -> KeywordList:
        alphabet, work = self.resources.model.alphabet, self.resources.workspaces.borrow()
        count = entry(choose_keywords)(
            alphabet.address, self._criteria.address, table.address, self.options.count
        )
        keywords, weights = work.strings(table.spellings, count), table.weights[:count].tolist()
        self.resources.workspaces.give_back(work)
        self._tables.give_back(table)
        return {"keywords": keywords, "weights": weights}
