"""Text that arrives in parts."""

from collections.abc import Callable
from typing import Generic, TypeVar, cast

import numpy as np

from irseg.errors import InputError
from irseg.html.reader import PageStream
from irseg.jit import Array
from irseg.model.language import Language
from irseg.runtime.columns import Columns, Progress, Shape, joined
from irseg.segment.sizes import WINDOW
from irseg.terms.normal import LOOK_AHEAD, LOOK_BEHIND, normalized
from irseg.text.decoding import Decoder
from irseg.text.offsets import CODE_POINT, length_in, offsets_in

# A step over the whole of a text has no `Progress`.
Step = Callable[[str, Shape, Progress | None], Columns]
Result = TypeVar("Result")

# A long text is taken this much at a time, which stays in cache and in a workspace's own memory.
_PIECE = 8 * WINDOW


class NormalStream:
    """Normalises a text that arrives in parts, and keeps the way back to its source."""

    def __init__(self, language: Language, reflow: bool) -> None:
        self._language, self._reflow = language, reflow
        self._held, self._ranges, self._read = "", np.empty((2, 0), np.int64), 0

    def read(self, text: str, ranges: Array, final: bool) -> tuple[str, Array]:
        text, ranges = self._held + text, np.concatenate([self._ranges, ranges], axis=1)
        stop = len(text) if final else max(self._read, len(text) - LOOK_AHEAD)
        normal, spans, end = normalized(self._language, text, self._read, stop, self._reflow)
        kept = max(0, end - LOOK_BEHIND)
        self._held, self._ranges, self._read = text[kept:], ranges[:, kept:].copy(), end - kept
        return normal, np.stack([ranges[0].take(spans[0]), ranges[1].take(spans[1] - 1)])


class Stream(Generic[Result]):
    """Holds back less than a window of text. Not safe to share between threads."""

    def __init__(
        self, step: Step, shape: Shape, decoder: Decoder, normal: NormalStream | None = None
    ) -> None:
        self._step, self._decoder, self._normal, self._unit = step, decoder, normal, shape.unit
        self._page = PageStream(shape.unit) if shape.html else None
        self._shape = shape._replace(arrays=True, html=False)
        self._progress, self._pending = Progress(), ""
        # Where the step is not given the source itself, each pending character's range in that.
        self._ranges = np.empty((2, 0), np.int64) if self._page or normal else None
        if self._ranges is not None:
            self._shape = self._shape._replace(unit=CODE_POINT)
        self._offset = self._position = 0  # A stream can outgrow 32 bits.

    def write(self, text: str | bytes) -> Result:
        """The result for the part that is now certain, with offsets from the stream's start."""
        return self._result(self._decoder.decode(text), False, np.int64)

    def close(self) -> Result:
        """The result for the rest."""
        return self._result(self._decoder.finish(), True, np.int64)

    def run(self, text: str) -> Result:
        """The result for a whole text, as one call gives it."""
        return self._result(text, True, np.int32)

    def _result(self, text: str, final: bool, numbers: type) -> Result:
        if self._progress.final:
            raise InputError("the stream is closed")
        pieces = (
            self._advance(text[at : at + _PIECE], final and at + _PIECE >= len(text))
            for at in range(0, len(text) or 1, _PIECE)
        )
        return cast(Result, joined(pieces, self._shape.packed, numbers))

    def _advance(self, text: str, final: bool) -> Columns:
        progress, shape = self._progress, self._shape
        progress.final = final
        self._pending += self._read(text, final)
        ready = self._pending if final or len(self._pending) > WINDOW else ""
        result = self._step(ready, shape, progress)
        if "positions" in result:
            result["positions"] = result["positions"] + np.int64(self._position)
        if self._ranges is not None:
            if shape.offsets:
                result["starts"] = self._ranges[0].take(result["starts"])
                result["ends"] = self._ranges[1].take(result["ends"] - 1)
            self._ranges = self._ranges[:, progress.settled :].copy()
        elif shape.offsets:
            for name in "starts", "ends":
                result[name] = result[name] + np.int64(self._offset)
            self._offset += length_in(self._unit, ready[: progress.settled])
        self._position += progress.positions
        self._pending = self._pending[progress.settled :]
        return result

    def _read(self, text: str, final: bool) -> str:
        """What the step is to be given of a part of the source."""
        if self._ranges is None:
            return text
        if self._page:
            text, ranges = self._page.read(text, final)
        else:
            bounds = offsets_in(self._unit, text, np.arange(len(text) + 1)) + np.int64(self._offset)
            ranges, self._offset = np.stack([bounds[:-1], bounds[1:]]), int(bounds[-1])
        if self._normal:
            text, ranges = self._normal.read(text, ranges, final)
        self._ranges = np.concatenate([self._ranges, ranges], axis=1)
        return text
