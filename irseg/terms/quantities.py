"""One term for a number with what it counts, however both are written.

三百毫升 and 300 mL give 300ml, 三室 gives 3室, 第十二 gives 第12, 百分之五 gives 5%, and 2万 gives
20000. The whole number is always taken, so 十三室 does not give 3室.
"""

from irseg.jit import I32, as_int, inline, kernel
from irseg.model.language import (
    HUNDRED,
    HUNDRED_MILLION,
    LONGEST_UNIT,
    MYRIAD,
    ORDINAL,
    PLAIN,
    STARTS_UNIT,
    TEN,
    ZERO,
    Language,
    padded_length,
    trait_of,
)
from irseg.terms.term_list import QUANTITY, Terms, add_spelt, spelling_start, write, write_all
from irseg.text.alphabet import DIGIT, HAN, LETTER, kind_of

_LONGEST_NUMBER = 24  # characters
_MAGNITUDES = (10, 100, 1000, 10_000, 100_000_000)
_MULTIPLIED, _LARGEST_FACTOR = 6, 10**12  # So many characters times this fit 64 bits.
_NOT_A_NUMBER = -1
_DIGIT_ZERO, _DOT, _SPACE, _PERCENT = b"0. %"
_POINT, _MINUTE, _OF = map(ord, "点分之")


@inline
def digits_end(language: Language, chars: I32, start: int, stop: int) -> int:
    """The points of 3.5 and 1.2.3 are inside their numbers."""
    for at in range(start, stop):
        inner = at + (chars[at] == _DOT and at > start)
        if inner == stop or kind_of(language.characters, chars[inner]) != DIGIT:
            return at
    return stop


@kernel
def add_quantity(
    language: Language, chars: I32, start: int, position: int, terms: Terms, count: int
) -> tuple[int, int]:
    """Return the new count, and the offset before which no other number starts."""
    spelling, trait = spelling_start(terms), _trait_at(language, chars, start)
    is_share = trait == HUNDRED and _char_at(chars, start + 1) == _MINUTE
    is_share = is_share and _char_at(chars, start + 2) == _OF
    if trait == ORDINAL:
        write(terms, chars[start])
    first = start + (3 if is_share else trait == ORDINAL)
    end, is_number = _write_number(language, chars, first, terms)
    if not is_number:
        return count, end
    if is_share:
        write(terms, _PERCENT)
    if is_share or trait == ORDINAL:
        count = add_spelt(terms, count, spelling, start, end, position, QUANTITY)
        return count, end if is_share else first
    is_numeral = kind_of(language.characters, chars[start]) == HAN and end - start > 1
    written_end, end = end, _multiply(language, chars, end, spelling, terms)
    if is_numeral or end > written_end:
        count = add_spelt(terms, count, spelling, start, end, position, QUANTITY)
    unit_end = _write_unit(language, terms.text.chars[: len(chars)], end, terms)
    if unit_end > end:
        count = add_spelt(terms, count, spelling, start, unit_end, position, QUANTITY)
    return count, end


@inline
def _write_number(language: Language, chars: I32, start: int, terms: Terms) -> tuple[int, bool]:
    """Write the number at `start` in digits. Return its end, and whether it is one."""
    limit = min(len(chars), start + _LONGEST_NUMBER)
    end = digits_end(language, chars, start, limit)
    if end > start:
        write_all(terms, chars[start:end])
        return end, end - start < _LONGEST_NUMBER
    end = _numerals_end(language, chars, start, limit, HUNDRED_MILLION)
    # What ends 三万 or 五千克 is left to multiply it or be its unit, as in 3万 and 5千克.
    while end - start > 1 and (
        _trait_at(language, chars, end - 1) >= MYRIAD or _unit_at(language, chars, end - 1) >= 0
    ):
        end -= 1
    if end - start > 2 and _numerals_end(language, chars, start, end, TEN - 1) == end:
        _write_digits(language, chars[start:end], terms)  # 二〇二七
        return end, True
    value = _value(language, chars[start:end])
    if value == _NOT_A_NUMBER:
        return end, False
    _write_value(value, terms)
    # 三点五 is a decimal, but 三点五十 and 三点五分 are times.
    fraction_end = _numerals_end(language, chars, end + 1, limit, TEN - 1)
    is_time = _trait_at(language, chars, fraction_end) == TEN
    is_time = is_time or _char_at(chars, fraction_end) == _MINUTE
    if _char_at(chars, end) == _POINT and fraction_end > end + 1 and not is_time:
        write(terms, _DOT)
        _write_digits(language, chars[end + 1 : fraction_end], terms)
        return fraction_end, True
    return end, True


@inline
def _multiply(language: Language, chars: I32, end: int, spelling: int, terms: Terms) -> int:
    """Write the number again if magnitudes follow it, as in 1.5万 and 3百万. Return its new end."""
    stop, factor, value = end, 1, 0
    while HUNDRED <= _trait_at(language, chars, stop) <= HUNDRED_MILLION and stop < end + 2:
        if _unit_at(language, chars, stop) >= 0:
            break
        factor, stop = factor * _MAGNITUDES[trait_of(language, chars[stop]) - TEN], stop + 1
    if stop == end or factor > _LARGEST_FACTOR or spelling_start(terms) > spelling + _MULTIPLIED:
        return end
    is_fraction = False
    for char in terms.text.chars[spelling : spelling_start(terms)]:
        if char != _DOT:
            value, factor = 10 * value + char - _DIGIT_ZERO, factor // (10 if is_fraction else 1)
        is_fraction |= char == _DOT
    if factor == 0:
        return end
    terms.size[0], value = spelling, value * factor
    # One more digit is the next place, unless it has a magnitude of its own: 2万5, 2万5百.
    if not is_fraction and digits_end(language, chars, stop, min(stop + 3, len(chars))) == stop + 1:
        digit, trait, stop = (
            chars[stop] - _DIGIT_ZERO,
            _trait_at(language, chars, stop + 1),
            stop + 1,
        )
        has_place = TEN <= trait <= HUNDRED_MILLION and _unit_at(language, chars, stop) < 0
        place = _MAGNITUDES[trait - TEN] if has_place else factor // 10
        value, stop = (
            (value + digit * place, stop + has_place) if place < factor else (value, stop - 1)
        )
    _write_value(value, terms)
    return stop


@kernel
def _write_value(value: int, terms: Terms) -> None:
    place = 1
    while place <= value // 10:
        place *= 10
    while place:
        write(terms, _DIGIT_ZERO + value // place % 10)
        place //= 10


@inline
def _value(language: Language, numerals: I32) -> int:
    """三千零五 is 3005, and 三千五 is 3500. 三四 and 十一五 are no numbers."""
    total = section = 0  # Of the myriads and above, and of what is below them.
    digit, last, place = _NOT_A_NUMBER, 0, 1
    for at in range(len(numerals)):
        trait = trait_of(language, numerals[at])
        if trait < TEN:
            if digit > 0:
                return _NOT_A_NUMBER
            digit, place = trait - ZERO, 1 if digit == 0 else max(last // 10, 1)
            continue
        magnitude = _MAGNITUDES[trait - TEN]
        if trait >= MYRIAD:
            section += max(digit, 0)
            if section == 0 or last == magnitude:
                return _NOT_A_NUMBER
            total = (
                (total + section) * magnitude if total < magnitude else total + section * magnitude
            )
            section = 0
        elif (digit <= 0 and trait != TEN) or 0 < last <= magnitude:
            return _NOT_A_NUMBER
        else:
            section += max(digit, 1) * magnitude
        digit, last = _NOT_A_NUMBER, magnitude
    return total + section + max(digit, 0) * place if len(numerals) else _NOT_A_NUMBER


@inline
def _write_digits(language: Language, numerals: I32, terms: Terms) -> None:
    for numeral in numerals:
        write(terms, _DIGIT_ZERO + trait_of(language, numeral) - ZERO)


@inline
def _write_unit(language: Language, chars: I32, number_end: int, terms: Terms) -> int:
    """Write a unit's symbol, or else the Chinese character that follows. Return where that ends."""
    start = number_end + (_char_at(chars, number_end) == _SPACE)
    unit = _unit_at(language, chars, start)
    if unit >= 0:
        spelling, symbol = language.units[unit][:LONGEST_UNIT], language.units[unit][LONGEST_UNIT:]
        write_all(terms, symbol[: padded_length(symbol)])
        return start + padded_length(spelling)
    if kind_of(language.characters, _char_at(chars, start)) != HAN:
        return number_end
    write(terms, chars[start])
    return start + 1


@kernel
def _unit_at(language: Language, chars: I32, start: int) -> int:
    """The row of the longest unit that is spelt at `start`, or -1."""
    first = _char_at(chars, start)
    trait = trait_of(language, first)
    if trait == PLAIN or trait > STARTS_UNIT:
        return -1
    for unit in range(len(language.units)):
        if language.units[unit, 0] != first:
            continue
        spelling, size = language.units[unit], 1
        while size < LONGEST_UNIT and spelling[size] == _char_at(chars, start + size) != 0:
            size += 1
        if size == LONGEST_UNIT or spelling[size] == 0:
            kind = kind_of(language.characters, spelling[size - 1])
            following = kind_of(language.characters, _char_at(chars, start + size))
            if not (kind == following and (kind == LETTER or kind == DIGIT)):
                return unit
    return -1


@inline
def _numerals_end(language: Language, chars: I32, start: int, stop: int, highest: int) -> int:
    while start < stop and ZERO <= trait_of(language, chars[start]) <= highest:
        start += 1
    return start


@inline
def _char_at(chars: I32, at: int) -> int:
    return as_int(chars[at]) if at < len(chars) else 0


@inline
def _trait_at(language: Language, chars: I32, at: int) -> int:
    return trait_of(language, _char_at(chars, at))
