"""What Unicode's tables say of Chinese characters: radicals, variant forms and readings."""

import bz2
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from irseg.errors import InputError

# Where Debian's package unicode-data puts them.
USUAL_FOLDER = Path("/usr/share/unicode")


class Unihan:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._fields: dict[str, dict[str, str]] = defaultdict(dict)
        for name in "Variants", "DictionaryIndices", "OtherMappings", "Readings":
            if not (path := folder / f"Unihan_{name}.txt.bz2").exists():
                raise InputError(f"cannot find {path}. Install Debian's package unicode-data")
            text = bz2.decompress(path.read_bytes()).decode()
            for code, field, value in re.findall(r"(?m)^U\+(\w+)\t(\w+)\t(.*)", text):
                self._fields[field][chr(int(code, 16))] = value
        # China's Table of General Standard Chinese Characters, of 2013.
        self.standard = set(self._fields["kTGH"])

    def radicals(self) -> dict[str, str]:
        """The character that each radical or stroke looks like."""
        text = (self._folder / "EquivalentUnifiedIdeograph.txt").read_text("utf-8")
        return {
            chr(code): chr(int(ideograph, 16))
            for first, last, ideograph in re.findall(r"(?m)^(\w+)(?:\.\.(\w+))? *; (\w+)", text)
            for code in range(int(first, 16), int(last or first, 16) + 1)
        }

    def variant_pairs(self) -> Iterator[tuple[str, str]]:
        """Pairs of characters that some source gives as forms of one, in either order."""
        for field in "kZVariant", "kSemanticVariant":
            for char, value in self._fields[field].items():
                for code in re.findall(r"U\+(\w+)", value):
                    yield from [(char, chr(int(code, 16))), (chr(int(code, 16)), char)]
        families = defaultdict(set)
        # Morohashi gives a new form the number of the old, with a prime.
        for char, number in self._fields["kIRGDaiKanwaZiten"].items():
            families["Morohashi", number.rstrip("'")].add(char)
        # The libraries' code, EACC, puts a character's forms at one place in every sixth plane.
        for char, code in self._fields["kEACC"].items():
            families["EACC", f"{int(code[:2], 16) % 6}{code[2:]}"].add(char)
        for family in families.values():
            yield from ((one, other) for one in family for other in family if one != other)

    def reading_counts(self, char: str) -> list[tuple[str, int]]:
        """How often a modern corpus has each reading, by the Xiandai Hanyu Pinlü Cidian."""
        found = re.findall(r"(\S+)\((\d+)\)", self._fields["kHanyuPinlu"].get(char, ""))
        return [(syllable, int(count)) for syllable, count in found]
