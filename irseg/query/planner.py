"""Reading a query: the one way from what was typed to what a document needs."""

from bisect import bisect_left, bisect_right
from typing import NamedTuple

from irseg.jit import as_int, entry, kernel
from irseg.jit.cpython import UCS4, new_string
from irseg.query.expansion import Query
from irseg.query.needs import Need, Term, find_needs
from irseg.query.syntax import as_phrase, parse
from irseg.query.typed_sounds import hear
from irseg.runtime.resources import Cutter, Resources
from irseg.runtime.workspace import Workspace
from irseg.terms.indexer import IS_NORMAL, Indexer
from irseg.terms.making import FULL, PHONETIC
from irseg.terms.normal import normalize
from irseg.text.document import Document, read_plain

MAX_SYNONYMS = 256  # for a whole query, so that a thesaurus cannot blow it up


@kernel
def normal_query(indexer: Indexer, source: Document, query: str) -> object:
    """A query is short, so there is room for it however it grows."""
    length, normal = read_plain(source, query), indexer.normal
    length, _ = normalize(
        indexer.model.language, source.chars[:length], as_int(0), length, False, normal
    )
    return new_string(UCS4, normal.text.chars.ctypes, max(length, 0))


class QueryReader(NamedTuple):
    resources: Resources
    cutter: Cutter
    flags: int  # as for the documents' terms
    prefix: bool
    syntax: bool

    def read(self, typed: str) -> Query:
        work = self.resources.workspaces.borrow()
        text = entry(normal_query)(work.indexer.address, work.document.address, typed)
        quoted = excluded = []
        if self.syntax:
            text, *operands = parse(text)
            quoted, excluded = (
                list(filter(None, (as_phrase(self._terms(work, each, False)) for each in texts)))
                for texts in operands
            )
        is_unfinished = self.prefix and text[-1:].isalnum()
        # Synonyms are spaced so. A line break, which leaves a gap, has to stay one.
        if " " in text or not text.isprintable():
            text = "\n".join([" ".join(line.split()) for line in text.split("\n")])
        terms = self._terms(work, text, True)
        query = Query(terms, find_needs(text, terms), [], [], quoted, excluded)
        if query.needs:
            self._add_synonyms(work, text.lower(), query)
            if is_unfinished:
                self._leave_unfinished(query.needs[-1])
            if self.flags & PHONETIC:
                query.syllables.extend(
                    hear(self.resources.syllables, terms, query.needs, is_unfinished)
                )
        self.resources.workspaces.give_back(work)
        return query

    def _terms(self, work: Workspace, normal: str, with_sounds: bool) -> list[Term]:
        flags = (self.flags if with_sounds else self.flags & ~PHONETIC) | IS_NORMAL
        dictionary, method = self.cutter
        indexer, count, _, _, _ = work.holding(normal).find_terms(dictionary.words, method, flags)
        terms, integers = indexer.terms, work.integers
        return list(
            map(
                Term,
                work.strings(terms.text, count),
                integers(terms.roles, count),
                integers(terms.positions, count),
                integers(terms.starts, count),
                integers(terms.ends, count),
            )
        )

    def _add_synonyms(self, work: Workspace, text: str, query: Query) -> None:
        """Let a synonym stand in for every need that its entry touches.

        An entry inside a word is swapped there, so 番茄酱 accepts 西红柿酱.
        """
        budget = MAX_SYNONYMS
        for table in self.resources.synonyms:
            for start, end, alternatives in table.find(text):
                first = bisect_right(query.needs, start, key=lambda need: need.end)
                stop = bisect_left(query.needs, end, key=lambda need: need.start)
                touched = query.needs[first:stop]
                for alternative in alternatives[: budget if touched else 0]:
                    budget -= 1
                    spelt = (
                        text[touched[0].start : start] + alternative + text[end : touched[-1].end]
                    )
                    terms = self._terms(work, spelt, False)
                    if needs := find_needs(spelt, terms):
                        query.synonyms.append(Query(terms, needs, [], [], [], []))
                        for need in touched:
                            need.synonyms += (needs[0] if len(needs) == 1 else _as_one(needs),)

    def _leave_unfinished(self, need: Need) -> None:
        """Chinese needs nothing here at `full`, where any run of characters is found anyway."""
        *head, last = [part.text for part in need.parts]
        if last.isascii() or not self.flags & FULL:
            need.prefixes += ([*head, f"{last}*"],)
            need.is_function = need.is_function and not last.isascii()


def _as_one(needs: list[Need]) -> Need:
    """Several words as one phrase. That cannot hold a gap, so it is their longest stretch."""
    stretches: list[list[Term]] = []
    for part in (part for need in needs for part in need.parts):
        if not stretches or part.position != stretches[-1][-1].position + 1:
            stretches.append([])
        stretches[-1].append(part)
    parts = max(stretches, key=len)
    return Need(parts, [], [[part.text for part in parts]], is_function=False)
