"""The Snowball stem and the Soundex code of a Latin word, for kernels.

The libraries are called for a word that has not been seen lately, and only that takes the GIL.
"""

from typing import Annotated

import jellyfish
import numpy as np
import Stemmer

from irseg.jit import I32, I64, Array, Bundle, as_int, inline, kernel
from irseg.jit.cpython import (
    UCS4,
    call_with,
    clear_error,
    copy_code_points,
    failed,
    leave_gil,
    new_string,
    object_at,
    release,
    string_length,
    take_gil,
)

STEM, SOUNDEX = range(2)
LONGEST_STEMMED = 27  # letters, which makes a row 128 bytes

_ROW = np.dtype([("key", "<u8"), ("size", "<i8"), ("letters", "<i4", LONGEST_STEMMED + 1)])
_ROW_BITS = 13
_MULTIPLIER = 0x9E3779B97F4A7C15


class Stems(Bundle):
    functions: I64  # the `id` of each
    rows: Annotated[Array, _ROW]  # by a hash of the word and the function

    def __init__(self) -> None:
        self._functions = Stemmer.Stemmer("english", 0).stemWord, jellyfish.soundex
        addresses = np.array([id(function) for function in self._functions])
        super().__init__(functions=addresses, rows=np.zeros(1 << _ROW_BITS, _ROW))


@kernel
def reduced(stems: Stems, function: int, word: I32) -> I32:
    """What STEM or SOUNDEX makes of a lower-case word. It is valid until the next call."""
    key = np.uint64(function + 1)
    for letter in word:
        key = (key ^ key >> np.uint64(29) ^ np.uint64(letter) << np.uint64(8)) * np.uint64(
            _MULTIPLIER
        )
    slot = as_int(key >> np.uint64(64 - _ROW_BITS))
    row = stems.rows[slot]
    if row.key != key:
        row.size = _call(stems.functions[function], word, row.letters)
        row.key = key if row.size else 0
    return row.letters[: row.size]  # type: ignore[no-any-return]


@inline
def _call(function: int, word: I32, letters: I32) -> int:
    """Return the size of the result, which is 0 if memory ran out."""
    state, size = take_gil(), 0
    string = new_string(UCS4, word.ctypes, len(word))
    if not failed(string):
        result = call_with(object_at(function), string)
        release(string)
        if not failed(result):
            size = string_length(result) if string_length(result) <= len(letters) else 0
            copy_code_points(result, letters.ctypes, len(letters), 0)
            release(result)
    if size == 0:
        clear_error()
    leave_gil(state)
    return size
