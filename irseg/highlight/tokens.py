"""The tokens that are aligned: characters, Latin words and punctuation, but no white space."""

from irseg.jit import I32, Bundle, as_int, choose, inline, kernel
from irseg.model.readings import SILENT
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
SYLLABLES = LATIN + (1 << 14)  # a character's sound, counting up from here
KEYS = SYLLABLES + 1024

# Initial letters are kept as a set of 64 bits.
ANY_INITIAL = -1
_FULL_STOP = ord(".")


class Tokens(Bundle):
    keys: I32
    starts: I32
    ends: I32
    latin: I32  # the numbers of the Latin tokens
    counts: I32  # of all tokens, and of the Latin ones

    def __init__(self, capacity: int) -> None:
        size = capacity + 1
        super().__init__(**self.allocate(keys=size, starts=size, ends=size, latin=size, counts=2))


@kernel
def tokenize(alphabet: Alphabet, text: Document, length: int, tokens: Tokens) -> bool:
    """Return whether any token is Latin."""
    chars, starts, ends, keys = text.chars, tokens.starts, tokens.ends, tokens.keys
    count = latin = at = 0
    while at < length:
        row, end = row_of(alphabet, chars[at]), at + 1
        character, key = alphabet.characters[row], chars[at] + alphabet.fold_shifts[row]
        if character.kind <= SYMBOL:
            key = choose(character.code == BOUNDARY, STOP, key)
        elif character.kind == LETTER or character.kind == DIGIT:
            (end, _), key = latin_end(alphabet, chars[:length], at), LATIN
            tokens.latin[latin] = count
            latin += 1
        elif character.kind == MARK and count > 0 and ends[count - 1] == at:
            at = ends[count - 1] = end
            continue
        elif character.kind == SPACE and key != STOP:
            at = end
            continue
        elif key == _FULL_STOP and (end == length or kind_of(alphabet, chars[end]) == SPACE):
            key = STOP
        keys[count], starts[count], ends[count] = key, at, end
        count, at = count + 1, end
    tokens.counts[0], tokens.counts[1] = count, latin
    return latin > 0


@kernel
def split_parts(alphabet: Alphabet, text: Document, tokens: Tokens, parts: Tokens) -> None:
    """The same tokens, but with wi, fi and 6 for Wi-Fi6, as the index has them."""
    count = latin = copied = 0
    for token in tokens.latin[: tokens.counts[1]]:
        count, copied = _copy(tokens, copied, token, parts, count), token + 1
        at = as_int(tokens.starts[token])
        while at < tokens.ends[token]:
            kind, end = kind_of(alphabet, text.chars[at]), at + 1
            if kind == LETTER or kind == DIGIT:
                end = run_end(alphabet, text.chars, at, as_int(tokens.ends[token]), kind)
                parts.keys[count], parts.starts[count], parts.ends[count] = LATIN, at, end
                parts.latin[latin] = count
                count, latin = count + 1, latin + 1
            at = end
    parts.counts[0], parts.counts[1] = _copy(tokens, copied, tokens.counts[0], parts, count), latin


@kernel
def key_by_sound(tokens: Tokens, syllables: I32, sounds: Tokens) -> None:
    """The same tokens, with each character's syllable for its key."""
    sounds.counts[0], sounds.counts[1] = (
        _copy(tokens, 0, tokens.counts[0], sounds, 0),
        tokens.counts[1],
    )
    for token in range(tokens.counts[0]):
        if syllables[tokens.starts[token]] != SILENT:
            sounds.keys[token] = SYLLABLES + syllables[tokens.starts[token]]
    for word in range(tokens.counts[1]):
        sounds.latin[word], sounds.keys[tokens.latin[word]] = tokens.latin[word], LATIN


@inline
def _copy(source: Tokens, first: int, stop: int, target: Tokens, count: int) -> int:
    for offset in range(stop - first):
        target.keys[count + offset] = source.keys[first + offset]
    for offset in range(stop - first):
        target.starts[count + offset] = source.starts[first + offset]
    for offset in range(stop - first):
        target.ends[count + offset] = source.ends[first + offset]
    return count + stop - first


@kernel
def fold_latin(
    alphabet: Alphabet, text: Document, tokens: Tokens, initials: int, words: Document, numbers: I32
) -> tuple[int, int]:
    """Copy out the Latin tokens with these initials, folded. Return their count and their initials.

    No key changes a word's first letter, but for its accent, so other words cannot match.
    """
    count = size = found = 0
    for token in tokens.latin[: tokens.counts[1]]:
        first = fold(alphabet, text.chars[tokens.starts[token]])
        initial = 1 << first % 64 if first < 128 else ANY_INITIAL
        if initial & initials:
            words.starts[count], numbers[count] = size, token
            for at in range(tokens.starts[token], tokens.ends[token]):
                words.chars[size] = fold(alphabet, text.chars[at])
                size += 1
            words.ends[count] = size
            count, found = count + 1, found | initial
    return count, found
