"""The errors of `Index`, beside `ValueError` for a wrong argument or document."""


class SearchEngineError(Exception):
    """The search engine cannot be reached, refuses, or its library is not installed."""


class StaleIndexError(SearchEngineError):
    """The index would miss documents, as its options or terms differ. `rebuild` cures it."""
