"""A plan as the weighted clauses that `expand` gives."""

from collections.abc import Callable
from itertools import chain, pairwise
from typing import Any, cast

from irseg.query import weights as w
from irseg.query.plan import Need, Plan, Syllable, Term
from irseg.query.syntax import without_gaps
from irseg.query.typed_sounds import adjacent_pairs
from irseg.terms.term_list import SHORTEST_WITH_INITIALS
from irseg_protocol.results import Expansion
from irseg_protocol.tokens import INITIALS_SIGN, LATIN_SIGN, SOUNDS, column_for

Rows = list[list[Any]]  # a term or two, and then a weight
Covering = Callable[[str], Rows]


def expansion_of(plan: Plan, covering: Covering | None) -> Expansion:
    """`covering` gives the longer words that hold a word, and is None at `full`.

    Every search waits for this, so its loops are plain ones, which cost less than comprehensions.
    """
    weights, required = _weights(plan), plan.required()
    # A term's weights add up over the clauses, so one that stands in several is shared out.
    uses: dict[Term, int] = {}
    for need in required:
        for each in need, *need.synonyms:
            for term in each.terms:
                uses[term] = uses.get(term, 0) + (len(need.sounds) or 1)
    clauses: list[dict[str, Any]] = []
    for need in required:
        terms, phrases = [], []
        for each in need, *need.synonyms:
            for term in each.terms:
                terms.append([term.text, (weights[term] or w.SOUNDEX_WEIGHT) / uses[term]])
            for phrase in each.phrases:
                phrases.append([*phrase])
        if covering and not need.is_function:
            terms += covering(need.spelling[0])
        clause = {"required": True, "terms": terms, "phrases": phrases}
        clauses += (
            _opened(clause, need) if need.sounds or need.prefixes or need.guesses else (clause,)
        )
    for quote in plan.quoted:
        clauses += ({"required": True, "terms": [], "phrases": [[*x]]} for x in without_gaps(quote))
    scoring = [[term.text, each] for term, each in weights.items() if each and term not in uses]
    pairs = [] if covering else _part_pairs(plan)
    if plan.is_heard:
        scoring += _syllable_weights(plan)
        pairs += _syllable_pairs(plan)
    if scoring:
        clauses.append({"required": False, "terms": scoring, "phrases": []})
    expansion: dict[str, Any] = {"clauses": clauses}
    for name, rows in ("pairs", pairs), ("quoted", plan.quoted), ("excluded", plan.excluded):
        if rows:
            expansion[name] = rows if rows is pairs else list(map(list, rows))
    return cast(Expansion, expansion)


def _weights(plan: Plan) -> dict[Term, float]:
    idle = {part.position for need in plan.needs if need.is_function for part in need.parts}
    weights = {
        term: term.weight * w.FUNCTION_WORD_SHARE if term.position in idle else term.weight
        for term in plan.terms
    }
    spelt = {term.text for term in plan.terms} if plan.synonyms else set()
    for synonym in plan.synonyms:
        for term, weight in _weights(synonym).items():
            # What it shares with the query, or with another synonym, has its weight already.
            weights[term] = 0.0 if term.text in spelt else weight * w.SYNONYM_SHARE
            spelt.add(term.text)
    return weights


def _opened(clause: dict[str, Any], need: Need) -> list[dict[str, Any]]:
    """The clause with the need's prefixes, once for each of the sounds that it asks for."""
    clauses = []
    for sounds in need.sounds or [()]:
        phrases, prefixes = [*clause["phrases"]], list(map(list, need.prefixes + need.guesses))
        for phrase in sounds:
            (prefixes if "*" in "".join(phrase) else phrases).append([*phrase])
        clauses.append(clause | {"phrases": phrases} | ({"prefixes": prefixes} if prefixes else {}))
    return clauses


def _part_pairs(plan: Plan) -> Rows:
    pairs: Rows = []
    last, last_share = None, 0.0
    for need in plan.needs:
        parts, share = need.parts, w.FUNCTION_WORD_SHARE if need.is_function else 1.0
        if last and parts[0].position == last.position + 1:
            pairs.append([last.text, parts[0].text, w.PAIR_WEIGHT * ((last_share + share) / 2)])
        # A word's own term speaks for its two parts.
        if len(parts) > 2 or not need.terms:
            for pair in pairwise(need.spelling):
                pairs.append([*pair, w.INNER_PAIR_WEIGHT * share])
        last, last_share = parts[-1], share
    return pairs


def _syllable_weights(plan: Plan) -> Rows:
    scoring = []
    for each in plan.syllables:
        weight, share = _share_of(each) * (w.TYPED_WEIGHT if each.is_typed else w.HEARD_WEIGHT), 1.0
        for sound in each.sounds if each.is_typed else each.sounds[:1]:
            if sound[-1] != "*":
                scoring.append([sound, weight * share])
                share = w.CONFUSED_SHARE
    for phrase in chain(*(need.prefixes for need in plan.needs)):
        if len(phrase) >= SHORTEST_WITH_INITIALS and column_for(phrase[0]) == SOUNDS:
            initials = INITIALS_SIGN + "".join([sound[1] for sound in phrase])
            scoring += [[initials, w.INITIALS_WEIGHT]] * (LATIN_SIGN not in "".join(phrase))
    return scoring


def _syllable_pairs(plan: Plan) -> Rows:
    pairs = []
    for one, other in adjacent_pairs(plan.syllables):
        if "*" not in one.sounds[0] + other.sounds[0]:
            weight = w.TYPED_PAIR_WEIGHT if one.is_typed or other.is_typed else w.HEARD_PAIR_WEIGHT
            share = min(_share_of(one), _share_of(other))
            pairs.append([one.sounds[0], other.sounds[0], weight * share])
    return pairs


def _share_of(syllable: Syllable) -> float:
    return syllable.share * (w.FUNCTION_WORD_SHARE if syllable.is_function else 1.0)
