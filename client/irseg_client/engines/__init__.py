"""Search on SQLite, Tantivy, PostgreSQL, OpenSearch and Elasticsearch; see docs/engines.md.

`Index` does it all. For an index of your own, `all_words`, `most_words`, `any_word` and
`exact_phrase` say what to find, and each engine's module puts that, and documents, in its form.
"""

from irseg_client.engines.errors import SearchEngineError, StaleIndexError
from irseg_client.engines.index import Index
from irseg_client.engines.searches import Search, all_words, any_word, exact_phrase, most_words
from irseg_client.engines.searching import Found, Hit

__all__ = [
    "Found",
    "Hit",
    "Index",
    "Search",
    "SearchEngineError",
    "StaleIndexError",
    "all_words",
    "any_word",
    "exact_phrase",
    "most_words",
]
