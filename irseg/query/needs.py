"""What a document needs in order to match a query. Searching and highlighting both start here."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from irseg.query.function_words import is_function_word
from irseg.terms.term_list import FORM, PART, QUANTITY, SIGNED, WORD

Phrase = list[str]

# A name with this many letters may be spaced in other ways, as iphone15promax is. A4 is not.
_LOOSE_LETTERS = 4
_COUNTED = re.compile(r"([\d.]+)([^\x00-\x7f]?)")  # a number, and the character that it counts
_VARIANT = FORM | QUANTITY | SIGNED


@dataclass(slots=True, eq=False)
class Term:
    """Equal terms of two synonyms are two terms."""

    text: str
    role: int
    position: int
    start: int  # in the normal text
    end: int
    # These are for `expand` to fill in.
    weight: float = 0.0  # or 0, if it is not to score by itself
    uses: int = 0  # the number of required clauses that it stands in


class Need:
    """A word, or a stretch of one, that any of its terms or phrases satisfies."""

    # Few needs have these, so they are left to the class, and making one is quick.
    prefixes: tuple[Phrase, ...] = ()  # An item that ends in * is unfinished.
    synonyms: tuple["Need", ...] = ()  # whose terms and phrases will do as well
    # Or else the document must hold a phrase from each of these lists, in which * may occur too.
    sounds: tuple[list[Phrase], ...] = ()

    def __init__(
        self, parts: list[Term], terms: list[Term], phrases: list[Phrase], is_function: bool
    ) -> None:
        self.parts = parts
        self.terms = terms
        self.phrases = phrases
        self.is_function = is_function
        self.start = parts[0].start
        self.end = parts[-1].end


def find_needs(text: str, terms: list[Term]) -> list[Need]:
    """Need each word as a phrase of its parts, which holds however a document was cut."""
    words, parts, variants = [], [], []
    for term in terms:
        role = term.role
        if role & PART:
            parts.append(term)
        if role & WORD:
            words.append(term)
        if role & _VARIANT:
            variants.append(term)
    parts = parts or words  # The granularity `words` has no parts but the words.
    needs: list[Need] = []
    first, previous, count = 0, "", len(parts)
    for word in words:
        stop = first
        while stop < count and parts[stop].start < word.end:
            stop += 1
        is_function, previous = is_function_word(word.text, previous), word.text
        if stop == first + 1 and parts[first] is word:
            needs.append(Need([word], [word], [], is_function))
        elif stop == first + 2 and len(word.text) == 2 and min(word.text) > "z":
            # Most words are two characters, which have no gap, date or spacing to look for.
            left, right = parts[first], parts[first + 1]
            needs.append(Need([left, right], [word], [[left.text, right.text]], is_function))
        elif stop > first:
            needs += _word_needs(word, parts[first:stop], is_function)
        first = stop
    if parts is not words:
        if "-" in text:
            needs = list(_with_dates_joined(text, needs))
        for variant in variants:
            _accept(variant, needs, parts)
        if variants and (
            numerals := {v.start: v for v in variants if v.role & QUANTITY and text[v.start] > "9"}
        ):
            for need in needs:
                _accept_in_digits(numerals, need)
        if "年" in text:
            _accept_other_dates(needs, parts)
    return needs


def _word_needs(word: Term, parts: list[Term], is_function: bool) -> list[Need]:
    texts = [part.text for part in parts]
    is_loose = min(texts).isascii() and sum(map(len, filter(_is_letters, texts))) >= _LOOSE_LETTERS
    if not is_loose and parts[-1].position - parts[0].position < len(parts):
        return [Need(parts, [word], [texts, *_other_dates(texts)], is_function)]
    stretches = [[parts[0]]]
    for part in parts[1:]:
        last = stretches[-1][-1]
        is_parted = is_loose and _is_letters(last.text) != _is_letters(part.text)
        if is_parted or part.position != last.position + 1:
            stretches.append([])
        stretches[-1].append(part)
    if len(stretches) == 1:
        return [Need(parts, [word], [texts], is_function)]
    return [_need_of(stretch) for stretch in stretches]


def _is_letters(text: str) -> bool:
    return text.isascii() and text.isalpha()


def _need_of(parts: list[Term]) -> Need:
    if len(parts) == 1:
        return Need(parts, list(parts), [], is_function=False)
    texts = [part.text for part in parts]
    return Need(parts, [], [texts, *_other_dates(texts)], is_function=False)


def _with_dates_joined(text: str, needs: list[Need]) -> Iterator[Need]:
    """Numbers with hyphens between them keep their order."""
    chain = needs[:1]
    for need in [*needs[1:], None]:
        last = chain[-1] if chain else None
        joint = text[last.end - 1 : need.start + 1] if need and last else ""
        if need and len(joint) == 3 and joint[1] == "-" and joint[::2].isdecimal():
            chain.append(need)
            continue
        yield from chain if len(chain) < 2 else [_need_of([p for n in chain for p in n.parts])]
        chain = [need] if need else []


def _other_dates(texts: Phrase) -> list[Phrase]:
    if len(texts) != 3 or len(texts[0]) != 4 or not "".join(texts).isdecimal():
        return []
    year, month, day = texts
    short, padded = (month.lstrip("0"), day.lstrip("0")), (month.zfill(2), day.zfill(2))
    forms = [
        form for m, d in {short: 0, padded: 0} for form in ([year, m, d], [year, "年", m, "月", d])
    ]
    return [form for form in forms if form != texts and all(form)]


def _accept_other_dates(needs: list[Need], parts: list[Term]) -> None:
    """2019年4月11日 is several words, and 2019-04-11 satisfies them all."""
    texts = [part.text for part in parts]
    for at in range(len(parts) - 4):
        numbers = texts[at : at + 5 : 2]
        if texts[at + 1 : at + 5 : 2] == ["年", "月"] and (forms := _other_dates(numbers)):
            last = at + 4 + (texts[at + 5 : at + 6] in (["日"], ["号"]))
            for need in needs:
                if parts[at].start <= need.start and need.end <= parts[last].end:
                    need.phrases += [numbers, *forms]


def _accept(variant: Term, needs: list[Need], parts: list[Term]) -> None:
    """Another spelling satisfies every need that it covers."""
    first = stop = bisect_left(needs, variant.start, key=lambda need: need.start)
    while stop < len(needs) and needs[stop].end <= variant.end:
        if variant not in needs[stop].terms:
            needs[stop].terms.append(variant)
        stop += 1
    if first < stop and needs[first].start == variant.start and not variant.role & FORM:
        _bind(variant, needs[first:stop], parts)


def _bind(variant: Term, covered: list[Need], parts: list[Term]) -> None:
    """C is not enough for C++, 5 for 5%, or 3 for 3室."""
    need, last = covered[0], covered[-1]
    if variant.end <= need.end or variant.text.startswith("第"):
        return
    has_sign = not any(need.end <= part.start < variant.end for part in parts)
    has_measure = last.end == variant.end and covered[1].start == need.end if covered[1:] else False
    is_own_word = bool(need.terms[0].role & WORD)
    if has_sign or (has_measure and is_own_word and not last.is_function):
        need.terms = [term for term in need.terms if term.end >= variant.end]
        need.phrases = [] if has_sign else [[part.text for each in covered for part in each.parts]]
        need.is_function = False


def _accept_in_digits(numerals: dict[int, Term], need: Need) -> None:
    """A word that holds numerals is also spelt with numbers: 三室一厅 as 3室1厅."""
    spelt, covered = [], 0
    for part in need.parts:
        numeral = numerals.get(part.start)
        if numeral and (number := _COUNTED.fullmatch(numeral.text)):
            spelt.append(number[1])
            covered = numeral.end - len(number[2])
        elif part.start >= covered:
            spelt.append(part.text)
    if 0 < covered <= need.end and len(spelt) > 1:
        need.phrases.append(spelt)
