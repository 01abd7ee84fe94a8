"""`cut`: the words of `segment` as a bare list."""

from typing import Any, cast

from irseg.operations.segment import Segment
from irseg.runtime.jobs import Job
from irseg.runtime.resources import Resources
from irseg_protocol.operations import CUT
from irseg_protocol.options import CutOptions, SegmentOptions


class Cut(Job[CutOptions, list[str]]):
    operation, options_type = CUT, CutOptions

    def __init__(self, resources: Resources, options: CutOptions) -> None:
        super().__init__(resources, options)
        self._segment = Segment(resources, SegmentOptions(**options._asdict()))
        self.short = self._segment.short

    def run(self, text: Any, *_: Any) -> list[str]:
        words = self.short.cut(text) if self.short else None
        return cast("list[str]", self._segment.run(text)["words"] if words is None else words)
