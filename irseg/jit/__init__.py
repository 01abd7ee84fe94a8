"""How kernels are declared, compiled, cached and called."""

from irseg.jit.arrays import F32, I16, I32, I64, U8, U16, U32, Array
from irseg.jit.bits import as_int, choose, lowest_bit
from irseg.jit.bundle import Bundle
from irseg.jit.compiler import entry, inline, kernel, load_entries

__all__ = [
    "F32",
    "I16",
    "I32",
    "I64",
    "U8",
    "U16",
    "U32",
    "Array",
    "Bundle",
    "as_int",
    "choose",
    "entry",
    "inline",
    "kernel",
    "load_entries",
    "lowest_bit",
]
