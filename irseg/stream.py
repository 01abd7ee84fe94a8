"""Text that arrives in parts."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from irseg.errors import InputError
from irseg.results import Result, Shape
from irseg.search.terms import NO_CONTEXT
from irseg.segment.limits import WINDOW
from irseg.text.offsets import length_in


@dataclass(slots=True)
class Progress:
    """What one step over a stream's text hands to the next."""

    final: bool = False
    settled: int = 0  # characters that the step's result covers
    positions: int = 0  # that its terms took up
    context: int = NO_CONTEXT  # for the next term


# A step over the whole of a text has no `Progress`.
Step = Callable[[str, Shape, Progress | None], Result]


class Stream:
    """Holds back less than a window of text. Not safe to share between threads."""

    def __init__(self, step: Step, shape: Shape) -> None:
        self._step, self._shape = step, shape
        self._progress = Progress()
        self._pending = ""
        self._offset = self._position = 0  # of the pending text

    def write(self, text: str) -> Result:
        """The result for the part that is now certain, with offsets from the stream's start."""
        if not isinstance(text, str):
            raise InputError(f"text must be a string, not {type(text).__name__}")
        return self._advance(text, final=False)

    def close(self) -> Result:
        """The result for the rest."""
        return self._advance("", final=True)

    def _advance(self, text: str, final: bool) -> Result:
        progress, shape = self._progress, self._shape
        if progress.final:
            raise InputError("the stream is closed")
        progress.final = final
        self._pending += text
        ready = self._pending if final or len(self._pending) > WINDOW else ""
        result = self._step(ready, shape, progress)
        origins = {"starts": self._offset, "ends": self._offset, "positions": self._position}
        for field in result.keys() & origins.keys():
            # A stream can outgrow 32 bits.
            column = np.asarray(result[field], np.int64) + origins[field]
            result[field] = column if shape.packed else column.tolist()
        if shape.offsets:
            self._offset += length_in(shape.unit, ready[: progress.settled])
        self._position += progress.positions
        self._pending = self._pending[progress.settled :]
        return result
