"""BM25 in PostgreSQL, over the postings that `postings.mapping` keeps.

A query scores and sifts by the postings. It then reads rows, best first, to check phrases, and to
score the pairs and the faintest terms in the first `RESCORED` matches.

Drivers disagree on placeholders, so there are none. Tokens are escaped literals, in ASCII.
"""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

from irseg_protocol.dialects.postings import checked, column_of, columns, length_of
from irseg_protocol.plans import PREFIX_WEIGHT, Holders, is_union, rarest, split
from irseg_protocol.results import Plan
from irseg_protocol.tokens import COLUMNS, is_initial

RESCORED = 100

_K1, _B = 1.2, 0.75  # Lucene's defaults
_FAINT = 0.1  # of the best term's weight times IDF
_REREAD = 40_000  # characters of a column in rescoring, so one huge row cannot slow every search
_SIFTING_QUOTED = 8
_POSTINGS_PER_ROW = 20  # that take as long to read

# Each OFFSET 0 fixes the order of a join, so the plan is right whatever the planner's statistics.
_SELECT = """
WITH irseg_fields AS MATERIALIZED (
    SELECT field, (ARRAY[{weights}]::float8[])[field + 1] AS weight,
        max(documents) OVER ()::float8 AS documents,
        {slope} * documents::float8 / greatest(tokens, 1) AS slope
    FROM "{table}_totals" WHERE (ARRAY[{weights}]::float8[])[field + 1] > 0
), irseg_terms AS MATERIALIZED (
    SELECT *, is_needed OR boost > {faint} * max(boost) OVER () AS is_read FROM (
        SELECT t.*, field, slope, source, mask::{bits} AS bits, idf, t.weight * idf AS boost,
            f.weight AS field_weight
        FROM json_to_recordset({terms}::json) t(number int, place int, low text, high text,
            weight float8, mask varbit, is_needed bool), irseg_fields f,
        LATERAL (SELECT field * {columns} + place AS source) s,
        LATERAL (SELECT sum(holders) AS n FROM "{table}_postings" p
            WHERE p.source = s.source AND term BETWEEN low AND high) h,
        LATERAL (SELECT f.weight * ln((documents + 1) / (least(n, documents) + 0.5)) AS idf) i
        WHERE n > 0
    ) t
), irseg_late AS MATERIALIZED (
    SELECT field, slope, source, boost, chr(10) || low || chr(10) AS sought
    FROM irseg_terms WHERE boost > 0 AND NOT is_read
    UNION ALL
    SELECT a.field, a.slope, a.source, p.weight * (a.idf + b.idf), sought
    FROM json_to_recordset({pairs}::json) p(one int, other int, weight float8, sought text)
    JOIN irseg_terms a ON a.number = one
    JOIN irseg_terms b ON b.number = other AND b.field = a.field
), irseg_sifted AS (
    SELECT p >> 20 AS irseg_row, sum(boost * (p >> 12 & 255)
        / ((p >> 12 & 255) + {floor}::float8 + slope / 64 * ((p & 4095) * (p & 4095))))
        {for_prefixes} AS score, bit_or(bits) AS irseg_bits
    FROM (SELECT * FROM irseg_terms WHERE is_read OFFSET 0) t,
    LATERAL (SELECT unnest(postings) p FROM "{table}_postings" p
        WHERE p.source = t.source AND term BETWEEN low AND high OFFSET 0) p
    GROUP BY 1 HAVING {may_match} ORDER BY 2 DESC, 1 LIMIT {sifted} OFFSET 0
), irseg_found AS (
    SELECT irseg_sifted.irseg_row, score FROM irseg_sifted,
    LATERAL (SELECT {joined} FROM "{table}"
        WHERE irseg_row = irseg_sifted.irseg_row AND ({where}) OFFSET 0) d
    WHERE {matches} ORDER BY score DESC, irseg_row LIMIT {found}
)
"""
_BEST = """SELECT d.*, f.score + CASE WHEN f.rank > {rescored} OR NOT EXISTS (TABLE irseg_late)
THEN 0 ELSE (
    SELECT coalesce(sum(boost * n / (n + {floor} + slope * lengths[field + 1])), 0)
    FROM (SELECT ARRAY[{spaced}] texts, ARRAY[{lengths}] lengths
        FROM "{table}" r WHERE irseg_row = f.irseg_row OFFSET 0) r, irseg_late,
    LATERAL (SELECT (octet_length(texts[source + 1])
        - octet_length(replace(texts[source + 1], sought, ''))) / octet_length(sought) n OFFSET 0) c
) END AS score
FROM (SELECT *, row_number() OVER (ORDER BY score DESC, irseg_row) AS rank FROM irseg_found) f,
LATERAL (SELECT "{key}" FROM "{table}" r WHERE irseg_row = f.irseg_row OFFSET 0) d
ORDER BY 2 DESC, f.rank LIMIT {limit:d}
"""

# A prefix counts once, as a phrase would, however many of a row's terms start with it.
_FOR_PREFIXES = f"""+ {PREFIX_WEIGHT} * coalesce(max(field_weight
    / (1 + slope / 64 * ((p & 4095) * (p & 4095)))) FILTER (WHERE low <> high), 0)"""


def select(
    table: str,
    plan: Plan,
    limit: int | None,
    weights: Sequence[float],
    key: str,
    where: str,
    holders: Holders | None = None,
) -> str:
    """Make a SELECT of the column `key` and the `score` of the best matches.

    `weights` has one for each field, and 0 leaves it out. `where` is the caller's own SQL, which a
    row must meet before the limit applies. Without one, it gives the `irseg_row` of every match.
    """
    sought, fields = _Sought(plan, holders), range(len(weights))
    found = "ALL" if limit is None else max(limit, RESCORED)
    # If no row can fail its check, only the best need sorting.
    is_sure = is_union(plan) and where == "true" and not (plan["quoted"] or plan["excluded"])
    joined = (
        ", chr(10), chr(10), ".join(column_of(name, f) for f in fields if weights[f])
        for name in COLUMNS
    )
    return (_SELECT + ("SELECT irseg_row FROM irseg_found" if limit is None else _BEST)).format(
        table=checked(table),
        key=checked(key),
        where=where,
        limit=limit,
        found=found,
        sifted=found if is_sure else "ALL",
        weights=", ".join(str(float(weight)) for weight in weights),
        columns=len(COLUMNS),
        slope=_K1 * _B,
        floor=round(_K1 * (1 - _B), 9),
        faint=_FAINT,
        for_prefixes=_FOR_PREFIXES * any(lookup[-1] == "*" for lookup in plan["scores"]),
        rescored=RESCORED,
        bits=sought.bits_type,
        may_match=sought.may_match(),
        matches=sought.matches(),
        joined=", ".join(map("concat(chr(10), {}, chr(10)) {}".format, joined, COLUMNS)),
        # With a line end of its own on each side, a token can be counted where it repeats.
        spaced=", ".join(
            rf"concat(chr(10), replace(left({name}, {_REREAD}), chr(10), E'\n\n'), chr(10))"
            for name in columns(len(weights))
        ),
        lengths=", ".join(map(length_of, fields)),
        **sought.described(),
    )


class _Sought:
    """A plan's tokens, and its conditions as SQL: on bits for the tokens, and on a row's text."""

    def __init__(self, plan: Plan, holders: Holders | None) -> None:
        self._plan = plan
        if holders and plan["at_least"] == len(plan["conditions"]):
            needed = _tokens(_worth_reading(plan["conditions"], *holders))
        else:
            needed = _tokens(chain(*plan["conditions"]))
        # Rows are checked for the whole of a quote, so sifting them by a few tokens is enough.
        distinct = dict.fromkeys(needed + _tokens(plan["quoted"])[:_SIFTING_QUOTED])
        self._bits = {token: 1 << number for number, token in enumerate(distinct)}
        self._width = max(len(distinct), 64)
        self.bits_type = "bit(64)::bigint" if self._width == 64 else f"bit({self._width})"

    def described(self) -> dict[str, str]:
        """The `terms` and `pairs`, as JSON."""
        scores = {x: weight for x, weight in self._plan["scores"].items() if x[-1] != "*"}
        numbers = {x: n for n, x in enumerate(dict.fromkeys([*self._bits, *_tokens(scores)]))}
        terms = [
            {
                "number": number,
                "place": COLUMNS.index(column),
                "low": token.removesuffix("*"),
                "high": token.replace("*", "\U0010ffff"),
                "weight": scores.get(f"{column}:{token}", 0.0),
                "mask": f"{self._bits.get((column, token), 0):0{self._width}b}",
                "is_needed": (column, token) in self._bits,
            }
            for (column, token), number in numbers.items()
        ]
        pairs = [
            {
                "one": numbers[pair[0]],
                "other": numbers[pair[-1]],
                "weight": weight,
                "sought": "".join(f"\n{token}\n" for _, token in pair),
            }
            for lookup, weight in scores.items()
            if (pair := _tokens([lookup]))[1:]
        ]
        return {"terms": _literal(json.dumps(terms)), "pairs": _literal(json.dumps(pairs))}

    def may_match(self) -> str:
        """Whether a row has the tokens, in any order."""
        return self._met(partial(self._has, "bit_or(bits)"))

    def matches(self) -> str:
        # Reading the text is dear, so a phrase is sought only where all its tokens are.
        met = self._met(lambda each: f"({self._has('irseg_bits', each)} AND {_holds(each)})")
        return met + "".join(f" AND NOT {_holds(each)}" for each in self._plan["excluded"])

    def _has(self, held: str, lookup: str) -> str:
        mask = sum({self._bits.get(token, 0) for token in _tokens([lookup])})
        bits = f"B'{mask:0{self._width}b}'::{self.bits_type}"
        return f"{held} & {bits} = {bits}"

    def _met(self, test: Callable[[str], str]) -> str:
        conditions, at_least = self._plan["conditions"] or [[]], self._plan["at_least"]
        met = [f"({' OR '.join(map(test, choices)) or 'false'})" for choices in conditions]
        if 0 < at_least < len(conditions):
            met = [f"{' + '.join(f'{each}::int' for each in met)} >= {at_least:d}"]
        return " AND ".join([*met, *map(test, self._plan["quoted"])])


def _worth_reading(
    conditions: list[list[str]], size: int, holders: Mapping[str, int]
) -> Iterator[str]:
    """The rarest conditions' rarest terms, while they cost less than the rows that they save."""
    sifting = [{rarest(x, holders) or x for x in choices} for choices in conditions]
    costs = [sum(holders.get(x, size) for x in each) for each in sifting]
    rows: float | None = None  # that are left, if terms were independent
    for cost, lookups in sorted(zip(costs, map(sorted, sifting), strict=True)):
        if rows is None or cost < _POSTINGS_PER_ROW * rows:
            rows = cost if rows is None else rows * cost / size
            yield from lookups


def _holds(lookup: str) -> str:
    column, tokens = split(lookup)
    # No token has a character that is special in a regular expression.
    lines = _literal("\n".join(["", *tokens, ""]).replace("*", "[^\n]*"))
    return f"{column} ~ {lines}" if "*" in lookup else f"strpos({column}, {lines}) > 0"


def _tokens(lookups: Iterable[str]) -> list[tuple[str, str]]:
    return [
        (column, token)
        for column, tokens in map(split, lookups)
        for token in tokens
        if not (tokens[1:] and is_initial(token))
    ]


def _literal(text: str) -> str:
    """JSON's escapes are also PostgreSQL's, whatever the session's settings."""
    return "E'" + json.dumps(text)[1:-1].replace("'", "''") + "'"
