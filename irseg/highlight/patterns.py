"""The patterns that a text is searched for: what a plan needs, and the longer runs of it.

What a text lacks is sought in looser ways: with errors, as scattered characters, as the words
inside it, and by less likely sounds.
"""

import math
from array import array
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import count, pairwise
from typing import Annotated

import numpy as np

from irseg.jit import Array
from irseg.query.plan import Need, Phrase, Plan, Term
from irseg.query.syntax import without_gaps
from irseg.terms.making import PARTS, PHONETIC, SENTENCE_GAP, SPELLINGS
from irseg.terms.term_list import FORM, PART, SOUND, SOUND_SIGN, STEM_SIGN, SUBWORD, WORD

_FIELDS = (
    "kind",
    "way",
    "first",  # of its symbols
    "size",
    "share",  # the bits that stand for its part of the query
    "errors",  # that an inexact hit may have
    "scatters",  # whether its characters will do near each other
    "proves",  # the row that counts as found when this one is
    "unless",  # It is sought only if no earlier turn has found this row. ALWAYS, or a row.
    "turn",
)
_ROW = np.dtype([(name, np.int64) for name in _FIELDS])
Rows = Annotated[Array, _ROW]
# The rows; their symbols in turn, numbered from 1 and negated for a prefix; and the code points of
# each symbol with a newline after it.
Table = tuple[Array, Array, Array]
# Kinds. The first three are made of parts: the whole query, a run of it without gaps, and a word.
# PHRASE finds any terms at adjacent positions.
WHOLE, RUN, STRETCH, PHRASE = range(4)
ALWAYS = -1
# A text is searched in turns: for the word itself; for what sounds like it, and for hits that
# straddle two words; and for all that is looser. The first two find a row WELL and FAIRLY.
FIRST, SECOND, LAST = TURNS = range(3)
WELL, FAIRLY = LAST - FIRST, LAST - SECOND
STRADDLING = 4  # A hit of more parts is never there by chance.
# Ways of being found: as typed, in another spelling, by its start, by typed pinyin, as a homophone,
# with a typo, by a word inside it, and as scattered characters.
TYPED, RESPELT, BEGUN, SOUNDED, HEARD, MISTYPED, INNER, SCATTERED = range(8)
# Above these, a way has a bit for a less likely sound, one for a hit that must not straddle two
# words, and one for each of its need's conditions on sounds that the hit meets.
WAY, UNLIKELY, CLEAN, FIRST_CONDITION, MOST_CONDITIONS = 7, 8, 16, 32, 32

SCATTER_RANGE = 16  # positions
# The source's least similarity, exp(-e / (m - e)), for patterns of under five tokens and the rest.
SHORT_PATTERN, SHORT_SIMILARITY, SIMILARITY = 5, 0.7, 0.54
_LONGEST_SCATTERED = 8
SHARE_BITS = 62
_WAY, _SHARE, _SCATTERS, _PROVES = map(_FIELDS.index, ("way", "share", "scatters", "proves"))


@cache
def allowed_errors(size: int) -> int:
    ratio = -math.log(SHORT_SIMILARITY if size < SHORT_PATTERN else SIMILARITY)
    return min(int(size * ratio / (1 + ratio)), SENTENCE_GAP // 4)


class Patterns:
    """All that matching needs of a query. Texts and threads can share it."""

    def __init__(self, plan: Plan, fuzzy: bool, for_ranking: bool = False) -> None:
        self._plan, self._fuzzy, self._bits = plan, fuzzy, _bits(plan.needs, for_ranking)
        self._likeliest = plan.likeliest_sounds() if plan.syllables else set()
        self._with_fallbacks: list[tuple[Need, int]] = []  # and its row
        rows, runs, required = _Builder(self._bits, fuzzy), _runs(plan), {*plan.required()}
        has_forms = any(term.role & FORM for term in plan.terms)
        if len(runs) > 1 and all(_is_spelt(run[0]) for run in runs):
            rows.add_parts(WHOLE, plan.needs)
        for run in runs:
            if required.isdisjoint(run):
                continue
            whole = rows.add_parts(RUN, run) if _is_spelt(run[0]) else ALWAYS
            for need in run:
                if need in required:
                    self._add_need(rows, need, whole if len(run) > 1 else ALWAYS)
            if has_forms:
                _add_latin_pairs(rows, run)
        # Function words count inside quotes. A mark for each stretch is enough.
        self._quoted = [rows.add_stretches(quote) for quote in plan.quoted]
        self._excluded = [rows.add_stretches(each) for each in plan.excluded if for_ranking]
        self.has_operands = bool(self._quoted or self._excluded)
        if for_ranking:  # Of many texts, some will need them.
            self._add_fallbacks(rows)
        self._table, self.flags = rows.finished()
        self.count = len(self._table[0])

    def steps(self, found: Array, is_survey: bool) -> Iterator[tuple[Table, int, int]]:
        """The tables for `find_hits`, each with its first step and its stop."""
        yield self._table, 0, self.count * (LAST if is_survey else len(TURNS))
        if self._with_fallbacks and not is_survey and self._misses_a_need(found):
            rows = len(self._fallbacks[0])
            yield self._fallbacks, rows * LAST, rows * len(TURNS)

    def all_steps(self) -> tuple[Table, int]:
        """For ranking there is one table."""
        return self._table, self.count * len(TURNS)

    def bars(self, found: Array) -> bool:
        """Whether the text lacks what the query quotes, or holds what it excludes."""
        return any(found[rows].all() for rows in self._excluded) or not all(
            found[rows].all() for rows in self._quoted
        )

    def longest_hit(self) -> int:
        """In parts."""
        return int((self._table[0]["size"] + self._table[0]["errors"]).max(initial=SCATTER_RANGE))

    def is_undecided(self, found: Array) -> bool:
        """Whether some pattern is still to be sought only because of what has not been found."""
        rows, missed = self._table[0], found < WELL
        may_straddle = (rows["kind"] != PHRASE) & (rows["size"] > 1) & (rows["size"] <= STRADDLING)
        is_loose = (rows["errors"] | rows["scatters"] | may_straddle)[missed].any()
        has_stand_ins = missed[rows["unless"][rows["unless"] != ALWAYS]].any()
        return bool(is_loose or has_stand_ins or self._misses_a_need(found))

    def _misses_a_need(self, found: Array) -> bool:
        return not all(found[row] for _, row in self._with_fallbacks)

    def _add_need(self, rows: "_Builder", need: Need, run: int) -> None:
        start, end, spelling, row = need.start, need.end, need.spelling, ALWAYS
        # A lone character says little where the text has the whole run.
        unless = run if end - start == 1 else ALWAYS
        has_loose_characters = self._fuzzy and len(spelling) == end - start > 1
        if _is_spelt(need):
            scatters = has_loose_characters and len(spelling) <= _LONGEST_SCATTERED
            row = rows.add(STRETCH, TYPED, spelling, start, end, ALWAYS, unless, scatters)
        itself = row if unless == ALWAYS else unless  # the row that says the text has the word
        is_heard = self._plan.is_heard
        if row != ALWAYS and (is_heard or (has_loose_characters and len(spelling) > 2)):
            self._with_fallbacks.append((need, itself))
        for each in need, *need.synonyms:
            phrases = each.phrases
            for term in each.terms:
                if term.role & SOUND:
                    rows.add(PHRASE, HEARD, (term.text,), start, end, row, itself)
                elif term.role != WORD:
                    phrases += ((term.text,),)
            for phrase in phrases:
                # A Latin word or a number may also be there as another term's spelling.
                if phrase != spelling or row == ALWAYS or (phrase[0].isascii() and phrase[0][1:]):
                    rows.add(PHRASE, RESPELT, phrase, start, end, row)
                elif phrase[0].isdecimal():
                    rows.add(PHRASE, RESPELT, phrase, start, end, row, itself)
        for phrase in need.prefixes:
            if phrase[0][0] != SOUND_SIGN:
                rows.add(PHRASE, BEGUN, phrase, start, end, row)
        for way, phrase in self._sounds(need) if is_heard else ():
            if row == ALWAYS:
                rows.add(PHRASE, way & ~CLEAN, phrase, start, end)
            elif not way & UNLIKELY:
                rows.add(PHRASE, way, phrase, start, end, row, itself)

    def _sounds(self, need: Need) -> Iterator[tuple[int, Phrase]]:
        """Where several conditions share out a need, each may rightly straddle two of its words."""
        way = SOUNDED if need.spelling[0].isascii() else HEARD
        yield from ((way | CLEAN, each) for each in need.prefixes if each[0][0] == SOUND_SIGN)
        for number, phrases in enumerate(need.sounds):
            met = (
                way | CLEAN * (len(need.sounds) == 1) | FIRST_CONDITION << number % MOST_CONDITIONS
            )
            for phrase in phrases:
                yield met if self._likeliest.issuperset(phrase) else met | UNLIKELY | CLEAN, phrase
        yield from ((way | UNLIKELY | CLEAN, phrase) for phrase in need.guesses)

    @cached_property
    def _fallbacks(self) -> Table:
        self._add_fallbacks(rows := _Builder(self._bits, fuzzy=False))
        return rows.finished()[0]

    def _add_fallbacks(self, rows: "_Builder") -> None:
        subwords = defaultdict(list)
        for term in self._plan.terms:
            if term.role & SUBWORD:
                subwords[term.start].append(term)
        for need, row in self._with_fallbacks:
            # han marks 杭 only in a text that has no 汉.
            for way, phrase in self._sounds(need) if self._plan.is_heard else ():
                if way & CLEAN:  # A likely sound will do across two words, if there is no other.
                    loose = way if way & UNLIKELY else way ^ CLEAN
                    rows.add(PHRASE, loose, phrase, need.start, need.end, row, row, turn=LAST)
            if self._fuzzy and len(need.spelling) == need.end - need.start:
                for word in _longest_subwords(need, subwords):
                    inside = need.spelling[word.start - need.start : word.end - need.start]
                    rows.add(STRETCH, INNER, inside, word.start, word.end, row, row)


class _Builder:
    def __init__(self, bits: Sequence[int], fuzzy: bool) -> None:
        self._bits, self._fuzzy = bits, fuzzy
        self._starts: dict[object, int] = {}  # of each pattern's fields
        self._fields: list[int] = []  # of the patterns in turn
        self._items: list[str] = []

    def add_parts(self, kind: int, needs: list[Need] | tuple[Need, ...]) -> int:
        spelling: list[str] = []
        for need in needs:
            spelling += need.spelling
        return self.add(kind, TYPED, tuple(spelling), needs[0].start, needs[-1].end)

    def add_stretches(self, phrase: Phrase) -> list[int]:
        return [self.add(PHRASE, TYPED, stretch, 0, 0) for stretch in without_gaps(phrase)]

    def add(
        self,
        kind: int,
        way: int,
        items: Phrase,
        start: int,
        end: int,
        proves: int = ALWAYS,
        unless: int = ALWAYS,
        scatters: bool = False,
        turn: int = SECOND,
    ) -> int:
        """Return the row that a hit proves."""
        share = (2 << self._bits[end - 1]) - (1 << self._bits[start]) if end else 0
        fields, size, is_open = self._fields, len(items), BEGUN <= way & WAY <= HEARD
        turn = FIRST if unless == ALWAYS else turn if kind == PHRASE else LAST
        at = self._starts.setdefault((kind == PHRASE, proves, unless, turn, items), len(fields))
        if at < len(fields):  # A repeated pattern is listed once.
            fields[at + _WAY] |= way & -FIRST_CONDITION
            fields[at + _SHARE] |= share
            fields[at + _SCATTERS] |= scatters
            return fields[at + _PROVES]
        errors = allowed_errors(size) if self._fuzzy and kind != PHRASE and unless == ALWAYS else 0
        proves = at // len(_FIELDS) if proves == ALWAYS else proves
        fields += kind, way, len(self._items), size, share, errors, scatters, proves, unless, turn
        # No term ends in a newline, so that marks a prefix.
        self._items += [x[:-1] + "\n" if x[-1] == "*" else x for x in items] if is_open else items
        return proves

    def finished(self) -> tuple[Table, int]:
        """Also the flags for the terms that the patterns can match."""
        numbers: dict[str, int] = defaultdict(count(1).__next__)
        symbols = [-numbers[x[:-1]] if x[-1] == "\n" else numbers[x] for x in self._items]
        spelling = "\n".join([*numbers, ""])
        has_sounds = f"\n{SOUND_SIGN}" in f"\n{spelling}"
        has_spellings = len(spelling) > 2 * len(numbers) or min(numbers, default="").isascii()
        return (
            np.frombuffer(array("q", self._fields), _ROW),
            np.frombuffer(array("i", symbols), np.int32),
            np.frombuffer(spelling.encode("utf-32-le", "surrogatepass"), np.int32),
        ), PARTS | SPELLINGS * has_spellings | PHONETIC * has_sounds


def _bits(needs: Sequence[Need], are_whole: bool) -> Sequence[int]:
    """By offset in the query, its bit in a share: that of its need, character or slice."""
    length = needs[-1].end if needs else 0
    if are_whole:
        ends = [need.end for need in needs]
        return [bisect_right(ends, at) for at in range(length)]
    is_short = length <= SHARE_BITS
    return range(length) if is_short else [at * SHARE_BITS // length for at in range(length)]


def _is_spelt(need: Need) -> bool:
    """Whether its parts spell it. They do not spell C++ or 5%."""
    return bool(need.phrases or need.terms[0].role & PART)


def _runs(plan: Plan) -> list[list[Need]]:
    """Adjacent needs that their parts spell. Any other stands alone."""
    runs: list[list[Need]] = []
    following = None  # the position at which the last run can go on
    for need in plan.needs:
        is_spelt = _is_spelt(need)
        if is_spelt and need.parts[0].position == following:
            runs[-1].append(need)
        else:
            runs.append([need])
        following = need.parts[-1].position + 1 if is_spelt else None
    return runs


def _add_latin_pairs(rows: _Builder, run: list[Need]) -> None:
    """Two words side by side make one mark, with the space between them."""
    stems = {
        (term.start, term.end): term.text
        for need in run
        for term in need.terms
        if term.role & FORM and term.text.startswith(STEM_SIGN)
    }
    for one, other in pairwise([part for need in run for part in need.parts] if stems else ()):
        if one.end < other.start:
            phrase = tuple(stems.get((part.start, part.end), part.text) for part in (one, other))
            rows.add(PHRASE, RESPELT, phrase, one.start, other.end)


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
