"""Documents and queries for SQLite's FTS5. Users' text reaches SQL only as bound parameters.

FTS5's own tokenizers give each term the next position. So the column `parts` has one term for each
position and serves phrases. `words` has the other terms, and after them the sounds in their order.
A lone term is sought in both.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from irseg_client.engines.searches import Phrase, Prefix, Search, lookup
from irseg_protocol.positions import terms_by_position
from irseg_protocol.results import Analysis
from irseg_protocol.tokens import SOUNDS, is_syllable, sound_tokens, token

# The ascii tokenizer takes every character beyond ASCII as it is, where unicode61 would drop emoji
# and strip accents.
TOKENIZER = """tokenize = "ascii tokenchars '_'" """
# Arguments for CREATE VIRTUAL TABLE ... USING fts5(...).
COLUMNS = f"parts, words, {TOKENIZER}"

# MATCH cannot count, so `match` spells out the ways to meet some of the conditions.
MAX_COUNTED_CONDITIONS = 20

_MATCHED = "SELECT rowid FROM {table} WHERE {table} MATCH :irseg_match"
_VOTED = """
    SELECT {table}.rowid FROM json_each(:irseg_votes) AS irseg_vote CROSS JOIN {table}
    WHERE {table} MATCH irseg_vote.key
    GROUP BY {table}.rowid HAVING sum(irseg_vote.value) >= :irseg_needed
"""
# MATCH has no weights, so each weight's terms get a MATCH of their own. The + keeps SQLite from
# running that MATCH again for each row found.
_TERM_SCORES = """
    SELECT {table}.rowid AS id, -irseg_term.value * bm25({table}{weights}) AS score
    FROM json_each(:irseg_weights) AS irseg_term CROSS JOIN {table}
    WHERE {table} MATCH irseg_term.key
"""
_FOUND_SCORES = f"""
    SELECT id, 0.0 AS score FROM irseg_found UNION ALL {_TERM_SCORES}
    AND EXISTS (SELECT * FROM irseg_found) AND +{{table}}.rowid IN irseg_found
"""
# The LIMIT keeps SQLite from moving bm25() into the sum, where it cannot be used.
_SUMS = "SELECT id, sum(score) AS score FROM ({} LIMIT -1) GROUP BY id ORDER BY score DESC, id"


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
    words = [token(term) for group in groups for term in group[:-1] if not is_syllable(term)]
    parts = " ".join(token(group[-1]) for group in groups)
    return Row(parts, " ".join([*words, *sound_tokens(groups)]))


def match(search: Search) -> str:
    """Make the right side of MATCH, to be bound as a parameter. It filters, and has no weights.

    Raises `ValueError` for `most_words` of more than `MAX_COUNTED_CONDITIONS` required clauses.
    """
    return Syntax(_in_row).match(search)


def select(table: str, search: Search) -> Statement:
    """Make a SELECT of the `id` (the rowid) and weighted `score` of each match, best first.

    It can be followed by LIMIT, or be a subquery.
    """
    return Syntax(_in_row).select(table, search)


class Syntax(NamedTuple):
    """Searches in a table of any columns. `phrase` writes a phrase with its column filter."""

    phrase: Callable[[Phrase], str]

    def match(self, search: Search, filters: Sequence[str] = ()) -> str:
        if not search.conditions:
            return '""'  # An empty expression is a syntax error, and an empty phrase finds nothing.
        if search.may_miss and len(search.conditions) > MAX_COUNTED_CONDITIONS:
            raise ValueError(
                f"MATCH can count up to {MAX_COUNTED_CONDITIONS} words, and this query has "
                f"{len(search.conditions)}; use fts5.select"
            )
        met = _at_least(search.at_least, list(map(self._any_of, search.conditions)))
        found = " AND ".join([met, *map(self.phrase, search.quoted), *filters])
        return f"({found}) NOT {self._any_of(search.excluded)}" if search.excluded else found

    def select(
        self, table: str, search: Search, filters: Sequence[str] = (), weights: Sequence[float] = ()
    ) -> Statement:
        """A row must also match each of `filters`. `weights` are those of the columns."""
        alike = defaultdict(list)
        for phrase, weight in search.scoring().items():
            alike[weight].append(phrase)
        scoring = {self._any_of(phrases): weight for weight, phrases in alike.items()}
        parameters: dict[str, str | int] = {"irseg_weights": _as_json(scoring)}
        if search.is_union and not (filters or search.quoted or search.excluded):
            sql = _SUMS.format(_TERM_SCORES)
        elif search.may_miss:
            votes, needed = self._votes(search, filters)
            parameters |= {"irseg_votes": _as_json(votes), "irseg_needed": needed}
            sql = f"WITH irseg_found(id) AS ({_VOTED}) {_SUMS.format(_FOUND_SCORES)}"
        else:
            parameters["irseg_match"] = self.match(search, filters)
            sql = f"WITH irseg_found(id) AS ({_MATCHED}) {_SUMS.format(_FOUND_SCORES)}"
        name, columns = table.replace('"', '""'), "".join(f", {each:f}" for each in weights)
        return Statement(sql.format(table=f'"{name}"', weights=columns), parameters)

    def _votes(self, search: Search, filters: Sequence[str]) -> tuple[dict[str, int], int]:
        """What each expression gives a row that it matches, and the sum that a row needs."""
        votes = Counter(map(self._any_of, search.conditions))
        veto = len(search.conditions)  # more than the conditions can make up for
        needed = [*map(self.phrase, search.quoted), *filters]
        for expression in needed:
            votes[expression] += veto
        for phrase in search.excluded:
            votes[self.phrase(phrase)] -= veto
        return votes, search.at_least + veto * len(needed)

    def _any_of(self, phrases: Iterable[Phrase]) -> str:
        return "(" + (" OR ".join(map(self.phrase, phrases)) or '""') + ")"


def quoted(tokens: Phrase) -> str:
    """A phrase of tokens, none of which holds a quote."""
    return " + ".join(f'"{x.start}"*' if isinstance(x, Prefix) else f'"{x}"' for x in tokens)


def _in_row(phrase: Phrase) -> str:
    column, tokens = lookup(phrase, longest=None)
    return quoted(tokens) if len(phrase) == 1 or column == SOUNDS else f"parts : {quoted(tokens)}"


def _as_json(numbers: Mapping[str, float]) -> str:
    return json.dumps(numbers, ensure_ascii=False)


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
