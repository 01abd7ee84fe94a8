"""The methods that use the engine, as msgpack results. No sockets, and no scheduling."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, count
from typing import Any

import irseg
from irseg.runtime.stream import Stream
from irseg.serving import SHORT_TEXT
from irseg_daemon.columns import (
    REQUEST_NUMBERS,
    ColumnJoiner,
    check_reply_size,
    encode_columns,
    integer_array,
    string_array,
)
from irseg_daemon.marking import Marker
from irseg_daemon.payload import PIECE_BYTES, Text, locate_strings, pieces_of, size_of, whole
from irseg_daemon.workers import Pieces
from irseg_protocol import (
    MAX_BATCH_TEXTS,
    MAX_REQUEST_BYTES,
    PARAMETERS,
    PROTOCOL_VERSION,
    UNICODE_ERRORS,
    WORD_SEPARATOR,
    Encoder,
    InvalidParamsError,
    Params,
)
from irseg_protocol.limits import MAX_MARK_BYTES, MAX_QUERY

# What a call costs besides its text, in bytes of text that take as long.
CALL_BYTES = 512
# Escaping can make six bytes of one, and snippets repeat the text.
_MARKED_GROWTH = 12
# Each stretch of a query of this many characters adds as much work again.
_SHORT_QUERY = 16


class Service:
    """One engine, with its kernels warm. A reload makes another."""

    def __init__(self, engine: irseg.Engine) -> None:
        engine.warm_up(string_array, integer_array, locate_strings)
        self.engine = engine
        self._tokenizers = {"segment": engine.segment, "analyze": engine.analyze}

    def describe(self) -> dict[str, Any]:
        return {
            "protocol": PROTOCOL_VERSION,
            "version": irseg.__version__,
            "methods": list(PARAMETERS),
            "segmenters": self.engine.methods,
            "limits": {
                "request_bytes": MAX_REQUEST_BYTES,
                "batch_texts": MAX_BATCH_TEXTS,
                "query_characters": MAX_QUERY,
                "mark_bytes": MAX_MARK_BYTES,
            },
            "fingerprints": self.engine.fingerprints,
        }

    def answer(self, encoder: Encoder, method: str, params: Params) -> bytes:
        """Answer in one go. The parameters are used up."""
        packed = params.pop("packed", False)
        text, is_bare = params.get("text", ""), len(params) == 1 + ("method" in params)
        if method == "segment" and is_bare and 0 < len(text) <= SHORT_TEXT:
            # For a few words, strings cost less than the arrays that would avoid them.
            words = self.engine.cut(text, params.get("method", "learned"))
            joined = WORD_SEPARATOR.join(words).encode("utf-8", UNICODE_ERRORS) if packed else words
            return encoder.value({"words": joined})
        tokenize: Any = self._tokenizers.get(method)
        if tokenize is None:
            call: Any = self.engine.expand if method == "expand" else self.engine.highlight
            return encoder.value(call(**params))
        params["packed"] = True
        result = tokenize(**params)
        if "texts" not in params:
            return encode_columns(encoder, result, packed)
        each = [encode_columns(encoder, columns, packed) for columns in result]
        return b"".join([encoder.array_header(len(each)), *each])

    def open_stream(self, method: str, params: Params) -> Stream:
        opener = self.engine.segment_stream if method == "segment" else self.engine.analyze_stream
        return opener(**{**params, "packed": True})

    def answer_in_pieces(
        self, encoder: Encoder, method: str, params: Params
    ) -> Pieces[list[bytes]]:
        """Answer a request with one text or none."""
        options = dict(params)
        if "text" not in options:
            return [self.answer(encoder, method, options)]
        text = options.pop("text")
        return (yield from self.answerer(encoder, method, options)(text))

    def answerer(
        self, encoder: Encoder, method: str, options: Params
    ) -> Callable[[Text], Pieces[list[bytes]]]:
        """What answers for each text that has these options. A query is prepared only once."""
        if method == "highlight":
            return Marker(self.engine, encoder, options).answer
        return partial(self._tokenize_in_pieces, encoder, method, options)

    def _tokenize_in_pieces(
        self, encoder: Encoder, method: str, options: Params, text: Text
    ) -> Pieces[list[bytes]]:
        if size_of(text) <= PIECE_BYTES:
            return [self.answer(encoder, method, {**options, "text": whole(text)})]
        stream = self.open_stream(method, options)
        joiner = ColumnJoiner(options.get("packed", False), REQUEST_NUMBERS)
        yield from write_in_pieces(stream, text, joiner)
        joiner.add(stream.close())
        return joiner.encoded(encoder)


class Batch:
    """The texts of one request, shared out among the threads that work on it."""

    def __init__(self, service: Service, method: str, params: Params) -> None:
        self._service, self._method, self._options = service, method, dict(params)
        self._texts: Sequence[Text] = self._options.pop("texts")
        self._results: list[tuple[bytes, ...]] = [()] * len(self._texts)
        self._indices = count()  # whose `next` is atomic
        self._size = self._excess = 0

    def work(self) -> Pieces[None]:
        encoder, done = Encoder(), 0
        # An empty batch has its options checked too.
        self._service.answer(encoder, self._method, {**self._options, "texts": []})
        answer = self._service.answerer(encoder, self._method, self._options)
        weight = 1 + len(self._options.get("query", "")) // _SHORT_QUERY
        while (index := next(self._indices)) < len(self._texts):
            text = self._texts[index]
            parts = yield from answer(text)
            size = sum(map(len, parts))
            # Joining a large result would hold it twice.
            self._results[index] = tuple(parts) if size > PIECE_BYTES else (b"".join(parts),)
            self._size += size
            check_reply_size(self._size)
            # The engine bounds one text's marks, but not their sum.
            self._excess += size - _MARKED_GROWTH * size_of(text)
            if self._method == "highlight" and self._excess > MAX_MARK_BYTES:
                raise InvalidParamsError(
                    f"the reply would be too large: its marks are over the limit of "
                    f"{MAX_MARK_BYTES >> 20} MiB; send less text, or shorten 'pre' and 'post'"
                )
            if (done := done + CALL_BYTES + weight * size_of(text)) > PIECE_BYTES:
                done = 0
                yield

    def encoded(self, encoder: Encoder) -> list[bytes]:
        return [encoder.array_header(len(self._results)), *chain.from_iterable(self._results)]


def write_in_pieces(stream: Stream, text: Text, joiner: ColumnJoiner) -> Iterator[None]:
    # An empty text still gives a result, with empty columns.
    for piece in pieces_of(text) if size_of(text) else [whole(text)]:
        joiner.add(stream.write(piece))
        yield
