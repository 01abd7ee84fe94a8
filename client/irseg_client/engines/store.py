"""What `Index` needs of a search engine. No text of a user's comes here as a name or as syntax."""

import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from irseg_protocol.plans import Holders
from irseg_protocol.results import Plan, TokenColumns

Item = TypeVar("Item")

# A `write` that raises `ReplacedError` has kept all the batches that it took but so many.
UNSETTLED_BATCHES = 2
MAX_FACET_VALUES = 10_000  # A store may stop counting after one more.


class Record(NamedTuple):
    """A document as it is stored."""

    key: str  # its id, as JSON in ASCII
    source: str  # all of it, as JSON with no NUL or half surrogate pair
    fields: Sequence[TokenColumns]  # in the order of the fields' numbers
    labels: list[str]  # hexadecimal tokens, one for each value that a filter can ask for
    numbers: Sequence[float | None] = ()  # for each sortable key
    facets: Sequence[list[str]] = ()  # for each facet, its distinct values as JSON in ASCII


class Shape(NamedTuple):
    """How many a record has of each."""

    fields: int
    numbers: int = 0
    facets: int = 0

    @classmethod
    def of(cls, record: Record) -> Self:
        return cls(len(record.fields), len(record.numbers), len(record.facets))

    def value_names(self) -> tuple[list[str], list[str]]:
        """What the stores call the numbers, and the facets."""
        return [f"n{n}" for n in range(self.numbers)], [f"v{n}" for n in range(self.facets)]


Convert = Callable[[Iterable[str]], Iterator[list[Record]]]  # from sources to batches


class Query(NamedTuple):
    """A condition can be met in any field. A score is the weighted sum of those of the fields."""

    plan: Plan | None  # Without one, every document matches.
    weights: Sequence[float]  # by the field's number. A field of weight 0 is not searched.
    labels: Sequence[Sequence[str]] = ()  # A document needs one label of each list.
    ranges: Sequence[tuple[int, float, float]] = ()  # a number's place, its least and its greatest
    keys: list[str] | None = None  # If they are given, only these match.
    holders: Holders | None = None  # for all the plan's terms, if counted

    @property
    def may_match(self) -> bool:
        """A store gets no other query."""
        has_ranges = all(low <= high for _, low, high in self.ranges)
        return has_ranges and all(self.labels) and self.keys != []

    @property
    def fields(self) -> dict[int, float]:
        return {number: weight for number, weight in enumerate(self.weights) if weight}


class Order(NamedTuple):
    number: int
    is_descending: bool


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

    def build(self, layout: str, shape: Shape, convert: Convert) -> None:
        """Make a generation from the live one's sources, and then switch to it.

        Until then the live one is searched as before, and no write to it is lost. If `open` found
        none, the new one is empty. `ReplacedError` says that someone else was first.
        """

    def write(self, batches: Iterable[list[Record]]) -> None:
        """Add or replace by key, which is unique in a batch. Searches see them on return."""

    def delete(self, keys: list[str]) -> None:
        """Unknown keys are passed over."""

    def drop(self) -> None:
        """Remove the index, and all that irseg made for it."""

    def holders(self, query: Query, lookups: list[str]) -> tuple[int, dict[str, int]]:
        """About how many documents there are, and how many hold each term in the query's fields.

        An engine that passes over common terms by itself says that it has no documents.
        """

    def top(self, query: Query, count: int) -> list[tuple[str, float, str | None]]:
        """The keys and scores of the best matches, and their sources if those are at hand.

        Here and in `ordered`, ties stand in the same order at any `count`.
        """

    def ordered(self, query: Query, order: Order | None, count: int) -> list[str]:
        """The keys of the first matches. Those that lack the number come last."""

    def tally(self, query: Query, facets: Sequence[int]) -> tuple[int, list[Counter[str]]]:
        """How many documents match, and how many of them have each value of these facets."""

    def sources(self, keys: list[str]) -> dict[str, str]:
        """Of those keys that there are."""

    def count(self) -> int:
        """How many documents there are."""

    def close(self) -> None: ...


def tallied(groups: Iterable[Sequence[Any]], facets: int) -> tuple[int, list[Counter[str]]]:
    """For SQL's groups, each with its size and then the values of each facet, one on a line."""
    total, counts = 0, [Counter[str]() for _ in range(facets)]
    for size, *columns in groups:
        total += size
        for each, lines in zip(counts, columns, strict=True):
            each.update(dict.fromkeys(lines.splitlines(), size))
    return total, counts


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
