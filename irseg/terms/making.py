"""Turning the words of a normal text into index terms.

A *part* is a Chinese character, a kana, an emoji, a run of letters or a number. Parts and their
positions depend only on the characters, never on the segmentation, so a phrase of parts finds a
text however the query and the document were cut. Every other term takes the position of its first
part and comes before it, so the last term at each position is the part.
"""

from irseg.jit import I32, as_int, inline, kernel
from irseg.model.language import ORDINAL, PLAIN, Language, trait_of
from irseg.model.tables import Model
from irseg.segment.rules import NAME_DOT
from irseg.terms.digits import add_digit_forms
from irseg.terms.latin_forms import add_latin_forms, add_soundex, is_capital, letters_end
from irseg.terms.normal import NO_ROOM
from irseg.terms.quantities import add_quantity, digits_end
from irseg.terms.sounds import add_initials, add_latin_sound, add_sounds
from irseg.terms.term_list import PART, PIECE, SUBWORD, WORD, Terms, add_term, slot_for
from irseg.text.alphabet import (
    DASH,
    DIGIT,
    HAN,
    LETTER,
    MARK,
    PUNCTUATION,
    SENTENCE_ENDS,
    SPACE,
    code_of,
    kind_of,
    row_of,
)
from irseg.text.document import Document
from irseg.trie.cells import NOT_A_WORD, root_for, step

# It is part of the fingerprint. Raise it whenever the code changes what terms a text gives.
RULES_VERSION = 3

# What to make beside words, as flags: parts and sub-words, other spellings, and sounds. For marks
# there are no words, and a sentence end leaves a wide gap. A query lacks the terms that are only
# there for looser queries to find.
PARTS, SPELLINGS, PHONETIC, FOR_MARKS, FOR_QUERY = 1, 2, 4, 8, 16
FULL = PARTS | SPELLINGS
SENTENCE_GAP = 1 << 12

# The context of a part: what the part before it was, and what has stood between them. The bits
# above these count the characters of a number that is not yet passed.
NO_CONTEXT, _AFTER_CHARACTER, _AFTER_LATIN = 0, 1, 2
_SPACED, _DOTTED, _PUNCTUATED, _FULL_STOP, _NEW_SENTENCE, _CONTEXT_BITS = 4, 8, 16, 32, 64, 7

_NEWLINE, _DOT, _SPACE, _CASE_BIT = b"\n. \x20"
_NAME_DOT, _SENTENCE_ENDS = ord(NAME_DOT), tuple(map(ord, SENTENCE_ENDS))


@kernel
def make_terms(
    model: Model,
    text: Document,
    words: int,
    settled: int,
    length: int,
    flags: int,
    context: int,
    sounds: I32,
    terms: Terms,
) -> tuple[int, int, int]:
    """Make the terms of the first `settled` characters, looking ahead as far as `length`.

    Return their number or NO_ROOM, the next position, and the next context.
    """
    language, chars = model.language, text.chars[:length]
    if length >= len(terms.roles):
        return NO_ROOM, 0, 0
    _copy_in_lower_case(chars, terms)
    number_end, context = context >> _CONTEXT_BITS, context & (1 << _CONTEXT_BITS) - 1
    count = position = at = word = start = first_term = as_int(0)
    stop = as_int(0) if words else settled  # of the parts that belong to the present word
    has_shortcuts, has_parts = flags & (PARTS | PHONETIC) == PARTS, flags & PARTS != 0
    while at < settled:
        # Most text is plain characters, which need none of the steps below.
        if has_shortcuts and context == _AFTER_CHARACTER:
            if words == 0:
                at, count, position = _add_plain_parts(
                    language, chars[:settled], at, position, terms, count
                )
            elif at == text.ends[word] == stop:
                word, at, count, position = _add_plain_words(
                    language, text, word, words, position, terms, count
                )
                stop = at
            if at >= settled:
                break
        # A separator only changes the context, which decides whether a position stays empty.
        kind = as_int(kind_of(language.characters, chars[at]))
        if _is_separator(kind):
            context, at = context | _separator_flag(kind, chars[at], context), at + 1
            continue
        is_latin, end = kind == LETTER or kind == DIGIT, at + 1
        if at >= stop or has_parts:
            position += _gap(context, is_latin, flags)
        # A word's own term comes first.
        if at >= stop:
            word, stop = _word_at(text, word, words, at, settled)
            start, first_term = as_int(text.starts[word]), count
            count = add_term(terms, count, start, as_int(text.ends[word]), position, WORD)
            position += not has_parts
            if flags & (PHONETIC | FOR_QUERY) == PHONETIC:
                heard = sounds[: text.ends[word]]
                count = add_initials(language.readings, heard, start, position, terms, count)
        # Then come the other terms that start at this part, and last the part itself.
        if has_parts:
            word_end = as_int(text.ends[word]) if words else 0
            if word_end - start > 2 and word_end - at >= 2:
                count = _add_subwords(model, chars, at, start, word_end, position, terms, count)
            end = _part_end(language, kind, chars, at, stop)
            if is_latin and flags & SPELLINGS:
                count = _add_latin(language, chars, at, end, position, flags, context, terms, count)
            is_number = kind == DIGIT or PLAIN < trait_of(language, chars[at]) <= ORDINAL
            if is_number and at >= number_end and flags & SPELLINGS:
                count, number_end = add_quantity(language, chars, at, position, terms, count)
            if kind == HAN and flags & PHONETIC:
                count = add_sounds(language.readings, sounds[at], at, position, terms, count)
            if at == start and end == word_end:
                _make_last(terms, first_term, count)
            else:
                count = add_term(terms, count, at, end, position, PART)
            position += 1
        context, at = _AFTER_LATIN if is_latin else _AFTER_CHARACTER, end
    if max(count, terms.size[0]) >= len(terms.roles):
        return NO_ROOM, 0, 0
    return count, position, context | max(number_end - settled, 0) << _CONTEXT_BITS


@inline
def _copy_in_lower_case(chars: I32, terms: Terms) -> None:
    for at in range(len(chars)):
        terms.text.chars[at] = chars[at] | _CASE_BIT * is_capital(chars[at])
    terms.size[0] = len(chars)


@inline
def _part_end(language: Language, kind: int, chars: I32, at: int, stop: int) -> int:
    if kind == LETTER:
        return letters_end(language, chars, at, stop)
    return digits_end(language, chars, at, stop) if kind == DIGIT else at + 1


@inline
def _is_plain(language: Language, char: int) -> bool:
    """Whether it is a Chinese character that is no numeral, and so has no term but itself."""
    character = language.characters.characters[row_of(language.characters, char)]
    return bool((character.kind == HAN) & ((character.code == PLAIN) | (character.code > ORDINAL)))


@inline
def _add_plain_parts(
    language: Language, chars: I32, at: int, position: int, terms: Terms, count: int
) -> tuple[int, int, int]:
    """A shortcut through a run of plain characters. Return the new offset, count and position."""
    while at < len(chars) and _is_plain(language, chars[at]):
        count = add_term(terms, count, at, at + 1, position, PART)
        at, position = at + 1, position + 1
    return at, count, position


@inline
def _add_plain_words(
    language: Language,
    text: Document,
    word: int,
    words: int,
    position: int,
    terms: Terms,
    count: int,
) -> tuple[int, int, int, int]:
    """The same through the words after `word` that are one or two plain characters, as most are.

    Both lengths take the same steps, since which comes next cannot be predicted.
    """
    at = as_int(text.ends[word])
    while word + 2 < words:
        end = as_int(text.ends[word + 1])
        is_short = (text.starts[word + 1] == at) & (end - at <= 2) & (end <= text.starts[word + 2])
        if not (
            is_short
            & _is_plain(language, text.chars[at])
            & _is_plain(language, text.chars[end - 1])
        ):
            break
        has_two = end - at - 1
        add_term(terms, count, at, end, position, WORD | PART * (1 - has_two))
        add_term(terms, count + 1, at, at + 1, position, PART)
        add_term(terms, count + 2, at + 1, end, position + 1, PART)
        word, count, position, at = word + 1, count + 1 + 2 * has_two, position + end - at, end
    return word, at, count, position


@inline
def _word_at(text: Document, word: int, words: int, at: int, settled: int) -> tuple[int, int]:
    """The word that a part belongs to, and where the next one takes over. Bigrams overlap."""
    while word + 1 < words and text.starts[word + 1] <= at:
        word += 1
    stop = as_int(text.starts[word + 1]) if word + 1 < words else settled
    return word, max(min(stop, text.ends[word]), at + 1)


@inline
def _is_separator(kind: int) -> bool:
    return (1 << kind) & (1 << PUNCTUATION | 1 << SPACE | 1 << DASH | 1 << MARK) != 0


@inline
def _separator_flag(kind: int, char: int, context: int) -> int:
    if kind == SPACE:
        return _NEW_SENTENCE if char == _NEWLINE or context & _FULL_STOP else _SPACED
    if char == _NAME_DOT and context < _SPACED:
        return _DOTTED
    if char == _SENTENCE_ENDS[0] or char == _SENTENCE_ENDS[1] or char == _SENTENCE_ENDS[2]:
        return _NEW_SENTENCE
    return 0 if kind == MARK else _PUNCTUATED | _FULL_STOP * (char == _DOT)


@inline
def _gap(context: int, is_latin: bool, flags: int) -> int:
    """A gap keeps 海南 from matching 大海，南方. Wi-Fi, New York, 48 口 and 简·爱 have none."""
    if context < _SPACED or context & (_AFTER_CHARACTER | _AFTER_LATIN) == 0:
        return 0
    if context & _NEW_SENTENCE:
        return SENTENCE_GAP if flags & FOR_MARKS else 1
    latin_sides = is_latin + (context & _AFTER_LATIN != 0)
    return int(latin_sides < (2 if context & _PUNCTUATED else context & _SPACED != 0))


@kernel
def _add_subwords(
    model: Model, chars: I32, at: int, start: int, end: int, position: int, terms: Terms, count: int
) -> int:
    """Add the lexicon words that begin at `at`, within the word from `start` to `end`."""
    cells, cell = model.weights.cells, root_for(code_of(model.alphabet, chars[at + 1]))
    for last in range(at, end - 1 if at == start else end):
        cell, exists = step(cells, cell, code_of(model.alphabet, chars[last]))
        if not exists:
            break
        if cells[cell].value != NOT_A_WORD:
            count = add_term(terms, count, at, last + 1, position, SUBWORD)
    return count


@kernel
def _add_latin(
    language: Language,
    chars: I32,
    at: int,
    end: int,
    position: int,
    flags: int,
    context: int,
    terms: Terms,
    count: int,
) -> int:
    """Add the other terms of a run of letters or digits."""
    first, is_text = count, not flags & FOR_QUERY
    if kind_of(language.characters, chars[at]) == DIGIT:
        count = add_digit_forms(language, chars, at, end, position, is_text, terms, count)
    else:
        count = add_latin_forms(language, chars, at, end, position, terms, count)
        if flags & PHONETIC:
            count = add_soundex(terms, count, at, end, position)
            following = min(end + (end < len(chars) and chars[end] == _SPACE), len(chars) - 1)
            leads = kind_of(language.characters, chars[following]) == HAN
            if is_text and (leads or context & ~_SPACED == _AFTER_CHARACTER):
                count = add_latin_sound(at, end, position, terms, count)
    if not flags & FOR_MARKS:
        # Starts must not decrease, and the part is still to come, so a piece takes the part's span.
        for term in range(slot_for(terms, first), slot_for(terms, count)):
            if terms.roles[term] & PIECE:
                terms.starts[term], terms.ends[term] = at, max(end, terms.ends[term])
    return count


@inline
def _make_last(terms: Terms, term: int, count: int) -> None:
    """A word of one part is that part, and so moves behind its other terms."""
    term, last = slot_for(terms, term), slot_for(terms, count - 1)
    terms.roles[term] |= PART
    for later in range(term, last):
        for column in terms.text.starts, terms.text.ends, terms.starts, terms.ends, terms.roles:
            column[later], column[later + 1] = column[later + 1], column[later]
