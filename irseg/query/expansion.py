"""From what a query needs to the weighted clauses that a search engine evaluates."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from irseg.query.needs import Need, Phrase, Term
from irseg.query.typed_sounds import Syllable, adjacent_pairs
from irseg.terms.term_list import FORM, HUMP, PART, QUANTITY, SOUND, SUBWORD, WORD

# At `full`, a word's evidence is spread over the word, its sub-words and its parts.
WORD_WEIGHT = 0.5
PART_WEIGHT = 0.7
SINGLE_WEIGHT = 1.3  # for a word of one part, and for a Latin part, which is a word in itself
OTHER_WEIGHTS = {SUBWORD: 0.2, HUMP: 0.2, FORM: 0.3, QUANTITY: 0.2, SOUND: 0.1}
# For two parts side by side: across the end of a word, and inside a word of more than two.
PAIR_WEIGHT, INNER_PAIR_WEIGHT = 0.3, 0.05
# For a syllable and for a pair of them: as typed in pinyin, and as heard in a character.
TYPED_WEIGHT, TYPED_PAIR_WEIGHT = 0.3, 1.2
HEARD_WEIGHT, HEARD_PAIR_WEIGHT = 0.05, 0.05
CONFUSED_SHARE = 0.1
FUNCTION_WORD_SHARE = 0.15
REPEAT_SHARE = 0.7  # of a term that the query has had before
SYNONYM_SHARE = 0.8  # What was typed ranks first.

Weighted = list[list[Any]]  # [term, weight] pairs
Covering = Callable[[str], Weighted]


@dataclass(slots=True)
class Query:
    terms: list[Term]
    needs: list[Need]
    synonyms: list["Query"]
    syllables: list[Syllable]
    quoted: list[Phrase]
    excluded: list[Phrase]

    def required(self) -> list[Need]:
        """Function words are needed only where there is nothing else."""
        return [need for need in self.needs if not need.is_function] or self.needs


def expand(query: Query, covering: Covering | None) -> dict[str, Any]:
    """`covering` gives the longer words that hold a word, and is None at `full`.

    Every search waits for this, so its loops are plain ones, which cost less than comprehensions.
    """
    _weigh(query, covering is None)
    terms = query.terms
    if query.synonyms:
        _weigh_synonyms(query, covering is None)
        terms = terms + [term for synonym in query.synonyms for term in synonym.terms]
    clauses = _required_clauses(query.required(), covering)
    for stretch in stretches(query.quoted) if query.quoted else ():
        clauses.append({"required": True, "terms": [], "phrases": [stretch]})
    scoring = [[term.text, term.weight] for term in terms if not term.uses and term.weight]
    pairs = [] if covering else _part_pairs(query.needs)
    if query.syllables:
        scoring += _syllable_weights(query, pairs)
    if scoring:
        clauses.append({"required": False, "terms": scoring, "phrases": []})
    expansion: dict[str, Any] = {"clauses": clauses}
    if pairs:
        expansion["pairs"] = pairs
    if query.quoted:
        expansion["quoted"] = query.quoted
    if query.excluded:
        expansion["excluded"] = query.excluded
    return expansion


def _weigh(query: Query, is_full: bool) -> None:
    """Give each term but the sounds its weight."""
    idle = {part.position for need in query.needs if need.is_function for part in need.parts}
    seen = set()
    for term in query.terms:
        text, role = term.text, term.role
        if not is_full:
            weight = 1.0
        elif role & PART:
            weight = SINGLE_WEIGHT if role & WORD or text.isascii() else PART_WEIGHT
        elif role == SOUND:
            continue
        else:
            weight = OTHER_WEIGHTS.get(role, WORD_WEIGHT)
        if is_full and text in seen:
            weight *= REPEAT_SHARE
        term.weight = weight * FUNCTION_WORD_SHARE if term.position in idle else weight
        seen.add(text)


def _weigh_synonyms(query: Query, is_full: bool) -> None:
    spelt = {term.text for term in query.terms}
    for synonym in query.synonyms:
        _weigh(synonym, is_full)
        for term in synonym.terms:
            # What it shares with the query, or with another synonym, has its weight already.
            term.weight *= 0.0 if term.text in spelt else SYNONYM_SHARE
            spelt.add(term.text)


def _required_clauses(needs: list[Need], covering: Covering | None) -> list[dict[str, Any]]:
    accepted = []
    for need in needs:
        terms, phrases = need.terms, need.phrases
        for synonym in need.synonyms:
            terms, phrases = terms + synonym.terms, phrases + synonym.phrases
        accepted.append((need, terms, phrases))
        # A term's weights add up over the clauses, so one that stands in several is shared out.
        for term in terms:
            term.uses += len(need.sounds) or 1
    clauses: list[dict[str, Any]] = []
    for need, terms, phrases in accepted:
        weighted: Weighted = []
        for term in terms:
            weighted.append([term.text, (term.weight or OTHER_WEIGHTS[SOUND]) / term.uses])
        if covering and not need.is_function:
            weighted += covering(need.parts[0].text)
        if need.sounds or need.prefixes:
            for sounds in need.sounds or [[]]:
                clauses.append(_open_clause(weighted, [*phrases], [*need.prefixes], sounds))
        else:
            clauses.append({"required": True, "terms": weighted, "phrases": phrases})
    return clauses


def _open_clause(
    terms: Weighted, phrases: list[Phrase], prefixes: list[Phrase], sounds: list[Phrase]
) -> dict[str, Any]:
    for phrase in sounds:
        (prefixes if phrase[-1][-1] == "*" else phrases).append(phrase)
    clause = {"required": True, "terms": terms, "phrases": phrases}
    if prefixes:
        clause["prefixes"] = prefixes
    return clause


def stretches(quoted: list[Phrase]) -> Iterator[Phrase]:
    """A clause's phrases have no gaps, so each stretch between two is required by itself."""
    for phrase in quoted:
        gaps = [-1, *(at for at, item in enumerate(phrase) if item == "\n"), len(phrase)]
        yield from (phrase[gap + 1 : stop] for gap, stop in pairwise(gaps))


def _part_pairs(needs: list[Need]) -> list[list[Any]]:
    pairs: list[list[Any]] = []
    last, last_share = None, 0.0
    for need in needs:
        parts, share = need.parts, FUNCTION_WORD_SHARE if need.is_function else 1.0
        if last and parts[0].position == last.position + 1:
            pairs.append([last.text, parts[0].text, PAIR_WEIGHT * ((last_share + share) / 2)])
        # A word's own term speaks for its two parts.
        if len(parts) > 2 or not need.terms:
            for first, second in pairwise(parts):
                pairs.append([first.text, second.text, INNER_PAIR_WEIGHT * share])
        last, last_share = parts[-1], share
    return pairs


def _syllable_weights(query: Query, pairs: list[list[Any]]) -> Weighted:
    """Return the weights of the syllables, and add those of their pairs."""
    scoring = []
    for syllable in query.syllables:
        weight = _share_of(syllable) * (TYPED_WEIGHT if syllable.is_typed else HEARD_WEIGHT)
        share = 1.0
        for sound in syllable.sounds if syllable.is_typed else syllable.sounds[:1]:
            if sound[-1] != "*":
                scoring.append([sound, weight * share])
                share = CONFUSED_SHARE
    for first, second in adjacent_pairs(query.syllables):
        if not second.sounds[0].endswith("*"):
            weight = TYPED_PAIR_WEIGHT if first.is_typed or second.is_typed else HEARD_PAIR_WEIGHT
            share = min(_share_of(first), _share_of(second))
            pairs.append([first.sounds[0], second.sounds[0], weight * share])
    return scoring


def _share_of(syllable: Syllable) -> float:
    return syllable.share * (FUNCTION_WORD_SHARE if syllable.is_function else 1.0)
