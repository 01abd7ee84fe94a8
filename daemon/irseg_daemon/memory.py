"""Giving freed memory back to the system. glibc keeps it unless asked; other C libraries do not."""

import asyncio
import ctypes
import gc

from irseg_daemon.core.capacity import MIB
from irseg_daemon.core.stats import Stats

# The daemon is idle if nothing is pending and its requests took under a hundredth of this period.
IDLE_SECONDS = 1.0
_IDLE_WORK_SECONDS = IDLE_SECONDS / 100
# A collection stops the event loop, so a monitor's pings must not bring one about each period.
_COLLECTED_WORK_SECONDS = 0.25

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def bound_allocator() -> None:
    """Left alone, glibc raises these until each thread keeps 64 MiB that no trim can reach.

    They are above what a piece of a request needs, so that memory is still reused.
    """
    _call_glibc("mallopt", _M_MMAP_THRESHOLD, 4 * MIB)
    _call_glibc("mallopt", _M_TRIM_THRESHOLD, 8 * MIB)


async def release_memory(collect: bool = True) -> None:
    if collect:
        gc.collect()
    await asyncio.to_thread(_call_glibc, "malloc_trim", 0)


async def release_when_idle(stats: Stats) -> None:
    """Trim in every idle period, since ZeroMQ also frees memory, unseen, when a peer leaves."""
    worked = collected = 0.0
    while True:
        await asyncio.sleep(IDLE_SECONDS)
        before, worked = worked, sum(each.seconds for each in stats.operations.values())
        if worked - before < _IDLE_WORK_SECONDS and not stats.gauges["pending_requests"]:
            if collect := worked - collected > _COLLECTED_WORK_SECONDS:
                collected = worked
            await release_memory(collect)


def _call_glibc(name: str, *arguments: int) -> None:
    if function := getattr(ctypes.CDLL(None), name, None):
        function(*arguments)
