"""Text that arrives in parts."""

from collections.abc import Callable

import numpy as np

from irseg.errors import InputError
from irseg.results import Result, Shape
from irseg.segment.limits import WINDOW
from irseg.text.offsets import length_in

# Takes the text so far and whether it is all. Gives a result and the characters that it settles.
Step = Callable[[str, bool, Shape], tuple[Result, int]]


class Stream:
    """Holds back less than a window of text. Not safe to share between threads."""

    def __init__(self, step: Step, shape: Shape) -> None:
        self._step, self._shape = step, shape
        self._pending = ""
        self._origin = 0  # of the pending text, in the offset unit
        self._closed = False

    def write(self, text: str) -> Result:
        """The result for the part that is now certain, with offsets from the stream's start."""
        if not isinstance(text, str):
            raise InputError(f"text must be a string, not {type(text).__name__}")
        self._pending += text
        return self._advance(final=False)

    def close(self) -> Result:
        """The result for the rest."""
        return self._advance(final=True)

    def _advance(self, final: bool) -> Result:
        if self._closed:
            raise InputError("the stream is closed")
        self._closed = final
        ready = self._pending if final or len(self._pending) > WINDOW else ""
        result, settled = self._step(ready, final, self._shape)
        if self._shape.offsets:
            for field in "starts", "ends":
                result[field] = self._shape.column(
                    np.asarray(result[field], np.int64) + self._origin
                )
            self._origin += length_in(self._shape.unit, ready[:settled])
        self._pending = self._pending[settled:]
        return result
