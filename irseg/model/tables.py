"""A model as the bundles of arrays that kernels read."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from irseg.errors import ModelError
from irseg.files import StrPath
from irseg.jit import Bundle
from irseg.model.covering import CoveringIndex
from irseg.model.file import map_sections, write_sections
from irseg.model.readings import Readings
from irseg.model.statistics import Statistics
from irseg.model.weights import Weights
from irseg.text.alphabet import Alphabet

Part = TypeVar("Part", bound=Bundle)


class Model(Bundle):
    alphabet: Alphabet
    weights: Weights
    statistics: Statistics
    covering: CoveringIndex
    readings: Readings


def shipped_path() -> Path:
    return Path(__file__).with_name("default.irseg")


def load_model(path: StrPath | None = None) -> tuple[Model, str]:
    """Map a model, by default the shipped one. Return it and its fingerprint."""
    # Installers replace a package's files and never write to them, so processes can share that one.
    is_shipped = path is None
    path = shipped_path() if path is None else path
    sections, fingerprint = map_sections(path, in_place=is_shipped)
    try:
        return _assemble(Model, sections, ""), fingerprint
    except KeyError as missing:
        raise ModelError(
            f"the model {path} has no array {missing}. Train it again", path=path
        ) from None


def save_model(model: Model, path: StrPath) -> None:
    write_sections(path, dict(_sections(model, "")))


def _assemble(bundle: type[Part], sections: Mapping[str, memoryview], prefix: str) -> Part:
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
