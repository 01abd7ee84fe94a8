"""Which files are generated."""

import subprocess
import sys
from pathlib import Path

from generator import python

ROOT = Path(__file__).parents[2]


def generated_files() -> dict[str, str]:
    """What each should hold, by its path in the repository."""
    modules = {
        "protocol/irseg_protocol/options.py": python.options(),
        "irseg/api.py": python.engine_methods(),
        "client/irseg_client/blocking_api.py": python.client_methods(is_async=False),
        "client/irseg_client/async_api.py": python.client_methods(is_async=True),
    }
    return {name: _tidied(name, source) for name, source in modules.items()}


def _tidied(name: str, source: str) -> str:
    for step in ["check", "--fix-only", "--select", "F401,I"], ["format"]:
        command = [sys.executable, "-m", "ruff", *step, "--quiet", "--stdin-filename", name]
        source = subprocess.check_output(command, input=source, cwd=ROOT, encoding="utf-8")
    return source
