"""A JSON body as a request of the wire, so that both transports have one set of checks."""

import json
import re
from typing import Any, NoReturn

import numpy as np

from irseg.serving import U8, entry, kernel
from irseg_daemon.packing.payload import ARRAY32, HEADER, too_many_fields
from irseg_protocol import UNICODE_ERRORS, Encoder, InvalidParamsError, ParseError
from irseg_protocol.limits import MAX_FIELD_BYTES

# A connection has one request at a time, so all can have the same id.
REQUEST_ID = 0

# No JSON string can hold this, as its quotes are not escaped.
_TEXT = re.compile(rb'[{,]\s*"(?:(text)"\s*:\s*(?=")|(texts)"\s*:\s*(?=\[))')
_QUOTE, _BACKSLASH, _COMMA, _CLOSE, _SPACE, _U = b'"\\,] u'
_STR32, _MAP32 = 0xDB, 0xDF
# Room in a frame for what comes before the text.
_HEAD_BYTES = 256

_ESCAPED = np.zeros(256, np.uint8)
_ESCAPED[list(b'"\\/bfnrt')] = list(b'"\\/\b\f\n\r\t')
_HEX = np.full(256, -1, np.int64)
_HEX[list(b"0123456789abcdefABCDEF")] = [*range(16), *range(10, 16)]


def _refuse_constant(name: str) -> NoReturn:
    raise ParseError(f"the body is not JSON, which has no {name}")


_decode = json.JSONDecoder(parse_constant=_refuse_constant).decode


def small_frame(encoder: Encoder, operation: str, body: bytes | bytearray) -> bytes:
    """For a body of at most `MAX_FIELD_BYTES`."""
    return encoder.request(REQUEST_ID, operation, _parameters(body))


def large_frame(operation: str, body: bytes | bytearray) -> bytes | memoryview:
    """A kernel copies the text without the GIL, and only the few other values become objects."""
    found = _TEXT.search(body, 0, MAX_FIELD_BYTES)
    if found is None:
        raise too_many_fields()
    name, start = (found[1] or found[2]).decode(), found.end()
    is_batch = name == "texts"
    # Only the pages that are written take memory.
    out = np.empty(2 * len(body) + 4 * MAX_FIELD_BYTES, np.uint8)
    source = np.frombuffer(body, np.uint8)
    is_whole, end, size, count = entry(copy_strings)(source, start, is_batch, out)
    if not is_whole:
        if is_batch and re.match(rb"[-\d\[{tfn]", body[end : end + 1]):
            raise InvalidParamsError(f"'texts[{count}]' must be a string")
        raise ParseError(f"the body is not JSON: '{name}' is cut short or malformed")
    if start + len(body) - end > MAX_FIELD_BYTES:
        raise too_many_fields()
    encoder = Encoder()
    params = _parameters(body[:start] + (b"[]" if is_batch else b'""') + body[end:])
    frame = encoder.request(REQUEST_ID, operation, params)
    if params.pop(name, None) not in ("", []):  # A key that comes twice has its later value.
        return frame
    head = encoder.request(REQUEST_ID, operation, {})[:-1] + HEADER.pack(_MAP32, len(params) + 1)
    head += encoder.value(name) + (HEADER.pack(ARRAY32, count) if is_batch else b"")
    tail = encoder.value(params)[len(encoder.map_header(len(params))) :]
    view = out.data[_HEAD_BYTES - len(head) : size + len(tail)]
    view[: len(head)], view[len(view) - len(tail) :] = head, tail
    return view


def _parameters(body: bytes | bytearray) -> Any:
    try:
        params = _decode(body.decode("utf-8", UNICODE_ERRORS).removeprefix("\ufeff") or "{}")
    except UnicodeDecodeError:
        raise ParseError("a string in the request is not UTF-8") from None
    except json.JSONDecodeError as error:
        raise ParseError(f"the body is not JSON: {error}") from None
    except (RecursionError, ValueError):
        raise ParseError("the body is nested too deeply, or has too long a number") from None
    if type(params) is dict and params.get("packed") is True:
        raise InvalidParamsError(
            "'packed' gives binary data, which JSON cannot carry; leave it out"
        )
    return params


@kernel
def _unit(body: U8, at: int) -> int:
    """The UTF-16 unit whose escape is at this place, or a negative number."""
    if at + 6 > len(body) or body[at] != _BACKSLASH or body[at + 1] != _U:
        return -1
    unit = 0
    for digit in range(at + 2, at + 6):
        unit = unit << 4 | _HEX[body[digit]]
    return unit


@kernel
def _put_utf8(out: U8, to: int, point: int) -> int:
    if point < 0x80:
        out[to] = point
        return to + 1
    more = 1 + (point >= 0x800) + (point >= 0x10000)
    out[to] = (0xFF80 >> more | point >> 6 * more) & 0xFF
    for index in range(1, more + 1):
        out[to + index] = 0x80 | (point >> 6 * (more - index)) & 0x3F
    return to + 1 + more


@kernel
def _copy_string(body: U8, at: int, out: U8, header: int) -> tuple[int, int]:
    """Copy the string that opens at `at`. Return the places after it, the first -1 if it is bad."""
    at, to = at + 1, header + 5
    while at < len(body) and body[at] >= _SPACE:
        if body[at] == _QUOTE:
            out[header] = _STR32
            for index in range(4):
                out[header + 4 - index] = ((to - header - 5) >> 8 * index) & 0xFF
            return at + 1, to
        if body[at] != _BACKSLASH:
            out[to] = body[at]
            at, to = at + 1, to + 1
        elif at + 1 < len(body) and _ESCAPED[body[at + 1]]:
            out[to] = _ESCAPED[body[at + 1]]
            at, to = at + 2, to + 1
        else:
            point, at = _unit(body, at), at + 6
            if point < 0:
                break
            if point >> 10 == 0xD800 >> 10 and _unit(body, at) >> 10 == 0xDC00 >> 10:
                point, at = 0x10000 + ((point & 0x3FF) << 10 | _unit(body, at) & 0x3FF), at + 6
            to = _put_utf8(out, to, point)
    return -1, to


@kernel
def _skip_space(body: U8, at: int) -> int:
    while at < len(body) and (
        body[at] == _SPACE or body[at] == 9 or body[at] == 10 or body[at] == 13
    ):
        at += 1
    return at


@kernel
def copy_strings(body: U8, at: int, is_array: bool, out: U8) -> tuple[bool, int, int, int]:
    """Copy a JSON string, or an array's, as msgpack.

    Return whether all was well, where the reading and the writing ended, and how many were copied.
    """
    to, count = _HEAD_BYTES, 0
    if is_array:
        at = _skip_space(body, at + 1)
        if at < len(body) and body[at] == _CLOSE:
            return True, at + 1, to, count
    while at < len(body) and body[at] == _QUOTE:
        at, to = _copy_string(body, at, out, to)
        count += 1
        if at < 0:
            return False, len(body), to, count
        if not is_array:
            return True, at, to, count
        at = _skip_space(body, at)
        if at < len(body) and body[at] == _CLOSE:
            return True, at + 1, to, count
        if at == len(body) or body[at] != _COMMA:
            return False, len(body), to, count
        at = _skip_space(body, at + 1)
    return False, at, to, count
