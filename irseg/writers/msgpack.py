"""Columns as msgpack."""

from typing import Any

import numpy as np

from irseg.jit import I32, I64, U8, as_int, entry, inline, kernel
from irseg.jit.bits import BLOCK, copy_block
from irseg.jit.cpython import failed, new_bytes, new_list, release, set_item
from irseg.runtime.short_texts import segment_lines
from irseg.runtime.workspace import Workspace
from irseg.segment.overrides import UserWords
from irseg.text.utf8 import NEWLINE, encode_utf8

_FIXSTR, _STR16, _UINT16, _UINT32, _UINT64 = 0xA0, 0xDA, 0xCD, 0xCE, 0xCF
_BIN32, _ARRAY32 = 0xC6, 0xDD
_FIXINT_END = 128
_HEADER_BYTES = 5
_WORDS_MAP = np.frombuffer(b"\x81\xa5words", np.uint8)  # A map of one pair, and its key.


@inline
def _put(out: U8, at: int, tag: int, number: int, width: int) -> int:
    """Write a tag and a big-endian number of `width` bytes. Return the position after them."""
    out[at] = tag
    for byte in range(width):
        out[at + width - byte] = (number >> (8 * byte)) & 0xFF
    return at + 1 + width


@inline
def _copy(out: U8, at: int, source: U8, start: int, length: int) -> int:
    """Return the position after the copy. Both arrays need a block to spare."""
    copy_block(out, at, source, start)
    if length > BLOCK:
        for copied in range(BLOCK, length, BLOCK):
            copy_block(out, at + copied, source, start + copied)
    return at + length


@inline
def _put_string(out: U8, at: int, source: U8, start: int, length: int) -> int:
    if length <= BLOCK:
        out[np.uint64(at)] = _FIXSTR | length
        return _copy(out, at + 1, source, start, length)
    at = _put(out, at, _STR16, length, 2)  # A token has at most 8,192 bytes.
    return _copy(out, at, source, start, length)


@kernel
def word_results(
    work: Workspace,
    user: UserWords,
    method: int,
    ends: I32,
    texts: object,
    first: int,
    packed: bool,
) -> object:
    """For `ShortTexts.write_all`: cut texts, and list each one's encoded `{"words": ...}`."""
    taken, length, count = segment_lines(work, user, method, ends, texts, first)
    starts, stops = work.document.starts, work.document.ends
    encoded, offsets = np.empty(4 * length + BLOCK, np.uint8), np.empty(length + 1, np.int32)
    encode_utf8(work.document.chars[:length], encoded, offsets)
    head = len(_WORDS_MAP) + _HEADER_BYTES
    # A character can be in two bigrams.
    out = np.empty(head + 2 * offsets[length] + 3 * count + BLOCK, np.uint8)
    for index in range(len(_WORDS_MAP)):
        out[index] = _WORDS_MAP[index]
    results, word = new_list(taken), as_int(0)
    if failed(results):
        return results
    for text in range(taken):
        at, first_word = head, word
        while word < count and starts[np.uint64(word)] < ends[text]:
            start = as_int(offsets[np.uint32(starts[np.uint64(word)])])
            size = offsets[np.uint32(stops[np.uint64(word)])] - start
            if packed:
                at = _put(out, _copy(out, at, encoded, start, size), NEWLINE, 0, 0)
            else:
                at = _put_string(out, at, encoded, start, size)
            word += 1
        if packed:
            at = max(head, at - 1)
            _put(out, len(_WORDS_MAP), _BIN32, at - head, 4)
        else:
            _put(out, len(_WORDS_MAP), _ARRAY32, word - first_word, 4)
        result = new_bytes(out.ctypes, at)
        if failed(result):
            release(results)
            return result
        set_item(results, text, result)
    return results


@kernel
def msgpack_strings(joined: bytes) -> U8:
    """Turn separator-joined words into a msgpack array of strings."""
    size, count = len(joined), 0
    ends, padded = np.empty(size + 1, np.uint32), np.empty(size + BLOCK, np.uint8)
    for index in range(size):
        padded[index] = joined[index]
    # Neither finding the words nor copying a short one takes a branch.
    for index in range(size):
        ends[np.uint64(count)] = index
        count += joined[index] == NEWLINE
    ends[count] = size
    count += size > 0
    out = np.empty(_HEADER_BYTES + 3 * count + size + BLOCK, np.uint8)
    at, start = _put(out, 0, _ARRAY32, count, 4), 0
    for end in ends[:count]:
        at, start = _put_string(out, at, padded, start, end - start), as_int(end) + 1
    return out[:at]


@kernel
def msgpack_numbers(numbers: I64) -> U8:
    """Turn numbers, none of them negative, into a msgpack array."""
    out = np.empty(_HEADER_BYTES + 9 * len(numbers), np.uint8)
    at = _put(out, 0, _ARRAY32, len(numbers), 4)
    for number in numbers:
        if number < _FIXINT_END:
            at = _put(out, at, number, 0, 0)
        elif number <= 0xFFFF:
            at = _put(out, at, _UINT16, number, 2)
        elif number <= 0xFFFFFFFF:
            at = _put(out, at, _UINT32, number, 4)
        else:
            at = _put(out, at, _UINT64, number, 8)
    return out[:at]


def msgpack_array(column: Any) -> bytes:
    """For a packed column. Its header always has a 32-bit count."""
    if type(column) is bytes:
        return bytes(entry(msgpack_strings)(column).data)
    return bytes(entry(msgpack_numbers)(column.astype(np.int64, copy=False)).data)
