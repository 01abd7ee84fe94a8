"""`highlight` as pieces of work, from decoding its text to encoding its result."""

import struct
from typing import Any

import irseg
from irseg.text.decoding import Decoder, as_text
from irseg_daemon.payload import PIECE_BYTES, Text, pieces_of, size_of, whole
from irseg_daemon.workers import Pieces
from irseg_protocol import UNICODE_ERRORS, Encoder, Params

_STR32, _STR32_HEADER = 0xDB, struct.Struct(">BI")


class Marker:
    """Answers for any number of texts, on one thread at a time."""

    def __init__(self, engine: irseg.Engine, encoder: Encoder, options: Params) -> None:
        self._decoding = options.get("encoding"), options.get("errors", "strict")
        job: Any = engine.prepare("highlight", options)
        self._encoder, self._highlighter = encoder, job.highlighter(options["query"])

    def answer(self, text: Text) -> Pieces[list[bytes]]:
        """The parts of one msgpack map."""
        for outcome in self._highlighter.steps((yield from self._decoded(text))):
            if outcome is None:
                yield
        assert outcome
        encoder = self._encoder
        marked: list[bytes] = []
        spans: list[bytes] = []
        unpaired: list[int] = []
        size = count = 0
        for stretch, bounds in outcome.stretches:
            if marked:
                yield
            marked.append(stretch.encode("utf-8", UNICODE_ERRORS))
            bounds[:0] = unpaired
            # Unlike lists, tuples of numbers do not bring on a full garbage collection.
            pairs = list(zip(bounds[::2], bounds[1::2], strict=False))
            unpaired = bounds[2 * len(pairs) :]
            spans.append(encoder.value(pairs)[len(encoder.array_header(len(pairs))) :])
            size, count = size + len(marked[-1]), count + len(pairs)
        return [
            encoder.map_header(3),
            *(encoder.value("marked"), _STR32_HEADER.pack(_STR32, size), *marked),
            *(encoder.value("spans"), encoder.array_header(count), *spans),
            *(encoder.value("snippets"), encoder.value(outcome.snippets)),
        ]

    def _decoded(self, text: Text) -> Pieces[list[str]]:
        """The text in parts. Joining them would hold the GIL, and could widen every character."""
        if size_of(text) <= PIECE_BYTES:
            return [as_text(whole(text), *self._decoding)]
        decoder, parts = Decoder(*self._decoding), []
        for piece in pieces_of(text):
            parts.append(decoder.decode(piece))
            yield
        return [*parts, decoder.finish()]
