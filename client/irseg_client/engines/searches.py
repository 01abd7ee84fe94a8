"""What a search finds and how it ranks, in a form that is the same for every engine."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from irseg_protocol.positions import terms_by_position
from irseg_protocol.results import Analysis, Clause, Expansion
from irseg_protocol.tokens import (
    FIRST_IDEOGRAPH,
    LONGEST_TERM,
    PARTS,
    SOUNDS,
    WORDS,
    is_syllable,
    token,
)

# Below these are the characters of function words, and pairs of characters but not of sounds.
_LEAST_WEIGHT, _LEAST_PAIR_WEIGHT = 0.2, 0.35
# What a search may cost, in terms looked up: for its conditions, and again for its scores.
MAX_WORK = 128
# A prefix stands for many terms. A term that comes again is at hand, and costs more each time,
# since what a query repeats is likely to be common.
_PREFIX_WORK, _REPEAT_WORK = 5, 1 / 24
# A phrase is cut where it has more items than this for each distinct one. No prose does.
_MOST_REPEATS = 16


class Prefix(NamedTuple):
    """Stands in a phrase for any term that starts so."""

    start: str


# Terms at consecutive positions. A lone term is a phrase of one.
Phrase = tuple[str | Prefix, ...]


# What a choice of phrases costs, given how often each item has come before.
Cost = Callable[[Sequence[Phrase], Counter[str | Prefix]], float]


class Search(NamedTuple):
    """Finds the documents that meet the `conditions`, or none if there are no conditions.

    Their score is the sum of weight times BM25 over `weights` and `pairs`, and may be 0.
    """

    conditions: list[list[Phrase]]  # Each is met by any one of its phrases.
    weights: dict[str, float]
    may_miss: int = 0  # this many of the conditions, which is fewer than all
    pairs: Sequence[tuple[str, str, float]] = ()
    quoted: Sequence[Phrase] = ()  # A document must also hold all of these,
    excluded: Sequence[Phrase] = ()  # and none of these.

    @property
    def at_least(self) -> int:
        """How many of the conditions a document must meet."""
        return len(self.conditions) - self.may_miss

    @property
    def is_union(self) -> bool:
        """Whether the condition is met by whatever scores, so that an engine need not check it."""
        if len(self.conditions) != 1:
            return False
        lone = {(term,) for term in self.weights}
        return lone == set(self.conditions[0]) and all(
            first in self.weights or second in self.weights for first, second, _ in self.pairs
        )

    def certain_terms(self) -> list[str]:
        """Some terms that every match holds, in an index of the granularity `full`."""
        terms: list[str] = []
        for phrases in () if self.may_miss else self.conditions:
            longest = max(phrases, key=len, default=())
            plain = [item for item in longest if isinstance(item, str)]
            # A word of ideographs is indexed with each of them.
            is_word = all(len(item) == 1 and item >= FIRST_IDEOGRAPH for item in plain)
            if {*phrases} <= {longest, ("".join(plain),) if is_word else longest}:
                terms += plain
        return terms

    def scoring(self) -> dict[Phrase, float]:
        """The weight of each term and pair, as a phrase."""
        scoring: dict[Phrase, float] = {(term,): weight for term, weight in self.weights.items()}
        for first, second, weight in self.pairs:
            scoring[first, second] = scoring.get((first, second), 0.0) + weight
        return scoring


def all_words(expansion: Expansion) -> Search:
    """AND: find the documents that match every required clause."""
    required = [_alternatives([clause]) for clause in expansion["clauses"] if clause["required"]]
    return _search(required, expansion) if required else any_word(expansion)


def most_words(expansion: Expansion) -> Search:
    """Find the documents that match at least half of the required clauses."""
    search = all_words(expansion)
    return search._replace(may_miss=len(search.conditions) // 2)


def any_word(expansion: Expansion) -> Search:
    """OR: find the documents that match any clause, required or not."""
    alternatives = _alternatives(expansion["clauses"])
    return _search([alternatives] if alternatives else [], expansion)


def exact_phrase(analysis: Analysis, expansion: Expansion | None = None) -> Search:
    """Find the documents that hold the analyzed text.

    They are ranked by `expansion`, that of the same text, or else by its terms at equal weights.
    """
    phrase: Phrase = tuple(group[-1] for group in terms_by_position(analysis))
    conditions = [[phrase]] if phrase else []
    if expansion is None:
        return Search(conditions, dict.fromkeys(analysis["terms"], 1.0))
    return _search(conditions, expansion)


def without_light_terms(expansion: Expansion) -> Expansion:
    """Leave out what hardly scores. It is most of a query's cost, and ranking is no worse."""
    clauses: list[Clause] = [
        clause
        if clause["required"]
        else clause | {"terms": [each for each in clause["terms"] if each[1] >= _LEAST_WEIGHT]}
        for clause in expansion["clauses"]
    ]
    if not any(clause["required"] for clause in clauses):
        return expansion
    pairs = [pair for pair in expansion.get("pairs", ()) if pair[2] >= _LEAST_PAIR_WEIGHT]
    return expansion | {"clauses": clauses, "pairs": pairs}


def _work(phrases: Sequence[Phrase], before: Counter[str | Prefix]) -> float:
    work = 0.0
    for item, count in Counter(chain(*phrases)).items():
        for earlier in range(before[item], before[item] + count):
            work += _PREFIX_WORK if isinstance(item, Prefix) else earlier * _REPEAT_WORK or 1
    return work


def within(search: Search, room: float = MAX_WORK, cost: Cost = _work) -> Search:
    """Leave out the last conditions and the last scores, where either cost over `room`.

    Words come before their characters, so those go first. Quotes and exclusions stay.
    """

    def fitting(choices: list[list[Phrase]]) -> list[list[Phrase]]:
        kept, left, before = [], room, Counter[str | Prefix]()
        for phrases in choices:
            if (each := cost(phrases, before)) <= left:
                kept.append(phrases)
                left -= each
                before.update(chain(*phrases))
        return kept

    def first_of(phrases: Iterable[Phrase]) -> list[Phrase]:
        return [phrase for (phrase,) in fitting([[phrase] for phrase in phrases])]

    conditions = fitting(search.conditions)
    if search.conditions and not conditions:
        first = search.conditions[0]
        conditions = [first_of(first) or [first[0][:1]]]
    scored = set(first_of(search.scoring()))
    return search._replace(
        conditions=conditions,
        may_miss=search.may_miss * len(conditions) // max(len(search.conditions), 1),
        weights={term: weight for term, weight in search.weights.items() if (term,) in scored},
        pairs=[pair for pair in search.pairs if (pair[0], pair[1]) in scored],
        quoted=list(dict.fromkeys(search.quoted)),
        excluded=list(dict.fromkeys(search.excluded)),
    )


def _without_repeats(phrase: Sequence[str]) -> Phrase:
    seen = set()
    for at, item in enumerate(phrase):
        seen.add(item)
        if at >= _MOST_REPEATS * len(seen):
            return tuple(phrase[:at])
    return tuple(phrase)


def lookup(phrase: Phrase, longest: int | None = LONGEST_TERM) -> tuple[str, Phrase]:
    """The column of `tokens` in which a phrase is sought, and the phrase as tokens."""
    first = phrase[0]
    if isinstance(first, Prefix):
        first, column = first.start, PARTS if len(phrase) > 1 else WORDS
    elif len(phrase) == len(first) == 1 and first >= FIRST_IDEOGRAPH and first.isalpha():
        return PARTS, phrase  # Most of a query's terms are such.
    else:
        is_ideograph = len(first) == 1 and first >= FIRST_IDEOGRAPH
        column = PARTS if len(phrase) > 1 or is_ideograph else WORDS
    tokens = [
        Prefix(token(item.start[:longest])) if isinstance(item, Prefix) else token(item[:longest])
        for item in phrase
    ]
    return SOUNDS if is_syllable(first) else column, tuple(tokens)


def _search(conditions: list[list[Phrase]], expansion: Expansion) -> Search:
    weights: dict[str, float] = {}
    for clause in expansion["clauses"]:
        for term, weight in clause["terms"]:
            weights[term] = weights.get(term, 0.0) + weight
    quoted, excluded = (
        list(map(_without_repeats, phrases))
        for phrases in (expansion.get("quoted", ()), expansion.get("excluded", ()))
    )
    return Search(conditions, weights, 0, expansion.get("pairs", ()), quoted, excluded)


def _alternatives(clauses: Iterable[Clause]) -> list[Phrase]:
    """Phrases are slow to match, so those are left out that hold a term which is enough alone."""
    phrases = dict.fromkeys(phrase for clause in clauses for phrase in _phrases(clause))
    enough = {phrase[0] for phrase in phrases if len(phrase) == 1}
    return [phrase for phrase in phrases if len(phrase) == 1 or enough.isdisjoint(phrase)]


def _phrases(clause: Clause) -> Iterator[Phrase]:
    yield from ((term,) for term, _ in clause["terms"])
    yield from map(_without_repeats, clause["phrases"])
    for phrase in clause.get("prefixes", ()):
        yield tuple(Prefix(item[:-1]) if item[:-1] and item[-1] == "*" else item for item in phrase)
