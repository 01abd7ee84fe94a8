"""A table of your own in PostgreSQL."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from irseg_client.engines.searches import Search
from irseg_protocol.dialects import postgresql as dialect
from irseg_protocol.dialects.postings import columns as columns
from irseg_protocol.dialects.postings import mapping as mapping
from irseg_protocol.dialects.postings import repair as repair
from irseg_protocol.results import TokenColumns


class Statement(NamedTuple):
    """The arguments of psycopg's `execute`."""

    sql: str
    parameters: dict[str, Any]


def row(*fields: TokenColumns) -> dict[str, str]:
    """The values of `columns`, from the result of `tokens` for each field."""
    values = (text for f in fields for text in (f["parts"], f["words"], f["sounds"]))
    return dict(zip(columns(len(fields)), values, strict=True))


def select(
    table: str,
    search: Search,
    limit: int = 10,
    *,
    weights: Sequence[float] = (1.0,),
    key: str = "id",
    where: str = "true",
) -> Statement:
    """Add the named parameters of `where` to those of the statement."""
    return Statement(dialect.select(table, search.plan(), limit, weights, key, where), {})
