"""Which processor a kernel was compiled for, and whether this one can run it."""

from typing import NamedTuple

from numba.core.registry import cpu_target


class Processor(NamedTuple):
    """The values of NUMBA_CPU_NAME and NUMBA_CPU_FEATURES that compile for it."""

    name: str
    features: str

    def settings(self) -> dict[str, str]:
        return {"NUMBA_CPU_NAME": self.name, "NUMBA_CPU_FEATURES": self.features}


def family() -> str:
    """The instruction set and the operating system."""
    return str(cpu_target.target_context.codegen().magic_tuple()[0])


def native() -> Processor:
    return Processor(*cpu_target.target_context.codegen().magic_tuple()[1:])


def baseline() -> Processor:
    """What portable kernels are compiled for. Its features are all that its name implies.

    The next level of x86-64, which has AVX2, cuts no faster.
    """
    if family().startswith("x86_64"):
        return Processor("x86-64-v2", "+cx16,+popcnt,+sahf,+sse3,+sse4.1,+sse4.2,+ssse3")
    return Processor("generic", "")


def runnable() -> list[Processor]:
    """Those whose kernels can run here, best first."""
    own, portable = native(), baseline()
    lacking = set(portable.features.split(",")) - {"", *own.features.split(",")}
    return [own] if lacking else [own, portable]
