"""Short texts, for which the Python around a kernel would cost as much as the kernel.

These kernels keep the GIL and pause the collector, so nothing else runs until they return. One
workspace therefore serves all threads, with no borrowing.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from irseg.jit import I32, as_int, entry, inline, kernel
from irseg.jit.cpython import (
    clear_error,
    copy_code_points,
    failed,
    items_of,
    list_length,
    new_dict,
    pause_collector,
    release,
    resume_collector,
    retain,
    set_entry,
    set_item,
    string_length,
)
from irseg.runtime.workspace import Workspace
from irseg.segment.methods import stays_within_sentences
from irseg.segment.overrides import UserWords
from irseg.segment.pipeline import segment_document
from irseg.segment.sizes import WINDOW
from irseg.text.document import read_plain
from irseg.text.objects import make_new_strings, make_strings
from irseg.text.utf8 import NEWLINE

# Up to this length a text takes a few microseconds, so it is not worth handing over the GIL.
SHORT_TEXT = 256


class ShortTexts:
    """Its owner keeps `work` and `user` alive."""

    def __init__(self, work: Workspace, user: UserWords, method: int) -> None:
        self._arguments = work.address, user.address, method
        self._ends = np.empty(WINDOW, np.int32)
        self._can_join = stays_within_sentences(method)
        # It gives None for anything but a short string.
        self.cut: Callable[[object], list[str] | None]
        self.cut = partial(entry(cut_short), *self._arguments, None)

    def segment_all(self, texts: list[Any], segment_one: Callable[[Any], Any]) -> list[Any]:
        """Replace each text with its result. Those that are long or no strings go one by one."""
        segment, done = partial(entry(segment_many), *self._arguments, self._ends, "words"), 0
        while done < len(texts):
            if not (taken := segment(texts, done)):
                texts[done], taken = segment_one(texts[done]), 1
            done += taken
        return texts

    def can_join(self, texts: list[Any]) -> bool:
        """Whether `segment_lines` takes each of them."""
        for text in texts:
            if type(text) is not str or len(text) >= WINDOW:
                return False
        return self._can_join

    def write_all(self, writer: Any, texts: list[str], *options: object) -> list[Any]:
        """Each text's result from a kernel that lists those of the texts `segment_lines` took."""
        write = entry(writer)
        results: list[Any] = []
        while len(results) < len(texts):
            if not (more := write(*self._arguments, self._ends, texts, len(results), *options)):
                raise ValueError("a text cannot be joined")
            results += more
        return results


@kernel
def cut_short(work: Workspace, user: UserWords, method: int, none: object, text: object) -> object:
    if not 0 <= _length(text) <= SHORT_TEXT:
        return retain(none)
    count = _segment(work, user, method, read_plain(work.document, text))  # type: ignore[arg-type]
    was_collecting = pause_collector()
    words = make_new_strings(work.document, count)
    if was_collecting:
        resume_collector()
    return words


@kernel
def segment_many(
    work: Workspace, user: UserWords, method: int, ends: I32, key: str, texts: object, first: int
) -> int:
    """Replace as many texts as fit one window with `{key: words}`, and return how many."""
    taken, _, count = segment_lines(work, user, method, ends, texts, first)
    document, word = work.document, as_int(0)
    was_collecting = pause_collector()
    for text in range(taken):
        start = word
        while word < count and document.starts[word] < ends[text]:
            word += 1
        words, result = make_strings(document, start, word, work.ready), new_dict()
        is_made = not failed(words) and not failed(result) and set_entry(result, key, words) == 0
        release(words)
        if not is_made:  # Memory has run out, which the call for this text alone will report.
            release(result)
            clear_error()
            taken = text
            break
        set_item(texts, first + text, result)
    if was_collecting:
        resume_collector()
    return taken


@inline
def segment_lines(
    work: Workspace, user: UserWords, method: int, ends: I32, texts: object, first: int
) -> tuple[int, int, int]:
    """Cut as many texts as fit one window, from `first` on, and fill in where each one `ends`.

    They are cut as the lines of one text, since no word or score reaches across a newline.
    Return the numbers of texts, characters and words.
    """
    document, items = work.document, items_of(texts)
    taken = length = as_int(0)
    while first + taken < list_length(texts):
        size = _length(items[first + taken])
        if size < 0 or length + size >= WINDOW:
            break
        copy_code_points(items[first + taken], document.chars[length:].ctypes, size, 0)
        document.chars[length + size], ends[taken] = NEWLINE, length + size
        length, taken = length + size + 1, taken + 1
    return taken, length, _segment(work, user, method, length)


@inline
def _length(text: object) -> int:
    """Negative for what is no string."""
    size = as_int(string_length(text))
    if size < 0:
        clear_error()
    return size


@inline
def _segment(work: Workspace, user: UserWords, method: int, length: int) -> int:
    return segment_document(
        work.model, user, work.scratch, work.overrides, work.document, length, method, True
    )[0]
