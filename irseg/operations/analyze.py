"""`analyze`: index terms."""

from typing import Any

from irseg.runtime.columns import Columns, Progress, Shape
from irseg.runtime.jobs import Job
from irseg.runtime.resources import Resources
from irseg.runtime.stream import NormalStream, Stream
from irseg.runtime.workspace import REUSED_CAPACITY
from irseg.terms.indexer import IS_NORMAL, REFLOW, UNFINISHED, index_text, term_flags
from irseg.terms.normal import normalize
from irseg.text.offsets import OFFSET_UNITS
from irseg_protocol.operations import ANALYZE
from irseg_protocol.options import AnalyzeOptions


class Analyze(Job[AnalyzeOptions, Columns]):
    operation, options_type = ANALYZE, AnalyzeOptions
    kernels = (index_text, normalize)

    def __init__(self, resources: Resources, options: AnalyzeOptions) -> None:
        super().__init__(resources, options)
        self.cutter = resources.cutter(options.method, options.dictionary)
        self._shape = Shape(True, OFFSET_UNITS[options.offset_unit], options.packed, options.html)
        self.flags = term_flags(options.granularity, options.phonetic) | REFLOW * bool(
            options.reflow
        )

    def compute(self, text: str, *_: Any) -> Columns:
        if len(text) > REUSED_CAPACITY and not self.options.html:
            return self.stream().run(text)
        return self._terms(text, self._shape, None)

    def stream(self) -> Stream[Columns]:
        normal = NormalStream(self.resources.model.language, self.options.reflow)
        return Stream(self._terms, self._shape, self.decoder(), normal)

    def _terms(self, text: str, shape: Shape, progress: Progress | None) -> Columns:
        borrowed = self.resources.workspaces.borrow()
        work, (dictionary, method) = borrowed.holding(text, shape.html), self.cutter
        if progress:
            flags = self.flags | IS_NORMAL | UNFINISHED * (not progress.final)
            indexer, count, progress.settled, progress.positions, progress.context = (
                work.find_terms(dictionary.words, method, flags, progress.context)
            )
        else:
            indexer, count, _, _, _ = work.find_terms(dictionary.words, method, self.flags)
        terms = indexer.terms
        result = {
            "terms": shape.strings(
                work, terms.text, int(terms.size[0]) if shape.packed else 0, count
            ),
            **shape.bounds(work, text, terms.starts, terms.ends, count),
            "positions": shape.numbers(work, terms.positions, count),
        }
        self.resources.workspaces.give_back(borrowed)
        return result
