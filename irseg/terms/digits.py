"""The other ways in which digits are sought: joined to the next, and by their start or end."""

from irseg.jit import I32, as_int, inline, kernel
from irseg.model.language import Language
from irseg.terms.quantities import digits_end
from irseg.terms.term_list import (
    FORM,
    PIECE,
    Terms,
    add_term,
    add_written,
    spelling_start,
    write_all,
)

# In digits: a phone or order number, its second group, and the least of its end that finds it.
LONG_NUMBER, _LONGEST, _SHORTEST_GROUP, _SHORTEST_END = 7, 32, 3, 4
_MOST_GROUPS = 5  # With more, it is a row of figures.
_DOT, _SPACERS = ord("."), tuple(b" -()")


@kernel
def add_digit_forms(
    language: Language,
    chars: I32,
    start: int,
    end: int,
    position: int,
    has_pieces: bool,
    terms: Terms,
    count: int,
) -> int:
    """Add 3 and 3.11 for 3.11.4, and 5550100, 550100, 50100 and so on for 555-0100."""
    if end - start > _LONGEST:
        return count
    dots = _dots(chars[start:end])
    if dots:
        for at in range(start, end):
            if chars[at] == _DOT and dots > 1 and has_pieces:
                count = add_term(terms, count, start, at, position, PIECE)
        return count
    if has_pieces and end - start >= LONG_NUMBER:
        for at in range(start + 1, end - _SHORTEST_END + 1):
            count = add_term(terms, count, at, end, position, PIECE)
    spelling, stop, groups = spelling_start(terms), end, 1
    while groups <= _MOST_GROUPS:
        first, last = _next_group(language, chars, stop)
        # Only the last groups may be short, or a date would be one number.
        least = 1 if groups > 1 else _SHORTEST_GROUP
        if last - first < least or last - start > _LONGEST:
            break
        if groups == 1:
            write_all(terms, chars[start:end])
        write_all(terms, chars[first:last])
        stop, groups = last, groups + 1
        if groups <= _MOST_GROUPS and spelling_start(terms) - spelling >= LONG_NUMBER:
            count = add_written(terms, count, spelling, start, stop, position, FORM)
    if has_pieces and groups <= _MOST_GROUPS and spelling_start(terms) - spelling >= LONG_NUMBER:
        for skipped in range(1, end - start):
            first = start + skipped
            count = add_written(terms, count, spelling + skipped, first, stop, position, PIECE)
    return count


@inline
def _dots(chars: I32) -> int:
    dots = 0
    for char in chars:
        dots += char == _DOT
    return dots


@inline
def _next_group(language: Language, chars: I32, end: int) -> tuple[int, int]:
    """Its start and end, which are equal if there is none."""
    first = end
    while first < min(len(chars), end + 2) and chars[first] in _SPACERS:
        first += 1
    last = digits_end(language, chars, first, min(len(chars), first + _LONGEST))
    is_group = first > end and not _dots(chars[first:last])
    return first, as_int(last if is_group else first)
