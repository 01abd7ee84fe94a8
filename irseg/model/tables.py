"""A model as the bundles of arrays that kernels read."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from irseg.errors import ModelError
from irseg.files import StrPath
from irseg.jit import U8, Bundle
from irseg.model.covering import CoveringIndex
from irseg.model.file import map_sections, write_sections
from irseg.model.language import Language
from irseg.model.numerals import numeral_classes
from irseg.model.statistics import Statistics
from irseg.model.tagger import Tagger
from irseg.model.vectors import Vectors, vectors_path
from irseg.model.weights import Weights
from irseg.text.alphabet import Alphabet

Part = TypeVar("Part", bound=Bundle)

_LANGUAGE, _NUMERALS = "language.", "numerals"


class Model(Bundle):
    alphabet: Alphabet
    weights: Weights
    statistics: Statistics
    covering: CoveringIndex
    tagger: Tagger
    # These are not in the model's file. The language has one that every model shares.
    numerals: U8
    language: Language


def shipped_path() -> Path:
    return Path(__file__).with_name("default.irseg")


def language_path() -> Path:
    return Path(__file__).with_name("language.irseg")


def load_model(path: StrPath | None = None) -> tuple[Model, str]:
    """Map a model, by default the shipped one. Return it and the checksums of its two files."""
    # Installers replace a package's files and never write to them, so processes can share those.
    language, rules = map_sections(language_path(), in_place=True)
    own, checksum = map_sections(shipped_path() if path is None else path, in_place=path is None)
    # Format 1 has no tagger, and has readings that the language's now replace.
    sections: dict[str, Any] = dict(_sections(Tagger.none(), "tagger.")) | own
    sections |= {_LANGUAGE + name: section for name, section in language.items()}
    try:
        sections[_NUMERALS] = numeral_classes(_assemble(Alphabet, sections, "alphabet.")).data
        return _assemble(Model, sections, ""), checksum + rules
    except KeyError as missing:
        raise ModelError(
            f"the model {path} has no array {missing}. Train it again", path=path
        ) from None


def load_vectors() -> Vectors:
    return _assemble(Vectors, map_sections(vectors_path(), in_place=True)[0], "")


def save_model(model: Model | Language | Vectors, path: StrPath) -> None:
    sections = _sections(model, "")
    write_sections(
        path, {name: data for name, data in sections if not name.startswith((_LANGUAGE, _NUMERALS))}
    )


def _assemble(bundle: type[Part], sections: Mapping[str, Any], prefix: str) -> Part:
    members: dict[str, Any] = {}
    for name, kind in bundle.fields().items():
        if isinstance(kind, np.dtype):
            members[name] = np.frombuffer(sections[prefix + name], kind)
        else:
            members[name] = _assemble(kind, sections, f"{prefix}{name}.")
    return bundle(**members)


def _sections(bundle: Bundle, prefix: str) -> Iterator[tuple[str, bytes]]:
    for name, member in bundle.members().items():
        if isinstance(member, Bundle):
            yield from _sections(member, f"{prefix}{name}.")
        else:
            yield prefix + name, member.tobytes()
