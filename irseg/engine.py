"""The engine: one model and its dictionaries, shared by any number of threads."""

from collections.abc import Mapping
from hashlib import sha256
from itertools import chain
from typing import Any

from irseg.api import JOB_TYPES, EngineMethods
from irseg.files import Paths, StrPath, as_paths
from irseg.jit import load_entries
from irseg.model.tables import load_model
from irseg.runtime.jobs import Job, Jobs, as_tuple
from irseg.runtime.resources import Resources
from irseg.search.terms import RULES_VERSION
from irseg.segment.methods import METHODS
from irseg.userdata.dictionary import build_dictionary, read_listing
from irseg.userdata.synonym_file import read_synonyms
from irseg.userdata.synonyms import Synonyms
from irseg_protocol.results import Fingerprints


class Engine(EngineMethods):
    """Segments, indexes and expands text with the model at `model`, by default the shipped one.

    The files in `user_dicts` apply to every call. Those in `named_dicts` are added to them for
    calls that name their `dictionary`. `synonyms` are Solr-format files. All are in `encoding`.
    Bytes that do not decode are refused, here and in the calls, unless `errors` is "replace".
    """

    def __init__(
        self,
        model: StrPath | None = None,
        user_dicts: Paths = (),
        *,
        named_dicts: Mapping[str, Paths] | None = None,
        synonyms: Paths = (),
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> None:
        self.model, checksums = load_model(model)
        self.fingerprint = sha256(f"{checksums} {RULES_VERSION}".encode()).hexdigest()[:16]
        self.methods = tuple(METHODS)
        common = read_listing(self.model, as_paths(user_dicts), encoding, errors)
        unnamed = build_dictionary(self.model, common)
        named = {
            name: build_dictionary(
                self.model, common | read_listing(self.model, as_paths(paths), encoding, errors)
            )
            for name, paths in (named_dicts or {}).items()
        }
        files = [read_synonyms(path, encoding, errors) for path in as_paths(synonyms)]
        rules = Synonyms(self.model.language, chain(*files)) if files else None
        self.fingerprints: Fingerprints = {
            "model": self.fingerprint,
            "user_dicts": unnamed.fingerprint,
            "dictionaries": {name: each.fingerprint for name, each in named.items()},
            "synonyms": None if rules is None else rules.fingerprint,
        }
        self._jobs = Jobs(Resources(self.model, dict([(None, unnamed), *named.items()]), rules))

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
            if each.kind is list
            else options.get(each.name, each.default)
            for each in job_type.operation.options
        ]
        return self._jobs[job_type, *values]
