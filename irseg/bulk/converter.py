"""What is to be made of each text, and making it for a block of them on any thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from irseg.bulk.kernel import NOT_UTF8, OUTPUT_FULL, SETTINGS, TERMS_FULL, Bench, convert_block
from irseg.engine import Engine
from irseg.jit import entry
from irseg.jit.bits import BLOCK
from irseg.runtime.columns import Columns
from irseg.runtime.stream import Stream
from irseg.search.terms import Terms
from irseg.segment.methods import Scratch
from irseg.segment.overrides import Overrides
from irseg.text.document import Document
from irseg.text.offsets import OFFSET_UNITS
from irseg.text.utf8 import NEWLINE

# Ends a text that may hold newlines. UTF-8 never has this byte.
END_OF_TEXT = b"\xff"

# In characters, and enough for usual blocks. The system lends pages only once they are written.
_LEAST_CAPACITY = 1 << 20
# Words with spaces between them take about 1.2 times their text. Other output comes in parts.
_OUTPUT_PER_BYTE = 2


@dataclass(frozen=True)
class Task:
    method: str
    offset_unit: str
    html: bool
    as_json: bool
    offsets: bool
    granularity: str | None = None  # of the terms, or None for words

    @property
    def fields(self) -> tuple[str, ...]:
        if self.granularity:
            return ("terms", "starts", "ends", "positions") if self.offsets else ("terms",)
        return ("words", "starts", "ends") if self.offsets else ("words",)

    def call(self, engine: Engine, text: str) -> Columns:
        if self.granularity:
            return engine.analyze(text, **self._parameters())
        return engine.segment(text, **self._parameters())

    def stream(self, engine: Engine) -> Stream:
        open_stream = engine.analyze_stream if self.granularity else engine.segment_stream
        return open_stream(packed=True, **self._parameters())

    def _parameters(self) -> dict[str, Any]:
        own = {"granularity": self.granularity} if self.granularity else {"offsets": self.offsets}
        return {"method": self.method, "offset_unit": self.offset_unit, "html": self.html, **own}


class Fault(NamedTuple):
    line: int  # in its block, from 0
    cause: str | None = None  # None if the line is not UTF-8


class Converted(NamedTuple):
    output: list[bytes | memoryview]
    lines: int  # of input that the output stands for
    faults: Sequence[Fault] = ()  # Unless bad lines are skipped, the output ends at the first.


class Converter:
    """Carries out a task on plain text. Any number of threads may share it."""

    def __init__(self, engine: Engine, task: Task) -> None:
        cutter = engine.prepare("segment", {"method": task.method}).resources.cutter(
            task.method, None
        )
        self._model, self._user = engine.model, cutter.dictionary.words
        flags = bool(task.granularity), task.granularity == "full", task.as_json, task.offsets
        unit = OFFSET_UNITS[task.offset_unit]
        self._settings = np.array([(cutter.method, unit, *flags)], SETTINGS)
        self._convert_block = entry(convert_block)
        self._idle: list[Bench] = []

    def convert(self, block: bytes, terminator: int = NEWLINE) -> Converted:
        """One output line for each text in `block`, up to the first that is not UTF-8."""
        bench, data = self._borrow(len(block)), np.frombuffer(block, np.uint8)
        parts: list[bytes | memoryview] = []
        room, start, lines, status = _OUTPUT_PER_BYTE * len(block), 0, 0, None
        while start < len(block) and status != NOT_UTF8:
            output = np.empty(room, np.uint8)
            status, start, texts, size = self._convert_block(
                bench.address, data, start, terminator, output
            )
            if texts:
                parts.append(output[:size].data)
                lines += texts
            if status == OUTPUT_FULL:
                room *= 2
            elif status == TERMS_FULL:
                bench = self._new_bench(2 * bench.document.capacity)
        self._idle.append(bench)
        return Converted(parts, lines, [Fault(lines)] if status == NOT_UTF8 else ())

    def _borrow(self, capacity: int) -> Bench:
        """Popping and appending are atomic, so threads need no lock."""
        try:
            bench = self._idle.pop()
        except IndexError:
            bench = self._new_bench(_LEAST_CAPACITY)
        return bench if capacity <= bench.document.capacity else self._new_bench(2 * capacity)

    def _new_bench(self, capacity: int) -> Bench:
        return Bench(
            settings=self._settings,
            model=self._model,
            user=self._user,
            scratch=Scratch(),
            overrides=Overrides(),
            document=Document(capacity),
            terms=Terms(capacity),
            **Bench.allocate(encoded=4 * capacity + BLOCK, offsets=capacity + 1),
        )
