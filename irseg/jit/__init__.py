"""How kernels are declared, compiled, cached and called."""

from irseg.jit.bits import choose, lowest_bit, unsigned
from irseg.jit.bundle import F32, I16, I32, I64, U8, U16, U32, U64, Bundle, Records
from irseg.jit.compiler import entry, inline, kernel

__all__ = [
    "F32",
    "I16",
    "I32",
    "I64",
    "U8",
    "U16",
    "U32",
    "U64",
    "Bundle",
    "Records",
    "choose",
    "entry",
    "inline",
    "kernel",
    "lowest_bit",
    "unsigned",
]
