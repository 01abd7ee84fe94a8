"""From a text to its terms in one call: normalise, segment, read aloud, and make the terms."""

from irseg.errors import InputError
from irseg.jit import I32, Bundle, as_int, kernel
from irseg.model.tables import Model
from irseg.segment.methods import Scratch
from irseg.segment.overrides import Overrides, UserWords
from irseg.segment.pipeline import segment_document
from irseg.terms.making import FOR_MARKS, FULL, PHONETIC, make_terms
from irseg.terms.normal import NO_ROOM, NormalText, locate, normalize
from irseg.terms.sounds import read_aloud
from irseg.terms.stems import Stems
from irseg.terms.term_list import Terms
from irseg.text.document import Document

# More flags, beside those of `make_terms`: join hard wraps; the text is normal already, and offsets
# are to index it; the text may go on; segment it even for marks.
REFLOW, IS_NORMAL, UNFINISHED, WITH_WORDS = 32, 64, 128, 256

# Real text has about 1.4 terms for each character. Sounds add one, and four characters of spelling.
_ROOM_PER_CHARACTER = 7


def term_flags(granularity: str, phonetic: bool) -> int:
    if phonetic and granularity != "full":
        raise InputError("phonetic needs the granularity full", parameter="phonetic")
    return FULL * (granularity == "full") | PHONETIC * bool(phonetic)


class Indexer(Bundle):
    """The memory for the terms of a text of about `capacity` characters."""

    model: Model
    scratch: Scratch
    overrides: Overrides
    normal: NormalText
    sounds: I32  # by normal character
    terms: Terms
    counts: I32  # of the last text's normal characters, and of its words

    def __init__(
        self,
        model: Model,
        scratch: Scratch,
        overrides: Overrides,
        capacity: int,
        stems: Stems | None = None,
    ) -> None:
        super().__init__(
            model=model,
            scratch=scratch,
            overrides=overrides,
            normal=NormalText(capacity),
            terms=Terms(_ROOM_PER_CHARACTER * capacity, stems or Stems()),
            **self.allocate(sounds=capacity + 4, counts=2),
        )

    def enlarged(self, length: int) -> "Indexer":
        """One to try next, after NO_ROOM for a text of this length."""
        capacity = max(2 * self.normal.capacity, length + length // 8)
        return Indexer(self.model, self.scratch, self.overrides, capacity, self.terms.stems)


@kernel
def index_text(
    indexer: Indexer,
    user: UserWords,
    method: int,
    source: Document,
    length: int,
    flags: int,
    context: int,
) -> tuple[int, int, int, int]:
    """Fill the terms. Return their number or NO_ROOM, the characters settled, and then the next
    position and context."""
    model, text, terms = indexer.model, source, indexer.terms
    if not flags & IS_NORMAL:
        text, chars = indexer.normal.text, source.chars[:length]
        length, _ = normalize(
            model.language, chars, as_int(0), length, flags & REFLOW != 0, indexer.normal
        )
    if not 0 <= length <= len(indexer.sounds):
        return NO_ROOM, 0, 0, 0
    words, settled = as_int(0), length
    if flags & (PHONETIC | WITH_WORDS) or not flags & FOR_MARKS:
        is_final = not flags & UNFINISHED
        words, settled = segment_document(
            model, user, indexer.scratch, indexer.overrides, text, length, method, is_final
        )
    if flags & PHONETIC:
        read_aloud(model, user, text, length, words, indexer.sounds)
    indexer.counts[0], indexer.counts[1] = length, words
    words *= not flags & FOR_MARKS
    count, position, context = make_terms(
        model, text, words, settled, length, flags, context, indexer.sounds, terms
    )
    if count != NO_ROOM and not flags & IS_NORMAL:
        locate(indexer.normal, length, terms.starts, terms.ends, count)
    return count, settled, position, context
