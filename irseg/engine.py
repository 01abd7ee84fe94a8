"""The engine: one model and its dictionaries, shared by any number of threads."""

import copy
import weakref
from collections.abc import Mapping
from functools import partial
from itertools import chain
from typing import Any, Self

from irseg.api import JOB_TYPES, EngineMethods
from irseg.files import Paths, StrPath, as_paths
from irseg.jit import load_entries
from irseg.operations.cut import Cut
from irseg.runtime.assembly import Assembly, Base, Lists
from irseg.runtime.jobs import Job, as_tuple
from irseg.segment.methods import METHODS
from irseg.userdata.dictionary import Listing, read_listing
from irseg.userdata.memory import SynonymGroups, Words, read_groups, read_words
from irseg.userdata.synonym_file import read_synonyms
from irseg.userdata.wordlist import read_word_list
from irseg_protocol.options import CutOptions


class Engine(EngineMethods):
    """Segments, indexes and expands text with the model at `model`, by default the shipped one.

    The files in `user_dicts` apply to every call. Those in `named_dicts` are added to them for
    calls that name their `dictionary`. `synonyms` are Solr-format files. All are in `encoding`.
    Bytes that do not decode are refused, here and in the calls, unless `errors` is "replace".

    `words`, `named_words` and `synonym_groups` give the same from memory, after the files.
    An engine pickles with the content of all these, and with a reference to its model.
    """

    def __init__(
        self,
        model: StrPath | None = None,
        user_dicts: Paths = (),
        *,
        named_dicts: Mapping[str, Paths] | None = None,
        synonyms: Paths = (),
        words: Words = (),
        named_words: Mapping[str, Words] | None = None,
        synonym_groups: SynonymGroups = (),
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> None:
        base = Base.load(model)

        def read(paths: Paths, words: Words, parameter: str) -> Listing:
            sources = [
                (f"{path}, line", read_word_list(path, encoding, errors))
                for path in as_paths(paths)
            ]
            sources.append((f"{parameter}, entry", read_words(words, parameter)))
            return read_listing(base.model, sources)

        common = read(user_dicts, words, "words")
        named_dicts, named_words = named_dicts or {}, named_words or {}
        named = {
            name: read(named_dicts.get(name, ()), named_words.get(name, ()), "named_words")
            for name in {**named_dicts, **named_words}
        }
        files = [read_synonyms(path, encoding, errors) for path in as_paths(synonyms)]
        rules = [*chain(*files), *read_groups(synonym_groups, "synonym_groups")]
        self._adopt(Assembly(base, Lists(common, named, rules if files or rules else None)))

    def _adopt(self, assembly: Assembly) -> None:
        self._assembly, self._jobs, self._uncached = assembly, assembly.jobs, assembly.prepare
        # Through a proxy, so that an engine that is dropped frees its model at once.
        self._short_cut = partial(Engine._first_short_cut, weakref.proxy(self))
        self.model, self.methods = assembly.base.model, tuple(METHODS)
        self.fingerprint, self.fingerprints = assembly.base.fingerprint, assembly.fingerprints

    def _first_short_cut(self, text: object) -> list[str] | None:
        """A program that never cuts need not load the kernel."""
        short = Cut(self._assembly.resources, CutOptions()).short
        assert short
        self._short_cut = short.cut
        return short.cut(text)

    def __getstate__(self) -> dict[str, Any]:
        derived = {"_jobs", "_uncached", "_short_cut", "model", "methods"}
        derived |= {"fingerprint", "fingerprints"}
        return {name: value for name, value in vars(self).items() if name not in derived}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._adopt(self._assembly)

    def with_words(self, words: Words) -> Self:
        """A new engine that has these words too. It shares this one's model and working memory."""
        lists = Lists.unpack(self._assembly.packed_lists)
        added = read_listing(self.model, [("words, entry", read_words(words, "words"))])
        engine = copy.copy(self)
        engine._adopt(Assembly(self._assembly.base, lists._replace(common=lists.common | added)))
        return engine

    def warm_up(self, *more_kernels: object) -> None:
        """Load or compile the kernels behind the calls, so that no later call waits for one."""
        kernels = [kernel for job_type in JOB_TYPES.values() for kernel in job_type.kernels]
        load_entries([*kernels, *more_kernels])

    def prepare(self, operation: str, options: Mapping[str, Any]) -> Job[Any, Any]:
        """The job behind the calls with these options, for code that schedules them itself.

        Keys of `options` that are not options of the operation, such as `text`, are passed over.
        """
        job_type = JOB_TYPES[operation]
        values = [
            as_tuple(options.get(each.name))
            if each.kind in (list, dict)
            else options.get(each.name, each.default)
            for each in job_type.operation.options
        ]
        try:
            return self._jobs(job_type, *values)
        except TypeError:  # A value cannot be hashed, and the check will say which.
            return self._uncached(job_type, *values)
