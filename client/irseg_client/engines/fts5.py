"""Documents and queries for SQLite's FTS5. Users' text reaches SQL only as bound parameters.

FTS5's own tokenizers give each term the next position. So the column `parts` has one term for each
position and serves phrases, and `words` has the longer terms. A lone term is sought in both.
"""

import json
import re
from typing import NamedTuple

from irseg_client.engines.positions import terms_by_position
from irseg_client.engines.searches import Phrase, Search
from irseg_protocol.results import Analysis

# Arguments for CREATE VIRTUAL TABLE ... USING fts5(...). The ascii tokenizer takes every character
# beyond ASCII as it is, where unicode61 would drop emoji and strip accents.
COLUMNS = """parts, words, tokenize = "ascii tokenchars '_'" """

# What that tokenizer would cut at or fold, and the half surrogate pairs that SQLite refuses.
_ESCAPED = re.compile("[^0-9a-z\x80-\ud7ff\ue000-\U0010ffff]")

# MATCH has no weights, so each term is scored by a MATCH of its own. The + keeps SQLite from
# running that MATCH again for each row found.
_SELECT = """
WITH irseg_found(id) AS (SELECT rowid FROM {table} WHERE {table} MATCH :irseg_match)
SELECT id, sum(score) AS score FROM (
    SELECT id, 0.0 AS score FROM irseg_found
    UNION ALL
    SELECT {table}.rowid, -irseg_term.value * bm25({table})
    FROM json_each(:irseg_weights) AS irseg_term CROSS JOIN {table}
    WHERE {table} MATCH irseg_term.key AND +{table}.rowid IN irseg_found
)
GROUP BY id ORDER BY score DESC, id
"""


class Row(NamedTuple):
    """The values of the table's columns for one document."""

    parts: str
    words: str


class Statement(NamedTuple):
    """The arguments of `Connection.execute`."""

    sql: str
    parameters: dict[str, str]


def row(analysis: Analysis) -> Row:
    """Make the row for a table that was created with `COLUMNS`."""
    groups = terms_by_position(analysis)
    return Row(
        " ".join(_token(group[0]) for group in groups),
        " ".join(_token(term) for group in groups for term in group[1:]),
    )


def match(search: Search) -> str:
    """Make the right side of MATCH, to be bound as a parameter. It filters, and has no weights."""
    conditions = (" OR ".join(map(_phrase, phrases)) for phrases in search.conditions)
    # An empty expression is a syntax error, and an empty phrase finds nothing.
    return " AND ".join(f"({condition})" for condition in conditions) or '""'


def select(table: str, search: Search) -> Statement:
    """Make a SELECT of the `id` (the rowid) and weighted `score` of each match, best first.

    It can be followed by LIMIT, or be a subquery.
    """
    weights = {_phrase((term,)): weight for term, weight in search.weights.items()}
    return Statement(
        _SELECT.format(table='"' + table.replace('"', '""') + '"'),
        {"irseg_match": match(search), "irseg_weights": json.dumps(weights, ensure_ascii=False)},
    )


def _phrase(phrase: Phrase) -> str:
    quoted = '"' + " ".join(map(_token, phrase)) + '"'
    return quoted if len(phrase) == 1 else f"parts : {quoted}"


def _token(term: str) -> str:
    """Spell a term as one token with no quote in it: c++ becomes c_2b__2b_."""
    return _ESCAPED.sub(lambda found: f"_{ord(found[0]):x}_", term)
