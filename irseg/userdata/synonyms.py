"""Finding synonyms in a query. Entries match its characters, however they segment."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from itertools import compress, count

from irseg.model.language import Language
from irseg.terms.normal import normalized
from irseg.userdata.synonym_file import Rule

# Whole lines, so many at a time that normalising them takes little memory.
_BLOCKS = re.compile(r"(?s).{1,65536}[^\n]*").findall


class Synonyms:
    def __init__(self, language: Language, rules: Iterable[Rule]) -> None:
        # Each entry keeps its groups whole, so a group of n words takes n slots and not n squared.
        self._groups: dict[str, list[list[str]]] = {}
        text = "\n".join("\t".join(side) for rule in rules for side in rule)
        text = "".join(normalized(language, block)[0] for block in _BLOCKS(text)).lower()
        sides = [[entry for entry in side.split("\t") if entry] for side in text.split("\n")]
        for sources, targets in zip(sides[::2], sides[1::2], strict=False):
            for source in sources:
                self._groups.setdefault(source, []).append(targets)
        self.fingerprint = hashlib.sha256(ascii(text).encode()).hexdigest()[:16]
        lengths: dict[str, set[int]] = {}
        for source in self._groups:
            lengths.setdefault(source[0], set()).add(len(source))
        self._lengths = {first: sorted(each, reverse=True) for first, each in lengths.items()}

    @classmethod
    def twins(cls, language: Language) -> "Synonyms":
        """The built-in pairs of spellings, such as 计划 and 计画, or 鼠标 and 滑鼠."""
        groups = map(str.split, language.twins.tobytes().decode().split("\n"))
        return cls(language, ((group, group) for group in groups))

    def __bool__(self) -> bool:
        return bool(self._groups)

    def find(self, folded: str) -> Iterator[tuple[int, int, list[str]]]:
        """Yield the start, end and synonyms of each entry in a text, other than in a Latin word."""
        for start in compress(count(), map(self._lengths.__contains__, folded)):
            for length in self._lengths[folded[start]]:
                end = start + length
                groups = self._groups.get(source := folded[start:end])
                if (
                    groups
                    and end <= len(folded)
                    and not (_splits(folded, start) or _splits(folded, end))
                ):
                    found = dict.fromkeys(word for group in groups for word in group)
                    yield start, end, [word for word in found if word != source]


def _splits(text: str, gap: int) -> bool:
    """Whether a gap lies inside a run of digits, or of letters of an alphabet with case."""
    pair = text[gap - 1 : gap + 1] if gap else ""
    return len(pair) == 2 and (pair.isdecimal() or (pair[0].islower() and pair[1].islower()))
