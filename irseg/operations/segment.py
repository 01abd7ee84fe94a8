"""`segment`: words, and their offsets."""

from typing import Any

from irseg.html.tokenizer import read_piece
from irseg.jit import entry
from irseg.runtime.columns import Columns, Progress, Shape
from irseg.runtime.jobs import Job, checked_batch
from irseg.runtime.resources import Resources
from irseg.runtime.short_texts import ShortTexts, cut_short, segment_many
from irseg.runtime.stream import Stream
from irseg.segment.dropping import drop_words
from irseg.segment.methods import stays_within_sentences
from irseg.segment.pipeline import segment_document
from irseg.segment.tagging import segment_and_tag
from irseg.text.document import read_plain
from irseg.text.objects import make_integers, make_strings, pick_items
from irseg.text.offsets import OFFSET_UNITS, offset_table
from irseg.text.utf8 import join_utf8
from irseg.text.word_table import WordTable, fill_table
from irseg_protocol.operations import SEGMENT
from irseg_protocol.options import SegmentOptions

_PLAIN_WORDS = Shape(offsets=False, unit=0, packed=False)


class Segment(Job[SegmentOptions, Columns]):
    operation, options_type = SEGMENT, SegmentOptions
    kernels = (
        *(segment_document, make_strings, make_integers, read_plain),
        *(offset_table, join_utf8, read_piece),
        *(segment_and_tag, pick_items, drop_words, fill_table),
        *(cut_short, segment_many),
    )

    def __init__(self, resources: Resources, options: SegmentOptions) -> None:
        super().__init__(resources, options)
        self.cutter = resources.cutter(options.method, options.dictionary)
        self._shape = Shape(
            offsets=options.offsets or not options.words,
            unit=OFFSET_UNITS[options.offset_unit],
            packed=options.packed,
            html=options.html,
            words=options.words,
        )
        if options.tags:
            resources.check_tagger("tags")
            self._tags = list(self.cutter.dictionary.tags)
        self.drops = bool(options.stop_words) or not options.punctuation
        stop_words = dict.fromkeys(options.stop_words or (), 0)
        self._stop_words = WordTable.of(resources.model.alphabet, stop_words)
        self.short = None
        if self._shape == _PLAIN_WORDS._replace(unit=self._shape.unit) and not (
            self.drops or options.tags
        ):
            dictionary, method = self.cutter
            self.short = ShortTexts(resources.memory.under_gil, dictionary.words, method)

    def run(self, text: Any, *_: Any) -> Columns:
        if self.short and (words := self.short.cut(text)) is not None:
            return {"words": words}
        return self.compute(self.decoded(text))

    def run_batch(self, text: object, texts: object, *_: Any) -> list[Columns]:
        if self.short and stays_within_sentences(self.cutter.method):
            return self.short.segment_all(list(checked_batch(text, texts)), self.run)
        return super().run_batch(text, texts)

    def compute(self, text: str, *_: Any) -> Columns:
        return self._words(text, self._shape, None)

    def stream(self) -> Stream[Any]:
        return Stream(self._words, self._shape, self.decoder())

    def _words(self, text: str, shape: Shape, progress: Progress | None) -> Columns:
        borrowed = self.resources.workspaces.borrow()
        work = borrowed.holding(text, shape.html)
        final, document, tags = not progress or progress.final, work.document, None
        if self.options.tags:
            count, settled = work.find_tagged_words(*self.cutter, final)
            tags = work.tagged.tags
        else:
            count, settled = self.cutter.find_words(work, final)
        if self.drops:
            count = entry(drop_words)(
                *(
                    work.model.alphabet.address,
                    self._stop_words.address,
                    bool(self.options.punctuation),
                ),
                *(document.address, count, document.starts[:0] if tags is None else tags),
            )
        result = {"words": shape.strings(work, document, work.length, count)} if shape.words else {}
        if shape.offsets:
            result |= shape.bounds(work, text, document.starts, document.ends, count)
        if tags is not None:
            names = entry(pick_items)(self._tags, tags, count)
            result["tags"] = "\n".join(names).encode() if shape.packed else names
        self.resources.workspaces.give_back(borrowed)
        if progress:
            progress.settled = settled
        return result
