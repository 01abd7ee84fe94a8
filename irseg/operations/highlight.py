"""`highlight`: marks and snippets."""

from typing import Any

from irseg.highlight.highlighter import HIGHLIGHT_KERNELS, Highlighter
from irseg.highlight.patterns import Planner
from irseg.query.planner import QueryReader
from irseg.runtime.jobs import Job, check, checked_batch
from irseg.runtime.resources import Resources
from irseg.terms.indexer import term_flags
from irseg_protocol.operations import HIGHLIGHT, QUERY
from irseg_protocol.options import HighlightOptions
from irseg_protocol.results import Highlighting

# A page of results marks one query in many texts, often by a call for each.
_KEPT_QUERIES, _LONGEST_KEPT = 1024, 64


class Highlight(Job[HighlightOptions, Highlighting]):
    operation, options_type = HIGHLIGHT, HighlightOptions
    kernels = HIGHLIGHT_KERNELS

    def __init__(self, resources: Resources, options: HighlightOptions) -> None:
        super().__init__(resources, options)
        self._cutter = resources.cutter(options.method, options.dictionary)
        flags = term_flags("full", options.phonetic)
        self._reader = QueryReader(resources, self._cutter, flags, options.prefix, options.syntax)
        self._reading = *self._reader[2:], options.fuzzy, options.method, options.dictionary

    def highlighter(self, query: Any) -> Highlighter:
        """The query, prepared once for any number of texts."""
        recent, key = self.resources.recent_plans, (self._reading, query)
        if type(query) is not str or (plan := recent.get(key)) is None:
            check(QUERY, query)
            plan = Planner(self._reader.read(query), self.options.fuzzy).plan()
            if len(recent) >= _KEPT_QUERIES:
                recent.clear()
            if len(query) <= _LONGEST_KEPT:
                recent[key] = plan
        return Highlighter(self.resources, self._cutter, plan, self.options)

    def compute(self, text: str, *inputs: Any) -> Highlighting:
        return self.highlighter(*inputs).highlight(text)

    def run_batch(self, text: object, texts: object, *inputs: Any) -> list[Highlighting]:
        highlight = self.highlighter(*inputs).highlight
        return [highlight(self.decoded(each)) for each in checked_batch(text, texts)]
