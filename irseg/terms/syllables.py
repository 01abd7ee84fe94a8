"""The syllables that exist, and what each may be taken for."""

from itertools import product

from irseg.model.language import READ_CHARACTERS, Readings, syllable_names
from irseg.terms.term_list import SOUND_SIGN

LONGEST_SYLLABLE = 6  # letters
# What speakers of many regions do not tell apart, and nü typed without its dots.
_CONFUSED_STARTS = [("zh", "z"), ("ch", "c"), ("sh", "s"), ("n", "l")]
_CONFUSED_ENDS = [("ng", "n")]


class Syllables:
    def __init__(self, readings: Readings) -> None:
        self._readings = readings
        # It stays small, as the model has only so many combinations.
        self._of_readings: dict[tuple[int | str, ...], tuple[str, ...]] = {}
        self._names = syllable_names(readings)
        # Grunts such as hm would make pinyin of anything.
        real = {name for name in self._names if set(name) & set("aeiouv")}
        self.heard = {name: _confusions(name, real) for name in real}
        # Input methods take v for u after j, q, x and y, and lue for lüe.
        spellings = {
            name.replace("u", "v"): name for name in real if name[0] in "jqxy" and name[1:2] == "u"
        }
        spellings |= {name.replace("v", "u"): name for name in real if name.endswith("ve")}
        self.heard |= {typed: self.heard[name] for typed, name in spellings.items()}
        for initial in "nl":
            self.heard[f"{initial}u"] += (f"{SOUND_SIGN}{initial}v",)
        self.beginnings = {name[:size] for name in real for size in range(1, len(name))}
        self.initials = {each for each in self.beginnings if not each[1:] or each[1:] == "h"}

    def of_character(self, char: str, in_word: list[str]) -> tuple[str, ...]:
        """The reading in its word first. A typist may have chosen it by another."""
        code = ord(char) if ord(char) < READ_CHARACTERS else 0
        usual, other = self._readings.usual.item(code), self._readings.other.item(code)
        key = (usual, other, *in_word)
        if (sounds := self._of_readings.get(key)) is None:
            others = [
                SOUND_SIGN + name for name in (self._names[usual], self._names[other]) if name
            ]
            heard = self.heard.get(in_word[0][1:], ())
            sounds = self._of_readings[key] = tuple(dict.fromkeys([*in_word, *heard, *others]))
        return sounds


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
