"""Which words a keyword may be made of."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from irseg.jit import U8, Bundle, inline, kernel
from irseg.segment.tagging import TaggedWords
from irseg.text.alphabet import HAN, HANGUL, HIRAGANA, LETTER, Alphabet, kind_of
from irseg.text.document import Document
from irseg.text.word_table import WordTable, look_up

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
STOPPED, _STOPPED_UNLESS_CAPITALS = range(2)  # IT, WHO and the A of 维生素A are names.

_CAPITAL_A, _CAPITAL_Z, _AT, _COLON = b"AZ@:"


class Criteria(Bundle):
    roles: U8  # by tag
    stop_words: WordTable  # with no spaces in them, as a candidate's key has none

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
        stopped = dict.fromkeys(_ENGLISH.split(), _STOPPED_UNLESS_CAPITALS)
        stopped |= {"".join(word.split()): STOPPED for word in stop_words}
        super().__init__(
            roles=np.array(roles, np.uint8), stop_words=WordTable.of(alphabet, stopped)
        )


@kernel
def assign_roles(
    alphabet: Alphabet, criteria: Criteria, text: Document, words: TaggedWords, count: int
) -> None:
    """Replace each word's tag with its role."""
    for word in range(count):
        start, end, role = text.starts[word], text.ends[word], criteria.roles[words.tags[word]]
        words.tags[word] = NOTHING
        if role == NOTHING or (role == VERB and end - start == 1):
            continue
        stop = look_up(criteria.stop_words, words.hashes[word])
        if stop == _STOPPED_UNLESS_CAPITALS and not _CAPITAL_A <= text.chars[end - 1] <= _CAPITAL_Z:
            continue
        if stop != STOPPED and _is_wording(alphabet, text, start, end):
            words.tags[word] = role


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
