"""Which files are generated."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from generator import node, python, reference

ROOT = Path(__file__).parents[2]


def generated_files() -> Iterator[tuple[str, str]]:
    """The path of each in the repository, and what it should hold."""
    modules = {
        "protocol/irseg_protocol/options.py": python.options(),
        "irseg/api.py": python.engine_methods(),
        "client/irseg_client/blocking_api.py": python.client_methods(is_async=False),
        "client/irseg_client/async_api.py": python.client_methods(is_async=True),
    }
    yield from ((name, _tidied(name, source)) for name, source in modules.items())
    yield "client/node/src/operations.js", node.table()
    yield "client/node/operations.d.ts", node.types()
    # This comes last, as it imports the engine and the client, which need the modules above.
    yield "docs/api.md", reference.page()


def _tidied(name: str, source: str) -> str:
    for step in ["check", "--fix-only", "--select", "F401,I"], ["format"]:
        command = [sys.executable, "-m", "ruff", *step, "--quiet", "--stdin-filename", name]
        source = subprocess.check_output(command, input=source, cwd=ROOT, encoding="utf-8")
    return source
