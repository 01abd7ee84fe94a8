"""The few calls of CPython's public C API that kernels use to take and return strings.

They need the GIL, which `entry` keeps for a kernel that takes or returns an object.
"""

import struct
import sys
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import NativeValue, box, intrinsic, models, register_model, unbox


class ObjectType(types.Type):  # type: ignore[misc]
    """A Python object: borrowed as an argument, and owned as a result."""

    def __init__(self) -> None:
        super().__init__("PythonObject")


register_model(ObjectType)(models.OpaqueModel)
unbox(ObjectType)(lambda _, value, c: NativeValue(value))
box(ObjectType)(lambda _, value, c: value)

OBJECT = ObjectType()
UCS4 = 4

copy_code_points = types.ExternalFunction(
    "PyUnicode_AsUCS4", types.voidptr(OBJECT, types.voidptr, types.intp, types.intc)
)
new_string = types.ExternalFunction(
    "PyUnicode_FromKindAndData", OBJECT(types.intc, types.voidptr, types.intp)
)
blank_string = types.ExternalFunction("PyUnicode_New", OBJECT(types.intp, types.uint32))
string_length = types.ExternalFunction("PyUnicode_GetLength", types.intp(OBJECT))
new_bytes = types.ExternalFunction("PyBytes_FromStringAndSize", OBJECT(types.voidptr, types.intp))
new_integer = types.ExternalFunction("PyLong_FromSsize_t", OBJECT(types.intp))
new_list = types.ExternalFunction("PyList_New", OBJECT(types.intp))
set_item = types.ExternalFunction("PyList_SetItem", types.intc(OBJECT, types.intp, OBJECT))
list_length = types.ExternalFunction("PyList_Size", types.intp(OBJECT))
new_dict = types.ExternalFunction("PyDict_New", OBJECT())
set_entry = types.ExternalFunction("PyDict_SetItem", types.intc(OBJECT, OBJECT, OBJECT))
pause_collector = types.ExternalFunction("PyGC_Disable", types.intc())  # Was it running?
resume_collector = types.ExternalFunction("PyGC_Enable", types.intc())
get_slice = types.ExternalFunction("PyList_GetSlice", OBJECT(OBJECT, types.intp, types.intp))
release = types.ExternalFunction("Py_DecRef", types.void(OBJECT))

# A list's last two fields are the address of its items and its capacity.
_ITEMS_OFFSET = list.__basicsize__ - 2 * struct.calcsize("P")
# The characters of a new 16-bit string follow its header, and end with a zero.
_CHARACTERS_OFFSET = sys.getsizeof(chr(0x100) * 2) - 3 * 2


def _characters_of(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    characters = context.get_value_type(signature.return_type)
    return cgutils.pointer_add(builder, args[0], _CHARACTERS_OFFSET, characters)


def _items_of(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    items = context.get_value_type(signature.return_type)
    return builder.load(cgutils.pointer_add(builder, args[0], _ITEMS_OFFSET, items.as_pointer()))


def _retain(context: Any, builder: Any, _: Any, args: Any) -> Any:
    if sys.version_info < (3, 12):  # Later, some objects' counts are not to be touched.
        count = builder.bitcast(args[0], cgutils.intp_t.as_pointer())
        builder.store(builder.add(builder.load(count), cgutils.intp_t(1)), count)
    else:
        context.get_python_api(builder).incref(args[0])
    return args[0]


# What the macros PyList_GET_ITEM and PyList_SET_ITEM index, and Py_NewRef, without a call.
items_of = intrinsic(lambda _, value: (types.CPointer(OBJECT)(OBJECT), _items_of))
retain = intrinsic(lambda _, value: (OBJECT(OBJECT), _retain))
# PyUnicode_2BYTE_DATA, for a `blank_string` of that width.
characters_of = intrinsic(lambda _, value: (types.CPointer(types.uint16)(OBJECT), _characters_of))

# The object whose `id` is given. Something else must keep it alive.
object_at = intrinsic(
    lambda _, address: (
        OBJECT(types.int64),
        lambda context, builder, signature, args: builder.inttoptr(
            args[0], context.get_value_type(OBJECT)
        ),
    )
)

# True for the null that a failed allocation returns.
failed = intrinsic(
    lambda _, value: (
        types.boolean(OBJECT),
        lambda context, builder, signature, args: builder.icmp_unsigned(
            "==", args[0], args[0].type(None)
        ),
    )
)

# A kernel that runs without the GIL takes it with these two, for as long as it uses an object.
take_gil = types.ExternalFunction("PyGILState_Ensure", types.intc())
leave_gil = types.ExternalFunction("PyGILState_Release", types.void(types.intc))
call_with = types.ExternalFunction("PyObject_CallOneArg", OBJECT(OBJECT, OBJECT))
clear_error = types.ExternalFunction("PyErr_Clear", types.void())
