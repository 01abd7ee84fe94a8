"""The cuts that hold whatever a model says: white space and symbols stand alone, and a
number is whole.

Only a joiner may be part of a word: the dot between the halves of 约翰·列侬, and the sign before
the digit of -5. The passes for those have no branches, so they take many units at a time.
"""

from irseg.jit import U8, U16, as_int, choose, inline, kernel
from irseg.model.numerals import MAGNITUDE, NUMERAL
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
_LONGEST_NUMBER = 32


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


@inline
def join_numerals(numerals: U8, codes: U16, end: int, cuts: U8) -> None:
    """Remove each cut inside a number, as in 第一/百九十二, but not the one in 统一/十年."""
    before = as_int(0)
    for unit in range(PAD, end):
        here = as_int(numerals[codes[unit]])
        # Only a magnitude and a numeral reach this. One test, seldom true, is well predicted.
        if (before + here) * cuts[unit] >= MAGNITUDE + NUMERAL:
            _join_number(numerals, codes, unit, cuts)
        before = here


@kernel
def _join_number(numerals: U8, codes: U16, gap: int, cuts: U8) -> None:
    first, stop = gap - 1, gap + 1
    while not cuts[first] and numerals[codes[first - 1]] and gap - first < _LONGEST_NUMBER:
        first -= 1
    while not cuts[stop] and numerals[codes[stop]] >= NUMERAL:
        stop += 1
    # One numeral may belong to a word. Of several, a date keeps its last character: 二〇二四年.
    if (cuts[first] or first < gap - 1) and (cuts[stop] or stop > gap + 1):
        cuts[first], cuts[gap] = True, False
