"""Correcting the teacher where it is weakest: short nouns that are newer than its corpus."""

from collections.abc import Sequence
from itertools import chain

from irseg.training.corpus import Sentence
from irseg.userdata.wordlist import Entry

_LENGTHS = (2, 3)  # A longer noun is usually two words by the corpus's standard.


def join_new_nouns(
    taught: Sequence[Sentence], corpus: Sequence[Sentence], word_lists: Sequence[Sequence[Entry]]
) -> list[Sentence]:
    """Make a noun whole everywhere if a list has it, and the teacher has it whole somewhere.

    Nothing changes for a string that occurs in the corpus, whose labels are better evidence.
    """
    listed = {e.word for e in chain(*word_lists) if len(e.word) in _LENGTHS and _is_noun(e.tag)}
    nouns = {word: tag for word, tag in chain(*taught) if word in listed and _is_noun(tag)}
    for sentence in corpus if nouns else ():
        text = "".join(word for word, _ in sentence)
        for length in _LENGTHS:
            for start in range(len(text)):
                nouns.pop(text[start : start + length], None)
    return [_joined(sentence, nouns) for sentence in taught]


def _joined(sentence: Sentence, nouns: dict[str, str]) -> Sentence:
    joined: Sentence = []
    for word, tag in sentence:
        if joined and (whole := joined[-1][0] + word) in nouns:
            joined[-1] = whole, nouns[whole]
        else:
            joined.append((word, tag))
    return joined


def _is_noun(tag: str) -> bool:
    return tag[:1] in ("n", "N")
