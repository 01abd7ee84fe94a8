"""SQLite's FTS5. Users' text reaches SQL only as bound parameters."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from irseg_protocol.plans import is_union
from irseg_protocol.results import Plan
from irseg_protocol.tokens import COLUMNS, PARTS, is_initial, is_link

# The ascii tokenizer takes every character beyond ASCII as it is, where unicode61 would drop emoji
# and strip accents.
TOKENIZER = """tokenize = "ascii tokenchars '_'" """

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

_as_json = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


class Statement(NamedTuple):
    """The arguments of `Connection.execute`."""

    sql: str
    parameters: dict[str, str | int]


def columns(fields: int) -> list[str]:
    """The columns of tokens, which are numbered by field unless there are no `fields`."""
    return [f"{name}{field}" for field in range(fields) for name in COLUMNS] or [*COLUMNS]


def mapping(table: str, names: Iterable[str]) -> str:
    """The SQL that makes a table with these columns."""
    return f"CREATE VIRTUAL TABLE {_quoted(table)} USING fts5({', '.join(names)}, {TOKENIZER})"


class Table:
    """`weights` has one for each field, and 0 leaves it out. `before` other columns come first.

    With none, the table has `parts` for phrases, and anything else is sought in all its columns.
    """

    def __init__(self, weights: Sequence[float] = (), before: int = 0) -> None:
        each = [*[0.0] * before, *(weight for weight in weights for _ in COLUMNS)]
        self._weights = "".join([f", {weight:f}" for weight in each])
        self._filters = dict.fromkeys(COLUMNS, "") | {PARTS: f"{PARTS} : "}
        for column in COLUMNS if weights else ():
            names = " ".join([f"{column}{field}" for field, weight in enumerate(weights) if weight])
            self._filters[column] = f"{{{names}}} : "

    def any_of(self, choices: Iterable[str]) -> str:
        """No token holds a quote. An empty expression is an error, and "" finds nothing."""
        phrases = []
        for lookup in choices:
            column, _, text = lookup.partition(":")
            phrases.append(self._filters[column] + (_open(text) if "*" in text else f'"{text}"'))
        return "(" + (" OR ".join(phrases) or '""') + ")"

    def match(self, plan: Plan, filters: Sequence[str] = ()) -> str:
        """The right side of MATCH. It cannot count, so the ways to meet some are spelt out."""
        met = _at_least(plan["at_least"], list(map(self.any_of, plan["conditions"] or [[]])))
        found = " AND ".join([met, *(self.any_of([each]) for each in plan["quoted"]), *filters])
        return f"({found}) NOT {self.any_of(plan['excluded'])}" if plan["excluded"] else found

    def select(self, table: str, plan: Plan, filters: Sequence[str] = ()) -> Statement:
        """The `id` and `score` of each row that also matches all the `filters`, best first."""
        alike = defaultdict(list)
        for lookup, weight in plan["scores"].items():
            alike[weight].append(lookup)
        scoring = {self.any_of(lookups): weight for weight, lookups in alike.items()}
        parameters: dict[str, str | int] = {"irseg_weights": _as_json(scoring)}
        if is_union(plan) and not (filters or plan["quoted"] or plan["excluded"]):
            sql = _SUMS.format(_TERM_SCORES)
        elif plan["at_least"] < len(plan["conditions"]):
            votes, needed = self._votes(plan, filters)
            parameters |= {"irseg_votes": _as_json(votes), "irseg_needed": needed}
            sql = f"WITH irseg_found(id) AS ({_VOTED}) {_SUMS.format(_FOUND_SCORES)}"
        else:
            parameters["irseg_match"] = self.match(plan, filters)
            sql = f"WITH irseg_found(id) AS ({_MATCHED}) {_SUMS.format(_FOUND_SCORES)}"
        return Statement(sql.format(table=_quoted(table), weights=self._weights), parameters)

    def _votes(self, plan: Plan, filters: Sequence[str]) -> tuple[Mapping[str, int], int]:
        """What each expression gives a row that it matches, and the sum that a row needs."""
        votes = Counter(map(self.any_of, plan["conditions"]))
        veto = len(plan["conditions"])  # more than the conditions can make up for
        needed = [*(self.any_of([each]) for each in plan["quoted"]), *filters]
        for expression in needed:
            votes[expression] += veto
        for lookup in plan["excluded"]:
            votes[self.any_of([lookup])] -= veto
        return votes, plan["at_least"] + veto * len(needed)


def _open(text: str) -> str:
    """For tokens among which there are prefixes. FTS5 would read every term that has an initial.

    So those are left out, and NEAR holds the rest together, wherever it can only do so in order.
    """
    tokens = text.split(" ")
    runs = [[*run] for is_left_out, run in groupby(tokens, is_initial) if not is_left_out]
    links = [*filter(is_link, tokens)]
    is_in_order = (
        len(runs) > 1
        and len({*links}) == len(links)
        and links[0][1] != links[-1][2]
        and (is_link(tokens[0]) or is_link(tokens[-1]))
        and all(len(run) == 1 for run in runs[1:-1])
    )
    phrases = [
        " + ".join([f'"{x[:-1]}"*' if x[-1] == "*" else f'"{x}"' for x in run])
        for run in (runs if is_in_order else [tokens])
    ]
    return f"NEAR({' '.join(phrases)}, {2 * len(runs) - 3})" if is_in_order else phrases[0]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _at_least(count: int, conditions: list[str]) -> str:
    if count in (0, 1, len(conditions)):
        return "(" + (" OR " if count == 1 else " AND ").join(conditions) + ")"
    middle = len(conditions) // 2
    left, right = conditions[:middle], conditions[middle:]
    ways = (
        " AND ".join(_at_least(n, half) for n, half in [(few, left), (count - few, right)] if n)
        for few in range(max(count - len(right), 0), min(count, len(left)) + 1)
    )
    return f"({' OR '.join(ways)})"
