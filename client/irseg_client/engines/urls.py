"""Choosing a store by its URL, and keeping that URL's secrets out of errors."""

import hashlib
import os
import re
from importlib import import_module
from pathlib import Path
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
_MEMORY = ":memory:"
# Any other string may be a server's address that lacks its scheme, such as localhost:9200.
_PLAIN_PATH = re.compile(rf"{_MEMORY}|(?:[A-Za-z]:[\\/])?[^:=]+")
# To the last @, since people leave a password's own @, / and # unescaped.
_PASSWORDS = re.compile(r"://[^:]*:(.+)@|password=([^&]+)", re.DOTALL)
_PLAIN_NAME = re.compile("[a-z][a-z0-9_]{0,31}")


def open_store(url: str | os.PathLike[str], name: str) -> Store:
    scheme, location = _parsed(url)
    module, store_type, extra = _STORES[scheme]
    try:
        found = import_module(f"irseg_client.engines.stores.{module}")
    except ImportError as error:
        cure = f"Install the extra irseg-client[{extra}] or irseg[{extra}]" if extra else error.msg
        raise SearchEngineError(f"{scheme}:// needs {error.name or module}. {cure}") from None
    if not _PLAIN_NAME.fullmatch(name):
        name = "x-" + hashlib.blake2b(ascii(name).encode(), digest_size=12).hexdigest()
    store: Store = getattr(found, store_type)(location, name)
    return store


def _parsed(url: str | os.PathLike[str]) -> tuple[str, str | Path | None]:
    """The scheme, and then a server's URL, an absolute path, or None for SQLite in memory."""
    if isinstance(url, os.PathLike) or (isinstance(url, str) and _PLAIN_PATH.fullmatch(url)):
        return "sqlite", None if url == _MEMORY else Path(url).expanduser().absolute()
    scheme, divider, rest = str(url).partition("://")
    if not divider or scheme not in _STORES:
        schemes = ", ".join(f"{each}://" for each in _STORES)
        raise ValueError(f"the URL must start with one of {schemes}, or be an SQLite file's path")
    if scheme == "sqlite" and Path(rest).name == _MEMORY:
        return scheme, None
    return scheme, local_path(url) if scheme in ("sqlite", "tantivy") else url


def local_path(url: str) -> Path:
    """Three slashes start at the root in a file's URL, and in the current folder in SQLAlchemy's.

    They are taken only where more of the path exists under the root than under that folder.
    """
    scheme, _, written = url.partition("://")
    relative, here = Path(unquote(written.lstrip("/"))), Path.cwd()
    if relative.drive:  # On Windows the path starts there, as in sqlite:///C:/index.
        return relative
    root = Path(here.anchor)
    if "?" in written and not (root / relative).exists():
        raise ValueError(f"{scheme}:// takes no options. Write a ? in a file's name as %3F")

    def depth(start: Path) -> int:
        return sum(os.path.lexists(start / each) for each in (relative, *relative.parents))

    is_sure = not written.startswith(("/./", "/../")) and depth(root) > depth(here)
    if written.startswith("//") or (written.startswith("/") and (is_sure or here == root)):
        return root / relative
    choices = " or ".join(f"{scheme}:///{start / relative}" for start in (here, root))
    raise ValueError(f"{url} can be read in two ways. Write {choices}")


def without_passwords(message: str, url: str) -> str:
    """A library that misreads a URL can quote any piece of its password."""
    for found in _PASSWORDS.finditer(url):
        password = found[1] or found[2]
        pieces = {password, unquote(password), *re.split("[@/:#?&]", password)}
        for piece in sorted(filter(None, pieces), key=len, reverse=True):
            message = re.sub(rf"(?<!\w){re.escape(piece)}(?!\w)", "***", message)
    return message
