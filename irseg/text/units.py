"""Splitting text into units, the pieces that no method cuts.

A unit is a Chinese character, a symbol, a Latin word, a number, an address, an emoji sequence, or
a run of kana, Hangul or white space. Each gets one code, so 2027年 and 1998年 look alike.
"""

from irseg.jit import I32, U8, U16, Bundle, as_int, inline, kernel
from irseg.text.alphabet import (
    BOUNDARY,
    DASH,
    DECIMAL,
    DIGIT,
    FLAG,
    LATIN_WORD,
    LETTER,
    MANY_DIGITS,
    MARK,
    ONE_DIGIT,
    SPACE,
    SYMBOL,
    Alphabet,
    kind_of,
    row_of,
)
from irseg.text.latin import is_dot_net, latin_end

# BOUNDARY codes on both sides let kernels read their neighbours without testing for the ends.
# The first unit is at index PAD.
PAD = 4

ZERO_WIDTH_JOINER = 0x200D


class Units(Bundle):
    codes: U16
    kinds: U8
    starts: I32  # where each unit starts in the text; the entry after the last is its end

    def __init__(self, characters: int) -> None:
        size = characters + 2 * PAD
        super().__init__(**self.allocate(codes=size, kinds=size, starts=size))


@kernel
def split_units(alphabet: Alphabet, chars: I32, start: int, units: Units) -> int:
    """Fill `units` from `chars[start:]`, and return the index after the last unit."""
    codes, kinds, starts, characters = units.codes, units.kinds, units.starts, alphabet.characters
    for pad in range(PAD):
        codes[pad], kinds[pad] = BOUNDARY, SPACE
    unit, at = PAD, start
    while at < len(chars):
        character = characters[row_of(alphabet, chars[at])]
        code, kind, end = as_int(character.code), as_int(character.kind), at + 1
        if kind > SYMBOL:
            if kind == MARK and kinds[unit - 1] != SPACE:
                joins_emoji = chars[at] == ZERO_WIDTH_JOINER and kinds[unit - 1] == SYMBOL
                if joins_emoji and end < len(chars) and kind_of(alphabet, chars[end]) == SYMBOL:
                    end += 1
                at = end
                continue
            code, kind, end = _read_run(alphabet, chars, at, code, kind)
        codes[unit], kinds[unit], starts[unit] = code, kind, at
        unit, at = unit + 1, end
    for pad in range(unit, unit + PAD):
        codes[pad], kinds[pad], starts[pad] = BOUNDARY, SPACE, at
    return unit


@inline
def _read_run(
    alphabet: Alphabet, chars: I32, start: int, code: int, kind: int
) -> tuple[int, int, int]:
    """The code, kind and end of a unit that can be longer than one character."""
    if kind == LETTER or kind == DIGIT:
        end, is_number = latin_end(alphabet, chars, start)
        if is_number:
            return _number_code(alphabet, chars, start, end), DIGIT, end
        # A lone letter keeps its own code, for words such as T恤.
        return code if end == start + 1 else LATIN_WORD, LETTER, end
    if kind == DASH and is_dot_net(alphabet, chars, start):
        return LATIN_WORD, LETTER, latin_end(alphabet, chars, start + 1)[0]
    limit = min(len(chars), start + 2) if kind == FLAG else len(chars)
    end = start + 1
    while end < limit and kind_of(alphabet, chars[end]) == kind:
        if kind == DASH and chars[end] != chars[start]:
            break
        end += 1
    return code, SYMBOL if kind >= MARK else kind, end


@inline
def _number_code(alphabet: Alphabet, chars: I32, start: int, end: int) -> int:
    for at in range(start, end):
        if kind_of(alphabet, chars[at]) != DIGIT:
            return DECIMAL
    return min(ONE_DIGIT + end - start - 1, MANY_DIGITS)
