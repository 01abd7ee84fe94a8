"""Having the teacher label raw text, with its progress kept so that a run can be resumed."""

import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from irseg.errors import IrsegError
from irseg.files import replacing
from irseg.text.alphabet import Alphabet
from irseg.training.corpus import Sentence
from irseg.userdata.wordlist import Entry

if TYPE_CHECKING:
    from irseg.training.teacher import Teacher

DEFAULT_TEACHER = "google-bert/bert-base-chinese"
_BLOCK_LINES = 4000  # about half a minute's work


def label_raw_text(
    lines: Sequence[str],
    corpus: Sequence[Sentence],
    word_lists: Sequence[Sequence[Entry]],
    alphabet: Alphabet,
    name: str,
    folder: Path,
    progress: bool,
) -> list[Sentence]:
    """The teacher and its labels are kept in `folder`, under names that say what they came from."""
    folder = folder / _digest(repr([name, corpus, word_lists]))
    folder.mkdir(parents=True, exist_ok=True)

    @cache
    def teacher() -> "Teacher":
        try:
            from irseg.training.teacher import Teacher
        except ModuleNotFoundError as error:
            raise IrsegError(
                f"raw text needs {error.name}. Install the extra irseg[teacher]"
            ) from None
        listings = [_listing(alphabet, entries) for entries in word_lists]
        try:
            tuned = Teacher(name, alphabet, listings, sorted({t for s in corpus for _, t in s}))
        except OSError as error:
            raise IrsegError(f"cannot load the teacher {name}: {error}") from None
        tuned.tune(corpus, folder / "teacher.pt", progress)
        return tuned

    labelled: list[Sentence] = []
    for start in tqdm(range(0, len(lines), _BLOCK_LINES), "labelling", disable=not progress):
        block = lines[start : start + _BLOCK_LINES]
        path = folder / f"model-labelled-{_digest(repr(block))}.txt"
        if not path.exists():
            rows = (" ".join(f"{word}/{tag}" for word, tag in s) for s in teacher().label(block))
            with replacing(path) as file:
                file.write("\n".join(rows).encode())
        for row in path.read_text("utf-8").split("\n"):
            labelled.append(
                [(word, tag) for word, _, tag in (t.rpartition("/") for t in row.split())]
            )
    return labelled


def _listing(alphabet: Alphabet, entries: Sequence[Entry]) -> dict[str, tuple[int, str]]:
    listing: dict[str, tuple[int, str]] = {}
    words = alphabet.fold_text("\n".join(entry.word for entry in entries)).split("\n")
    for word, entry in zip(words, entries, strict=False):
        listing[word] = max(listing.get(word, (0, "")), (entry.frequency or 0, entry.tag))
    return listing


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]
