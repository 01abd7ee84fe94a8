"""From a query's terms to the clauses that a search engine evaluates."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, TypedDict

from irseg.search.function_words import is_function_word
from irseg.search.terms import PART, SUBWORD, WORD

# At `full`, a word's evidence is spread over the word, its sub-words and its parts.
WORD_WEIGHT = 0.5
SUBWORD_WEIGHT = 0.2
PART_WEIGHT = 0.7
SINGLE_WEIGHT = 1.3  # for a word of one part, and for a Latin part, which is a word in itself
FUNCTION_WORD_SHARE = 0.15
REPEAT_SHARE = 0.7  # of a term that the query has had before
SYNONYM_SHARE = 0.8  # what was typed ranks first
MAX_SYNONYMS = 256  # for a whole query, so that a thesaurus cannot blow it up

Weighted = list[list[str | float]]  # [term, weight] pairs


class Clause(TypedDict):
    required: bool
    terms: Weighted
    phrases: list[list[str]]


# A term's text, role, position, start and end.
Term = tuple[str, int, int, int, int]


class QueryWord(NamedTuple):
    start: int
    end: int
    clauses: list[Clause]  # all required
    scoring: Weighted  # terms that only rank


def full_words(terms: Iterable[Term]) -> list[QueryWord]:
    """Require each word as a phrase of its parts, which holds however a document was cut."""
    words: list[QueryWord] = []
    seen, previous = set(), ""
    for text, role, position, start, end in terms:
        if role & WORD:
            word_share = FUNCTION_WORD_SHARE if is_function_word(text, previous) else 1.0
            previous = text
        share = word_share * REPEAT_SHARE if text in seen else word_share
        seen.add(text)
        if role & WORD:
            whole: Weighted = [[text, share * (SINGLE_WEIGHT if role & PART else WORD_WEIGHT)]]
            clause: Clause = {"required": True, "terms": whole, "phrases": []}
            words.append(word := QueryWord(start, end, [clause], []))
            # C++ is not found by its only part.
            is_literal, next_position = text[-1] in "+#" and end - start <= 3, -1
        elif role & PART:
            word.scoring.append([text, share * (SINGLE_WEIGHT if text.isascii() else PART_WEIGHT)])
            if position == next_position:
                clause["phrases"][0].append(text)
            elif next_position >= 0:
                # A phrase cannot hold the gap in 约翰·列侬, so each side is required by itself.
                clause = {"required": True, "terms": [], "phrases": [[text]]}
                word.clauses.append(clause)
            elif not is_literal:
                clause["phrases"].append([text])
            next_position = -1 if is_literal else position + 1
        elif role & SUBWORD or end - start < word.end - word.start:
            word.scoring.append([text, share * SUBWORD_WEIGHT])
        else:
            whole.append([text, share * WORD_WEIGHT])
    return words


def plain_words(terms: Iterable[Term], covering: Callable[[str], Weighted]) -> list[QueryWord]:
    """Require each word, or a longer one that contains it."""
    words, previous = [], ""
    for text, _, _, start, end in terms:
        is_function, previous = is_function_word(text, previous), text
        choices: Weighted = (
            [[text, FUNCTION_WORD_SHARE]] if is_function else [[text, 1.0], *covering(text)]
        )
        clause: Clause = {"required": True, "terms": choices, "phrases": []}
        words.append(QueryWord(start, end, [clause], []))
    return words


def gather(words: list[QueryWord]) -> list[Clause]:
    clauses = [clause for word in words for clause in word.clauses]
    if scoring := [term for word in words for term in word.scoring]:
        clauses.append({"required": False, "terms": scoring, "phrases": []})
    return clauses


def add_synonyms(
    folded: str,
    words: list[QueryWord],
    synonyms: Iterable[tuple[int, int, list[str]]],
    analyze: Callable[[str], list[Term]],
    full: bool,
) -> None:
    """Let a synonym stand in for every word that its entry touches.

    An entry inside a word is swapped there: with 番茄, 西红柿, the word 番茄酱 accepts 西红柿酱.
    """
    budget = MAX_SYNONYMS
    for start, end, alternatives in synonyms:
        touched = [word for word in words if word.start < end and start < word.end]
        if not touched:
            continue
        before, after = folded[touched[0].start : start], folded[end : touched[-1].end]
        for alternative in alternatives[:budget]:
            budget -= 1
            terms = analyze(before + alternative + after)
            phrases = _phrases([term for term in terms if term[1] & (PART if full else WORD)])
            if not phrases:
                continue
            own = full_words(terms) if full else plain_words(terms, lambda _: [])
            is_one_word = len(own) == 1
            if is_one_word and len(own[0].clauses) == 1:
                phrases = own[0].clauses[0]["phrases"]
            ranking = [term for clause in gather(own) for term in clause["terms"]]
            whole = own[0].clauses[0]["terms"] if is_one_word else []
            clauses = [clause for word in touched for clause in word.clauses]
            for clause in clauses:
                clause["terms"] += _scaled(whole, SYNONYM_SHARE / len(clauses))
                # A clause can hold only one stretch of a synonym that has gaps.
                clause["phrases"] += sorted(phrases, key=len)[-1:]
            touched[0].scoring.extend(_scaled(ranking[len(whole) :], SYNONYM_SHARE))


def _phrases(parts: list[Term]) -> list[list[str]]:
    phrases: list[list[str]] = []
    for index, (text, _, position, _, _) in enumerate(parts):
        if index == 0 or position != parts[index - 1][2] + 1:
            phrases.append([])
        phrases[-1].append(text)
    return phrases


def _scaled(terms: Weighted, share: float) -> Weighted:
    return [[text, float(weight) * share] for text, weight in terms]
