"""Adds the protocol package, which lies beside this folder in a checkout but in it in an sdist."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

PACKAGE = "irseg_protocol"


class IncludeProtocol(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        folder = root if (root / PACKAGE).is_dir() else root.parent / "protocol"
        build_data["force_include"][str(folder / PACKAGE)] = PACKAGE
