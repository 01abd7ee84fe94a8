"""`highlight`: marks and snippets."""

from typing import Any

from irseg.highlight.highlighter import HIGHLIGHT_KERNELS, Highlighter, vocabulary_for
from irseg.highlight.patterns import Patterns
from irseg.query.planner import Planner
from irseg.runtime.jobs import Job, check, checked_batch
from irseg.runtime.resources import Resources
from irseg_protocol.operations import HIGHLIGHT, QUERY
from irseg_protocol.options import HighlightOptions
from irseg_protocol.results import Highlighting

_SHORT_QUERY = 64  # The patterns of a longer one can take megabytes.


class Highlight(Job[HighlightOptions, Highlighting]):
    operation, options_type = HIGHLIGHT, HighlightOptions
    kernels = HIGHLIGHT_KERNELS

    def __init__(self, resources: Resources, options: HighlightOptions) -> None:
        super().__init__(resources, options)
        self._vocabulary = vocabulary_for(resources, options)
        self._planner = Planner.of(resources, options)

    def highlighter(self, query: Any) -> Highlighter:
        """The query, prepared once for any number of texts."""
        check(QUERY, query)
        resources = self.resources
        remember = resources.remember if len(query) <= _SHORT_QUERY else resources.remember_long
        patterns = remember(_patterns, self._planner, self.options.fuzzy, query)
        return Highlighter(resources, self._vocabulary, patterns, self.options)

    def compute(self, text: str, *inputs: Any) -> Highlighting:
        return self.highlighter(*inputs).highlight(text)

    def run_batch(self, text: object, texts: object, *inputs: Any) -> list[Highlighting]:
        highlight = self.highlighter(*inputs).highlight
        return [highlight(self.decoded(each)) for each in checked_batch(text, texts)]


def _patterns(planner: Planner, fuzzy: bool, query: str) -> Patterns:
    return Patterns(planner.plan(query), fuzzy)
