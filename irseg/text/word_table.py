"""Numbers for whole words, looked up from a kernel by a hash of their folded characters."""

from collections.abc import Mapping

import numpy as np

from irseg.jit import I32, I64, Bundle, as_int, entry, inline, kernel
from irseg.text.alphabet import Alphabet, fold, to_code_points

ABSENT = -1
_MULTIPLIER = 0x9E3779B97F4A7C15
_NEWLINE = ord("\n")


class WordTable(Bundle):
    """Open addressing, at most half full. Two words share a hash once in 2^63."""

    hashes: I64  # 0 in a free slot
    values: I32

    @classmethod
    def of(cls, alphabet: Alphabet, words: Mapping[str, int]) -> "WordTable":
        size = 1 << (2 * len(words)).bit_length() if words else 0
        table = cls(hashes=np.zeros(size, np.int64), values=np.zeros(size, np.int32))
        if words := {word: value for word, value in words.items() if "\n" not in word}:
            text, values = (
                to_code_points("\n".join([*words, ""])),
                np.array([*words.values()], np.int32),
            )
            entry(fill_table)(table.address, alphabet.address, text, values)
        return table


@inline
def mix(seed: int, value: int) -> int:
    product = (np.uint64(seed) ^ np.uint64(value)) * np.uint64(_MULTIPLIER)
    return as_int(product ^ product >> np.uint64(32))


@inline
def hash_word(alphabet: Alphabet, chars: I32, start: int, end: int) -> int:
    mixed = as_int(1)
    for at in range(start, end):
        mixed = mix(mixed, fold(alphabet, chars[at]) + 1)
    return mixed | 1


@inline
def _slot_of(table: WordTable, hashed: int) -> int:
    slot = hashed >> 1 & len(table.hashes) - 1
    while table.hashes[slot] != 0 and table.hashes[slot] != hashed:
        slot = slot + 1 & len(table.hashes) - 1
    return slot


@inline
def look_up(table: WordTable, hashed: int) -> int:
    if len(table.hashes) == 0:
        return ABSENT
    slot = _slot_of(table, hashed)
    return as_int(table.values[slot]) if table.hashes[slot] else ABSENT


@kernel
def fill_table(table: WordTable, alphabet: Alphabet, text: I32, values: I32) -> None:
    start = word = 0
    for end in range(len(text)):
        if text[end] == _NEWLINE:
            hashed = hash_word(alphabet, text, start, end)
            slot = _slot_of(table, hashed)
            table.hashes[slot], table.values[slot] = hashed, values[word]
            start, word = end + 1, word + 1
