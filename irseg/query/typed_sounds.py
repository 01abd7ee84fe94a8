"""Hearing a query: its characters' readings, and the syllables of the pinyin in it.

Sounds must stand together, yet no one says where the words of `lanyaerji` end. So each character or
letter needs a pair of adjacent syllables that covers it: lan ya and er ji find 蓝牙无线耳机.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse, product

from irseg.model.language import READ_CHARACTERS, Readings
from irseg.query.function_words import TYPED_FUNCTION_WORDS
from irseg.query.needs import Need, Phrase, Term
from irseg.terms.term_list import SOUND, SOUND_SIGN

_LONGEST_SYLLABLE = 6
_INITIALS = range(2, 9)  # how many can be typed
# Initials of this length or more might be an English word, so Soundex is tried as well.
_SHORTEST_ENGLISH = 5
# What speakers of many regions do not tell apart, and nü typed without its dots.
_CONFUSED_STARTS = [("zh", "z"), ("ch", "c"), ("sh", "s"), ("n", "l")]
_CONFUSED_ENDS = [("ng", "n")]
_FAR = 1 << 20


@dataclass(slots=True, eq=False)
class Syllable:
    start: int  # in the query
    end: int
    following: int  # where the next one starts if it is to be adjacent
    sounds: tuple[str, ...]  # as terms, the likeliest first; an unfinished one ends in *
    is_typed: bool
    share: float = 1.0  # less, if it comes from a longer reading of its letters
    is_function: bool = False


Group = tuple[Syllable, ...]  # one, or two that are adjacent


class Syllables:
    """The syllables that exist, and what each may be taken for."""

    def __init__(self, readings: Readings) -> None:
        self._readings = readings
        # It stays small, as the model has only so many combinations.
        self._of_readings: dict[tuple[int | str, ...], tuple[str, ...]] = {}
        self._names = [row.tobytes().rstrip(b"\0").decode() for row in readings.syllables]
        # Grunts such as hm would make pinyin of anything.
        real = {name for name in self._names if set(name) & set("aeiouv")}
        self._heard = {name: _confusions(name, real) for name in real}
        # Input methods take v for u after j, q, x and y, and lue for lüe.
        spellings = {
            name.replace("u", "v"): name for name in real if name[0] in "jqxy" and name[1:2] == "u"
        }
        spellings |= {name.replace("v", "u"): name for name in real if name.endswith("ve")}
        self._heard |= {typed: self._heard[name] for typed, name in spellings.items()}
        for initial in "nl":
            self._heard[f"{initial}u"] += (f"{SOUND_SIGN}{initial}v",)
        self._beginnings = {name[:size] for name in real for size in range(1, len(name))}

    def of_character(self, char: str, in_word: list[str]) -> tuple[str, ...]:
        """The reading in its word first. A typist may have chosen it by another."""
        code = ord(char) if ord(char) < READ_CHARACTERS else 0
        usual, other = self._readings.usual.item(code), self._readings.other.item(code)
        key = (usual, other, *in_word)
        if (sounds := self._of_readings.get(key)) is None:
            others = [
                SOUND_SIGN + name for name in (self._names[usual], self._names[other]) if name
            ]
            heard = self._heard.get(in_word[0][1:], ())
            sounds = self._of_readings[key] = tuple(dict.fromkeys([*in_word, *heard, *others]))
        return sounds

    def of_letters(self, part: Term, following: int, is_unfinished: bool) -> list[Syllable]:
        """The syllables of the shortest readings, and of those with one more: xian and xi an."""
        letters, size = part.text, len(part.text)
        spans = {
            (first, stop): self._heard[letters[first:stop]]
            for first in range(size)
            for stop in range(first + 1, min(size, first + _LONGEST_SYLLABLE) + 1)
            if letters[first:stop] in self._heard
        }
        before, after = _fewest(spans, size)
        if is_unfinished or before[size] == _FAR:
            for first in range(max(size - _LONGEST_SYLLABLE, 0 if is_unfinished else 1), size):
                if letters[first:] in self._beginnings:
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
            if before[size] < _FAR
            and (extra := before[first] + 1 + after[stop] - before[size]) <= 1
        ]

    def are_initials(self, letters: str) -> bool:
        return len(letters) in _INITIALS and self._beginnings.issuperset(letters)


def _confusions(name: str, real: set[str]) -> tuple[str, ...]:
    starts, ends = [name], [name]
    for pair in _CONFUSED_STARTS:
        for one, other in pair, pair[::-1]:
            if name.startswith(one):
                starts.append(other + name.removeprefix(one))
    for start, pair in product(starts, _CONFUSED_ENDS):
        for one, other in pair, pair[::-1]:
            if start.endswith(one):
                ends.append(start.removesuffix(one) + other)
    return tuple(SOUND_SIGN + each for each in dict.fromkeys(starts + ends) if each in real)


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


def hear(
    table: Syllables, terms: list[Term], needs: list[Need], is_unfinished: bool
) -> list[Syllable]:
    """Let sounds satisfy the needs, and return the query's syllables."""
    sounds_at = defaultdict(list)
    for term in terms:
        if term.role & SOUND:
            sounds_at[term.start].append(term)
    parts = [part for need in needs for part in need.parts]
    by_part: dict[int, list[Syllable]] = {}
    for part, after in zip(parts, [*parts[1:], None], strict=False):
        following = after.start if after and after.position == part.position + 1 else -1
        if part.text.isascii():
            by_part[part.start] = table.of_letters(part, following, is_unfinished and not after)
        elif in_word := [term.text for term in sounds_at[part.start]]:
            sounds = table.of_character(part.text, in_word)
            by_part[part.start] = [Syllable(part.start, part.end, following, sounds, False)]
    syllables = [syllable for each in by_part.values() for syllable in each]
    covers, function_words = _covers(syllables), _typed_function_words(syllables)
    idle = {offset for word in function_words for offset in word}
    for need in needs:
        if need.start in idle and not need.prefixes:
            need.is_function |= any(
                need.start in word and need.end <= word.stop for word in function_words
            )
        own = [by_part.get(part.start, []) for part in need.parts]
        if all(own):
            need.sounds = tuple(_conditions(need, covers, idle))
        if len(need.parts) == 1 and need.terms and need.terms[0].text == need.parts[0].text:
            is_pinyin = any(each.end == need.end and "*" not in each.sounds[0] for each in own[0])
            if need.parts[0].text.isascii() and not is_pinyin:
                _hear_initials_or_english(table, need, sounds_at[need.start])
    idle |= {
        part.start for need in needs if need.is_function for part in need.parts if part.text > "z"
    }
    for each in syllables:
        each.is_function = each.start in idle
    return syllables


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


def _hear_initials_or_english(table: Syllables, need: Need, soundex: list[Term]) -> None:
    letters = need.parts[0].text
    if are_initials := table.are_initials(letters):
        need.prefixes += ([f"{SOUND_SIGN}{letter}*" for letter in letters],)
    if not need.sounds and not (are_initials and len(letters) < _SHORTEST_ENGLISH):
        need.terms += soundex


def adjacent_pairs(syllables: list[Syllable]) -> Iterator[tuple[Syllable, Syllable]]:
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
) -> Iterator[list[Phrase]]:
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
                phrases += map(list, product(*[syllable.sounds for syllable in group]))
            yield phrases
