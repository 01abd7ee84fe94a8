"""An index of your own in OpenSearch or Elasticsearch, as plain JSON values."""

from collections.abc import Mapping, Sequence

from irseg_client.engines.searches import Search
from irseg_protocol.dialects import opensearch as dialect
from irseg_protocol.dialects.opensearch import Json
from irseg_protocol.dialects.opensearch import mapping as mapping
from irseg_protocol.results import TokenColumns


def document(fields: Mapping[str, TokenColumns]) -> Json:
    """Make a document's fields, from each one's result of `tokens`."""
    return {
        field: {name: tokens for name, tokens in columns.items() if tokens}
        for field, columns in fields.items()
    }


def query(search: Search, fields: Mapping[str, float], filters: Sequence[Json] = ()) -> Json:
    """Make the query over fields with these weights. Each of `filters` counts as one clause."""
    return dialect.query(search.plan(), fields, filters)
