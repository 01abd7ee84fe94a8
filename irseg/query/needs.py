"""From a query's terms to its needs.

Each word is needed as a phrase of its parts, which holds however a document was cut. Other
spellings of the same stretch of the query will do as well.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from msgspec.structs import replace

from irseg.query.function_words import is_function_word
from irseg.query.numbers import in_numerals
from irseg.query.plan import Need, Phrase, Term
from irseg.terms.digits import LONG_NUMBER
from irseg.terms.term_list import FORM, PART, QUANTITY, SIGNED, WORD

# A name with this many letters may be spaced in other ways, as iphone15promax is. A4 is not,
# but an order number is.
_LOOSE_LETTERS = 4
_COUNTED = re.compile(r"([\d.]+)([^\x00-\x7f]?)")  # a number, and the character that it counts
_HAS_DIGIT = re.compile(r"[^\x00-\x7f]\d|\d[^\x00-\x7f]").search  # beside Chinese
_VARIANT = FORM | QUANTITY | SIGNED


def find_needs(text: str, terms: Sequence[Term]) -> list[Need]:
    words, parts, variants = [], [], []
    for term in terms:
        if term.role & PART:
            parts.append(term)
        if term.role & WORD:
            words.append(term)
        if term.role & _VARIANT:
            variants.append(term)
    if not parts:  # The granularity `words` has no parts but the words.
        return _of_words(words, tuple(words), ())
    needs = _of_words(words, tuple(parts), variants)
    if "-" in text:
        needs = _with_dates_joined(text, needs)
    for variant in variants:
        _accept(variant, needs, parts)
    if variants:
        numerals = {v.start: v for v in variants if v.role & QUANTITY and text[v.start] > "9"}
        needs = [_with_digits(need, numerals) for need in needs] if numerals else needs
    if len(needs) < len(parts) and _HAS_DIGIT(text):
        needs = [_with_numerals(x) if x.terms and x.terms[-1].role == WORD else x for x in needs]
    if "年" in text:
        _accept_other_dates(needs, parts)
    return needs


def need_of(parts: Sequence[Term], word: Term | None = None, is_function: bool = False) -> Need:
    """For parts that stand side by side."""
    spelling, start, end = tuple([part.text for part in parts]), parts[0].start, parts[-1].end
    if len(parts) == 1 and word is None:
        return Need(tuple(parts), spelling, start, end, tuple(parts), ())
    terms, phrases = (word,) if word else (), (spelling, *_other_dates(spelling))
    return Need(tuple(parts), spelling, start, end, terms, phrases, is_function)


def stretches(parts: Sequence[Term], is_loose: bool = False) -> list[list[Term]]:
    """Divide parts at gaps, and in a loose name also where letters start or end."""
    found = [[parts[0]]]
    for last, part in pairwise(parts):
        if part.position != last.position + 1 or (
            is_loose and _is_letters(last) != _is_letters(part)
        ):
            found.append([])
        found[-1].append(part)
    return found


def _of_words(words: list[Term], parts: tuple[Term, ...], variants: Sequence[Term]) -> list[Need]:
    needs: list[Need] = []
    stop, count, previous = 0, len(parts), ""
    for word in words:
        first, text, end = stop, word.text, word.end
        while stop < count and parts[stop].start < end:
            stop += 1
        own, is_function, previous = parts[first:stop], is_function_word(text, previous), text
        if own == (word,):
            needs.append(Need(own, (text,), word.start, end, own, (), is_function))
        elif (
            len(own) == len(text) and own[0].role == PART and min(text) > "z"
        ):  # Its characters are its parts.
            spelling = tuple(text)
            needs.append(Need(own, spelling, word.start, end, (word,), (spelling,), is_function))
        elif own:
            letters = sum([len(part.text) for part in own if _is_letters(part)])
            is_loose = letters >= _LOOSE_LETTERS or any(
                each.text[LONG_NUMBER - 1 :].isdecimal() and word.start < each.start < end
                for each in (*own, *(variants if letters else ()))
            )
            found = stretches(own, is_loose)
            needs += map(need_of, found) if found[1:] else [need_of(own, word, is_function)]
    return needs


def _is_letters(part: Term) -> bool:
    return part.text.isascii() and part.text.isalpha()


def _with_dates_joined(text: str, needs: list[Need]) -> list[Need]:
    """Numbers with hyphens between them keep their order."""
    joined = needs[:1]
    for last, need in pairwise(needs):
        joint = text[last.end - 1 : need.start + 1]
        if len(joint) == 3 and joint[1] == "-" and joint[::2].isdecimal():
            need = need_of(joined.pop().parts + need.parts)
        joined.append(need)
    return joined


def _other_dates(spelling: Phrase) -> list[Phrase]:
    if len(spelling) != 3 or len(spelling[0]) != 4 or not "".join(spelling).isdecimal():
        return []
    year, month, day = spelling
    short, padded = (month.lstrip("0"), day.lstrip("0")), (month.zfill(2), day.zfill(2))
    forms = [
        form for m, d in {short: 0, padded: 0} for form in ((year, m, d), (year, "年", m, "月", d))
    ]
    return [form for form in forms if form != spelling and all(form)]


def _accept_other_dates(needs: list[Need], parts: list[Term]) -> None:
    """2019年4月11日 is several words, and 2019-04-11 satisfies them all."""
    texts = tuple([part.text for part in parts])
    for at in range(len(parts) - 4):
        numbers = texts[at : at + 5 : 2]
        if texts[at + 1 : at + 5 : 2] == ("年", "月") and (forms := _other_dates(numbers)):
            last = at + 4 + (texts[at + 5 : at + 6] in (("日",), ("号",)))
            for n in _covered(needs, parts[at].start, parts[last].end):
                needs[n] = replace(needs[n], phrases=(*needs[n].phrases, numbers, *forms))


def _covered(needs: list[Need], start: int, end: int) -> range:
    first = stop = bisect_left(needs, start, key=attrgetter("start"))
    while stop < len(needs) and needs[stop].end <= end:
        stop += 1
    return range(first, stop)


def _accept(variant: Term, needs: list[Need], parts: list[Term]) -> None:
    """Another spelling satisfies every need that it covers."""
    covered = _covered(needs, variant.start, variant.end)
    for n in covered:
        if variant not in needs[n].terms:
            needs[n] = replace(needs[n], terms=(*needs[n].terms, variant))
    if covered and needs[covered.start].start == variant.start and not variant.role & FORM:
        needs[covered.start] = _bound(variant, needs[covered.start : covered.stop], parts)


def _bound(variant: Term, covered: list[Need], parts: list[Term]) -> Need:
    """The first need, made stricter: C is not enough for C++, 5 for 5%, or 3 for 3室."""
    need, last = covered[0], covered[-1]
    if variant.end <= need.end or variant.text.startswith("第"):
        return need
    has_sign = not any(need.end <= part.start < variant.end for part in parts)
    has_measure = last is not need and last.end == variant.end and covered[1].start == need.end
    if not (has_sign or (has_measure and need.terms[0].role & WORD and not last.is_function)):
        return need
    terms = tuple([term for term in need.terms if term.end >= variant.end])
    phrases = () if has_sign else (tuple([text for each in covered for text in each.spelling]),)
    return replace(need, terms=terms, phrases=phrases, is_function=False)


def _with_digits(need: Need, numerals: dict[int, Term]) -> Need:
    """A word that holds numerals is also spelt with numbers: 三室一厅 as 3室1厅."""
    spelt, covered = [], 0
    for part in need.parts:
        numeral = numerals.get(part.start)
        if numeral and (number := _COUNTED.fullmatch(numeral.text)):
            spelt.append(number[1])
            covered = numeral.end - len(number[2])
        elif part.start >= covered:
            spelt.append(part.text)
    is_other = 0 < covered <= need.end and len(spelt) > 1
    return replace(need, phrases=(*need.phrases, tuple(spelt))) if is_other else need


def _with_numerals(need: Need) -> Need:
    """And the reverse, where no quantity covers the word: 神舟16号 as 神舟十六号."""
    spelling = need.spelling
    if not (min(spelling).isdecimal() and max(spelling) > "z"):
        return need
    phrases = []
    for two in "二两":
        spelt: list[str] = []
        for part in spelling:
            spelt += in_numerals(part, two) if part.isdecimal() else [part]
        phrases.append(tuple(spelt))
    return replace(need, phrases=(*need.phrases, *dict.fromkeys(phrases)))


def with_function_words(needs: list[Need], matches: Iterable[re.Match[str]]) -> list[Need]:
    """A match counts if it is whole needs, which 点解 is not in 重点/解决.

    One that does shows the language, so single characters then count inside words too: 冇电.
    """
    spans = [match.span() for match in matches]
    if not any(_exactly(needs, *span) for span in spans):
        return needs
    alone, divided = {start for start, end in spans if end == start + 1}, list[Need]()
    for need in needs:
        runs = [[*run] for _, run in groupby(need.parts, lambda x: x.start in alone and x)]
        divided += map(need_of, runs) if runs[1:] else [need]
    idle = {n for span in spans for n in _exactly(divided, *span)}
    return [replace(x, is_function=True) if n in idle else x for n, x in enumerate(divided)]


def _exactly(needs: list[Need], start: int, end: int) -> range:
    covered = _covered(needs, start, end)
    is_whole = covered and (needs[covered[0]].start, needs[covered[-1]].end) == (start, end)
    return covered if is_whole else range(0)
