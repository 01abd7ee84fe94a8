"""What `Index` needs of a search engine. No text of a user's comes here as a name or as syntax."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import NamedTuple, Protocol, Self, TypeVar

from irseg_protocol.results import Plan, TokenColumns

Item = TypeVar("Item")

# A `write` that raises `ReplacedError` has kept all the batches that it took but so many.
UNSETTLED_BATCHES = 2


class Record(NamedTuple):
    """A document as it is stored."""

    key: str  # its id, as JSON in ASCII
    source: str  # all of it, as JSON with no NUL or half surrogate pair
    fields: Sequence[TokenColumns]  # in the order of the fields' numbers
    labels: list[str]  # hexadecimal tokens, one for each value that a filter can ask for


Convert = Callable[[Iterable[str]], Iterator[list[Record]]]  # from sources to batches


class Query(NamedTuple):
    """A condition can be met in any field. A score is the weighted sum of those of the fields."""

    plan: Plan
    weights: Sequence[float]  # by the field's number. A field of weight 0 is not searched.
    labels: Sequence[Sequence[str]] = ()  # A document needs one label of each list. None is empty.

    @property
    def fields(self) -> dict[int, float]:
        return {number: weight for number, weight in enumerate(self.weights) if weight}


class ReplacedError(Exception):
    """Since `open` was last called, someone else has rebuilt or removed the index."""


class Store(Protocol):
    """One thread's connection to one index, whose name is lower-case ASCII, `_` and `-`.

    It connects at its first use. The methods after `open` act on the generation that it found, or
    raise `ReplacedError`.
    """

    failures: tuple[type[Exception], ...]  # what the engine's library raises
    batch_characters: int  # of sources

    def sibling(self) -> Self:
        """Another connection to the same index, for another thread or a forked child."""

    def open(self) -> str | None:
        """Find the live generation, and return its layout. Return None if there is none."""

    def build(self, layout: str, fields: int, convert: Convert) -> None:
        """Make a generation from the live one's sources, and then switch to it.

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


def overlapped(send: Callable[[Item], object], items: Iterable[Item]) -> None:
    """Make each item while the last is being sent. One at a time keeps a key's versions in order.

    An executor would refuse the work once the main thread has ended.
    """

    def run(item: Item, outcome: Future[object]) -> None:
        try:
            outcome.set_result(send(item))
        except BaseException as error:
            outcome.set_exception(error)

    sent = Future[object]()
    sent.set_result(None)
    try:
        for item in items:
            sent.result()
            threading.Thread(target=run, args=[item, following := Future[object]()]).start()
            sent = following
    finally:
        sent.exception()  # The connection is the caller's again only after this.
    sent.result()
