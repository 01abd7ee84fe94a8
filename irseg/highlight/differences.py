"""What an inexact hit must not mark: a number, or a known word, that is not the query's."""

from irseg.highlight.edges import Edges, Vocabulary, word_around
from irseg.highlight.hits import Collector, leave_unmarked
from irseg.jit import I32, as_int, inline, kernel
from irseg.model.language import HUNDRED_MILLION, SILENT, ZERO, read_code, trait_of
from irseg.model.lexicon import is_common_pair, is_known_pair
from irseg.model.tables import Model
from irseg.terms.term_list import PART, Terms
from irseg.text.alphabet import HAN, kind_of

_G, _H = b"gh"


@kernel
def spare_difference(
    model: Model, spelling: I32, terms: Terms, before: int, after: int, hits: Collector
) -> None:
    """Look at the parts between two terms that match, which the query does not have."""
    chars, language = terms.text.chars, model.language
    for term in range(before + 1, after):
        at = as_int(terms.text.starts[term])
        if not terms.roles[term] & PART:
            continue
        is_different = kind_of(language.characters, chars[at]) != HAN
        is_different |= ZERO <= trait_of(language, chars[at]) <= HUNDRED_MILLION
        # 人名 for 人民 is a slip of the typist's, although it is a word.
        if not is_different and not _sounds_like_any(model, chars[at], spelling):
            is_different = is_common_pair(model, chars, at - 1) or is_common_pair(model, chars, at)
        if is_different:
            leave_unmarked(hits, as_int(terms.ends[before]), as_int(terms.starts[after]))
            return


@kernel
def spare_other_word(
    edges: Edges, vocabulary: Vocabulary, spelling: I32, term: int, side: int, hits: Collector
) -> None:
    """For a hit that stops short at this term, whose word may go on to one side: 南京大学."""
    model, terms = edges.indexer.model, edges.indexer.terms
    chars, at = terms.text.chars, as_int(terms.text.starts[term])
    if kind_of(model.language.characters, chars[at]) != HAN:
        return
    start, end = word_around(edges, vocabulary, at)
    if start <= at + side < end and not _sounds_like_any(model, chars[at + side], spelling):
        # A pair may be a word inside a longer one, whose rest is the query's.
        rest = end - at - 1 if side < 0 else at - start
        rest *= not is_known_pair(model, chars, min(at, at + side))
        first = max(terms.starts[term] - rest * (side > 0), 0)
        leave_unmarked(hits, first, as_int(terms.ends[term]) + rest * (side < 0))


@inline
def _sounds_like_any(model: Model, char: int, others: I32) -> bool:
    sound = _rough_sound(model, char)
    for other in others:  # noqa: SIM110
        if sound != SILENT and _rough_sound(model, other) == sound:
            return True
    return False


@kernel
def _rough_sound(model: Model, char: int) -> int:
    """The letters of its syllable as a number, without the h of zh or the g of ng."""
    readings, sound = model.language.readings, 0
    for letter in readings.syllables[readings.usual[read_code(char)]]:
        if letter and not (sound and (letter == _G or letter == _H)):
            sound = sound << 8 | letter
    return sound
