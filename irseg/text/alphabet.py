"""What the model knows of each code point: its kind, its folded form and its dense code."""

from codecs import utf_32_le_decode
from typing import Annotated

import numpy as np

from irseg.jit import I32, U16, Array, Bundle, as_int, inline

# Kinds. Those up to SYMBOL are a unit each; the others form runs, as DASH does in —— and ...
HAN, PUNCTUATION, SYMBOL, SPACE, LETTER, DIGIT, HIRAGANA, KATAKANA, HANGUL, MARK, FLAG, DASH = (
    range(12)
)

# Codes that stand for a class of units. Real characters follow, the commonest first.
(
    BOUNDARY,  # white space, the end of a sentence, and both ends of the text
    RARE_HAN,
    OTHER,
    LATIN_WORD,
    DECIMAL,
    ONE_DIGIT,
    TWO_DIGITS,
    THREE_DIGITS,
    FOUR_DIGITS,
    MANY_DIGITS,
    FIRST_CHARACTER,
) = range(11)

SENTENCE_ENDS = "。!?"
CODE_POINTS = 0x110000
PAGE_BITS = 8
PAGE_SIZE = 1 << PAGE_BITS

CHARACTER = np.dtype([("code", "<u2"), ("kind", "<u2")])


class Alphabet(Bundle):
    """A two-level table over all of Unicode, in which equal pages are stored once.

    Folding maps one code point to one, so an offset into folded text is also one into the source.
    """

    pages: U16
    characters: Annotated[Array, CHARACTER]
    fold_shifts: I32  # the folded code point less the original

    @classmethod
    def from_tables(cls, folds: Array, kinds: Array, codes: Array) -> "Alphabet":
        """Compress three arrays that are indexed by code point."""
        shifts = folds - np.arange(CODE_POINTS)
        rows = np.stack([codes, kinds, shifts], axis=1).astype(np.int32)
        numbers: dict[bytes, int] = {}
        pages = [
            numbers.setdefault(page.tobytes(), len(numbers))
            for page in rows.reshape(-1, 3 * PAGE_SIZE)
        ]
        kept = np.frombuffer(b"".join(numbers), np.int32).reshape(-1, 3)
        characters = np.empty(len(kept), CHARACTER)
        characters["code"], characters["kind"] = kept[:, 0], kept[:, 1]
        return cls(pages=np.array(pages, np.uint16), characters=characters, fold_shifts=kept[:, 2])

    def rows(self, code_points: Array) -> Array:
        """The index into `characters` and `fold_shifts` of each code point."""
        pages = self.pages[code_points >> PAGE_BITS].astype(np.int32)
        return np.asarray(pages << PAGE_BITS | code_points % PAGE_SIZE)

    def fold_all(self, code_points: Array) -> Array:
        return np.asarray(code_points + self.fold_shifts[self.rows(code_points)])

    def fold_text(self, text: str) -> str:
        return from_code_points(self.fold_all(to_code_points(text)))


def to_code_points(text: str) -> I32:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.int32)


def from_code_points(code_points: Array) -> str:
    return utf_32_le_decode(np.ascontiguousarray(code_points, "<i4").data, "surrogatepass", True)[0]


@inline
def row_of(alphabet: Alphabet, char: int) -> int:
    return as_int(alphabet.pages[char >> PAGE_BITS]) << PAGE_BITS | char & PAGE_SIZE - 1


@inline
def code_of(alphabet: Alphabet, char: int) -> int:
    return as_int(alphabet.characters[row_of(alphabet, char)].code)


@inline
def kind_of(alphabet: Alphabet, char: int) -> int:
    return as_int(alphabet.characters[row_of(alphabet, char)].kind)


@inline
def fold(alphabet: Alphabet, char: int) -> int:
    return char + as_int(alphabet.fold_shifts[row_of(alphabet, char)])
