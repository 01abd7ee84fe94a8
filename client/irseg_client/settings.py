"""What a client is told: where the daemons are, how long to wait, and its keys."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field

from irseg_client.keys import KeyFile, curve_options

Endpoints = str | Iterable[str]

# Ample for the largest request on a busy daemon.
DEFAULT_TIMEOUT = 30.0

# Long enough to ride out a restart, short enough to report a missing daemon promptly.
DEFAULT_CONNECT_TIMEOUT = 5.0


@dataclass(frozen=True)
class Settings:
    endpoints: list[str] | None
    timeout: float
    connect_timeout: float
    curve: dict[int, bytes] = field(repr=False)  # It holds the secret key.


class BaseClient(ABC):
    """The constructor of both clients."""

    def __init__(
        self,
        endpoint: Endpoints | None = None,
        *,
        timeout: float = DEFAULT_TIMEOUT,
        connect_timeout: float = DEFAULT_CONNECT_TIMEOUT,
        key: KeyFile | None = None,
        server_key: KeyFile | None = None,
    ) -> None:
        if not (timeout > 0 and connect_timeout > 0):
            raise ValueError("timeout and connect_timeout must be positive numbers of seconds")
        endpoints = None if endpoint is None or endpoint == "" else list_endpoints(endpoint)
        self._begin(Settings(endpoints, timeout, connect_timeout, curve_options(key, server_key)))

    @abstractmethod
    def _begin(self, settings: Settings) -> None: ...


def list_endpoints(given: Endpoints) -> list[str]:
    """Return each endpoint once. A string may hold several, with commas between them."""
    if isinstance(given, str):
        given = filter(None, map(str.strip, given.split(",")))
    if endpoints := list(dict.fromkeys(given)):
        return endpoints
    raise ValueError("the list of endpoints is empty")
