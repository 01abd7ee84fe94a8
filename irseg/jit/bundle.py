"""Named arrays that reach a kernel as one pointer.

Numba unpacks and reference-counts every array argument on every call, which costs more than
segmenting a short query. A bundle pays that once: it keeps a table of addresses and lengths, and
inside a kernel `bundle.field` reads an array from that table.
"""

import weakref
from functools import cache
from typing import Any, get_type_hints

import numpy as np
from numba import config, types
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_getattr_generic,
    models,
    register_model,
    unbox,
)

from irseg.jit.arrays import Array, array_type


class TracedAddress(int):
    """An address in a bounds-checked run, from which `entry` can tell whose it is."""

    owner: "weakref.ref[Bundle]"


class Bundle:
    """Subclasses annotate their members, which are arrays or other bundles.

    Pass `address` to an entry point, and keep the bundle alive during the call.
    """

    def __init__(self, **members: Any) -> None:
        table = []
        for name, kind in self.fields().items():
            member = members[name]
            if isinstance(kind, np.dtype):
                if (member.dtype, member.shape[1:]) != (kind.base, kind.shape):
                    raise TypeError(f"{name} must hold {kind}, not {member.dtype} {member.shape}")
                member = np.ascontiguousarray(member)
                table.append((member.ctypes.data, len(member)))
            else:
                table.append((member.address, 0))
            setattr(self, name, member)
        self._table = np.array(table, np.intp)
        self.address: int = self._table.ctypes.data
        if config.BOUNDSCHECK:
            self.address = TracedAddress(self.address)
            self.address.owner = weakref.ref(self)

    def __reduce__(self) -> str:
        raise TypeError(f"a {type(self).__name__} holds addresses and cannot be copied")

    @classmethod
    @cache
    def fields(cls) -> dict[str, Any]:
        """Each member's dtype or bundle class."""
        hints = get_type_hints(cls, include_extras=True)
        return {name: getattr(hint, "__metadata__", [hint])[0] for name, hint in hints.items()}

    @classmethod
    def allocate(cls, **lengths: int) -> dict[str, Array]:
        """Make uninitialised arrays. The system lends their pages only once they are written."""
        return {name: np.empty(length, cls.fields()[name]) for name, length in lengths.items()}

    def members(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.fields()}


def member_type(kind: Any) -> Any:
    """The Numba type for a dtype or a bundle class."""
    return array_type(kind) if isinstance(kind, np.dtype) else BundleType(kind)


class BundleType(types.Type):  # type: ignore[misc]
    def __init__(self, bundle: type[Bundle]) -> None:
        self.members = bundle.fields()
        self.layout: tuple[object, ...] = tuple(
            (name, str(kind) if isinstance(kind, np.dtype) else BundleType(kind).key)
            for name, kind in self.members.items()
        )
        # A cached kernel names its bundles' classes, so one that has moved must not find it.
        super().__init__(f"{bundle.__module__}.{bundle.__name__}")

    @property
    def key(self) -> object:
        return self.name, self.layout


class _BundleFields(AttributeTemplate):  # type: ignore[misc]
    key = BundleType

    def generic_resolve(self, bundle: BundleType, name: str) -> Any:
        return member_type(bundle.members[name]) if name in bundle.members else None


def _load_field(context: Any, builder: Any, bundle: BundleType, address: Any, name: str) -> Any:
    def constant(value: int) -> Any:
        return context.get_constant(types.intp, value)

    kind = bundle.members[name]
    row = 2 * list(bundle.members).index(name)
    table = builder.bitcast(address, context.get_value_type(types.intp).as_pointer())
    data, length = (builder.load(builder.gep(table, [constant(row + i)])) for i in range(2))
    for value in data, length:
        # The table never changes, so LLVM may lift these loads out of loops.
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
    if not isinstance(kind, np.dtype):
        return builder.inttoptr(data, address.type)
    array = context.make_array(member_type(kind))(context, builder)
    context.populate_array(
        array,
        data=builder.inttoptr(data, array.data.type),
        shape=[length, *map(constant, kind.shape)],
        strides=[*map(constant, [kind.itemsize, kind.base.itemsize][: 1 + kind.ndim])],
        itemsize=constant(kind.base.itemsize),
        meminfo=None,
    )
    return array._getvalue()


infer_getattr(_BundleFields)
lower_getattr_generic(BundleType)(_load_field)
register_model(BundleType)(models.OpaqueModel)
unbox(BundleType)(lambda _, address, c: NativeValue(c.pyapi.long_as_voidptr(address)))
