"""Another process's resident memory over time."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

import psutil


@contextmanager
def sampled_megabytes(pid: int, every_seconds: float) -> Iterator[list[float]]:
    """Yield a list that starts with the present figure, and grows until the block ends."""
    process = psutil.Process(pid)
    samples = [process.memory_info().rss / 1e6]
    done = Event()

    def sample() -> None:
        while not done.wait(every_seconds):
            samples.append(process.memory_info().rss / 1e6)

    thread = Thread(target=sample)
    thread.start()
    try:
        yield samples
    finally:
        done.set()
        thread.join()
