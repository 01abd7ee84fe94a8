"""Documents and queries for SQLite's FTS5. Users' text reaches SQL only as bound parameters.

FTS5's own tokenizers give each term the next position. So the column `parts` has one term for each
position and serves phrases. `words` has the other terms, and after them the sounds in their order.
A lone term is sought in both.
"""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from irseg_client.engines.positions import GAP, terms_by_position
from irseg_client.engines.searches import Phrase, Prefix, Search
from irseg_protocol.results import Analysis

# Arguments for CREATE VIRTUAL TABLE ... USING fts5(...). The ascii tokenizer takes every character
# beyond ASCII as it is, where unicode61 would drop emoji and strip accents.
COLUMNS = """parts, words, tokenize = "ascii tokenchars '_'" """

# MATCH cannot count, so `match` spells out the ways to meet some of the conditions.
MAX_COUNTED_CONDITIONS = 20

# What that tokenizer would cut at or fold, and the half surrogate pairs that SQLite refuses.
_ESCAPED = re.compile("[^0-9a-z\x80-\ud7ff\ue000-\U0010ffff]")

_SYLLABLE = re.compile("♪[a-z]")  # The capital of a Soundex term keeps it out.
# A phrase of sounds is two syllables, or up to eight initials.
_SYLLABLE_REACH, _INITIALS_REACH = 1, 7

_MATCHED = "SELECT rowid FROM {table} WHERE {table} MATCH :irseg_match"
_VOTED = """
    SELECT {table}.rowid FROM json_each(:irseg_votes) AS irseg_vote CROSS JOIN {table}
    WHERE {table} MATCH irseg_vote.key
    GROUP BY {table}.rowid HAVING sum(irseg_vote.value) >= :irseg_needed
"""
# MATCH has no weights, so each term is scored by a MATCH of its own. The + keeps SQLite from
# running that MATCH again for each row found.
_SCORED = """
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
    parameters: dict[str, str | int]


def row(analysis: Analysis) -> Row:
    """Make the row for a table that was created with `COLUMNS`."""
    groups = terms_by_position(analysis)
    others = [term for group in groups for term in group[:-1]]
    words = [term for term in others if not _SYLLABLE.match(term)]
    if len(words) < len(others):
        readings = (list(filter(_SYLLABLE.match, group[:-1])) for group in groups)
        for is_heard, stretch in groupby(readings, bool):
            for run in _runs(list(stretch)) if is_heard else ():
                words += [*run, GAP]
    return Row(" ".join(_token(group[-1]) for group in groups), " ".join(map(_token, words)))


def match(search: Search) -> str:
    """Make the right side of MATCH, to be bound as a parameter. It filters, and has no weights.

    Raises `ValueError` for `most_words` of more than `MAX_COUNTED_CONDITIONS` required clauses.
    """
    if not search.conditions:
        return '""'  # An empty expression is a syntax error, and an empty phrase finds nothing.
    if search.may_miss and len(search.conditions) > MAX_COUNTED_CONDITIONS:
        raise ValueError(
            f"MATCH can count up to {MAX_COUNTED_CONDITIONS} words, and this query has "
            f"{len(search.conditions)}; use fts5.select"
        )
    met = _at_least(search.at_least, list(map(_any_of, search.conditions)))
    found = " AND ".join([met, *map(_phrase, search.quoted)])
    return f"({found}) NOT {_any_of(search.excluded)}" if search.excluded else found


def select(table: str, search: Search) -> Statement:
    """Make a SELECT of the `id` (the rowid) and weighted `score` of each match, best first.

    It can be followed by LIMIT, or be a subquery.
    """
    weights = {_phrase(phrase): weight for phrase, weight in search.scoring().items()}
    parameters: dict[str, str | int] = {"irseg_weights": json.dumps(weights, ensure_ascii=False)}
    if search.may_miss:
        votes, needed = _votes(search)
        parameters |= {"irseg_votes": json.dumps(votes, ensure_ascii=False), "irseg_needed": needed}
    else:
        parameters["irseg_match"] = match(search)
    sql = f"WITH irseg_found(id) AS ({_VOTED if search.may_miss else _MATCHED}){_SCORED}"
    return Statement(sql.format(table='"' + table.replace('"', '""') + '"'), parameters)


def _runs(readings: list[list[str]]) -> Iterator[list[str]]:
    """The first readings of adjacent characters, then each other reading among its neighbours."""
    usual = [each[0] for each in readings]
    yield usual
    for at, (first, *others) in enumerate(readings):
        for other in others:
            reach = _SYLLABLE_REACH if other[:2] == first[:2] else _INITIALS_REACH
            yield [*usual[max(at - reach, 0) : at], other, *usual[at + 1 : at + 1 + reach]]
    for left, right in pairwise(readings):
        yield from ([first, second] for first in left[1:] for second in right[1:])


def _votes(search: Search) -> tuple[dict[str, int], int]:
    """What each expression gives a row that it matches, and the sum that a row needs."""
    votes = Counter(map(_any_of, search.conditions))
    veto = len(search.conditions)  # more than the conditions can make up for
    for phrase in search.quoted:
        votes[_phrase(phrase)] += veto
    for phrase in search.excluded:
        votes[_phrase(phrase)] -= veto
    return votes, search.at_least + veto * len(search.quoted)


def _at_least(count: int, conditions: list[str]) -> str:
    if count in (1, len(conditions)):
        return "(" + (" OR " if count == 1 else " AND ").join(conditions) + ")"
    middle = len(conditions) // 2
    left, right = conditions[:middle], conditions[middle:]
    ways = (
        " AND ".join(_at_least(n, half) for n, half in [(few, left), (count - few, right)] if n)
        for few in range(max(count - len(right), 0), min(count, len(left)) + 1)
    )
    return f"({' OR '.join(ways)})"


def _any_of(phrases: Iterable[Phrase]) -> str:
    return "(" + (" OR ".join(map(_phrase, phrases)) or '""') + ")"


def _phrase(phrase: Phrase) -> str:
    texts = [item.start if isinstance(item, Prefix) else item for item in phrase]
    quoted = " + ".join(
        f'"{_token(text)}"' + "*" * isinstance(item, Prefix)
        for text, item in zip(texts, phrase, strict=True)
    )
    return quoted if len(phrase) == 1 or _SYLLABLE.match(texts[0]) else f"parts : {quoted}"


def _token(term: str) -> str:
    """Spell a term as one token with no quote in it: c++ becomes c_2b__2b_."""
    return _ESCAPED.sub(lambda found: f"_{ord(found[0]):x}_", term)
