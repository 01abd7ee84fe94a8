"""Kernel decorators, and `entry`, which makes a kernel callable from Python."""

import inspect
import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast, get_type_hints

import numba
from numba import types

from irseg.jit.bundle import Bundle, member_type
from irseg.jit.cache import enable_cache
from irseg.jit.cpython import OBJECT

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels call each other natively. Leaving out their Python wrappers halves the compile time.
_INNER = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Declare a compiled function. Other kernels call it; Python goes through `entry`."""
    return cast(Function, numba.njit(**_INNER)(function))


def inline(function: Function) -> Function:
    """Declare a small step that is merged into the kernels that call it."""
    return cast(Function, numba.njit(forceinline=True, **_INNER)(function))


def entry(function: Any, *argument_types: Any) -> Callable[..., Any]:
    """Compile a kernel, or load it from the cache, and return its native entry point.

    The types come from the annotations unless given. Nothing is checked at the call, which is
    what makes it cheap: pass contiguous arrays of the stated dtype, and a bundle's `address`.
    The GIL is released, unless the kernel takes or returns a Python object.
    """
    return _compile(function, argument_types)[0]


@cache
def _compile(function: Any, argument_types: tuple[Any, ...]) -> tuple[Callable[..., Any], object]:
    source = function.py_func
    holds_gil = False
    if not argument_types:
        hints = get_type_hints(source, include_extras=True)
        argument_types = tuple(
            _numba_type(hints[name]) for name in inspect.signature(source).parameters
        )
        holds_gil = OBJECT in argument_types or hints["return"] is object
    dispatcher = numba.njit(nogil=not holds_gil, no_cfunc_wrapper=True, error_model="numpy")(source)
    if not enable_cache(dispatcher, argument_types):
        _announce_compilation()
    # The dispatcher owns the machine code, so it stays in the cache beside the entry point.
    return dispatcher.compile(argument_types), dispatcher


def _numba_type(hint: Any) -> Any:
    if hasattr(hint, "__metadata__"):
        return member_type(hint.__metadata__[0])
    if issubclass(hint, Bundle):
        return member_type(hint)
    scalars = {int: types.int64, bool: types.boolean, float: types.float64}
    return scalars.get(hint, OBJECT)


@cache
def _announce_compilation() -> None:
    logging.getLogger("irseg").info(
        "compiling kernels for this machine, which takes up to half a minute on the first start"
    )
