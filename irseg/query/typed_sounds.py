"""Hearing a query: its characters' readings, and the syllables of the pinyin in it.

Sounds must stand together, yet no one says where the words of `lanyaerji` end. So each character or
letter needs a pair of adjacent syllables that covers it: lan ya and er ji find 蓝牙无线耳机.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import filterfalse, product

from msgspec.structs import replace

from irseg.query.function_words import TYPED_FUNCTION_WORDS
from irseg.query.plan import Need, Phrase, Syllable, Term
from irseg.terms.syllables import Syllables
from irseg.terms.term_list import SOUND, SOUND_SIGN

_LONGEST_SYLLABLE = 6
_INITIALS = range(2, 9)  # how many can be typed
# Initials of this length or more might be an English word, so Soundex is tried as well.
_SHORTEST_ENGLISH = 5
_FAR = 1 << 20

Group = tuple[Syllable, ...]  # one, or two that are adjacent


def hear(
    table: Syllables, terms: Sequence[Term], needs: list[Need], is_unfinished: bool
) -> tuple[list[Need], tuple[Syllable, ...]]:
    """The needs, which sounds now satisfy too, and the query's syllables."""
    sounds_at = defaultdict(list)
    for term in terms:
        if term.role & SOUND:
            sounds_at[term.start].append(term)
    parts = [part for need in needs for part in need.parts]
    by_part: dict[int, list[Syllable]] = {}
    for part, after in zip(parts, [*parts[1:], None], strict=False):
        following = after.start if after and after.position == part.position + 1 else -1
        if part.text.isascii():
            by_part[part.start] = _of_letters(table, part, following, is_unfinished and not after)
        elif in_word := [term.text for term in sounds_at[part.start]]:
            sounds = table.of_character(part.text, in_word)
            by_part[part.start] = [Syllable(part.start, part.end, following, sounds, False)]
    syllables = [syllable for each in by_part.values() for syllable in each]
    covers, function_words = _covers(syllables), _typed_function_words(syllables)
    idle = {offset for word in function_words for offset in word}
    heard = []
    for need in needs:
        if not need.prefixes and any(
            need.start in x and need.end <= x.stop for x in function_words
        ):
            need = replace(need, is_function=True)
        own = [by_part.get(part.start, []) for part in need.parts]
        if all(own):
            need = replace(need, sounds=tuple(_conditions(need, covers, idle)))
        is_letters = (
            need.terms and (need.terms[0].text,) == need.spelling and need.spelling[0].isascii()
        )
        if is_letters and not any(x.end == need.end and "*" not in x.sounds[0] for x in own[0]):
            need = _as_initials_or_english(table, need, sounds_at[need.start])
        heard.append(need)
    idle |= {p.start for need in heard if need.is_function for p in need.parts if p.text > "z"}
    return heard, tuple([replace(x, is_function=True) if x.start in idle else x for x in syllables])


def _of_letters(
    table: Syllables, part: Term, following: int, is_unfinished: bool
) -> list[Syllable]:
    """The syllables of the shortest readings, and of those with one more: xian and xi an."""
    letters, size = part.text, len(part.text)
    spans = {
        (first, stop): table.heard[letters[first:stop]]
        for first in range(size)
        for stop in range(first + 1, min(size, first + _LONGEST_SYLLABLE) + 1)
        if letters[first:stop] in table.heard
    }
    before, after = _fewest(spans, size)
    if is_unfinished or before[size] == _FAR:
        for first in range(max(size - _LONGEST_SYLLABLE, 0 if is_unfinished else 1), size):
            if letters[first:] in table.beginnings:
                whole = spans.get((first, size), ())
                spans[first, size] = (*whole, f"{SOUND_SIGN}{letters[first:]}*")
        before, after = _fewest(spans, size)
    return [
        Syllable(
            part.start + first,
            part.start + stop,
            following if stop == size else part.start + stop,
            sounds,
            is_typed=True,
            share=0.5**extra,
        )
        for (first, stop), sounds in spans.items()
        if before[size] < _FAR and (extra := before[first] + 1 + after[stop] - before[size]) <= 1
    ]


def _fewest(
    spans: dict[tuple[int, int], tuple[str, ...]], size: int
) -> tuple[list[int], list[int]]:
    """By offset, the fewest syllables that spell what is before it, and what is after it."""
    before, after = [0] + [_FAR] * size, [_FAR] * size + [0]
    for first, stop in sorted(spans):
        before[stop] = min(before[stop], before[first] + 1)
    for first, stop in sorted(spans, reverse=True):
        after[first] = min(after[first], after[stop] + 1)
    return before, after


def _typed_function_words(syllables: list[Syllable]) -> list[range]:
    """The offsets of each de, shenme and the like."""
    typed = [each for each in syllables if each.is_typed and each.share == 1]
    if not typed:
        return []
    groups = [*zip(typed, strict=True), *adjacent_pairs(typed)]
    return [
        range(group[0].start, group[-1].end)
        for group in groups
        if tuple(each.sounds[0][1:] for each in group) in TYPED_FUNCTION_WORDS
    ]


def _as_initials_or_english(table: Syllables, need: Need, soundex: list[Term]) -> Need:
    (letters,) = need.spelling
    if are_initials := len(letters) in _INITIALS and table.beginnings.issuperset(letters):
        initials = tuple([f"{SOUND_SIGN}{letter}*" for letter in letters])
        need = replace(need, prefixes=(*need.prefixes, initials))
    if need.sounds or (are_initials and len(letters) < _SHORTEST_ENGLISH):
        return need
    return replace(need, terms=(*need.terms, *soundex))


def adjacent_pairs(syllables: Sequence[Syllable]) -> Iterator[tuple[Syllable, Syllable]]:
    starting = defaultdict(list)
    for syllable in syllables:
        starting[syllable.start].append(syllable)
    return ((first, second) for first in syllables for second in starting.get(first.following, ()))


def _covers(syllables: list[Syllable]) -> dict[int, list[Group]]:
    """By offset, the pairs that cover it, and the syllables there that are in no pair."""
    groups: list[Group] = list(adjacent_pairs(syllables))
    paired = {syllable for pair in groups for syllable in pair}
    groups += [(syllable,) for syllable in syllables if syllable not in paired]
    covers = defaultdict(list)
    for group in groups:
        for syllable in group:
            for offset in range(syllable.start, syllable.end):
                covers[offset].append(group)
    return covers


def _conditions(
    need: Need, covers: dict[int, list[Group]], idle: set[int]
) -> Iterator[tuple[Phrase, ...]]:
    """A word of several syllables is to be heard by itself, and a lone one with a neighbour."""
    start, end = need.start, need.end
    offsets = [offset for part in need.parts for offset in range(part.start, part.end)]
    choices: dict[frozenset[Group], list[Group]] = {}
    for offset in offsets if idle.issuperset(offsets) else filterfalse(idle.__contains__, offsets):
        groups, inside, is_one_syllable = covers[offset], [], False
        for group in groups:
            first, last = group[0], group[-1]
            if start <= first.start and last.end <= end:
                inside.append(group)
            if (first.start == start and first.end == end) or (
                last.start == start and last.end == end
            ):
                is_one_syllable = True
        choice = groups if is_one_syllable or not inside else inside
        choices[frozenset(choice)] = choice
    distinct = list(choices)
    for index, (members, choice) in enumerate(choices.items()):
        # A choice that holds all of a nearby one is met whenever that one is.
        near = distinct[max(0, index - _LONGEST_SYLLABLE) : index + _LONGEST_SYLLABLE]
        if not any(map(members.__gt__, near)):
            phrases: list[Phrase] = []
            for group in choice:
                phrases += product(*[syllable.sounds for syllable in group])
            yield tuple(phrases)
