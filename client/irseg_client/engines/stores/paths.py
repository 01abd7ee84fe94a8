"""The path in a URL such as sqlite:///var/lib/shop.db."""

from pathlib import Path
from urllib.parse import unquote


def local_path(url: str) -> Path:
    scheme, _, path = url.partition("://")
    if not path.startswith("/"):
        raise ValueError(f"give an absolute path, as in {scheme}:///var/lib/index")
    # On Windows the path starts at the drive, as in sqlite:///C:/index.
    return Path(unquote(path[1:] if Path(path[1:]).drive else path))
