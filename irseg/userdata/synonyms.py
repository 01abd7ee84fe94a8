"""Finding synonyms in a query. Entries match its characters, however they segment."""

import hashlib
from collections.abc import Iterator, Sequence

from irseg.files import StrPath
from irseg.text.alphabet import Alphabet
from irseg.userdata.synonym_file import read_synonyms


class Synonyms:
    def __init__(
        self, alphabet: Alphabet, paths: Sequence[StrPath], encoding: str, errors: str = "strict"
    ) -> None:
        # Each entry keeps its groups whole, so a group of n words takes n slots and not n squared.
        self._groups: dict[str, list[list[str]]] = {}
        digest = hashlib.sha256()
        for path in paths:
            for sides in read_synonyms(path, encoding, errors):
                sources, targets = (alphabet.fold_text("\n".join(s)).split("\n") for s in sides)
                digest.update(ascii((sources, targets)).encode())
                for source in sources:
                    self._groups.setdefault(source, []).append(targets)
        self.fingerprint = digest.hexdigest()[:16] if paths else None
        lengths: dict[str, set[int]] = {}
        for source in self._groups:
            lengths.setdefault(source[0], set()).add(len(source))
        self._lengths = {first: sorted(each, reverse=True) for first, each in lengths.items()}

    def __bool__(self) -> bool:
        return bool(self._groups)

    def find(self, folded: str) -> Iterator[tuple[int, int, list[str]]]:
        """Yield the start, end and synonyms of each entry in a text, other than in a Latin word."""
        for start, first in enumerate(folded):
            for length in self._lengths.get(first, ()):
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


def single_spaced(query: str) -> str:
    """Space a query as entries are. A line break, which leaves a gap, has to stay one."""
    return "\n".join(" ".join(line.split()) for line in query.split("\n"))
