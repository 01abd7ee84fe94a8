"""Hearing a query: its characters' readings, and the syllables of the pinyin in it.

Sounds must stand together, yet no one says where the words of `lanyaerji` end. So each character or
letter needs a pair of adjacent syllables that covers it: lan ya and er ji find 蓝牙无线耳机.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, filterfalse, pairwise, product

from msgspec.structs import replace

from irseg.query.function_words import TYPED_FUNCTION_WORDS
from irseg.query.mixed_pinyin import initials, mixed_readings
from irseg.query.plan import Need, Phrase, Syllable, Term
from irseg.terms.syllables import LONGEST_SYLLABLE, Syllables
from irseg.terms.term_list import SOUND, SOUND_SIGN
from irseg_protocol.tokens import LATIN_SIGN, MOST_INITIALS

_TONES = frozenset("12345")
# Initials of this length or more might be an English word, so Soundex is tried as well.
_SHORTEST_ENGLISH = 5
_FAR = 1 << 20

Group = tuple[Syllable, ...]  # adjacent ones: two, unless it is one alone or a run of initials


def hear(
    table: Syllables, terms: Sequence[Term], needs: list[Need], is_unfinished: bool
) -> tuple[list[Need], tuple[Syllable, ...]]:
    """The needs, which sounds now satisfy too, and the query's syllables."""
    sounds_at = defaultdict(list)
    for term in terms:
        if term.role & SOUND:
            sounds_at[term.start].append(term)
    by_part = _syllables(table, [x for need in needs for x in need.parts], sounds_at, is_unfinished)
    syllables = [*chain(*by_part.values())]
    last_end = needs[-1].end if is_unfinished else -1
    covers, function_words = _covers(syllables, last_end), _typed_function_words(syllables)
    idle = {offset for word in function_words for offset in word}
    heard = []
    for need in needs:
        if not need.prefixes and any(
            need.start in x and need.end <= x.stop for x in function_words
        ):
            need = replace(need, is_function=True)
        if all(covers[part.start] for part in need.parts):
            need = replace(need, sounds=tuple(_conditions(need, covers, idle)))
        if need.terms and (need.terms[0].text,) == need.spelling and need.spelling[0].isascii():
            is_pinyin = any(
                x.end >= need.end and "*" not in x.sounds[0] for x in by_part[need.start]
            )
            soundex = [] if need.sounds else sounds_at[need.start]
            need = _as_mixed(table, need, is_pinyin, need.end == last_end, soundex)
        heard.append(need)
    idle |= {p.start for need in heard if need.is_function for p in need.parts if p.text > "z"}
    return heard, tuple([replace(x, is_function=True) if x.start in idle else x for x in syllables])


def _syllables(
    table: Syllables, parts: list[Term], sounds_at: Mapping[int, list[Term]], is_unfinished: bool
) -> dict[int, list[Syllable]]:
    """By the start of each part."""
    found: dict[int, list[Syllable]] = defaultdict(list)
    for last, part, after in zip([None, *parts], parts, [*parts[1:], None], strict=False):
        following = after.start if after and after.position == part.position + 1 else -1
        if last and part.text in _TONES and last.end == part.start and last.text.isascii():
            found[last.start] = [  # A tone belongs to the syllable before it.
                replace(each, end=part.end, following=following) if each.end == last.end else each
                for each in found[last.start]
            ]
        elif part.text.isascii():
            is_beside = following >= 0 or (last and last.position + 1 == part.position)
            is_open = (is_unfinished and not after) or (is_beside and part.text in table.initials)
            found[part.start] = _of_letters(table, part, following, bool(is_open))
        elif in_word := [term.text for term in sounds_at[part.start]]:
            sounds = table.of_character(part.text, in_word)
            found[part.start] = [Syllable(part.start, part.end, following, sounds, False)]
    return found


def _of_letters(
    table: Syllables, part: Term, following: int, is_unfinished: bool
) -> list[Syllable]:
    """The syllables of the shortest readings, and of those with one more: xian and xi an."""
    letters, size = part.text, len(part.text)
    spans = {
        (first, stop): table.heard[letters[first:stop]]
        for first in range(size)
        for stop in range(first + 1, min(size, first + LONGEST_SYLLABLE) + 1)
        if letters[first:stop] in table.heard
    }
    before, after = _fewest(spans, size)
    if is_unfinished or before[size] == _FAR:
        for first in range(max(size - LONGEST_SYLLABLE, 0 if is_unfinished else 1), size):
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


def _as_mixed(
    table: Syllables, need: Need, is_pinyin: bool, is_unfinished: bool, soundex: list[Term]
) -> Need:
    """Letters that are whole syllables are seldom meant as anything else, unless as initials."""
    (letters,) = need.spelling
    alone = [each] if (each := initials(table, letters)) else []
    covered = {*chain(*need.sounds)}
    mixed = [
        each
        for each in mixed_readings(table, letters, is_unfinished)
        if each not in alone and not covered.issuperset(pairwise(each))
    ]
    likely, guesses = alone + mixed, []
    if is_pinyin:
        likely, guesses = alone, [x for x in mixed if not any(s[-1] == LATIN_SIGN for s in x)]
    terms = need.terms if alone and len(letters) < _SHORTEST_ENGLISH else (*need.terms, *soundex)
    return replace(need, terms=terms, prefixes=(*need.prefixes, *likely), guesses=tuple(guesses))


def adjacent_pairs(syllables: Sequence[Syllable]) -> Iterator[tuple[Syllable, Syllable]]:
    starting = defaultdict(list)
    for syllable in syllables:
        starting[syllable.start].append(syllable)
    return ((first, second) for first in syllables for second in starting.get(first.following, ()))


def _covers(syllables: list[Syllable], unfinished_end: int) -> dict[int, list[Group]]:
    """By offset, the groups that cover it. Only pinyin may be heard alone: 逃 is not 淘."""
    groups: list[Group] = []
    for one, other in adjacent_pairs(syllables):
        is_run = groups and groups[-1][-1] is one and len(groups[-1]) < MOST_INITIALS
        if is_run and all(x.sounds[0][-1] == "*" for x in (*groups[-1], other)):
            groups[-1] += (other,)
        else:
            groups.append((one, other))
    paired = {syllable for group in groups for syllable in group}
    groups += [
        (x,)
        for x in syllables
        if x.is_typed and x not in paired and (x.sounds[0][-1] != "*" or x.end == unfinished_end)
    ]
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
            if start <= first.start and last.start < end:  # A tone may lie beyond it.
                inside.append(group)
            if (first.start == start and first.end >= end) or (
                last.start == start and last.end >= end
            ):
                is_one_syllable = True
        choice = groups if is_one_syllable or not inside else inside
        choices[frozenset(choice)] = choice
    distinct = list(choices)
    for index, (members, choice) in enumerate(choices.items()):
        # A choice that holds all of a nearby one is met whenever that one is.
        near = distinct[max(0, index - LONGEST_SYLLABLE) : index + LONGEST_SYLLABLE]
        if not any(map(members.__gt__, near)):
            phrases: list[Phrase] = []
            for group in choice:
                phrases += product(*[syllable.sounds for syllable in group])
            yield tuple(phrases)
