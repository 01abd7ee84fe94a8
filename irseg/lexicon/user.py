"""Compiling users' word lists into the trie that overrides a method."""

import hashlib
import logging
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from irseg.errors import InputError
from irseg.files import StrPath
from irseg.lexicon.builder import build_trie
from irseg.lexicon.lookup import in_lexicon
from irseg.lexicon.trie import CELL, NO_LABEL
from irseg.lexicon.wordlist import read_word_list
from irseg.model.tables import Model
from irseg.segment.overrides import FORCE, JOIN, NO_CODE, UserWords
from irseg.text.alphabet import CODE_POINTS, from_code_points, to_code_points
from irseg.text.spelling import read_units
from irseg.text.units import PAD

log = logging.getLogger("irseg")

# What a line asks for.
LISTED, FORCED, SPLIT = range(3)
# White space that can stand inside a word. Line breaks never do.
_SPACES = " \t\xa0\u2002\u2003\u2007\u2009\u202f\u3000"


class Dictionary(NamedTuple):
    words: UserWords
    fingerprint: str | None  # of what it does, so that a comment or a frequency does not change it


def read_requests(model: Model, paths: Sequence[StrPath], encoding: str) -> dict[str, int]:
    """What the files ask for each folded word. A later line overrides an earlier one."""
    requests: dict[str, int] = {}
    for path in paths:
        words, asked, lines = [], [], []
        for word, frequency, _, forced, line in read_word_list(path, encoding):
            words.append(word)
            asked.append(SPLIT if frequency == 0 else FORCED if forced else LISTED)
            lines.append(line)
        text = model.alphabet.fold_text("\n".join(words))
        for space in _SPACES[1:]:
            text = text.replace(space, " ")
        requests.update(zip(text.split("\n"), asked, strict=False))
        splits = [index for index, request in enumerate(asked) if request == SPLIT]
        places = _cut_places(model, [words[index] for index in splits])
        if uncut := [index for index, each in zip(splits, places, strict=True) if not each]:
            log.warning(
                "%s, line %d: %r cannot be split, as a character, number or Latin word is never "
                "cut. Remove the line. Lines of this kind: %d",
                *(path, lines[uncut[0]], words[uncut[0]], len(uncut)),
            )
    return requests


def build_dictionary(model: Model, requests: Mapping[str, int]) -> Dictionary:
    if not requests:
        return Dictionary(UserWords(codes=np.empty(0, np.uint16), cells=np.empty(0, CELL)), None)
    words = sorted(requests)
    asked = np.array([requests[word] for word in words])
    actions = np.where((asked == LISTED) & in_lexicon(model, words), JOIN, FORCE).astype("<i2")
    splits = np.flatnonzero(asked == SPLIT)
    actions[splits] = _best_splits(model, [words[index] for index in splits])

    text = to_code_points("\n".join(words))
    counts = np.bincount(text, minlength=CODE_POINTS)
    counts[ord("\n")] = 0
    used = np.flatnonzero(counts)
    if len(used) >= NO_LABEL:
        raise InputError(f"the user dictionaries hold over {NO_LABEL - 1:,} different characters")
    codes = np.full(CODE_POINTS, NO_CODE, np.uint16)
    codes[used[np.argsort(-counts[used], kind="stable")]] = 1 + np.arange(len(used))
    codes[to_code_points(_SPACES)] = codes[ord(" ")]

    # The builder needs equal prefixes side by side, which the sorted words already give.
    cells, word_cells = build_trie(from_code_points(codes[text]).split(chr(NO_CODE)), 1 + len(used))
    cells["value"][word_cells] = actions
    fingerprint = hashlib.sha256(text.tobytes() + actions.tobytes()).hexdigest()[:16]
    folded_codes = codes[model.alphabet.fold_all(np.arange(CODE_POINTS))]
    return Dictionary(UserWords(codes=folded_codes, cells=cells), fingerprint)


def _cut_places(model: Model, words: Sequence[str]) -> list[list[int]]:
    """The offsets in each word at which one unit ends and another starts."""
    units, end = read_units(model.alphabet, "\n".join(words))
    unit_starts = set(units.starts[PAD:end].tolist())
    places, origin = [], 0
    for word in words:
        places.append([at for at in range(1, len(word)) if origin + at in unit_starts])
        origin += len(word) + 1
    return places


def _best_splits(model: Model, words: Sequence[str]) -> list[int]:
    """Cut each word where the lexicon knows most of its parts, and then nearest the middle."""
    places = _cut_places(model, words)
    parts = [
        part.strip()
        for word, cuts in zip(words, places, strict=True)
        for at in cuts
        for part in (word[:at], word[at:])
    ]
    known = iter(in_lexicon(model, parts).reshape(-1, 2).sum(axis=1).tolist())
    return [
        max(((next(known), min(at, len(word) - at), at) for at in cuts), default=(0, 0, JOIN))[2]
        for word, cuts in zip(words, places, strict=True)
    ]
