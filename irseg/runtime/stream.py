"""Text that arrives in parts."""

from collections.abc import Callable
from typing import Generic, TypeVar, cast

import numpy as np

from irseg.errors import InputError
from irseg.html.reader import PageStream
from irseg.runtime.columns import Columns, Progress, Shape
from irseg.segment.sizes import WINDOW
from irseg.text.decoding import Decoder
from irseg.text.offsets import CODE_POINT, length_in
from irseg_protocol.results import NUMBER_COLUMNS

# A step over the whole of a text has no `Progress`.
Step = Callable[[str, Shape, Progress | None], Columns]
Result = TypeVar("Result")


class Stream(Generic[Result]):
    """Holds back less than a window of text. Not safe to share between threads."""

    def __init__(self, step: Step, shape: Shape, decoder: Decoder) -> None:
        self._decoder = decoder
        self._page = PageStream(shape.unit) if shape.html else None
        self._step = step
        shape = shape._replace(arrays=True)
        # A page reaches the step as plain text, and its offsets are mapped back afterwards.
        self._shape = shape._replace(html=False, unit=CODE_POINT) if shape.html else shape
        self._progress = Progress()
        self._pending = ""
        self._offset = self._position = 0  # of the pending text

    def write(self, text: str | bytes) -> Result:
        """The result for the part that is now certain, with offsets from the stream's start."""
        return self._advance(self._decoder.decode(text), final=False)

    def close(self) -> Result:
        """The result for the rest."""
        return self._advance(self._decoder.finish(), final=True)

    def _advance(self, text: str, final: bool) -> Result:
        progress, shape, page = self._progress, self._shape, self._page
        if progress.final:
            raise InputError("the stream is closed")
        progress.final = final
        self._pending += page.read(text, final) if page else text
        ready = self._pending if final or len(self._pending) > WINDOW else ""
        result = self._step(ready, shape, progress)
        # A stream can outgrow 32 bits.
        columns = {name: result[name].astype(np.int64) for name in result.keys() & NUMBER_COLUMNS}
        if "positions" in columns:
            columns["positions"] += self._position
        if shape.offsets and page:
            columns["starts"], columns["ends"] = page.locate(columns["starts"], columns["ends"])
        elif shape.offsets:
            columns["starts"] += self._offset
            columns["ends"] += self._offset
            self._offset += length_in(shape.unit, ready[: progress.settled])
        for name, column in columns.items():
            result[name] = column if shape.packed else column.tolist()
        if page:
            page.drop(progress.settled)
        self._position += progress.positions
        self._pending = self._pending[progress.settled :]
        return cast(Result, result)
