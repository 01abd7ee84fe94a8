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
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import product
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
import platformdirs
from llvmlite import binding, ir
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import _nrt_python
from numba.core.serialize import dumps

from irseg.jit import processors
from irseg.jit.processors import Processor

_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelFile(NullCache):  # type: ignore[misc]
    """Stands in for Numba's cache, which misses edits to callees and trusts what it reads.

    The file is named after all that the kernel reaches, so it is never run stale.
    """

    def __init__(self, function: Any, argument_types: tuple[Any, ...]) -> None:
        digest = hashlib.sha256(_toolchain())
        digest.update(repr([function.__module__, *(kind.key for kind in argument_types)]).encode())
        for description in _reachable(function, set()):
            digest.update(description)
        self._function_name, self._digest = function.__name__, digest.digest()

    def name(self, processor: Processor) -> str:
        digest = hashlib.sha256(self._digest + repr(processor).encode())
        return f"{self._function_name}-{digest.hexdigest()[:24]}.kernel"

    def read(self) -> bytes | None:
        """The best pickled kernel that can run here, if there is a whole one."""
        return self.find(processors.runnable(), searched_folders())

    def find(self, wanted: Sequence[Processor], folders: Sequence[Path]) -> bytes | None:
        for name, folder in product(map(self.name, wanted), folders):
            with suppress(OSError):
                if not is_trusted(folder.lstat()):
                    continue
                with (folder / name).open("rb") as file:
                    stored = file.read() if is_trusted(os.fstat(file.fileno())) else b""
                checksum, pickled = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
                if hashlib.sha256(pickled).digest() == checksum:
                    return pickled
        return None

    def write(self, processor: Processor, folder: Path, pickled: bytes) -> None:
        path = folder / self.name(processor)
        draft = path.with_suffix(f".{secrets.token_hex(4)}")
        try:
            draft.touch(0o600)
            draft.write_bytes(hashlib.sha256(pickled).digest() + pickled)
            draft.chmod(0o644)  # Whatever the umask. The folder's mode says who can get at it.
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)

    def load_overload(self, _signature: object, context: Any) -> Any:
        if (pickled := self.read()) is None:
            return None
        _link_runtime()
        return CompileResult._rebuild(context, *pickle.loads(pickled))

    def save_overload(self, _signature: object, compiled: Any) -> None:
        if (folder := writable_folder()) and not compiled.library.has_dynamic_globals:
            with suppress(OSError):
                self.write(processors.native(), folder, _pickle(compiled))


@cache
def _link_runtime() -> None:
    """Name the C functions that kernels call. Each kernel holds its own copy of the rest.

    Numba's cache would set up the whole compiler instead, for 0.2 s and 50 MB.
    """
    for name, address in _nrt_python.c_helpers.items():
        binding.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


def _pickle(compiled: Any) -> bytes:
    """Leave out what only the compiler needs, which is most of the cost of loading a kernel.

    That is the annotated source, the bitcode for linking into callers, and the empty environments
    of Numba's own functions, each of which imports a part of the compiler.
    """
    library, *rest, environments = compiled._replace(type_annotation="")._reduce()
    name, kind, (machine_code, _) = library
    environments = [
        each
        for each in environments
        if each.consts or not each.globals["__name__"].startswith("numba.")
    ]
    # Numba looks in the bitcode for the entry point's name.
    stub = ir.Module()
    signature = ir.FunctionType(ir.VoidType(), [])
    wrapper = ir.Function(stub, signature, compiled.fndesc.llvm_cpython_wrapper_name)
    ir.IRBuilder(wrapper.append_basic_block()).ret_void()
    bitcode = binding.parse_assembly(str(stub)).as_bitcode()
    return bytes(dumps(((name, kind, (machine_code, bitcode)), *rest, environments)))


@cache
def _toolchain() -> bytes:
    """What turns a kernel into machine code: Python, NumPy, Numba and this package."""
    # A free-threaded build has the same cache tag as the ordinary one, and other object layouts.
    python = sys.implementation.cache_tag, sysconfig.get_config_var("EXT_SUFFIX")
    versions = python, np.__version__, numba.__version__, numba.config.BOUNDSCHECK
    digest = hashlib.sha256(repr([versions, processors.family()]).encode())
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.digest()


def _reachable(function: FunctionType, seen: set[FunctionType]) -> Iterator[bytes]:
    seen.add(function)
    description, callees = _describe(function)
    yield description
    for callee in callees:
        if callee not in seen:
            yield from _reachable(callee, seen)


@cache  # Kernels share most of their callees.
def _describe(function: FunctionType) -> tuple[bytes, list[FunctionType]]:
    """A digest of a function's code and constants, and the kernels that it calls."""
    digest, callees = hashlib.sha256(), []
    for value in _named(function.__code__, function.__globals__):
        if isinstance(value, CodeType):
            digest.update(repr((value.co_name, value.co_code, value.co_names)).encode())
        elif callee := getattr(value, "py_func", None):
            callees.append(callee)
            digest.update(f"{callee.__module__}:{callee.__qualname__}".encode())
        elif isinstance(value, np.ndarray):
            digest.update(repr((value.dtype, value.shape)).encode() + value.tobytes())
        elif isinstance(value, int | float | str | bytes | tuple | np.dtype):
            digest.update(repr([value]).encode())
    return digest.digest(), callees


def _named(code: CodeType, scope: dict[str, Any]) -> Iterator[object]:
    """Code, its constants, and what it names as `NAME` or `module.NAME`."""
    yield code
    values = [*code.co_consts, *(scope.get(name) for name in code.co_names)]
    for module in [value for value in values if isinstance(value, ModuleType)]:
        values += [vars(module).get(name) for name in code.co_names]
    for value in values:
        yield from _named(value, scope) if isinstance(value, CodeType) else [value]


def installed_cache() -> Path:
    """Where `irseg compile` writes by default, so that the kernels travel with the package."""
    return Path(__file__).with_name("compiled")


def folder_in(cache_root: Path) -> Path:
    return cache_root / "irseg"


def searched_folders() -> list[Path]:
    return [*_own_folders(), folder_in(installed_cache())]


def writable_folder() -> Path | None:
    for folder in _own_folders():
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            if is_trusted(folder.lstat()) and os.access(folder, os.W_OK):
                return folder
    return None


def _own_folders() -> Iterator[Path]:
    yield folder_in(Path(numba.config.CACHE_DIR or platformdirs.user_cache_dir()))
    if sys.platform != "win32":
        with suppress(FileNotFoundError):  # A read-only system has no temporary folder.
            yield Path(tempfile.gettempdir()) / f"irseg-kernels-{os.geteuid()}"


def is_trusted(status: os.stat_result) -> bool:
    """Cache files are pickles, so no one but root and this user may be able to write them."""
    if sys.platform == "win32":
        # There the mode given to `mkdir` becomes an access list, and none is read back.
        return True
    is_shared = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return status.st_uid in (0, os.geteuid()) and not is_shared
