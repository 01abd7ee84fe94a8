"""One result from the results of a text's pieces, with no step that grows with the whole."""

from collections.abc import Mapping
from typing import Any

from irseg.serving import Highlighted, Steps
from irseg_daemon.core.contracts import Codec, Field, Parts


class Joiner:
    """`numbers` is the type in which packed numbers travel, or None if they are to be unpacked."""

    def __init__(self, codec: Codec[Any], numbers: str | None = None) -> None:
        self._codec, self._numbers = codec, numbers
        self._fields: dict[str, Field] = {}
        self.size = 0  # in bytes

    def add(self, result: Mapping[str, Any]) -> None:
        """Each value is a string, a list or a packed column."""
        for name, value in result.items():
            kind, glue, items, count = self._codec.items(value, self._numbers)
            _, parts, total = self._fields.get(name) or (kind, [], 0)
            if items:
                glue = glue if parts else b""
                parts += glue, items
                total, self.size = total + len(glue) + count, self.size + len(glue) + len(items)
            self._fields[name] = kind, parts, total

    def encoded(self) -> Parts:
        return self._codec.record(self._fields)


def highlighting(codec: Codec[Any], outcome: Highlighted) -> Steps[Parts]:
    joiner, unpaired = Joiner(codec), list[int]()
    for number, (stretch, bounds) in enumerate(outcome.stretches):
        if number:
            yield
        bounds[:0] = unpaired
        # Unlike lists, tuples of numbers do not bring on a full garbage collection.
        pairs = list(zip(bounds[::2], bounds[1::2], strict=False))
        unpaired = bounds[2 * len(pairs) :]
        joiner.add({"marked": stretch, "spans": pairs})
    joiner.add({"marked": "", "spans": [], "snippets": outcome.snippets})
    return joiner.encoded()
