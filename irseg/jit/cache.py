"""Where compiled kernels are kept between runs."""

import hashlib
import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numba
import platformdirs
from llvmlite.binding import get_host_cpu_name
from numba.core.compiler_lock import global_compiler_lock

from irseg.errors import IrsegError


def enable_cache(dispatcher: Any, argument_types: tuple[Any, ...]) -> None:
    """Point a dispatcher at its cache folder.

    Numba notices changes only to the kernel's own file. The folder is therefore named after
    everything that the kernel reaches, so that an edited callee or constant is never run stale.
    """
    toolchain = numba.__version__, get_host_cpu_name(), numba.config.BOUNDSCHECK
    digest = hashlib.sha256(repr([toolchain, *(kind.key for kind in argument_types)]).encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    for part in _reachable(dispatcher.py_func, set()):
        digest.update(part.encode())
    folder = _private_folder() / digest.hexdigest()[:16]
    with global_compiler_lock:
        previous, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
        try:
            dispatcher.enable_caching()
        finally:
            numba.config.CACHE_DIR = previous


def is_cached(dispatcher: Any) -> bool:
    return any(Path(dispatcher.stats.cache_path).glob("*.nbc"))


def _reachable(function: Any, seen: set[object]) -> Iterator[str]:
    if function in seen:
        return
    seen.add(function)
    code = function.__code__
    yield repr((code.co_code, code.co_consts, code.co_names))
    for name in code.co_names:
        value = function.__globals__.get(name)
        if hasattr(value, "py_func"):
            yield from _reachable(value.py_func, seen)
        elif isinstance(value, int | float | bytes | tuple):
            yield repr(value)


def _private_folder() -> Path:
    """Cache files are pickles, so only a folder that no one else can write will do."""
    user = os.geteuid()
    candidates = (
        Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir()) / "irseg",
        Path(tempfile.gettempdir()) / f"irseg-kernels-{user}",
    )
    for folder in candidates:
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            status = folder.lstat()
        except OSError:
            continue
        shared = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
        if status.st_uid == user and not shared and os.access(folder, os.W_OK):
            return folder
    raise IrsegError(
        f"no private folder for compiled kernels: tried {candidates[0]} and {candidates[1]}. "
        "Set NUMBA_CACHE_DIR to a folder that only this user can write"
    )
