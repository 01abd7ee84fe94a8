"""An FTS5 table of your own, filled from `analyze`.

FTS5's own tokenizers give each term the next position. So the column `parts` has one term for each
position and serves phrases. `words` has the other terms, and after them the sounds in their order.
"""

from typing import NamedTuple

from irseg_client.engines.searches import Search
from irseg_protocol.dialects.sqlite import TOKENIZER, Statement, Table
from irseg_protocol.results import Analysis
from irseg_protocol.tokens import SOUNDS, column_for, sound_tokens, terms_by_position, token

# Arguments for CREATE VIRTUAL TABLE ... USING fts5(...).
COLUMNS = f"parts, words, {TOKENIZER}"
MAX_COUNTED_CONDITIONS = 20


class Row(NamedTuple):
    """The values of the table's columns for one document."""

    parts: str
    words: str


def row(analysis: Analysis) -> Row:
    """Make the row for a table that was created with `COLUMNS`."""
    groups = terms_by_position(analysis)
    words = [token(term) for each in groups for term in each[:-1] if column_for(term) != SOUNDS]
    parts = " ".join(token(group[-1]) for group in groups)
    return Row(parts, " ".join([*words, *sound_tokens(groups)]))


def match(search: Search) -> str:
    """Make the right side of MATCH, to be bound as a parameter. It filters, and has no weights."""
    plan = search.plan(longest=None)
    if search.match == "most" and (count := len(plan["conditions"])) > MAX_COUNTED_CONDITIONS:
        raise ValueError(
            f"MATCH can count up to {MAX_COUNTED_CONDITIONS} words, and this query has {count}; "
            "use fts5.select"
        )
    return Table().match(plan)


def select(table: str, search: Search) -> Statement:
    """Make a SELECT of the `id` (the rowid) and weighted `score` of each match, best first.

    It can be followed by LIMIT, or be a subquery.
    """
    return Table().select(table, search.plan(longest=None))
