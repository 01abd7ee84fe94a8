"""Documents and queries for Tantivy, which the `tantivy` extra installs.

Terms go in as tokens and come back as query objects, so no tokenizer or parser reads users' text.
"""

from tantivy import Occur, PreTokenizedString, Query, Schema, Token

from irseg_client.engines.positions import terms_by_position
from irseg_client.engines.searches import Phrase, Search
from irseg_protocol.results import Analysis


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
    filters = [
        (Occur.Must, Query.const_score_query(_any_of(schema, field, phrases), 0.0))
        for phrases in search.conditions
    ]
    scores = [
        (Occur.Should, Query.boost_query(_phrase(schema, field, (term,)), weight))
        for term, weight in search.weights.items()
    ]
    return Query.boolean_query(filters + scores)


def _any_of(schema: Schema, field: str, phrases: list[Phrase]) -> Query:
    return Query.boolean_query([(Occur.Should, _phrase(schema, field, each)) for each in phrases])


def _phrase(schema: Schema, field: str, phrase: Phrase) -> Query:
    if len(phrase) == 1:  # Tantivy's phrases have two terms or more.
        return Query.term_query(schema, field, phrase[0], index_option="freq")
    return Query.phrase_query(schema, field, list(phrase))
