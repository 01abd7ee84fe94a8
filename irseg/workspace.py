"""The memory of one call, and the kernels that run over all of it."""

from irseg.jit import Bundle, kernel
from irseg.model.tables import Model
from irseg.segment.limits import WINDOW
from irseg.segment.methods import Scratch
from irseg.segment.overrides import Overrides, UserWords
from irseg.segment.pipeline import segment_document
from irseg.text.document import Document, read_plain
from irseg.text.strings import RecentWords, make_strings

# Texts up to this long reuse their memory. A longer one gets its own, which is freed afterwards.
REUSED_CAPACITY = 16 * WINDOW
# Up to this length a text takes about a microsecond, so it is not worth handing over the GIL.
SHORT_TEXT = 64


class Workspace(Bundle):
    model: Model
    scratch: Scratch
    overrides: Overrides
    recent: RecentWords
    document: Document

    @classmethod
    def create(cls, model: Model) -> "Workspace":
        document = Document(REUSED_CAPACITY)
        return cls(
            model=model,
            scratch=Scratch(),
            overrides=Overrides(),
            recent=RecentWords(),
            document=document,
        )

    def enlarged(self, capacity: int) -> "Workspace":
        return Workspace(**{**self.members(), "document": Document(capacity)})


@kernel
def cut_short(work: Workspace, user: UserWords, text: str, method: int) -> object:
    """Read, segment and make strings in one call, since calls are most of a short text's time."""
    length = read_plain(work.document, text)
    count, _ = segment_document(
        work.model, user, work.scratch, work.overrides, work.document, length, method, True
    )
    return make_strings(work.document, count, work.recent)
