"""The patterns that a text is searched for: what the query needs, and the longer runs of it."""

import math
from array import array
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, pairwise
from typing import Annotated, NamedTuple

import numpy as np

from irseg.jit import Array
from irseg.query.expansion import Query, stretches
from irseg.query.needs import Need, Term
from irseg.terms.making import PARTS, PHONETIC, SENTENCE_GAP, SPELLINGS
from irseg.terms.term_list import FORM, PART, SOUND_SIGN, STEM_SIGN, SUBWORD, WORD

PATTERN = np.dtype(
    [
        (name, np.int64)
        for name in (
            "kind",
            "first",  # of its symbols
            "size",
            "share",  # the bits that stand for its part of the query
            "errors",  # that an inexact hit may have
            "proves",  # the row that counts as found when this one is
            "unless",  # It is sought last, and only if this row is not found. ALWAYS, or a row.
        )
    ]
)
Patterns = Annotated[Array, PATTERN]
# Kinds. The first three are made of parts: the whole query, a run of it without gaps, and a word.
# SCATTERED finds a word's characters near each other, and PHRASE any terms at adjacent positions.
WHOLE, RUN, STRETCH, SCATTERED, PHRASE = range(5)
ALWAYS = -1

SCATTER_RANGE = 16  # positions
# The source's least similarity, exp(-e / (m - e)), for patterns of under five tokens and the rest.
SHORT_PATTERN, SHORT_SIMILARITY, SIMILARITY = 5, 0.7, 0.54
_LONGEST_SCATTERED = 8
_SHARE_BITS = 62
_SHARE, _PROVES = 3, 5  # among the fields of a pattern
_NOT_A_VARIANT = WORD | PART


class Plan(NamedTuple):
    """All that matching needs of a query. It never changes, so texts and threads can share it."""

    patterns: Array
    symbols: Array  # of the patterns in turn, numbered from 1. A prefix has its number negated.
    spelling: Array  # the code points of each symbol, and after each a newline
    flags: int  # for the terms that the patterns can match

    def longest_hit(self) -> int:
        """In parts."""
        lengths = self.patterns["size"] + self.patterns["errors"]
        return max(SCATTER_RANGE, int(lengths.max(initial=0)))

    def is_undecided(self, found: Array) -> bool:
        """Whether some pattern is still to be sought only because of what has not been found."""
        unless = self.patterns["unless"]
        is_fuzzy = self.patterns["errors"][found == 0].any()
        return bool(is_fuzzy or not found[unless[unless != ALWAYS]].all())


@cache
def allowed_errors(size: int) -> int:
    ratio = -math.log(SHORT_SIMILARITY if size < SHORT_PATTERN else SIMILARITY)
    return min(int(size * ratio / (1 + ratio)), SENTENCE_GAP // 4)


class Planner:
    def __init__(self, query: Query, fuzzy: bool) -> None:
        self._query, self._fuzzy = query, fuzzy
        self._length = query.needs[-1].end if query.needs else 0
        self._rows: dict[object, int] = {}  # where each pattern's fields start
        self._fields: list[int] = []  # of the patterns in turn
        self._numbers: dict[str, int] = {}
        self._symbols: list[int] = []
        self._likeliest = {syllable.sounds[0] for syllable in query.syllables}
        self._subwords: dict[int, list[Term]] = {}  # by start
        self._has_forms = False
        for term in query.terms:
            if term.role & FORM:
                self._has_forms = True
            if term.role & SUBWORD:
                self._subwords.setdefault(term.start, []).append(term)

    def plan(self) -> Plan:
        runs, required = _runs(self._query.needs), set(self._query.required())
        if len(runs) > 1 and all(_is_spelt(run[0]) for run in runs):
            self._add_parts(WHOLE, [part for need in self._query.needs for part in need.parts])
        for run in runs:
            if required.isdisjoint(run):
                continue
            parts = [part for need in run for part in need.parts]
            whole = self._add_parts(RUN, parts) if _is_spelt(run[0]) else ALWAYS
            for need in run:
                if need in required:
                    self._add_need(need, whole if len(run) > 1 else ALWAYS)
            if self._has_forms:
                self._add_latin_pairs(run)
        for phrase in self._query.quoted:
            # Function words count inside quotes. A mark for each stretch is enough.
            for stretch in stretches([phrase]):
                self._add(PHRASE, stretch, 0)
        spelling = "\n".join([*self._numbers, ""])
        has_sounds = f"\n{SOUND_SIGN}" in f"\n{spelling}"
        has_spellings = len(spelling) > 2 * len(self._numbers) or any(
            map(str.isascii, self._numbers)
        )
        return Plan(
            np.frombuffer(array("q", self._fields), PATTERN),
            np.frombuffer(array("i", self._symbols), np.int32),
            np.frombuffer(spelling.encode("utf-32-le", "surrogatepass"), np.int32),
            PARTS | SPELLINGS * has_spellings | PHONETIC * has_sounds,
        )

    def _add_need(self, need: Need, run: int) -> None:
        parts, share, row = need.parts, self._share(need.start, need.end), ALWAYS
        literal = [part.text for part in parts]
        size = need.end - need.start
        if _is_spelt(need):
            # A lone character says little where the text has the whole run.
            unless = run if size == 1 else ALWAYS
            row = self._add(STRETCH, literal, share, self._errors(parts, unless), unless=unless)
        for each in need, *need.synonyms:
            phrases = each.phrases
            for term in reversed(each.terms):
                if term.role & ~_NOT_A_VARIANT or term.role & PART:
                    phrases = [[term.text], *phrases]
            for phrase in phrases:
                # A Latin word or a number may also be there as another term's spelling.
                if phrase != literal or row == ALWAYS or (phrase[0].isascii() and phrase[0][1:]):
                    self._add(PHRASE, phrase, share, proves=row)
        for phrase in need.prefixes:
            self._add(PHRASE, phrase, share, proves=row, has_prefixes=True)
        for phrase in chain.from_iterable(need.sounds) if need.sounds else ():
            # han marks 杭 only in a text that has no 汉.
            unless = ALWAYS if self._likeliest.issuperset(phrase) else row
            self._add(PHRASE, phrase, share, proves=row, unless=unless, has_prefixes=True)
        if self._fuzzy and row != ALWAYS and len(parts) == size > 1:
            for subword in _longest_subwords(need, self._subwords) if len(parts) > 2 else ():
                inside = parts[subword.start - need.start : subword.end - need.start]
                self._add_parts(STRETCH, inside, unless=row)
            if len(parts) <= _LONGEST_SCATTERED:
                self._add(SCATTERED, literal, share, unless=row)

    def _add_latin_pairs(self, run: list[Need]) -> None:
        """Two words side by side make one mark, with the space between them."""
        stems = {
            (term.start, term.end): term.text
            for need in run
            for term in need.terms
            if term.role & FORM and term.text.startswith(STEM_SIGN)
        }
        for first, second in pairwise(
            [part for need in run for part in need.parts] if stems else ()
        ):
            if first.end < second.start:
                phrase = [stems.get((part.start, part.end), part.text) for part in (first, second)]
                self._add(PHRASE, phrase, self._share(first.start, second.end))

    def _add_parts(self, kind: int, parts: list[Term], unless: int = ALWAYS) -> int:
        share, errors = self._share(parts[0].start, parts[-1].end), self._errors(parts, unless)
        return self._add(kind, [part.text for part in parts], share, errors, unless=unless)

    def _errors(self, parts: list[Term], unless: int) -> int:
        return allowed_errors(len(parts)) if self._fuzzy and unless == ALWAYS else 0

    def _add(
        self,
        kind: int,
        items: Sequence[str],
        share: int,
        errors: int = 0,
        *,
        proves: int = ALWAYS,
        unless: int = ALWAYS,
        has_prefixes: bool = False,
    ) -> int:
        """Return the row that a hit of the pattern proves. A repeated pattern is listed once."""
        rows, fields, numbers, symbols = self._rows, self._fields, self._numbers, self._symbols
        key = (kind if kind > STRETCH else STRETCH, proves, unless, *items)
        proved, end = len(rows) if proves == ALWAYS else proves, len(fields)
        if (at := rows.setdefault(key, end)) < end:
            fields[at + _SHARE] |= share
            return fields[at + _PROVES]
        fields += kind, len(symbols), len(items), share, errors, proved, unless
        for item in items:
            if has_prefixes and item[-1] == "*":
                symbols.append(-numbers.setdefault(item[:-1], len(numbers) + 1))
            else:
                symbols.append(numbers.setdefault(item, len(numbers) + 1))
        return proved

    def _share(self, start: int, end: int) -> int:
        """A bit for each character of the query, or for each slice of a long one."""
        if self._length > _SHARE_BITS:
            start = start * _SHARE_BITS // self._length
            end = (end - 1) * _SHARE_BITS // self._length + 1
        return (1 << end) - (1 << start)


def _is_spelt(need: Need) -> bool:
    """Whether its parts spell it. They do not spell C++ or 5%."""
    return bool(need.phrases or need.terms[0].role & PART)


def _runs(needs: list[Need]) -> list[list[Need]]:
    """Adjacent needs that their parts spell. Any other stands alone."""
    runs: list[list[Need]] = []
    following = None  # the position at which the last run can go on
    for need in needs:
        is_spelt = _is_spelt(need)
        if is_spelt and need.parts[0].position == following:
            runs[-1].append(need)
        else:
            runs.append([need])
        following = need.parts[-1].position + 1 if is_spelt else None
    return runs


def _longest_subwords(need: Need, subwords: dict[int, list[Term]]) -> Iterator[Term]:
    """Those that another follows come first: 中华人民 and 共和国, not 中华人民共 or 华人."""
    at = need.start
    while at < need.end:
        inside = [term for term in subwords.get(at, ()) if term.end <= need.end]
        joined = [term for term in inside if term.end == need.end or term.end in subwords]
        if inside:
            longest = max(joined or inside, key=lambda term: term.end)
            yield longest
        at = longest.end if inside else at + 1
