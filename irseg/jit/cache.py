"""Compiled kernels, kept between runs in one checksummed file each.

The cache only ever saves time. A file that is torn, or a folder that cannot be written, means that
the kernel is compiled again.
"""

import hashlib
import os
import pickle
import secrets
import stat
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.serialize import dumps

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelFile(NullCache):  # type: ignore[misc]
    """Stands in for Numba's cache, which misses edits to callees and trusts what it reads.

    The file is named after all that the kernel reaches, so it is never run stale.
    """

    def __init__(self, function: Any, argument_types: tuple[Any, ...]) -> None:
        digest = hashlib.sha256(_toolchain())
        digest.update(repr([function.__module__, *(kind.key for kind in argument_types)]).encode())
        for part in _reachable(function.__code__, function.__globals__, set()):
            digest.update(part.encode())
        folder = _private_folder()
        self.path = folder and folder / f"{function.__name__}-{digest.hexdigest()[:24]}.kernel"

    def read(self) -> bytes | None:
        """The pickled kernel, if there is a whole one."""
        with suppress(OSError):
            stored = self.path.read_bytes() if self.path else b""
            checksum, pickled = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
            if hashlib.sha256(pickled).digest() == checksum:
                return pickled
        return None

    def load_overload(self, _signature: object, context: Any) -> Any:
        if (pickled := self.read()) is None:
            return None
        context.refresh()
        return CompileResult._rebuild(context, *pickle.loads(pickled))

    def save_overload(self, _signature: object, compiled: Any) -> None:
        if self.path is None or compiled.library.has_dynamic_globals:
            return
        pickled = dumps(compiled._reduce())
        draft = self.path.with_suffix(f".{secrets.token_hex(4)}")
        with suppress(OSError):
            try:
                draft.write_bytes(hashlib.sha256(pickled).digest() + pickled)
                draft.replace(self.path)
            finally:
                draft.unlink(missing_ok=True)


@cache
def _toolchain() -> bytes:
    """What turns a kernel into machine code: Python, Numba, the CPU and this package."""
    processor = cpu_target.target_context.codegen().magic_tuple()
    versions = sys.implementation.cache_tag, numba.__version__, numba.config.BOUNDSCHECK, processor
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return b"".join([repr(versions).encode(), *(source.read_bytes() for source in sources)])


def _reachable(code: CodeType, scope: dict[str, Any], seen: set[CodeType]) -> Iterator[str]:
    """Describe code, and the kernels and constants that it names as `NAME` or `module.NAME`."""
    seen.add(code)
    yield repr((code.co_name, code.co_code, code.co_names))
    values = [*code.co_consts, *(scope.get(name) for name in code.co_names)]
    for module in [value for value in values if isinstance(value, ModuleType)]:
        values += [vars(module).get(name) for name in code.co_names]
    for value in values:
        if isinstance(value, CodeType):
            yield from _reachable(value, scope, seen)
        elif function := getattr(value, "py_func", None):
            if function.__code__ not in seen:
                yield from _reachable(function.__code__, function.__globals__, seen)
        elif isinstance(value, np.ndarray):
            yield repr((value.dtype, value.shape, value.tobytes()))
        elif isinstance(value, int | float | str | bytes | tuple | np.dtype):
            yield repr(value)


def _private_folder() -> Path | None:
    """Cache files are pickles, so only a folder that no one else can write will do."""
    candidates = [Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir()) / "irseg"]
    if sys.platform != "win32":
        candidates.append(Path(tempfile.gettempdir()) / f"irseg-kernels-{os.geteuid()}")
    for folder in candidates:
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if _is_private(folder.lstat()) and os.access(folder, os.W_OK):
                return folder
    return None


def _is_private(status: os.stat_result) -> bool:
    if sys.platform == "win32":
        return (
            True  # There the mode given to `mkdir` becomes an access list, and none is read back.
        )
    return status.st_uid == os.geteuid() and not status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
