"""The terms in which `operations.py` declares what irseg does."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any


@dataclass(frozen=True)
class Parameter:
    """It has this name in Python, on the wire and, with hyphens, as a flag."""

    name: str
    kind: type  # bool, int, str, a list of strings, or a dict of weights
    default: Any
    help: str
    choices: tuple[str, ...] = ()
    maximum: int | None = None  # of a number, or of the length of a string or a list
    is_required: bool = False
    items: type = str  # of a list: str or float

    def fault(self, value: Any) -> str | None:
        """What is wrong with a value, if anything."""
        if value is None and self.default is None and not self.is_required:
            return None
        if self.choices and value not in self.choices:
            return f"{self.name} must be one of {', '.join(self.choices)}"
        if self.kind is int and not (isinstance(value, int) and 0 <= value <= (self.maximum or 0)):
            return f"{self.name} must be a number from 0 to {self.maximum}"
        if self.kind is str and not isinstance(value, str):
            return f"{self.name} must be a string, not {type(value).__name__}"
        if self.kind is list and not (
            isinstance(value, tuple | frozenset) and all(map(self.is_item, value))
        ):
            return f"{self.name} must be a list of {'strings' if self.items is str else 'numbers'}"
        if self.kind is dict and not (isinstance(value, tuple) and all(map(_is_weight, value))):
            return f"{self.name} must give each of its names a positive weight"
        if self.kind is not int and self.maximum and len(value) > self.maximum:
            size = f"{len(value):,} {'characters' if self.kind is str else 'items'}"
            return f"{self.name} has {size}, over the limit of {self.maximum:,}"
        return None

    def is_item(self, item: Any) -> bool:
        if self.items is str:
            return isinstance(item, str)
        return isinstance(item, Real) and item < 1e30 and not item < -1e30  # NaN fails.


def _is_weight(item: Any) -> bool:
    name, weight = item if isinstance(item, tuple) and len(item) == 2 else (None, None)
    return isinstance(name, str) and isinstance(weight, int | float) and 0 < weight < 1e6


@dataclass(frozen=True)
class Operation:
    name: str
    help: str
    inputs: tuple[Parameter, ...]  # what changes from call to call
    options: tuple[Parameter, ...]  # what is checked and prepared once
    result: Any
    # Other types of result, each for the options that are not at their default, the most first.
    variants: Mapping[tuple[str, ...], Any] = field(default_factory=dict)
    positional: tuple[str, ...] = ("text",)
    is_streamed: bool = False
    # A shortcut is not on the wire. Clients call this operation, and return this column of it.
    shortcut_for: tuple[str, str] | None = None

    @cached_property
    def is_batched(self) -> bool:
        """Whether `texts` can stand in for `text`."""
        return self.parameters.keys() >= {"text", "texts"}

    @cached_property
    def parameters(self) -> dict[str, Parameter]:
        return {each.name: each for each in (*self.inputs, *self.options)}
