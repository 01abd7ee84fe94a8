"""`analyze`: index terms."""

from typing import Any

from irseg.runtime.columns import Columns, Progress, Shape
from irseg.runtime.jobs import Job
from irseg.runtime.resources import Resources
from irseg.runtime.stream import Stream
from irseg.search.terms import make_terms
from irseg.text.offsets import OFFSET_UNITS
from irseg_protocol.operations import ANALYZE
from irseg_protocol.options import AnalyzeOptions


class Analyze(Job[AnalyzeOptions, Columns]):
    operation, options_type = ANALYZE, AnalyzeOptions
    kernels = (make_terms,)

    def __init__(self, resources: Resources, options: AnalyzeOptions) -> None:
        super().__init__(resources, options)
        self.cutter = resources.cutter(options.method, options.dictionary)
        self._shape = Shape(True, OFFSET_UNITS[options.offset_unit], options.packed, options.html)

    def compute(self, text: str, *_: Any) -> Columns:
        return self._terms(text, self._shape, None)

    def stream(self) -> Stream[Any]:
        return Stream(self._terms, self._shape, self.decoder())

    def _terms(self, text: str, shape: Shape, progress: Progress | None) -> Columns:
        progress = progress or Progress(final=True)
        borrowed = self.resources.workspaces.borrow()
        work = borrowed.holding(text, shape.html)
        words, progress.settled = self.cutter.find_words(work, progress.final)
        terms, count, size, progress.positions, progress.context = work.find_terms(
            words, progress.settled, self.options.granularity == "full", progress.context
        )
        result = {
            "terms": shape.strings(work, terms.text, size, count),
            **shape.bounds(work, text, terms.starts, terms.ends, count),
            "positions": shape.numbers(work, terms.positions, count),
        }
        self.resources.workspaces.give_back(borrowed)
        return result
