"""What `Index` needs of a search engine. No text of a user's comes here as a name or as syntax."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Protocol

from irseg_client.engines.searches import Search
from irseg_protocol.results import TokenColumns


class Record(NamedTuple):
    """A document as it is stored."""

    key: str  # its id, as JSON in ASCII
    source: str  # all of it, as JSON with no NUL or half surrogate pair
    fields: Sequence[TokenColumns]  # in the order of the fields' numbers
    labels: list[str]  # hexadecimal tokens, one for each value that a filter can ask for


class Query(NamedTuple):
    """A condition can be met in any field. A score is the weighted sum of those of the fields."""

    search: Search
    weights: Sequence[float]  # by the field's number
    labels: Sequence[Sequence[str]] = ()  # A document needs one label of each list. None is empty.


class ReplacedError(Exception):
    """Since `open` was last called, someone else has rebuilt or removed the index."""


class Store(Protocol):
    """One named index. Its constructor takes a URL and a name of lower-case ASCII, `_` and `-`.

    The methods after `open` act on the generation that it found, or raise `ReplacedError`.
    """

    failures: tuple[type[Exception], ...]  # what the engine's library raises

    def open(self) -> str | None:
        """Find the live generation, and return its layout. Return None if there is none."""

    def build(self, layout: str, fields: int, convert: Callable[[list[str]], list[Record]]) -> None:
        """Make a generation from the live one's sources, in batches, and then switch to it.

        Until then the live one is searched as before, and no write to it is lost. If `open` found
        none, the new one is empty. `ReplacedError` says that someone else was first.
        """

    def write(self, batches: Iterable[list[Record]]) -> None:
        """Add or replace by key, which is unique in a batch. Searches see them on return."""

    def delete(self, keys: list[str]) -> None:
        """Unknown keys are passed over."""

    def top(self, query: Query, count: int) -> list[tuple[str, float]]:
        """The keys and scores of the best matches. Ties stand in the same order at any `count`."""

    def sources(self, keys: list[str]) -> dict[str, str]:
        """Of those keys that there are."""

    def count(self) -> int:
        """How many documents there are."""

    def close(self) -> None: ...
