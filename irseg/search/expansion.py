"""From what a query needs to the weighted clauses that a search engine evaluates."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from irseg.search.needs import Need, Phrase, Term
from irseg.search.term_list import FORM, HUMP, PART, QUANTITY, SOUND, SUBWORD, WORD
from irseg.search.typed_sounds import Syllable, adjacent_pairs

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


class Query(NamedTuple):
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
    """`covering` gives the longer words that hold a word, and is None at `full`."""
    shares = _shares(query.needs)
    weights = _weights(query.terms, shares, covering is None)
    spelt = {term.text for term in query.terms} if query.synonyms else set()
    for synonym in query.synonyms:
        found = _weights(synonym.terms, _shares(synonym.needs), covering is None)
        for term in synonym.terms:
            # What it shares with the query, or with another synonym, has its weight already.
            if term.text not in spelt:
                weights[id(term)] = SYNONYM_SHARE * found[id(term)]
                spelt.add(term.text)
    required = query.required()
    accepted = [
        [term for each in (need, *need.synonyms) for term in each.terms] for need in required
    ]
    # A term's weights add up over the clauses, so one that stands in several is shared among them.
    uses: Counter[int] = Counter()
    for need, terms in zip(required, accepted, strict=True):
        for term in terms:
            uses[id(term)] += len(need.sounds) or 1
    clauses: list[dict[str, Any]] = []
    for need, terms in zip(required, accepted, strict=True):
        weighted = [
            [term.text, weights.get(id(term), OTHER_WEIGHTS[SOUND]) / uses[id(term)]]
            for term in terms
        ]
        if covering and not need.is_function:
            weighted += covering(need.parts[0].text)
        clauses += _clauses(need, weighted)
    clauses += [{"required": True, "terms": [], "phrases": [s]} for s in stretches(query.quoted)]

    scoring = [
        [term.text, weights[id(term)]]
        for each in (query, *query.synonyms)
        for term in each.terms
        if id(term) in weights and id(term) not in uses
    ]
    pairs = [] if covering else list(_part_pairs(query.needs, shares))
    if query.syllables:
        scoring += _syllable_weights(query, pairs)
    if scoring:
        clauses.append({"required": False, "terms": scoring, "phrases": []})
    extras = {"pairs": pairs, "quoted": query.quoted, "excluded": query.excluded}
    return {"clauses": clauses} | {name: value for name, value in extras.items() if value}


def _shares(needs: list[Need]) -> dict[int, float]:
    """How much each position counts."""
    return {
        part.position: FUNCTION_WORD_SHARE if need.is_function else 1.0
        for need in needs
        for part in need.parts
    }


def _weights(terms: list[Term], shares: dict[int, float], is_full: bool) -> dict[int, float]:
    """By the `id` of each term but the sounds. Equal terms of two synonyms are two terms."""
    weights, seen = {}, set()
    for term in terms:
        text, role = term.text, term.role
        if not is_full:
            weight = 1.0
        elif role & PART:
            weight = SINGLE_WEIGHT if role & WORD or text.isascii() else PART_WEIGHT
        elif role == SOUND:
            continue
        else:
            weight = OTHER_WEIGHTS.get(role, WORD_WEIGHT)
        repeat = REPEAT_SHARE if is_full and text in seen else 1.0
        weights[id(term)] = weight * repeat * shares.get(term.position, 1.0)
        seen.add(text)
    return weights


def _clauses(need: Need, terms: Weighted) -> Iterator[dict[str, Any]]:
    phrases = [phrase for each in (need, *need.synonyms) for phrase in each.phrases]
    for sounds in need.sounds or [[]]:
        whole = [phrase for phrase in sounds if not phrase[-1].endswith("*")]
        clause = {"required": True, "terms": terms, "phrases": phrases + whole}
        if prefixes := need.prefixes + [phrase for phrase in sounds if phrase[-1].endswith("*")]:
            clause["prefixes"] = prefixes
        yield clause


def stretches(quoted: list[Phrase]) -> Iterator[Phrase]:
    """A clause's phrases have no gaps, so each stretch between two is required by itself."""
    for phrase in quoted:
        gaps = [-1, *(at for at, item in enumerate(phrase) if item == "\n"), len(phrase)]
        yield from (phrase[gap + 1 : stop] for gap, stop in pairwise(gaps))


def _part_pairs(needs: list[Need], shares: dict[int, float]) -> Iterator[list[Any]]:
    for need, following in zip_longest(needs, needs[1:]):
        last = need.parts[-1]
        # A word's own term speaks for its two parts.
        if len(need.parts) > 2 or not need.terms:
            weight = INNER_PAIR_WEIGHT * shares[last.position]
            yield from ([first.text, second.text, weight] for first, second in pairwise(need.parts))
        if following and following.parts[0].position == last.position + 1:
            share = (shares[last.position] + shares[last.position + 1]) / 2
            yield [last.text, following.parts[0].text, PAIR_WEIGHT * share]


def _syllable_weights(query: Query, pairs: list[list[Any]]) -> Weighted:
    """Return the weights of the syllables, and add those of their pairs."""
    scoring = []
    for syllable in query.syllables:
        weight = _share_of(syllable) * (TYPED_WEIGHT if syllable.is_typed else HEARD_WEIGHT)
        sounds = syllable.sounds if syllable.is_typed else syllable.sounds[:1]
        for rank, sound in enumerate(sound for sound in sounds if not sound.endswith("*")):
            scoring.append([sound, weight * (CONFUSED_SHARE if rank else 1.0)])
    for first, second in adjacent_pairs(query.syllables):
        if not second.sounds[0].endswith("*"):
            weight = TYPED_PAIR_WEIGHT if first.is_typed or second.is_typed else HEARD_PAIR_WEIGHT
            share = min(_share_of(first), _share_of(second))
            pairs.append([first.sounds[0], second.sounds[0], weight * share])
    return scoring


def _share_of(syllable: Syllable) -> float:
    return syllable.share * (FUNCTION_WORD_SHARE if syllable.is_function else 1.0)
