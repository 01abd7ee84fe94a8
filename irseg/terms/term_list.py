"""The list of terms that a text gives, and adding to it.

Whatever does not fit goes to the last slot and is still counted. So no write depends on a forecast
of room, and the count says afterwards whether there was enough.
"""

from irseg.jit import I32, I64, Bundle, as_int, inline, kernel
from irseg.terms.stems import Stems
from irseg.text.document import Document

# A term's roles. A word of one character is both a WORD and a PART.
WORD, PART, SUBWORD = 1, 2, 4
# Other spellings of what stands there: a stem or two joined words, a quantity, a piece of a
# camel-case name or of a long number, a name with signs, and a sound.
FORM, QUANTITY, PIECE, SIGNED, SOUND = 8, 16, 32, 64, 128

# These start the terms that must not be taken for a word as it is spelt: ≈cach, ♪yin.
STEM_SIGN, SOUND_SIGN = "≈", "♪"
LONGEST_HEARD = 12  # letters in a Latin word that is a sound too
SHORTEST_WITH_INITIALS = 3  # A word of so many characters has a term for them: ♫zjl.


class Terms(Bundle):
    text: Document  # the normal text in lower case, and after it the other spellings
    starts: I32  # in the normal text
    ends: I32
    positions: I32
    roles: I32
    size: I64  # one number: how much of `text` is written
    stems: Stems

    def __init__(self, capacity: int, stems: Stems) -> None:
        columns = self.allocate(starts=capacity, ends=capacity, positions=capacity, roles=capacity)
        super().__init__(text=Document(capacity), stems=stems, **columns, **self.allocate(size=1))


@inline
def slot_for(terms: Terms, index: int) -> int:
    return min(index, len(terms.roles) - 1)


@inline
def add_term(terms: Terms, count: int, start: int, end: int, position: int, role: int) -> int:
    """Add a term that is spelt as in the text, and return the new count."""
    slot = slot_for(terms, count)
    terms.text.starts[slot] = terms.starts[slot] = start
    terms.text.ends[slot] = terms.ends[slot] = end
    terms.positions[slot], terms.roles[slot] = position, role
    return count + 1


@inline
def spelling_start(terms: Terms) -> int:
    return as_int(terms.size[0])


@inline
def write(terms: Terms, char: int) -> None:
    terms.text.chars[slot_for(terms, terms.size[0])] = char
    terms.size[0] += 1


@inline
def write_all(terms: Terms, chars: I32) -> None:
    for char in chars:
        write(terms, char)


@kernel
def add_spelt(
    terms: Terms, count: int, spelling: int, start: int, end: int, position: int, role: int
) -> int:
    """Add the term that has been written since `spelling`, or give its role to an equal word."""
    chars, stop = terms.text.chars, slot_for(terms, terms.size[0])
    spelling = slot_for(terms, spelling)
    for earlier in range(slot_for(terms, count) - 1, -1, -1):
        first = terms.text.starts[earlier]
        if terms.positions[earlier] != position:
            break
        if terms.ends[earlier] == end and terms.text.ends[earlier] - first == stop - spelling:
            same = 0
            while spelling + same < stop and chars[first + same] == chars[spelling + same]:
                same += 1
            if spelling + same == stop:
                terms.roles[earlier] |= role
                return count
    return add_written(terms, count, spelling, start, end, position, role)


@inline
def add_written(
    terms: Terms, count: int, spelling: int, start: int, end: int, position: int, role: int
) -> int:
    """The same for a term that cannot be there already."""
    slot, count = slot_for(terms, count), add_term(terms, count, start, end, position, role)
    terms.text.starts[slot] = slot_for(terms, spelling)
    terms.text.ends[slot] = slot_for(terms, terms.size[0])
    return count
