"""A model with the user's lists compiled for it, and how that travels to another process."""

import json
import logging
import zlib
from functools import cached_property, lru_cache, partial
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from irseg.errors import ModelError
from irseg.files import StrPath
from irseg.model.tables import Model, load_model
from irseg.runtime.jobs import prepare
from irseg.runtime.resources import Resources, SharedMemory
from irseg.terms.making import RULES_VERSION
from irseg.userdata.dictionary import Listing, build_dictionary
from irseg.userdata.synonym_file import Rule
from irseg.userdata.synonyms import Synonyms
from irseg_protocol.results import Fingerprints

log = logging.getLogger("irseg")

# A program uses a few sets of options. One that makes up new ones must not fill the memory.
_KEPT_JOBS = 256


class Base(NamedTuple):
    """What engines that differ only in their lists can share."""

    model: Model
    path: str | None  # None for the shipped model, which each install keeps in its own place
    checksum: str  # of the model's own file
    fingerprint: str
    memory: SharedMemory

    @classmethod
    def load(cls, path: StrPath | None) -> "Base":
        model, checksums = load_model(path)
        return cls(
            model,
            None if path is None else str(Path(path).absolute()),
            checksums[: len(checksums) // 2],
            f"{RULES_VERSION}-{sha256(checksums.encode()).hexdigest()[:14]}",
            SharedMemory(model),
        )


class Lists(NamedTuple):
    common: Listing
    named: dict[str, Listing]
    synonyms: list[Rule] | None

    def pack(self) -> bytes:
        return json.dumps(self, ensure_ascii=False).encode(errors="surrogatepass")

    @classmethod
    def unpack(cls, packed: bytes) -> "Lists":
        common, named, synonyms = json.loads(packed)
        return cls(
            Listing.of(*common), {name: Listing.of(*named[name]) for name in named}, synonyms
        )


class Assembly:
    """It never changes, so a copy of it is itself."""

    def __init__(self, base: Base, lists: Lists) -> None:
        # As objects, the words would take ten times the memory.
        self.base, self.packed_lists = base, lists.pack()
        self.unnamed = build_dictionary(base.model, lists.common)
        named = {
            name: build_dictionary(base.model, lists.common | listing)
            for name, listing in lists.named.items()
        }
        rules = None if lists.synonyms is None else Synonyms(base.model.language, lists.synonyms)
        self.fingerprints: Fingerprints = {
            "model": base.fingerprint,
            "user_dicts": self.unnamed.fingerprint,
            "dictionaries": {name: each.fingerprint for name, each in named.items()},
            "synonyms": None if rules is None else rules.fingerprint,
        }
        dictionaries = dict([(None, self.unnamed), *named.items()])
        self.resources = Resources(base.model, dictionaries, rules, base.memory)
        # A job, from its type and then the values of its options.
        self.prepare = partial(prepare, self.resources)
        self.jobs = lru_cache(_KEPT_JOBS)(self.prepare)

    @cached_property
    def _compressed(self) -> bytes:
        return zlib.compress(self.packed_lists)

    def __reduce__(self) -> tuple[object, ...]:
        base = self.base
        return restore, (base.path, base.checksum, base.fingerprint, self._compressed)

    def __deepcopy__(self, _: object) -> "Assembly":
        return self


# A pool unpickles its function again for every task, and drops it afterwards.
@lru_cache(maxsize=4)
def restore(path: str | None, checksum: str, fingerprint: str, compressed: bytes) -> Assembly:
    """Stored pickles call this by its name."""
    base = Base.load(path)
    if path is not None and base.checksum != checksum:
        raise ModelError(
            f"the model {path} is not the one that this engine was pickled with. "
            "Put that one back, or make a new engine",
            path=path,
        )
    if base.fingerprint != fingerprint:
        log.warning("this engine was pickled by another version of irseg, so its words may differ")
    return Assembly(base, Lists.unpack(zlib.decompress(compressed)))
