"""Documents and queries for Tantivy, which the `tantivy` extra installs.

Terms go in as tokens and come back as query objects, so no tokenizer or parser reads users' text.
"""

from collections.abc import Iterable
from string import ascii_lowercase

from tantivy import Occur, PreTokenizedString, Query, Schema, Token

from irseg_client.engines.positions import terms_by_position
from irseg_client.engines.searches import Phrase, Prefix, Search
from irseg_protocol.results import Analysis

# Tantivy refuses a regular expression of 1,000 states, and each byte takes one.
_LONGEST_IN_REGEX = 200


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


def query(schema: Schema, field: str, search: Search) -> Query:
    """Make the query for a field that was filled by `tokens`."""
    if not search.conditions:
        return Query.empty_query()

    def each(occur: Occur, phrases: Iterable[Phrase]) -> list[tuple[Occur, Query]]:
        return [(occur, _phrase(schema, field, phrase)) for phrase in phrases]

    conditions = [Query.boolean_query(each(Occur.Should, one)) for one in search.conditions]
    found = Query.boolean_query(
        [(Occur.Should, condition) for condition in conditions]
        + each(Occur.Must, search.quoted)
        + each(Occur.MustNot, search.excluded),
        minimum_number_should_match=search.at_least,
    )
    scores = [
        (Occur.Should, Query.boost_query(_phrase(schema, field, phrase), weight))
        for phrase, weight in search.scoring().items()
    ]
    return Query.boolean_query([(Occur.Must, Query.const_score_query(found, 0.0)), *scores])


def _phrase(schema: Schema, field: str, phrase: Phrase) -> Query:
    is_whole = not any(isinstance(item, Prefix) for item in phrase)
    if len(phrase) == 1:  # Tantivy's phrases have two terms or more.
        if is_whole:
            return Query.term_query(schema, field, phrase[0], index_option="freq")
        return Query.regex_query(schema, field, _regex(phrase[0]))
    if is_whole:
        return Query.phrase_query(schema, field, list(map(str, phrase)))
    # Its phrase_prefix_query would try only the first 50 terms that have the prefix.
    head = list(map(_regex, phrase[:-1]))
    return Query.boolean_query(
        [
            (Occur.Should, Query.regex_phrase_query(schema, field, [*head, tail]))
            for tail in _divided(phrase[-1])
        ]
    )


def _divided(item: str | Prefix) -> list[str]:
    """A phrase may stand for 16,384 terms, and in a large index more start with one letter."""
    if isinstance(item, str) or len(item.start) > 1:
        return [_regex(item)]
    first = _regex(item.start)
    return [f"{first}([^a-z].*)?", *(f"{first}{letter}.*" for letter in ascii_lowercase)]


def _regex(item: str | Prefix) -> str:
    text = item.start if isinstance(item, Prefix) else item
    literal = "".join(f"\\x{{{ord(char):x}}}" for char in text[:_LONGEST_IN_REGEX])
    return literal if text[:_LONGEST_IN_REGEX] == item else f"{literal}.*"
