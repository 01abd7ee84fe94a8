"""`cut`: the words of `segment` as a bare list, by the shortest way."""

from typing import Any, cast

from irseg.jit import entry, kernel
from irseg.operations.segment import Segment
from irseg.runtime.jobs import Job
from irseg.runtime.resources import Resources
from irseg.runtime.workspace import Workspace
from irseg.segment.overrides import UserWords
from irseg.segment.pipeline import segment_document
from irseg.text.document import read_plain
from irseg.text.objects import make_strings
from irseg_protocol.operations import CUT
from irseg_protocol.options import CutOptions, SegmentOptions

# Up to this length a text takes about a microsecond, so it is not worth handing over the GIL.
SHORT_TEXT = 64


@kernel
def cut_short(work: Workspace, user: UserWords, text: str, method: int) -> object:
    """Read, segment and make strings in one call, since calls are most of a short text's time."""
    length = read_plain(work.document, text)
    count, _ = segment_document(
        work.model, user, work.scratch, work.overrides, work.document, length, method, True
    )
    return make_strings(work.document, count, work.ready)


class Cut(Job[CutOptions, list[str]]):
    operation, options_type = CUT, CutOptions
    kernels = (cut_short,)

    def __init__(self, resources: Resources, options: CutOptions) -> None:
        super().__init__(resources, options)
        self._segment = Segment(resources, SegmentOptions(**options._asdict()))
        self._workspaces, self._cut_short = resources.workspaces, entry(cut_short)
        dictionary, self._method = self._segment.cutter
        self._user = dictionary.words.address
        self._short = -1 if options.html or self._segment.drops else SHORT_TEXT

    def run(self, text: Any, *_: Any) -> list[str]:
        if type(text) is not str or len(text) > self._short:
            return cast("list[str]", self._segment.run(text)["words"])
        work = self._workspaces.borrow()
        words: list[str] = self._cut_short(work.address, self._user, text, self._method)
        self._workspaces.give_back(work)
        return words
