"""How much each term of a query weighs, and listing the terms with their weights."""

from irseg.jit import as_int, inline, kernel
from irseg.jit.cpython import UCS4, new_string
from irseg.terms.term_list import FORM, PART, PIECE, QUANTITY, SOUND, SUBWORD, WORD, Terms

# At `full`, a word's evidence is spread over the word, its sub-words and its parts.
WORD_WEIGHT, PART_WEIGHT = 0.5, 0.7
SINGLE_WEIGHT = 1.3  # for a word of one part, and for a Latin part, which is a word in itself
INNER_WEIGHT = 0.2  # for a word inside a word, and for a quantity
FORM_WEIGHT, SOUNDEX_WEIGHT = 0.3, 0.1
# For two parts side by side: across the end of a word, and inside a word of more than two.
PAIR_WEIGHT, INNER_PAIR_WEIGHT = 0.3, 0.05
# For a syllable and for a pair of them: as typed in pinyin, and as heard in a character.
TYPED_WEIGHT, TYPED_PAIR_WEIGHT = 0.3, 1.2
HEARD_WEIGHT, HEARD_PAIR_WEIGHT = 0.05, 0.05
INITIALS_WEIGHT = 0.1  # for a whole word that has those of a reading
CONFUSED_SHARE = 0.1
FUNCTION_WORD_SHARE = 0.15
REPEAT_SHARE = 0.7  # of a term that the query has had before
SYNONYM_SHARE = 0.8  # What was typed ranks first.


@kernel
def list_terms(terms: Terms, count: int, is_full: bool) -> object:
    """The fields of each `Term`."""
    text, starts, ends = terms.text, terms.starts, terms.ends
    rows = []
    for n in range(count):
        spelt = text.chars[text.starts[n] : text.ends[n]]
        weight = _weight(terms, n) * (REPEAT_SHARE if _is_repeated(terms, n) else 1.0)
        string, weight = new_string(UCS4, spelt.ctypes, len(spelt)), weight if is_full else 1.0
        rows.append((string, terms.roles[n], terms.positions[n], starts[n], ends[n], weight))
    return rows


@inline
def _weight(terms: Terms, term: int) -> float:
    role, is_ascii = terms.roles[term], True
    for at in range(terms.text.starts[term], terms.text.ends[term]):
        is_ascii &= terms.text.chars[at] < 0x80
    if role & PART:
        return SINGLE_WEIGHT if role & WORD or is_ascii else PART_WEIGHT
    if role == SUBWORD or role == PIECE or role == QUANTITY:
        return INNER_WEIGHT
    return 0.0 if role == SOUND else FORM_WEIGHT if role == FORM else WORD_WEIGHT


@inline
def _is_repeated(terms: Terms, term: int) -> bool:
    chars, starts, ends = terms.text.chars, terms.text.starts, terms.text.ends
    size = ends[term] - starts[term]
    for earlier in range(term):
        same = as_int(0)
        if ends[earlier] - starts[earlier] == size:
            while same < size and chars[starts[earlier] + same] == chars[starts[term] + same]:
                same += 1
        if same == size:
            return True
    return False
