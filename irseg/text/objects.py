"""Turning spans and numbers into Python lists, with no interpreter in the loop."""

import numpy as np

from irseg.jit import I32, I64, Bundle, as_int, choose, inline, kernel
from irseg.jit.cpython import (
    UCS4,
    failed,
    get_slice,
    items_of,
    new_integer,
    new_list,
    new_string,
    object_at,
    pause_collector,
    release,
    resume_collector,
    retain,
    set_item,
)
from irseg.text.document import Document

_SMALL = 1 << 14
_SLOT_BITS = 15
_KEY_CHARACTERS = 4
_MULTIPLIER = 0x9E3779B97F4A7C15


class ReadyObjects(Bundle):
    """Numbers and recent words as objects, since making and freeing one costs more than finding it.

    Only kernels that hold the GIL use it, so threads can share it.
    """

    lists: I64  # the `id` of the numbers and of the strings
    keys: I64  # of the string in each slot, or 0

    def __init__(self) -> None:
        self._numbers, self._strings = list(range(_SMALL)), [None] * (1 << _SLOT_BITS)
        lists = np.array([id(self._numbers), id(self._strings)])
        super().__init__(lists=lists, keys=np.zeros(1 << _SLOT_BITS, np.int64))


@kernel
def make_integers(numbers: I32, count: int, ready: ReadyObjects) -> object:
    """The first `count` numbers, none of them negative, as a list."""
    integers = new_list(count)
    if failed(integers):
        return integers
    items, small = items_of(integers), items_of(object_at(ready.lists[0]))
    for index in range(count):
        number = numbers[index]
        if number < _SMALL:
            items[index] = retain(small[number])
        else:
            items[index] = new_integer(number)
            if failed(items[index]):
                release(integers)
                return object_at(0)
    return integers


@kernel
def pick_items(choices: object, numbers: I32, count: int) -> object:
    """The items of the list `choices` that the first `count` numbers index."""
    picked = new_list(count)
    if not failed(picked):
        items, offered = items_of(picked), items_of(choices)
        for index in range(count):
            items[index] = retain(offered[numbers[index]])
    return picked


@kernel
def make_strings(document: Document, count: int, ready: ReadyObjects) -> object:
    """The spans as a list of strings."""
    strings = new_list(count)
    if failed(strings):
        return strings
    items, recent = items_of(strings), items_of(object_at(ready.lists[1]))
    for span in range(count):
        start, size = document.starts[span], document.ends[span] - document.starts[span]
        key = _key(document.chars, start, size)
        slot = as_int(np.uint64(key) * np.uint64(_MULTIPLIER) >> np.uint64(64 - _SLOT_BITS))
        if key != 0 and ready.keys[slot] == key:
            items[span] = retain(recent[slot])
            continue
        string = new_string(UCS4, document.chars[start:].ctypes, size)
        if failed(string):
            release(strings)
            return string
        items[span] = string
        if key != 0:
            release(recent[slot])
            recent[slot], ready.keys[slot] = retain(string), key
    return strings


@inline
def _key(chars: I32, start: int, size: int) -> int:
    """A short string of 16-bit characters as one number, and any other as 0."""
    key = too_wide = 0
    for place in range(_KEY_CHARACTERS):
        char = choose(place < size, as_int(chars[start + place]) + 1, 0)
        key, too_wide = key << 16 | char, too_wide | char
    return choose((too_wide <= 0xFFFF) & (size <= _KEY_CHARACTERS), key, 0)


@kernel
def make_pairs(items: object, count: int) -> object:
    """A list of `count` items as a list of lists of two.

    Making a million lists would set off full collections, and the time would not be linear.
    """
    pairs = new_list(count // 2)
    if failed(pairs):
        return pairs
    was_collecting = pause_collector()
    for index in range(count // 2):
        pair = get_slice(items, 2 * index, 2 * index + 2)
        if failed(pair):
            release(pairs)
            pairs = pair
            break
        set_item(pairs, index, pair)
    if was_collecting:
        resume_collector()
    return pairs
