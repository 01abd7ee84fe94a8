"""One request's highlighting, from the query and a text to the marked text and its snippets."""

from typing import NamedTuple

import numpy as np

from irseg.analyzer import Analyzer
from irseg.errors import InputError
from irseg.highlight.hits import COLUMNS, add_hit, clear_hits, find_hits, merge_hits
from irseg.highlight.marks import insert_marks, source_bounds
from irseg.highlight.matcher import Matcher
from irseg.highlight.pinyin import read_aloud
from irseg.highlight.query import plan
from irseg.highlight.snippets import best_passages, score_passages
from irseg.highlight.tokens import fold_latin, key_by_sound, split_parts, tokenize
from irseg.jit import Array, entry
from irseg.model.tables import Model
from irseg.results import Result, Shape
from irseg.search.synonyms import Synonyms, single_spaced
from irseg.text.alphabet import from_code_points
from irseg.text.objects import make_pairs
from irseg.text.offsets import CODE_POINT, offsets_in
from irseg.workspace import REUSED_CAPACITY, Workspace

MAX_MARK = 256  # characters in `pre` or `post`, which are repeated for every hit
MAX_SNIPPETS = 100
# Marks are the one part of a result that the text's size does not bound well. This is room for
# over two million of the default kind, with their spans.
MAX_MARK_BYTES = 64 << 20
_SPAN_BYTES = 11

HIGHLIGHT_KERNELS = (
    find_hits,
    tokenize,
    read_aloud,
    source_bounds,
    merge_hits,
    score_passages,
    fold_latin,
    split_parts,
    key_by_sound,
    add_hit,
    clear_hits,
    make_pairs,
)


class Options(NamedTuple):
    html: bool
    fuzzy: bool
    phonetic: bool
    pre: str
    post: str
    escape: bool
    snippets: int
    unit: int

    def checked(self) -> "Options":
        for mark in self.pre, self.post:
            if not isinstance(mark, str) or len(mark) > MAX_MARK:
                raise InputError(f"pre and post must be strings of at most {MAX_MARK} characters")
        if not isinstance(self.snippets, int) or not 0 <= self.snippets <= MAX_SNIPPETS:
            raise InputError(f"snippets must be a number from 0 to {MAX_SNIPPETS}")
        return self


class Highlighter:
    def __init__(self, model: Model, synonyms: Synonyms) -> None:
        self._model, self._synonyms = model, synonyms
        # Popping and appending are atomic, so threads need no lock.
        self._idle: list[tuple[Workspace, Workspace, Matcher]] = []

    def highlight(self, analyzer: Analyzer, text: str, query: str, options: Options) -> Result:
        try:
            reused = self._idle.pop()
        except IndexError:
            asked, read = Workspace.create(self._model), Workspace.create(self._model)
            reused = asked, read, Matcher(asked, read, REUSED_CAPACITY)
        asked, read, matcher = reused
        read = read.holding(text, options.html)
        if read is not reused[1]:
            matcher = Matcher(asked, read, read.length)
        patterns = self._plan(analyzer, asked, query)
        hits = matcher.match(patterns, options.fuzzy, options.phonetic, analyzer.user)

        if read.source is None:
            bounds = hits[:, :2].ravel()
        else:
            bounds = entry(source_bounds)(
                self._model.alphabet.address,
                read.document.address,
                read.source.address,
                hits.ravel(),
            )
            # A title is not a passage of the page.
            hits = hits[read.source.markable[hits[:, 0]] != 0]
        _check_size(len(bounds) // 2, options)
        offsets = in_unit = bounds.tolist()
        if options.unit != CODE_POINT:
            in_unit = offsets_in(options.unit, text, bounds).tolist()
        escaped = options.escape and not options.html
        result = {
            "marked": insert_marks(text, offsets, options.pre, options.post, escaped),
            "spans": entry(make_pairs)(in_unit, len(in_unit)),
            "snippets": [],
        }
        if options.snippets and len(hits):
            visible = from_code_points(read.document.chars[: read.length]) if options.html else text
            result["snippets"] = _snippets(analyzer, visible, hits, options)
        self._idle.append(reused)
        return result

    def _plan(self, analyzer: Analyzer, work: Workspace, query: str) -> Array:
        """Return the patterns, and leave their text in `work`."""
        folded = ""
        if self._synonyms:
            query = single_spaced(query)
            folded = self._model.alphabet.fold_text(query)
        count, _ = work.holding(query).find_words(analyzer.user, analyzer.method, True)
        starts, ends = (
            work.integers(each, count) for each in (work.document.starts, work.document.ends)
        )
        text, rows = plan(query, zip(starts, ends, strict=True), folded, self._synonyms)
        if text is not query:
            work.holding(text)
        return np.array(rows, np.int64).reshape(-1, COLUMNS)


def _check_size(marks: int, options: Options) -> None:
    each = len((options.pre + options.post).encode("utf-8", "surrogatepass")) + _SPAN_BYTES
    if marks * each > MAX_MARK_BYTES:
        raise InputError(
            f"the result would be too large: {marks:,} marks of {each:,} bytes are over the limit "
            f"of {MAX_MARK_BYTES >> 20} MiB; give less text, or shorten 'pre' and 'post'"
        )


def _snippets(analyzer: Analyzer, text: str, hits: Array, options: Options) -> list[str]:
    def word_bounds(part: str) -> list[int]:
        words = analyzer.words(part, Shape(True, CODE_POINT, False), None)
        return sorted({*words["starts"], *words["ends"]})

    snippets, starts, ends = [], hits[:, 0].copy(), hits[:, 1].copy()
    for start, end in best_passages(text, hits, options.snippets, word_bounds):
        inside = hits[ends.searchsorted(start, "right") : starts.searchsorted(end), :2]
        bounds = inside.clip(start, end).ravel() - start
        marked = insert_marks(text[start:end], bounds.tolist(), options.pre, options.post, True)
        snippets.append(marked)
    return snippets
