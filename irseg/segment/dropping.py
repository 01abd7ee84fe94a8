"""Leaving stop words and punctuation out of a document's words."""

from irseg.jit import I32, kernel
from irseg.text.alphabet import DASH, PUNCTUATION, Alphabet, kind_of
from irseg.text.document import Document
from irseg.text.word_table import ABSENT, WordTable, hash_word, look_up


@kernel
def drop_words(
    alphabet: Alphabet,
    stop_words: WordTable,
    punctuation: bool,
    text: Document,
    count: int,
    tags: I32,
) -> int:
    """Return how many words are left. `tags` is kept in step, unless it is empty."""
    kept = 0
    for word in range(count):
        start, end = text.starts[word], text.ends[word]
        is_wanted = look_up(stop_words, hash_word(alphabet, text.chars, start, end)) == ABSENT
        if not punctuation:
            has_content = False
            for char in text.chars[start:end]:
                has_content |= (
                    kind_of(alphabet, char) != PUNCTUATION and kind_of(alphabet, char) != DASH
                )
            is_wanted &= has_content
        text.starts[kept], text.ends[kept] = start, end
        if len(tags):
            tags[kept] = tags[word]
        kept += is_wanted
    return kept
