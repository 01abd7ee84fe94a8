"""Which words a keyword may be made of."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from irseg.jit import U8, Bundle, choose, inline, kernel
from irseg.segment.tagging import TaggedWords
from irseg.text.alphabet import HAN, HANGUL, HIRAGANA, LETTER, Alphabet, kind_of
from irseg.text.document import Document
from irseg.text.word_table import ABSENT, WordTable, look_up

# What a word can be in a keyword.
NOTHING, NOUN, VERB, MODIFIER = range(4)
# Any other tag is a noun's, so that a user's own tags count. Those that only jieba has are here
# because user dictionaries hold them.
_TAGS = {
    NOTHING: "ad bg c d df dg e f m mg mq o p q r rg rr rz s t tg u ud ug uj ul uv uz vd w y yg z",
    VERB: "v",
    MODIFIER: "a b",
}

# Every word in Latin letters has the same tag, so these must be known by name.
_ENGLISH = """
    a about after all also am an and any are as at be because been before being between both but by
    can could did do does each for from had has have he her here him his how if in into is it its
    may me more most much must my no not of on only or other our out over she should so some such
    than that the their them then there these they this those through to too under up us very was
    we were what when where which while who why will with would you your
"""

_CAPITAL_A, _CAPITAL_Z, _AT, _COLON = b"AZ@:"


class Criteria(Bundle):
    roles: U8  # by tag
    stop_words: WordTable  # with no spaces in them, as a candidate's key has none
    english: WordTable

    def __init__(
        self,
        alphabet: Alphabet,
        tags: Sequence[str],
        allowed: Collection[str],
        stop_words: Iterable[str],
    ) -> None:
        usual = {tag: role for role, names in _TAGS.items() for tag in names.split()}
        roles = [usual.get(tag, NOUN) for tag in tags]
        if allowed:
            roles = [(role or NOUN) * (tags[at] in allowed) for at, role in enumerate(roles)]
        super().__init__(
            roles=np.array(roles, np.uint8),
            stop_words=WordTable.of(alphabet, {"".join(word.split()): 0 for word in stop_words}),
            english=WordTable.of(alphabet, dict.fromkeys(_ENGLISH.split(), 0)),
        )


@kernel
def assign_roles(
    alphabet: Alphabet, criteria: Criteria, text: Document, words: TaggedWords, count: int
) -> None:
    """Replace each word's tag with its role."""
    for word in range(count):
        start, end, role = text.starts[word], text.ends[word], criteria.roles[words.tags[word]]
        hashed, is_han = words.hashes[word], kind_of(alphabet, text.chars[start]) == HAN
        is_wanted = (role != VERB) | (end - start > 1)
        is_wanted &= look_up(criteria.stop_words, hashed) == ABSENT
        if (role != NOTHING) & (not is_han):
            # In capitals, IT, WHO and the A of 维生素A are names.
            is_name = _CAPITAL_A <= text.chars[end - 1] <= _CAPITAL_Z
            is_wanted &= is_name or look_up(criteria.english, hashed) == ABSENT
            is_wanted &= _is_wording(alphabet, text, start, end)
        words.tags[word] = choose(is_wanted, role, NOTHING)


@inline
def _is_wording(alphabet: Alphabet, text: Document, start: int, end: int) -> bool:
    """Whatever their tags, numbers, marks, emoji, links and mail addresses are no keywords."""
    has_letter = is_address = False
    for at in range(start, end):
        char = text.chars[at]
        kind = kind_of(alphabet, char)
        has_letter |= (kind == HAN) | (kind == LETTER) | (kind >= HIRAGANA) & (kind <= HANGUL)
        is_address |= (char == _AT) | (char == _COLON)
    return has_letter and not is_address
