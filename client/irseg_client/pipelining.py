"""Keeping a daemon busy with the next requests while earlier answers are written."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Request = TypeVar("Request")

# Requests go out in bursts, which wake the other side less often. Two bursts wait at once.
BURST = 32


def answered_in_order(
    texts: Iterable[str], send: Callable[[str], Request], answer: Callable[[Request], bytes]
) -> Iterator[bytes]:
    """Yield the answers of each burst as one block. A failure comes after the answers before it."""
    unsent = iter(texts)
    waiting: deque[Request] = deque()
    while True:
        failure: Exception | None = None
        try:
            waiting.extend(map(send, islice(unsent, 2 * BURST - len(waiting))))
        except Exception as error:
            failure = error
        if not (waiting or failure):
            return
        lines = []
        try:
            for _ in range(len(waiting) if failure else min(BURST, len(waiting))):
                lines.append(answer(waiting.popleft()))
        except Exception as error:
            failure = error
        yield b"".join(lines)
        if failure:
            raise failure
