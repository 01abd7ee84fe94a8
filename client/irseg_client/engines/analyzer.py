"""An `irseg.Engine` or a `Client`, as `Index` sees it."""

from collections.abc import Callable
from typing import Any, Protocol

from irseg_protocol.results import Fingerprints


class Analyzer(Protocol):
    @property
    def tokens(self) -> Callable[..., Any]: ...
    @property
    def plan(self) -> Callable[..., Any]: ...
    @property
    def rank(self) -> Callable[..., Any]: ...
    @property
    def highlight(self) -> Callable[..., Any]: ...


def fingerprints_of(analyzer: Any, dictionary: str | None) -> tuple[str, str | None]:
    """Of the model and the dictionary. A daemon is asked each time, since it can reload."""
    found: Fingerprints = (
        getattr(analyzer, "fingerprints", None) or analyzer.initialize()["fingerprints"]
    )
    if dictionary is None:
        return found["model"], found["user_dicts"]
    if dictionary not in found["dictionaries"]:
        raise ValueError(f"the analyzer has no dictionary called {dictionary!r}")
    return found["model"], found["dictionaries"][dictionary]
