"""Turning spans and numbers into Python lists, with no interpreter in the loop."""

import numpy as np

from irseg.jit import I32, I64, U32, Bundle, as_int, choose, inline, kernel
from irseg.jit.cpython import (
    UCS4,
    blank_string,
    characters_of,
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
_SLOT_BITS = 14
_SPARE = 1 << _SLOT_BITS  # a slot that stays empty
_RUN = 1024
# Few new words get a slot, so that rare ones seldom push out common ones.
_KEPT_ONE_IN = 32
_KEY_CHARACTERS = 4
_NO_KEY, _EMPTY = 0, 1  # No string's key starts with 16 zero bits.
_MULTIPLIER = 0x9E3779B97F4A7C15


class ReadyObjects(Bundle):
    """Numbers and recent words as objects, since making and freeing one costs more than finding it.

    Only kernels that hold the GIL use it, so threads can share it.
    """

    lists: I64  # the `id` of the numbers and of the strings
    keys: I64  # of the string in each slot
    misses: I64  # one number: how many there have been
    # Scratch space for a run of words.
    run_keys: I64
    missed: U32

    def __init__(self) -> None:
        self._numbers, self._strings = list(range(_SMALL)), [None] * (_SPARE + 1)
        super().__init__(
            lists=np.array([id(self._numbers), id(self._strings)]),
            keys=np.full(_SPARE, _EMPTY, np.int64),
            misses=np.zeros(1, np.int64),
            **self.allocate(run_keys=_RUN, missed=_RUN),
        )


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
def make_strings(document: Document, first: int, stop: int, ready: ReadyObjects) -> object:
    """The spans from `first` to `stop` as a list of strings.

    Ready ones are taken first, with no branch to mispredict, so that their cache misses overlap.
    """
    strings = new_list(stop - first)
    if failed(strings):
        return strings
    items, recent = items_of(strings), items_of(object_at(ready.lists[1]))
    keys, run_keys, missed = ready.keys, ready.run_keys, ready.missed
    for run in range(first, stop, _RUN):
        size, misses, done = min(_RUN, stop - run), as_int(0), run - first
        for word in range(size):
            key = run_keys[word] = _key(document, run + word)
            is_ready = keys[_slot(key)] == key
            items[done + word] = recent[choose(is_ready, _slot(key), _SPARE)]
            missed[misses] = word
            misses += not is_ready
        for word in range(size):
            retain(items[done + word])
        for miss in range(misses):
            word = as_int(missed[miss])
            string = _new_word(document, run + word)
            if failed(string):
                release(strings)
                return string
            release(items[done + word])
            items[done + word], key = string, run_keys[word]
            ready.misses[0] += 1
            if ready.misses[0] % _KEPT_ONE_IN == 0 and key != _NO_KEY:
                release(recent[_slot(key)])
                recent[_slot(key)], keys[_slot(key)] = retain(string), key
    return strings


@inline
def make_new_strings(document: Document, count: int) -> object:
    """For a few words, waiting for ready strings to reach the cache costs more than making them."""
    strings = new_list(count)
    for span in range(0 if failed(strings) else count):
        string = items_of(strings)[span] = _new_word(document, span)
        if failed(string):
            release(strings)
            return string
    return strings


@inline
def _new_word(document: Document, span: int) -> object:
    """Most words are one or two ideographs, which need no scan for their widest character."""
    start, size = document.starts[span], document.ends[span] - document.starts[span]
    first, last = document.chars[start], document.chars[start + size - 1]
    if not (size <= 2) & (first > 0xFF) & (first | last <= 0xFFFF):
        return new_string(UCS4, document.chars[start:].ctypes, size)
    string = blank_string(size, 0xFFFF)
    if not failed(string):
        characters_of(string)[0], characters_of(string)[size - 1] = first, last
    return string


@inline
def _slot(key: int) -> int:
    return as_int(np.uint64(key) * np.uint64(_MULTIPLIER) >> np.uint64(64 - _SLOT_BITS))


@inline
def _key(document: Document, span: int) -> int:
    """A short string of 16-bit characters as one number."""
    chars, start = document.chars, as_int(document.starts[span])
    size = document.ends[span] - start
    key = too_wide = 0
    for place in range(_KEY_CHARACTERS):
        char = choose(place < size, as_int(chars[start + place]) + 1, 0)
        key, too_wide = key << 16 | char, too_wide | char
    return choose((too_wide <= 0xFFFF) & (size <= _KEY_CHARACTERS), key, _NO_KEY)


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
