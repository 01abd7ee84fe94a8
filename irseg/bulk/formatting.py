"""Writing results as JSON, byte for byte as `json.dumps` does with `ensure_ascii` off.

Each kernel writes at `size` in an output that has the room, and returns the new size.
"""

from irseg.jit import I32, U8, inline, kernel
from irseg.text.document import Document

_QUOTE, _BACKSLASH, _COMMA, _SPACE, _ZERO = b'"\\, 0'
_HEX_DIGITS = b"0123456789abcdef"
_ESCAPED, _ESCAPES = b'"\\\b\f\n\r\t', b'"\\bfnrt'


@kernel
def write_literal(literal: bytes, output: U8, size: int) -> int:
    for at in range(len(literal)):
        output[size + at] = literal[at]
    return size + len(literal)


@kernel
def write_strings(
    encoded: U8, offsets: I32, spans: Document, count: int, output: U8, size: int
) -> int:
    """The items of an array. `offsets` say where each character starts in `encoded`."""
    for span in range(count):
        if span:
            size = _write_comma(output, size)
        output[size] = _QUOTE
        size += 1
        for at in range(offsets[spans.starts[span]], offsets[spans.ends[span]]):
            byte = encoded[at]
            if byte < _SPACE or byte == _QUOTE or byte == _BACKSLASH:
                size = _write_escape(byte, output, size)
            else:
                output[size] = byte
                size += 1
        output[size] = _QUOTE
        size += 1
    return size


@kernel
def write_numbers(numbers: I32, count: int, output: U8, size: int) -> int:
    """The items of an array. None is negative."""
    for index in range(count):
        if index:
            size = _write_comma(output, size)
        number, digits, limit = numbers[index], 1, 10
        while number >= limit:
            digits, limit = digits + 1, limit * 10
        for place in range(digits):
            output[size + digits - 1 - place] = _ZERO + number % 10
            number //= 10
        size += digits
    return size


@inline
def _write_comma(output: U8, size: int) -> int:
    output[size], output[size + 1] = _COMMA, _SPACE
    return size + 2


@kernel
def _write_escape(byte: int, output: U8, size: int) -> int:
    output[size] = _BACKSLASH
    for index in range(len(_ESCAPED)):
        if byte == _ESCAPED[index]:
            output[size + 1] = _ESCAPES[index]
            return size + 2
    size = write_literal(b"u00", output, size + 1)
    output[size], output[size + 1] = _HEX_DIGITS[byte >> 4], _HEX_DIGITS[byte & 15]
    return size + 2
