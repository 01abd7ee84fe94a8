"""Documents and queries for Tantivy, which the `tantivy` extra installs.

Terms go in as tokens and come back as query objects, so no tokenizer or parser reads users' text.
"""

from collections.abc import Callable, Iterable
from itertools import groupby
from string import ascii_lowercase

from tantivy import Occur, PreTokenizedString, Query, Schema, Searcher, Token

from irseg_client.engines.searches import Search
from irseg_protocol.plans import SCORED_COMPLETIONS, is_union, split
from irseg_protocol.results import Analysis, Plan
from irseg_protocol.tokens import is_initial, is_link, term_of, terms_by_position, unlinked

# Tantivy refuses a regular expression of 1,000 states, and each byte takes one.
_LONGEST_IN_REGEX = 200
_MOST_TERMS = 15_000  # for the last item of a phrase, all of which may stand for 16,384

# Gives a look-up's query in each field, with that field's weight.
InFields = Callable[[str], list[tuple[Query, float]]]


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

    def in_field(lookup: str) -> list[tuple[Query, float]]:
        return [(phrase_query(schema, field, unlinked(split(lookup)[1]), searcher, term_of), 1.0)]

    return combined(search.plan(longest=None), in_field)


def combined(plan: Plan, in_fields: InFields, filters: Iterable[Query] = ()) -> Query:
    """The query for a plan over several fields, whose matches must also pass `filters`."""
    if not (conditions := plan["conditions"]):
        return Query.empty_query()
    needed = [*filters, *(any_of([lookup], in_fields) for lookup in plan["quoted"])]
    if plan["at_least"] < len(conditions):
        each = [(Occur.Should, any_of(choices, in_fields)) for choices in conditions]
        needed.append(Query.boolean_query(each, plan["at_least"]))
    elif needed or not is_union(plan):
        needed += (any_of(choices, in_fields) for choices in conditions)
    return Query.boolean_query(
        [
            *((Occur.Must, Query.const_score_query(each, 0.0)) for each in needed),
            *((Occur.MustNot, any_of([lookup], in_fields)) for lookup in plan["excluded"]),
            *(
                (Occur.Should, Query.boost_query(each, weight * field_weight))
                for lookup, weight in plan["scores"].items()
                for each, field_weight in in_fields(lookup)
            ),
        ]
    )


def any_of(choices: Iterable[str], in_fields: InFields) -> Query:
    each = [(Occur.Should, query) for lookup in choices for query, _ in in_fields(lookup)]
    return each[0][1] if len(each) == 1 else Query.boolean_query(each)


def phrase_query(
    schema: Schema,
    field: str,
    tokens: list[str],
    searcher: Searcher | None,
    as_indexed: Callable[[str], str] = str,
) -> Query:
    has_links = any(map(is_link, tokens))
    placed = [(at, x) for at, x in enumerate(tokens) if not (has_links and is_initial(x))]
    if all(x[-1] != "*" for _, x in placed):
        if len(tokens) == 1:  # Tantivy's phrases have two terms or more.
            return Query.term_query(schema, field, as_indexed(tokens[0]), index_option="freq")
        return Query.phrase_query(schema, field, [(at, as_indexed(x)) for at, x in placed])
    *head, (last, tail) = (
        (at, _regex(as_indexed(x.removesuffix("*")), x[-1] == "*")) for at, x in placed
    )
    start, tails = as_indexed(tokens[-1].removesuffix("*")), [tail]
    if not head:
        # A pattern scores all alike, so the commonest completions are added to it.
        common = (
            searcher.terms_with_prefix(field, start, limit=SCORED_COMPLETIONS) if searcher else ()
        )
        terms = [Query.term_query(schema, field, term, index_option="freq") for term, _ in common]
        return Query.disjunction_max_query([Query.regex_query(schema, field, tail), *terms], 1.0)
    # Its phrase_prefix_query would try only the first 50 terms that have the prefix.
    has_many = tokens[-1][-1] == "*" and not has_links
    if has_many and searcher:
        tails = _divided(start, sorted(x for x, _ in searcher.terms_with_prefix(field, start)))
    elif has_many and len(start) == 1:
        tails = [f"{_regex(start)}([^a-z].*)?", *(_regex(start + x, True) for x in ascii_lowercase)]
    return Query.boolean_query(
        [
            (Occur.Should, Query.regex_phrase_query(schema, field, [*head, (last, each)]))
            for each in tails
        ]
    )


def _divided(start: str, terms: list[str]) -> list[str]:
    """Patterns that share out the sorted terms with this start, so that none has too many."""
    if len(terms) <= _MOST_TERMS:
        return [_regex(start, True)]
    patterns = []
    for longer, group in groupby(terms, lambda term: term[: len(start) + 1]):
        patterns += [_regex(start)] if longer == start else _divided(longer, list(group))
    return patterns


def _regex(text: str, is_prefix: bool = False) -> str:
    literal = "".join(f"\\x{{{ord(char):x}}}" for char in text[:_LONGEST_IN_REGEX])
    return f"{literal}.*" if is_prefix or len(text) > _LONGEST_IN_REGEX else literal
