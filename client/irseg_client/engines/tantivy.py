"""Documents and queries for Tantivy, which the `tantivy` extra installs.

Terms go in as tokens and come back as query objects, so no tokenizer or parser reads users' text.
"""

from collections.abc import Callable, Iterable
from itertools import groupby
from string import ascii_lowercase

from tantivy import Occur, PreTokenizedString, Query, Schema, Searcher, Token

from irseg_client.engines.searches import Phrase, Prefix, Search
from irseg_protocol.positions import terms_by_position
from irseg_protocol.results import Analysis

# Tantivy refuses a regular expression of 1,000 states, and each byte takes one.
_LONGEST_IN_REGEX = 200
_MOST_TERMS = 15_000  # for the last item of a phrase, all of which may stand for 16,384

# Gives a phrase's query in each field, with that field's weight.
InFields = Callable[[Phrase], list[tuple[Query, float]]]


def tokens(analysis: Analysis) -> PreTokenizedString:
    """Make the value for `Document.add_pre_tokenized_text`, in a text field with positions."""
    # Tantivy indexes neither the text nor the offsets.
    return PreTokenizedString(
        "",
        [
            Token(term, position, 0, 0)
            for position, group in enumerate(terms_by_position(analysis))
            for term in group
        ],
    )


def query(schema: Schema, field: str, search: Search, searcher: Searcher | None = None) -> Query:
    """Make the query for a field that was filled by `tokens`.

    With the `searcher` that will run it, a prefix can stand for any number of terms.
    """
    return combined(search, lambda phrase: [(phrase_query(schema, field, phrase, searcher), 1.0)])


def combined(
    search: Search,
    in_fields: InFields,
    filters: Iterable[Query] = (),
) -> Query:
    """The query for a search over several fields, whose matches must also pass `filters`."""
    if not search.conditions:
        return Query.empty_query()

    needed = [*filters, *(any_of([phrase], in_fields) for phrase in search.quoted)]
    if search.may_miss:
        conditions = [
            (Occur.Should, any_of(condition, in_fields)) for condition in search.conditions
        ]
        needed.append(Query.boolean_query(conditions, search.at_least))
    elif needed or not search.is_union:
        needed += (any_of(condition, in_fields) for condition in search.conditions)
    return Query.boolean_query(
        [
            *((Occur.Must, Query.const_score_query(each, 0.0)) for each in needed),
            *((Occur.MustNot, any_of([phrase], in_fields)) for phrase in search.excluded),
            *(
                (Occur.Should, Query.boost_query(each, weight * field_weight))
                for phrase, weight in search.scoring().items()
                for each, field_weight in in_fields(phrase)
            ),
        ]
    )


def any_of(phrases: Iterable[Phrase], in_fields: InFields) -> Query:
    each = [(Occur.Should, query) for phrase in phrases for query, _ in in_fields(phrase)]
    return each[0][1] if len(each) == 1 else Query.boolean_query(each)


def phrase_query(schema: Schema, field: str, phrase: Phrase, searcher: Searcher | None) -> Query:
    if len(phrase) == 1:  # Tantivy's phrases have two terms or more.
        if isinstance(phrase[0], str):
            return Query.term_query(schema, field, phrase[0], index_option="freq")
        return Query.regex_query(schema, field, _regex(phrase[0]))
    if Prefix not in map(type, phrase):
        return Query.phrase_query(schema, field, list(map(str, phrase)))
    # Its phrase_prefix_query would try only the first 50 terms that have the prefix.
    head, last = list(map(_regex, phrase[:-1])), phrase[-1]
    tails = [_regex(last)]
    if isinstance(last, Prefix) and searcher:
        terms = sorted(term for term, _ in searcher.terms_with_prefix(field, last.start))
        tails = _divided(last.start, terms)
    elif isinstance(last, Prefix) and len(last.start) == 1:
        first = _regex(last.start)
        tails = [f"{first}([^a-z].*)?", *(f"{first}{letter}.*" for letter in ascii_lowercase)]
    return Query.boolean_query(
        [(Occur.Should, Query.regex_phrase_query(schema, field, [*head, tail])) for tail in tails]
    )


def _divided(start: str, terms: list[str]) -> list[str]:
    """Patterns that share out the sorted terms with this start, so that none has too many."""
    if len(terms) <= _MOST_TERMS:
        return [_regex(Prefix(start))]
    patterns = []
    for longer, group in groupby(terms, lambda term: term[: len(start) + 1]):
        patterns += [_regex(start)] if longer == start else _divided(longer, list(group))
    return patterns


def _regex(item: str | Prefix) -> str:
    text = item.start if isinstance(item, Prefix) else item
    literal = "".join(f"\\x{{{ord(char):x}}}" for char in text[:_LONGEST_IN_REGEX])
    return literal if text[:_LONGEST_IN_REGEX] == item else f"{literal}.*"
