"""Things that are dear to make, and that one thread at a time can use."""

from collections import deque
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")


class Pool(Generic[Item]):
    """Popping and appending are atomic, so there is no lock to pay for, or for a fork to hold.

    Work that fails leaves its item in no known state, and does not give it back.
    """

    def __init__(self, make: Callable[[], Item], kept: int | None = None) -> None:
        self.idle: deque[Item] = deque(maxlen=kept)
        self.give_back = self.idle.append
        self._make = make

    def borrow(self) -> Item:
        try:
            return self.idle.pop()
        except IndexError:
            pass  # Made out here, so that its failure is not reported as one of this handler.
        return self._make()
