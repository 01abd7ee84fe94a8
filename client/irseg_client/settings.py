"""What a client is told: where the daemons are, how long to wait, and its keys."""

from collections.abc import Iterable

from irseg_client.keys import KeyFile, curve_options

Endpoints = str | Iterable[str]

# Ample for the largest request on a busy daemon.
DEFAULT_TIMEOUT = 30.0

# Long enough to ride out a restart, short enough to report a missing daemon promptly.
DEFAULT_CONNECT_TIMEOUT = 5.0


class Settings:
    def __init__(
        self,
        endpoint: Endpoints | None,
        timeout: float,
        connect_timeout: float,
        key: KeyFile | None,
        server_key: KeyFile | None,
    ) -> None:
        if not (timeout > 0 and connect_timeout > 0):
            raise ValueError("timeout and connect_timeout must be positive numbers of seconds")
        self.endpoints = None if endpoint is None or endpoint == "" else list_endpoints(endpoint)
        self.timeout = timeout
        self.connect_timeout = connect_timeout
        self.curve = curve_options(key, server_key)


def list_endpoints(given: Endpoints) -> list[str]:
    """Return each endpoint once. A string may hold several, with commas between them."""
    if isinstance(given, str):
        given = filter(None, map(str.strip, given.split(",")))
    if endpoints := list(dict.fromkeys(given)):
        return endpoints
    raise ValueError("the list of endpoints is empty")
