"""Kernel decorators, and `entry`, which makes a kernel callable from Python."""

import inspect
import logging
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any, TypeVar, cast, get_type_hints

import numba
import numpy as np
from numba import types
from numba.core.compiler_lock import global_compiler_lock

from irseg.errors import InputError, IrsegError
from irseg.jit.bundle import Bundle, TracedAddress, member_type
from irseg.jit.cache import KernelFile, folder_in, is_trusted, searched_folders, writable_folder
from irseg.jit.cpython import OBJECT
from irseg.jit.processors import baseline

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels call each other natively. Leaving out their Python wrappers halves the compile time.
_INNER = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Declare a compiled function. Other kernels call it; Python goes through `entry`."""
    return cast(Function, _without_literals(numba.njit(**_INNER)(function)))


def inline(function: Function) -> Function:
    """Declare a small step that is merged into the kernels that call it."""
    return cast(Function, _without_literals(numba.njit(forceinline=True, **_INNER)(function)))


def _without_literals(dispatcher: Any) -> Any:
    """Numba would compile a function, and all that it calls, again for each constant argument."""
    template = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, keywords: template(
        tuple(map(types.unliteral, args)), keywords
    )
    return dispatcher


@cache
def entry(function: Any) -> Callable[..., Any]:
    """Compile a kernel, or load it from the cache, and return its native entry point.

    The types come from the annotations: pass contiguous arrays of the stated dtype, and a bundle's
    `address`. Only a run with NUMBA_BOUNDSCHECK=1 checks them, which is what makes a call cheap.
    The GIL is released, unless the kernel takes or returns a Python object.
    """
    dispatcher, argument_types, file = _dispatcher(function)
    if file.read() is None:
        _announce_compilation()
    native = cast(Callable[..., Any], dispatcher.compile(argument_types))
    return _checked(function.py_func, native) if numba.config.BOUNDSCHECK else native


def load_entries(functions: Sequence[Any]) -> None:
    """Make `entry` immediate for each kernel. List those that share code side by side.

    What is not cached is compiled in child processes, which use more cores and take the
    compiler's memory with them when they end.
    """
    missing = [function for function in functions if _dispatcher(function)[2].read() is None]
    if missing and writable_folder():
        _announce_compilation()
        _compile_in_children(missing, {})
    for function in functions:
        entry(function)


def compile_portably(functions: Sequence[Any], cache_root: Path) -> Path:
    """Compile kernels for the baseline, into a folder that any user can read. Return it."""
    folder = folder_in(cache_root)
    for each in [*reversed(folder.parents), folder]:
        if not each.is_dir():
            each.mkdir(0o755)
            each.chmod(0o755)  # whatever the umask
    if not is_trusted(folder.lstat()):
        raise InputError(
            f"{folder} is a link, is another user's or can be written by others, "
            "so kernels in it would not be run"
        )
    if not os.access(folder, os.W_OK):
        raise InputError(f"{folder} cannot be written. Run this as its owner, or name a folder")
    folder.chmod(0o755)
    portable = baseline()
    _compile_in_children(functions, portable.settings() | {"NUMBA_CACHE_DIR": str(cache_root)})
    for function in functions:
        file = _dispatcher(function)[2]
        # A child does not compile what it finds in another folder.
        if (pickled := file.find([portable], [folder, *searched_folders()])) is None:
            raise InputError(f"{function.__name__} was not compiled into {folder}. Is it full?")
        file.write(portable, folder, pickled)
    return folder


def _compile_in_children(functions: Sequence[Any], settings: dict[str, str]) -> None:
    names = [f"{function.__module__}:{function.__name__}" for function in functions]
    path = os.pathsep.join(map(str, sys.path))
    environment = {**os.environ, **settings, "PYTHONPATH": path}
    # Two start from opposite ends, and each finds the other's work in the cache.
    orders = [names, names[::-1]][: min(len(names), os.cpu_count() or 1)]
    children = [
        subprocess.Popen([sys.executable, "-P", "-m", "irseg.jit", *order], env=environment)
        for order in orders
    ]
    try:
        for child in children:
            child.wait()
    finally:
        for child in children:
            child.kill()


@cache  # which also keeps each dispatcher, the owner of the machine code, alive
def _dispatcher(function: Any) -> tuple[Any, tuple[Any, ...], KernelFile]:
    _prepare_process()
    source = function.py_func
    hints = get_type_hints(source, include_extras=True)
    argument_types = tuple(
        _numba_type(hints[name]) for name in inspect.signature(source).parameters
    )
    holds_gil = OBJECT in argument_types or hints["return"] is object
    dispatcher = numba.njit(nogil=not holds_gil, no_cfunc_wrapper=True, error_model="numpy")(source)
    dispatcher._cache = file = KernelFile(source, argument_types)
    return dispatcher, argument_types, file


@cache
def _prepare_process() -> None:
    # Kernels that keep the GIL share memory, and change objects with no other lock.
    if not getattr(sys, "_is_gil_enabled", lambda: True)():
        raise IrsegError(
            "irseg needs the GIL, and releases it while it works. Start Python with PYTHON_GIL=1"
        )
    if sys.platform != "win32":  # A child would wait for ever for a kernel that was being loaded.
        lock = global_compiler_lock
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )


def _numba_type(hint: Any) -> Any:
    if hasattr(hint, "__metadata__"):
        return member_type(hint.__metadata__[0])
    if issubclass(hint, Bundle):
        return member_type(hint)
    if hint is bytes:
        return types.Bytes(types.uint8, 1, "C", readonly=True)
    scalars = {int: types.int64, bool: types.boolean, float: types.float64}
    return scalars.get(hint, OBJECT)


def _checked(source: Any, native: Callable[..., Any]) -> Callable[..., Any]:
    hints = get_type_hints(source, include_extras=True)
    names = list(inspect.signature(source).parameters)

    def call(*arguments: Any) -> Any:
        # The native code counts the arguments itself.
        for name, value in zip(names, arguments, strict=False):
            if wanted := _unmet(hints[name], value):
                raise TypeError(f"{source.__name__}: {name} must be {wanted}")
        return native(*arguments)

    return call


def _unmet(hint: Any, value: Any) -> str | None:
    """What an argument should have been, if it is not."""
    if hasattr(hint, "__metadata__"):
        dtype = hint.__metadata__[0]
        fits = (
            isinstance(value, np.ndarray)
            and (value.dtype, value.ndim) == (dtype.base, 1 + dtype.ndim)
            and value.shape[1:] == dtype.shape
            and value.flags.c_contiguous
        )
        return None if fits else f"a contiguous array of {dtype}"
    if issubclass(hint, Bundle):
        fits = isinstance(value, TracedAddress) and isinstance(value.owner(), hint)
        return None if fits else f"the address of a live {hint.__name__}"
    kinds: dict[type, Any] = {int: Integral, float: Real, bool: (Integral, np.bool_)}
    return None if isinstance(value, kinds.get(hint, hint)) else f"of type {hint.__name__}"


@cache
def _announce_compilation() -> None:
    logging.getLogger("irseg").info(
        "compiling kernels for this machine, which can take a minute on the first start"
    )
