"""Compile every kernel now, for any processor of this family, as when building an image."""

import argparse
import ast
import logging
import re
from collections.abc import Iterator
from importlib import import_module
from importlib.resources import files
from pathlib import Path

from numba.extending import is_jitted

from irseg.jit.cache import installed_cache
from irseg.jit.compiler import compile_portably
from irseg.jit.processors import baseline

log = logging.getLogger("irseg")

PACKAGES = "irseg", "irseg_daemon"
LEFT_OUT = "irseg.training."  # It runs once, and for far longer than it compiles.
_LOADS_KERNELS = re.compile(r"(entry|load_entries|warm_up)\(|_KERNELS = ")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        nargs="?",
        metavar="FOLDER",
        help="a cache for NUMBA_CACHE_DIR to name at run time "
        "(default: inside the installed package, where it is found with no setting)",
    )


def run(options: argparse.Namespace) -> None:
    kernels = called_kernels()
    log.info("compiling %d kernels for %s", len(kernels), baseline().name)
    folder = compile_portably(kernels, Path(options.folder or installed_cache()).absolute())
    log.info("the kernels are in %s", folder)


def called_kernels() -> list[object]:
    """The kernels that Python calls. They are read from the source, so no list can go stale."""
    found: list[object] = []
    for package in PACKAGES:
        root = Path(str(files(package)))
        for path in sorted(root.rglob("*.py")):
            parts = path.relative_to(root).with_suffix("").parts
            name = ".".join([package, *parts]).removesuffix(".__init__")
            source = path.read_text(encoding="utf-8")
            if _LOADS_KERNELS.search(source) and not name.startswith(LEFT_OUT):
                found += _named_outside_kernels(ast.parse(source), vars(import_module(name)))
    return list(dict.fromkeys(found))


def _named_outside_kernels(node: ast.AST, scope: dict[str, object]) -> Iterator[object]:
    if isinstance(node, ast.FunctionDef) and is_jitted(scope.get(node.name)):
        return
    if is_jitted(value := _resolve(node, scope)):
        yield value
    for child in ast.iter_child_nodes(node):
        yield from _named_outside_kernels(child, scope)


def _resolve(node: ast.AST, scope: dict[str, object]) -> object:
    if isinstance(node, ast.Attribute):
        return getattr(_resolve(node.value, scope), node.attr, None)
    return scope.get(node.id) if isinstance(node, ast.Name) else None
