"""`highlight`: marks and snippets."""

from typing import Any

from irseg.highlight.highlighter import HIGHLIGHT_KERNELS, Highlighter
from irseg.runtime.jobs import Job, check, checked_batch
from irseg.runtime.resources import Resources
from irseg_protocol.operations import HIGHLIGHT, QUERY
from irseg_protocol.options import HighlightOptions
from irseg_protocol.results import Highlighting


class Highlight(Job[HighlightOptions, Highlighting]):
    operation, options_type = HIGHLIGHT, HighlightOptions
    kernels = HIGHLIGHT_KERNELS

    def __init__(self, resources: Resources, options: HighlightOptions) -> None:
        super().__init__(resources, options)
        self._cutter = resources.cutter(options.method, options.dictionary)

    def highlighter(self, query: Any) -> Highlighter:
        """The query, prepared once for any number of texts."""
        check(QUERY, query)
        return Highlighter(self.resources, self._cutter, query, self.options)

    def compute(self, text: str, *inputs: Any) -> Highlighting:
        return self.highlighter(*inputs).highlight(text)

    def run_batch(self, text: object, texts: object, *inputs: Any) -> list[Highlighting]:
        highlight = self.highlighter(*inputs).highlight
        return [highlight(self.decoded(each)) for each in checked_batch(text, texts)]
