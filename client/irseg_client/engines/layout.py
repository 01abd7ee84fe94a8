"""What an index was made with. It is stored beside the documents, to be compared on each use."""

import json
from typing import NamedTuple, Self

from irseg_client.engines.errors import SearchEngineError

# Raise it when records or a store's tables change. An older index is then refused, and `rebuild`
# must still be able to read its sources.
LAYOUT_VERSION = 2


class Options(NamedTuple):
    fields: list[str]
    html: list[str]
    phonetic: bool
    reflow: bool
    sortable: list[str]
    facets: list[str]


class Layout(NamedTuple):
    version: int
    model: str
    dictionary: str | None
    fields: list[str]  # sorted, which gives each its number
    html: list[str]
    phonetic: bool
    reflow: bool
    sortable: list[str]  # sorted too
    facets: list[str]

    @classmethod
    def parse(cls, stored: str) -> Self:
        values = json.loads(stored)
        if values["version"] > LAYOUT_VERSION:
            raise SearchEngineError("the index was made by a newer irseg. Upgrade this one")
        return cls(**{"sortable": [], "facets": []} | values)  # Version 1 has neither.

    @property
    def options(self) -> Options:
        return Options._make(getattr(self, name) for name in Options._fields)

    def dumps(self) -> str:
        return json.dumps(self._asdict())

    def changes_from(self, stored: "Layout") -> str:
        pairs = zip(self._fields, stored, self, strict=True)
        return ", ".join(
            f"{name} was {old!r} and is {new!r}" for name, old, new in pairs if old != new
        )

    def would_miss_in(self, stored: "Layout") -> bool:
        """A text's parts, by which it is found, depend on neither the model nor the dictionary.

        They do depend on the rules for terms, whose version comes before the dash of a fingerprint.
        """
        return self != stored and not (
            (self.version, self.reflow) == (stored.version, stored.reflow)
            and self.model.rpartition("-")[0] == stored.model.rpartition("-")[0]
            and {*self.fields} <= {*stored.fields}
            and {*self.html} == {*stored.html} & {*self.fields}
            and self.phonetic <= stored.phonetic
        )
