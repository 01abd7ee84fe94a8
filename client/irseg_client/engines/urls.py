"""Choosing a store by its URL, and keeping that URL's secrets out of errors."""

import hashlib
import re
from importlib import import_module
from urllib.parse import unquote

from irseg_client.engines.errors import SearchEngineError
from irseg_client.engines.store import Store

# Each scheme's module, class and extra.
_STORES = {
    "sqlite": ("sqlite", "SqliteStore", None),
    "tantivy": ("tantivy", "TantivyStore", "tantivy"),
    "postgresql": ("postgresql", "PostgresqlStore", "postgresql"),
    "postgres": ("postgresql", "PostgresqlStore", "postgresql"),
    "http": ("opensearch", "OpenSearchStore", "opensearch"),
    "https": ("opensearch", "OpenSearchStore", "opensearch"),
}
# To the last @, since people leave a password's own @, / and # unescaped.
_PASSWORDS = re.compile(r"://[^:]*:(.+)@|password=([^&]+)", re.DOTALL)
_PLAIN_NAME = re.compile("[a-z][a-z0-9_]{0,31}")


def open_store(url: str, name: str) -> Store:
    scheme = url.partition("://")[0] if isinstance(url, str) else None
    if scheme not in _STORES:
        raise ValueError(f"the URL must start with one of {', '.join(f'{s}://' for s in _STORES)}")
    module, store_type, extra = _STORES[scheme]
    try:
        found = import_module(f"irseg_client.engines.stores.{module}")
    except ImportError as error:
        cure = f"Install the extra irseg-client[{extra}] or irseg[{extra}]" if extra else error.msg
        raise SearchEngineError(f"{scheme}:// needs {error.name or module}. {cure}") from None
    if not _PLAIN_NAME.fullmatch(name):
        name = "x-" + hashlib.blake2b(ascii(name).encode(), digest_size=12).hexdigest()
    store: Store = getattr(found, store_type)(url, name)
    return store


def without_passwords(message: str, url: str) -> str:
    """A library that misreads a URL can quote any piece of its password."""
    for found in _PASSWORDS.finditer(url):
        password = found[1] or found[2]
        pieces = {password, unquote(password), *re.split("[@/:#?&]", password)}
        for piece in sorted(filter(None, pieces), key=len, reverse=True):
            message = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "***", message)
    return message
