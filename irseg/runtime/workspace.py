"""The memory of one call, and the steps of the pass that run in it."""

from functools import cached_property

from irseg.errors import InputError
from irseg.html.reader import TOO_LONG, Reader
from irseg.html.source import SourceMap
from irseg.jit import Array, Bundle, entry
from irseg.model.tables import Model
from irseg.segment.methods import Scratch
from irseg.segment.overrides import Overrides, UserWords
from irseg.segment.pipeline import segment_document
from irseg.segment.sizes import WINDOW
from irseg.segment.tagging import TaggedWords, segment_and_tag
from irseg.terms.indexer import Indexer, index_text
from irseg.terms.making import NO_CONTEXT
from irseg.terms.normal import NO_ROOM
from irseg.text.document import MAX_CHARACTERS, Document, read_plain
from irseg.text.objects import ReadyObjects, make_integers, make_strings
from irseg.userdata.dictionary import Dictionary

# Texts up to this long reuse their memory. A longer one gets its own, which is freed afterwards.
REUSED_CAPACITY = 16 * WINDOW


class Workspace(Bundle):
    model: Model
    scratch: Scratch
    overrides: Overrides
    ready: ReadyObjects
    document: Document

    def __init__(self, **members: Bundle) -> None:
        super().__init__(**members)
        self.capacity = self.document.capacity
        self.length = 0
        self.source: SourceMap | None = None  # for a text that was read as HTML

    @classmethod
    def create(cls, model: Model, ready: ReadyObjects | None = None) -> "Workspace":
        return cls(
            model=model,
            scratch=Scratch(),
            overrides=Overrides(),
            ready=ready or ReadyObjects(),
            document=Document(REUSED_CAPACITY),
        )

    def holding(self, text: str, html: bool = False) -> "Workspace":
        """Read a text into this workspace, or into a larger one that shares its scratch space."""
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"the text has over {MAX_CHARACTERS:,} characters. Stream it")
        if html:
            # Even a long page seldom has much text, and fresh memory costs more than reading does.
            if self._read_page(self._reader, text):
                return self
            work = self._with_room(len(text))
            work._read_page(self._reader, text)
            return work
        work = self if len(text) <= self.capacity else self._with_room(len(text))
        work.source = None
        work.length = entry(read_plain)(work.document.address, text)
        return work

    def _with_room(self, capacity: int) -> "Workspace":
        return Workspace(**{**self.members(), "document": Document(capacity)})

    def _read_page(self, reader: Reader, page: str) -> bool:
        """Return whether its visible text fits."""
        self.source = self._source_map
        self.length = reader.read_page(page, self.document, self.source)
        return self.length != TOO_LONG

    @cached_property
    def _reader(self) -> Reader:
        return Reader()

    @cached_property
    def _source_map(self) -> SourceMap:
        return SourceMap(self.capacity)

    def find_words(self, user: UserWords, method: int, final: bool) -> tuple[int, int]:
        """Fill the document's spans. Return their number and the characters that they settle."""
        found: tuple[int, int] = entry(segment_document)(
            self.model.address,
            user.address,
            self.scratch.address,
            self.overrides.address,
            self.document.address,
            self.length,
            method,
            final,
        )
        return found

    @cached_property
    def tagged(self) -> TaggedWords:
        return TaggedWords(self.capacity)

    def find_tagged_words(
        self, dictionary: Dictionary, method: int, final: bool
    ) -> tuple[int, int]:
        """As `find_words`, and fill `tagged`."""
        found: tuple[int, int] = entry(segment_and_tag)(
            *(self.model.address, dictionary.words.address, dictionary.tagged.address),
            *(self.scratch.address, self.overrides.address, self.document.address),
            *(self.length, method, final, self.tagged.address),
        )
        return found

    @cached_property
    def indexer(self) -> Indexer:
        return Indexer(self.model, self.scratch, self.overrides, self.capacity)

    def find_terms(
        self, user: UserWords, method: int, flags: int, context: int = NO_CONTEXT
    ) -> tuple[Indexer, int, int, int, int]:
        """Return what holds the terms, and then the results of `index_text`."""
        indexer = self.indexer
        while True:
            found: tuple[int, int, int, int] = entry(index_text)(
                indexer.address,
                user.address,
                method,
                self.document.address,
                self.length,
                flags,
                context,
            )
            if found[0] != NO_ROOM:
                return indexer, *found
            indexer = indexer.enlarged(self.length)

    def strings(self, spans: Document, count: int) -> list[str]:
        strings: list[str] = entry(make_strings)(spans.address, 0, count, self.ready.address)
        return strings

    def integers(self, numbers: Array, count: int) -> list[int]:
        integers: list[int] = entry(make_integers)(numbers, count, self.ready.address)
        return integers
