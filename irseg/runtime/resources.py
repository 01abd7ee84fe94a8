"""What all the jobs of an engine share."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache, partial
from operator import call
from typing import Any, NamedTuple, TypeVar

from irseg.errors import InputError
from irseg.model.tables import Model, load_vectors
from irseg.model.vectors import Vectors
from irseg.runtime.workspace import Workspace
from irseg.segment.methods import METHODS
from irseg.terms.syllables import Syllables
from irseg.text.objects import ReadyObjects
from irseg.userdata.dictionary import Dictionary
from irseg.userdata.synonyms import Synonyms
from irseg_protocol.pool import Pool

Memory = TypeVar("Memory")

# Each text in progress has a few megabytes to work in. Those of a burst are not all kept.
_KEPT = 16
_KEPT_QUERIES, _KEPT_LONG_QUERIES = 1024, 4


class Cutter(NamedTuple):
    """One way of cutting text into words."""

    dictionary: Dictionary
    method: int

    def find_words(self, work: Workspace, final: bool = True) -> tuple[int, int]:
        return work.find_words(self.dictionary.words, self.method, final)


class SharedMemory:
    """The memory that calls work in. It depends on the model alone."""

    def __init__(self, model: Model) -> None:
        self._model, self._ready = model, ReadyObjects()
        self.under_gil = Workspace.create(model, self._ready)  # See short_texts.py.
        self._pools: dict[object, Pool[Any]] = {}

    def pool(self, make: Callable[[Model, ReadyObjects], Memory]) -> Pool[Memory]:
        """The one pool of what `make` makes."""
        return self._pools.get(make) or self._pools.setdefault(
            make, Pool(partial(make, self._model, self._ready), _KEPT)
        )


class Resources:
    def __init__(
        self,
        model: Model,
        dictionaries: Mapping[str | None, Dictionary],
        synonyms: Synonyms | None,
        memory: SharedMemory,
    ) -> None:
        self.model, self._synonyms, self._dictionaries = model, synonyms, dictionaries
        # `remember(function, *arguments)`, for work on a query that a page of results repeats
        self.remember = lru_cache(_KEPT_QUERIES)(call)
        self.remember_long = lru_cache(_KEPT_LONG_QUERIES)(call)
        self.memory, self.pool = memory, memory.pool
        self.workspaces = self.pool(Workspace.create)

    @cached_property
    def synonyms(self) -> tuple[Synonyms, ...]:
        """The user's, and the language's own."""
        return *filter(None, [self._synonyms]), Synonyms.twins(self.model.language)

    @cached_property
    def cantonese(self) -> re.Pattern[str]:
        """It finds the language's function words, which the model was not taught to cut."""
        words = self.model.language.cantonese.tobytes().decode().split()
        return re.compile("|".join(sorted(words, key=len, reverse=True)))

    @cached_property
    def syllables(self) -> Syllables:
        return Syllables(self.model.language.readings)

    @cached_property
    def vectors(self) -> Vectors:
        return load_vectors()

    def check_tagger(self, parameter: str) -> None:
        if not len(self.model.tagger.names):
            raise InputError(
                "this model has no tags. Use the shipped model, or train yours again with "
                "`irseg train` on a corpus of word/tag",
                parameter=parameter,
            )

    def cutter(self, method: str, dictionary: str | None) -> Cutter:
        if dictionary not in self._dictionaries:
            names = ", ".join(filter(None, self._dictionaries)) or "none"
            raise InputError(
                f"unknown dictionary; the named dictionaries are: {names}", parameter="dictionary"
            )
        return Cutter(self._dictionaries[dictionary], METHODS[method])
