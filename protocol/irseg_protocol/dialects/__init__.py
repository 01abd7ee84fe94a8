"""A plan in the language of each search engine, and the mapping that it needs.

In SQL, fields are numbered in the order of their names, since a map has no order in most languages.
"""

from irseg_protocol.dialects import opensearch, postgresql, postings, sqlite
from irseg_protocol.options import MappingOptions, PlanOptions
from irseg_protocol.results import Definition, Plan
from irseg_protocol.tokens import COLUMNS

_ONE_FIELD = (("body", 1.0),)


def printed(plan: Plan, options: PlanOptions) -> Plan:
    if options.dialect is None:
        return plan
    if options.dialect == "opensearch":
        return {"query": opensearch.query(plan, dict(options.fields or _ONE_FIELD))}
    table, weights = _table(options), [weight for _, weight in sorted(options.fields or ())]
    if options.dialect == "sqlite":
        sql, parameters = sqlite.Table(weights).select(table, plan)
        return {"sql": sql, "parameters": parameters}
    rest = options.limit, weights or [1], options.id_column, options.where
    return {"sql": postgresql.select(table, plan, *rest), "parameters": []}


def mapped(dialect: str, options: MappingOptions) -> Definition:
    fields = sorted(dict(options.fields or _ONE_FIELD))
    if dialect == "opensearch":
        return {"mappings": {"properties": opensearch.mapping(fields)}}
    if dialect == "sqlite":
        names = sqlite.columns(len(options.fields or ()))
        sql = sqlite.mapping(_table(options), names)
    else:
        names, sql = postings.columns(len(fields)), postings.mapping(_table(options), len(fields))
    size = len(COLUMNS)
    return {"sql": sql, "columns": {x: names[n * size :][:size] for n, x in enumerate(fields)}}


def _table(options: PlanOptions | MappingOptions) -> str:
    if not options.table:
        raise ValueError("SQL needs the name of a table")
    return options.table
