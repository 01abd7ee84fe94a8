"""The cuts that hold whatever a model says: white space and symbols stand alone.

Only a joiner may be part of a word: the dot between the halves of 约翰·列侬, and the sign before
the digit of -5. Both passes are free of branches, so they take many units at a time.
"""

from irseg.jit import U8, as_int, choose, inline
from irseg.text.alphabet import (
    BOUNDARY,
    DIGIT,
    FIRST_CHARACTER,
    OTHER,
    PUNCTUATION,
    SPACE,
    Alphabet,
    code_of,
)
from irseg.text.units import PAD, Units

NAME_DOT, MINUS = "·-"
_NAME_DOT, _MINUS = ord(NAME_DOT), ord(MINUS)
_NO_CODE = -1


@inline
def find_lone_units(alphabet: Alphabet, units: Units, end: int, alone: U8) -> None:
    """Flag the units that are words by themselves. A joiner among them loses its own code."""
    codes, kinds = units.codes, units.kinds
    dot, minus = _joiner_code(alphabet, _NAME_DOT), _joiner_code(alphabet, _MINUS)
    alone[PAD - 1] = 1
    for unit in range(PAD, end):
        code = as_int(codes[unit])
        is_joiner = (code == dot) | (code == minus)
        is_inside = not (_is_symbol(kinds[unit - 1]) | _is_symbol(kinds[unit + 1]))
        joins = (code == dot) & is_inside | (code == minus) & (kinds[unit + 1] == DIGIT)
        alone[unit] = (_is_symbol(kinds[unit]) & (not joins)) | (code == OTHER) | (code == BOUNDARY)
        codes[unit] = OTHER if is_joiner & (not joins) else code


@inline
def cut_around(alone: U8, end: int, cuts: U8) -> None:
    for unit in range(PAD, end):
        cuts[unit] |= alone[unit - 1] | alone[unit]


@inline
def _is_symbol(kind: int) -> bool:
    return (kind >= PUNCTUATION) & (kind <= SPACE)


@inline
def _joiner_code(alphabet: Alphabet, char: int) -> int:
    code = code_of(alphabet, char)
    return choose(code >= FIRST_CHARACTER, code, _NO_CODE)
