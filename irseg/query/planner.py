"""The one way from what was typed to its plan."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import starmap
from typing import Any, NamedTuple, Self

from msgspec.structs import replace

from irseg.jit import as_int, entry, kernel
from irseg.jit.cpython import UCS4, new_string
from irseg.query.needs import find_needs, need_of, stretches, with_function_words
from irseg.query.numbers import other_numbers
from irseg.query.plan import Need, Phrase, Plan, Syllable, Term
from irseg.query.syntax import as_phrase, parse
from irseg.query.typed_sounds import hear
from irseg.query.weights import list_terms
from irseg.runtime.resources import Resources
from irseg.runtime.workspace import Workspace
from irseg.segment.overrides import UserWords
from irseg.terms.indexer import IS_NORMAL, Indexer, term_flags
from irseg.terms.making import FOR_QUERY, FULL, PHONETIC
from irseg.terms.normal import normalize
from irseg.terms.syllables import Syllables
from irseg.text.document import Document, read_plain
from irseg.userdata.synonyms import Synonyms
from irseg_protocol.pool import Pool

MAX_SYNONYMS = 256  # for a whole query, so that a thesaurus cannot blow it up


@kernel
def normal_query(indexer: Indexer, source: Document, query: str) -> object:
    """A query is short, so there is room for it however it grows."""
    length, normal = read_plain(source, query), indexer.normal
    length, _ = normalize(
        indexer.model.language, source.chars[:length], as_int(0), length, False, normal
    )
    return new_string(UCS4, normal.text.chars.ctypes, max(length, 0))


class Planner(NamedTuple):
    """Two that would make the same plans are equal, so one can be part of a cache's key."""

    workspaces: Pool[Workspace]
    user: UserWords
    method: int
    flags: int  # as for the documents' terms
    synonyms: tuple[Synonyms, ...]
    find_cantonese: Callable[[str], Iterator[re.Match[str]]]  # A pattern is slow to hash.
    syllables: Syllables | None
    prefix: bool
    syntax: bool

    @classmethod
    def of(cls, resources: Resources, options: Any, granularity: str = "full") -> Self:
        dictionary, method = resources.cutter(options.method, options.dictionary)
        flags = term_flags(granularity, options.phonetic) | IS_NORMAL | FOR_QUERY
        tables = (
            resources.synonyms,
            resources.cantonese.finditer,
            resources.syllables if options.phonetic else None,
        )
        typing = options.prefix, options.syntax
        return cls(resources.workspaces, dictionary.words, method, flags, *tables, *typing)

    def plan(self, typed: str) -> Plan:
        work = self.workspaces.borrow()
        text = entry(normal_query)(work.indexer.address, work.document.address, typed)
        quoted: tuple[Phrase, ...] = ()
        excluded: tuple[Phrase, ...] = ()
        syllables: tuple[Syllable, ...] = ()
        if self.syntax:
            text, *operands = parse(text)
            quoted, excluded = (self._phrases(work, each) for each in operands)
        is_unfinished = self.prefix and text[-1:].isalnum()
        # Synonyms are spaced so. A line break, which leaves a gap, has to stay one.
        if " " in text or not text.isprintable():
            text = "\n".join([" ".join(line.split()) for line in text.split("\n")])
        terms = self._terms(work, text, self.flags)
        if self.flags & FULL:
            terms += other_numbers(text, terms)
        needs = find_needs(text, terms)
        if cantonese := [*self.find_cantonese(text)]:
            needs = with_function_words(needs, cantonese)
        if needs and is_unfinished:
            needs[-1] = self._unfinished(needs[-1])
        if needs and self.syllables:
            needs, syllables = hear(self.syllables, terms, needs, is_unfinished)
        synonyms = self._add_synonyms(work, text.lower(), needs)
        self.workspaces.give_back(work)
        return Plan(
            text, terms, tuple(needs), synonyms, syllables, quoted, excluded, bool(self.syllables)
        )

    def _terms(self, work: Workspace, normal: str, flags: int) -> tuple[Term, ...]:
        indexer, count, _, _, _ = work.holding(normal).find_terms(self.user, self.method, flags)
        return tuple(starmap(Term, entry(list_terms)(indexer.terms.address, count, flags & FULL)))

    def _phrases(self, work: Workspace, texts: list[str]) -> tuple[Phrase, ...]:
        phrases = (as_phrase(self._terms(work, each, self.flags & ~PHONETIC)) for each in texts)
        return tuple(filter(None, phrases))

    def _unfinished(self, need: Need) -> Need:
        """Chinese needs nothing here at `full`, where any run of characters is found anyway."""
        *head, last = need.spelling
        if self.flags & FULL and not last.isascii():
            return need
        is_function = need.is_function and not last.isascii()
        return replace(need, prefixes=((*head, f"{last}*"),), is_function=is_function)

    def _add_synonyms(self, work: Workspace, text: str, needs: list[Need]) -> tuple[Plan, ...]:
        """Let a synonym stand in for every need that its entry touches, and return their plans.

        An entry inside a word is swapped there, so 番茄酱 accepts 西红柿酱.
        """
        plans, budget = [], MAX_SYNONYMS
        for table in self.synonyms:
            for start, end, alternatives in table.find(text):
                first = bisect_right(needs, start, key=lambda need: need.end)
                stop = bisect_left(needs, end, key=lambda need: need.start)
                for other in alternatives[: budget if first < stop else 0]:
                    budget -= 1
                    spelt = (
                        text[needs[first].start : start] + other + text[end : needs[stop - 1].end]
                    )
                    terms = self._terms(work, spelt, self.flags & ~PHONETIC)
                    if own := find_needs(spelt, terms):
                        plans.append(Plan(spelt, terms, tuple(own)))
                        synonym = _as_one(own) if own[1:] else own[0]
                        for n in range(first, stop):
                            needs[n] = replace(needs[n], synonyms=(*needs[n].synonyms, synonym))
        return tuple(plans)


def _as_one(needs: list[Need]) -> Need:
    """Several words as one phrase. That cannot hold a gap, so it is their longest stretch."""
    need = need_of(max(stretches([part for each in needs for part in each.parts]), key=len))
    return replace(need, terms=(), phrases=(need.spelling,))
