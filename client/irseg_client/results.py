"""The shapes of the clients' results. docs/protocol.md explains each field."""

from collections.abc import MutableSequence
from typing import NotRequired, TypedDict


class Segmentation(TypedDict):
    """The result of `segment`. The offsets are there if they were asked for."""

    words: list[str]
    starts: NotRequired[list[int]]
    ends: NotRequired[list[int]]


class PackedSegmentation(TypedDict):
    """A `Segmentation` as UTF-8 joined by newlines, and `array`s of integers."""

    words: bytes
    starts: NotRequired[MutableSequence[int]]
    ends: NotRequired[MutableSequence[int]]


class Offsets(TypedDict):
    """The result of `segment` without `words`."""

    starts: list[int]
    ends: list[int]


class PackedOffsets(TypedDict):
    """`Offsets` as `array`s of integers."""

    starts: MutableSequence[int]
    ends: MutableSequence[int]


class Analysis(TypedDict):
    """The result of `analyze`. Positions never decrease, and several terms can share one."""

    terms: list[str]
    starts: list[int]
    ends: list[int]
    positions: list[int]


class PackedAnalysis(TypedDict):
    """An `Analysis` as UTF-8 joined by newlines, and `array`s of integers."""

    terms: bytes
    starts: MutableSequence[int]
    ends: MutableSequence[int]
    positions: MutableSequence[int]


class Clause(TypedDict):
    """Matches a document that holds one of its terms or phrases. Only the terms score."""

    required: bool
    # Each pair arrives as a list of two, which only a tuple's type can describe.
    terms: list[tuple[str, float]]
    phrases: list[list[str]]


class Expansion(TypedDict):
    """The result of `expand`."""

    clauses: list[Clause]


class Highlighting(TypedDict):
    """The result of `highlight`. `spans` has the start and the end of each mark."""

    marked: str
    spans: list[list[int]]
    snippets: list[str]


class Fingerprints(TypedDict):
    model: str
    user_dicts: str | None
    dictionaries: dict[str, str | None]
    synonyms: str | None


class DaemonInfo(TypedDict):
    """The result of `initialize`."""

    protocol: int
    version: str
    methods: list[str]
    segmenters: list[str]
    limits: dict[str, int]
    fingerprints: Fingerprints
