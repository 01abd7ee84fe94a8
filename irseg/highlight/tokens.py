"""The tokens that are aligned: characters, Latin words and punctuation, but no white space."""

from irseg.jit import I32, Bundle, choose, inline, kernel
from irseg.search.terms import run_end
from irseg.text.alphabet import (
    BOUNDARY,
    CODE_POINTS,
    DIGIT,
    LETTER,
    MARK,
    SPACE,
    SYMBOL,
    Alphabet,
    fold,
    kind_of,
    row_of,
)
from irseg.text.document import Document
from irseg.text.latin import latin_end

# A token's key is its folded character, or one of these. Tokens with equal keys match.
STOP = ord("\n")  # the end of a sentence or block, which no hit crosses
LATIN = CODE_POINTS  # a Latin word that is not in the query; those that are count up from here
MAX_LATIN_KEYS = 1 << 14
SYLLABLES = LATIN + MAX_LATIN_KEYS  # a character's sound, counting up from here
KEYS = SYLLABLES + 1024

_FULL_STOP = ord(".")


class Tokens(Bundle):
    keys: I32
    starts: I32
    ends: I32
    count: I32  # one number

    def __init__(self, capacity: int) -> None:
        size = capacity + 1
        super().__init__(**self.allocate(keys=size, starts=size, ends=size, count=1))


@kernel
def tokenize(alphabet: Alphabet, text: Document, length: int, by_parts: bool, tokens: Tokens) -> bool:
    """Return whether any is Latin. `by_parts` gives wi, fi, 6 for Wi-Fi6, like the index."""
    chars, starts, ends, keys = text.chars, tokens.starts, tokens.ends, tokens.keys
    count = at = word_end = 0
    while at < length:
        row, end = row_of(alphabet, chars[at]), at + 1
        character, key = alphabet.characters[row], chars[at] + alphabet.fold_shifts[row]
        is_token = True
        if character.kind > SYMBOL or at < word_end:
            if character.kind == LETTER or character.kind == DIGIT:
                if at >= word_end:
                    word_end, _ = latin_end(alphabet, chars[:length], at)
                end = run_end(alphabet, chars, at, word_end, character.kind) if by_parts else word_end
                key = LATIN
            elif character.kind == MARK and count > 0 and ends[count - 1] == at:
                ends[count - 1], is_token = end, False
            elif at < word_end or (character.kind == SPACE and key != STOP):
                is_token = False
            elif key == _FULL_STOP and _ends_sentence(alphabet, chars[:length], end):
                key = STOP
        starts[count], ends[count] = at, end
        keys[count] = choose(character.code == BOUNDARY, STOP, key)
        count, at = count + is_token, end
    tokens.count[0] = count
    return word_end > 0


@inline
def _ends_sentence(alphabet: Alphabet, chars: I32, after: int) -> bool:
    return after == len(chars) or kind_of(alphabet, chars[after]) == SPACE


@kernel
def fold_latin(alphabet: Alphabet, text: Document, tokens: Tokens, words: Document) -> int:
    """Copy the Latin tokens, folded, into `words`, and return their number."""
    found = size = 0
    for token in range(tokens.count[0]):
        if tokens.keys[token] == LATIN:
            words.starts[found] = size
            for at in range(tokens.starts[token], tokens.ends[token]):
                words.chars[size] = fold(alphabet, text.chars[at])
                size += 1
            words.ends[found] = size
            found += 1
    return found
