"""The wire's msgpack, as the core's `Codec`."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any, Self

from irseg.serving import Columns, ShortTexts, msgpack_array, word_results
from irseg_daemon.core.contracts import REQUEST_NUMBERS, Body, Decoded, Envelope, Field, Parts
from irseg_daemon.packing.payload import ARRAY32, HEADER, SMALL_BYTES, decode_large, find_id
from irseg_protocol import UNICODE_ERRORS, WORD_SEPARATOR, Encoder, decode_request

_BIN32, _STR32 = 0xC6, 0xDB


class MsgpackCodec(Encoder):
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

    def columns(self, columns: Columns, packed: bool) -> bytes:
        if not packed:
            return self.map({name: msgpack_array(column) for name, column in columns.items()})
        for name, column in columns.items():
            if type(column) is not bytes:
                columns[name] = column.astype(REQUEST_NUMBERS, copy=False).tobytes()
        return self.value(columns)

    def items(self, value: Any, numbers: str | None) -> tuple[int, bytes, bytes, int]:
        if type(value) is list:
            return ARRAY32, b"", self.value(value)[len(self.array_header(len(value))) :], len(value)
        if type(value) is str:
            return _STR32, b"", (data := value.encode("utf-8", UNICODE_ERRORS)), len(data)
        if numbers is None:
            data = msgpack_array(value)
            return ARRAY32, b"", data[HEADER.size :], HEADER.unpack_from(data)[1]
        if type(value) is bytes:
            return _BIN32, WORD_SEPARATOR.encode(), value, len(value)
        return _BIN32, b"", (data := value.astype(numbers).tobytes()), len(data)

    def record(self, fields: Mapping[str, Field]) -> Parts:
        pieces = [self.map_header(len(fields))]
        for name, (kind, parts, count) in fields.items():
            pieces += self.value(name), HEADER.pack(kind, count), *parts
        return pieces
