"""The wire's msgpack, as the core's `Codec`."""

from collections.abc import Sequence
from itertools import chain
from typing import Self

from irseg.serving import Highlighted, ShortTexts, Steps
from irseg_daemon.core.contracts import Body, Decoded, Envelope, Parts
from irseg_daemon.packing.columns import HEADER, ColumnJoiner, encode_columns, word_results
from irseg_daemon.packing.payload import SMALL_BYTES, decode_large, find_id
from irseg_protocol import UNICODE_ERRORS, Encoder, decode_request

_STR32 = 0xDB


class MsgpackCodec(Encoder):
    columns = encode_columns
    find_id = staticmethod(find_id)

    def fresh(self) -> Self:
        return type(self)()

    @staticmethod
    def decode(envelope: Envelope, body: Body) -> Decoded:
        if len(body) > SMALL_BYTES:
            return decode_large(memoryview(body))
        request_id, operation, params = decode_request(body if type(body) is bytes else bytes(body))
        return request_id, operation, params, None

    def array(self, items: Sequence[Sequence[bytes]]) -> Parts:
        return [self.array_header(len(items)), *chain.from_iterable(items)]

    def words(self, short: ShortTexts, texts: list[str], packed: bool) -> list[bytes]:
        return short.write_all(word_results, texts, packed)

    def joiner(self, packed: bool, is_stream: bool) -> ColumnJoiner:
        return ColumnJoiner(self, packed, is_stream)

    def highlighting(self, outcome: Highlighted) -> Steps[Parts]:
        marked: Parts = []
        spans: Parts = []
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
            spans.append(self.value(pairs)[len(self.array_header(len(pairs))) :])
            size, count = size + len(marked[-1]), count + len(pairs)
        return [
            self.map_header(3),
            *(self.value("marked"), HEADER.pack(_STR32, size), *marked),
            *(self.value("spans"), self.array_header(count), *spans),
            *(self.value("snippets"), self.value(outcome.snippets)),
        ]
