"""Segmenting a document, one window at a time.

Windows keep the scratch space in cache and bound a stream's memory. Where each one starts depends
only on the text, so a stream gives the same words however its input is split.
"""

from irseg.jit import as_int, choose, inline, kernel
from irseg.model.tables import Model
from irseg.segment.bigrams import pair_characters
from irseg.segment.methods import BIGRAM, LEARNED, Scratch, cut_window
from irseg.segment.overrides import Overrides, UserWords, impose_words, join_listed
from irseg.segment.sizes import MARGIN, MAX_TOKEN, WINDOW
from irseg.text.alphabet import BOUNDARY, SPACE, Alphabet, code_of, kind_of
from irseg.text.document import Document
from irseg.text.units import PAD, split_units
from irseg.trie.cells import scan


@kernel
def segment_document(
    model: Model,
    user: UserWords,
    scratch: Scratch,
    overrides: Overrides,
    document: Document,
    length: int,
    method: int,
    final: bool,
) -> tuple[int, int]:
    """Fill the document's spans. Return their number, and how many characters they settle.

    Unless `final`, the text may go on, and less than a window of it is left for the next call.
    """
    count = start = as_int(0)
    while has_window(length, start, final):
        count, start = segment_window(
            model, user, scratch, overrides, document, length, method, final, count, start
        )
    return count, start


@inline
def has_window(length: int, start: int, final: bool) -> bool:
    return length - start > (0 if final else WINDOW)


@kernel
def segment_window(
    model: Model,
    user: UserWords,
    scratch: Scratch,
    overrides: Overrides,
    document: Document,
    length: int,
    method: int,
    final: bool,
    count: int,
    start: int,
) -> tuple[int, int]:
    """Add the words of the window at `start` to the `count` so far. Return the next of both."""
    stop = min(length, start + WINDOW)
    end = split_units(model.alphabet, document.chars[:stop], start, scratch.units)
    longest = cut_window(model, scratch, end, method)
    if len(user.listed) > 0 and method < BIGRAM:
        lexicon, units, cuts = model.weights.cells, scratch.units, scratch.cuts
        if method != LEARNED:
            longest = scan(lexicon, units.codes, PAD, end, scratch.matches)
        join_listed(user, scratch.matches, longest, end, overrides, cuts)
        impose_words(user, lexicon, document.chars, units, end, overrides, cuts)
    first, count = count, _collect_words(scratch, end, document, count)
    if stop - start > MAX_TOKEN:
        count = _cut_long_words(document, first, count)
    found, start = count, length
    if stop < length or not final:
        count, start = _settle(model.alphabet, document, first, count, stop - MARGIN)
    if method == BIGRAM:
        count, start = pair_characters(model.alphabet, document, first, count, found, start)
    return count, start


@inline
def _collect_words(scratch: Scratch, end: int, document: Document, count: int) -> int:
    cuts, kinds, unit_starts = scratch.cuts, scratch.units.kinds, scratch.units.starts
    starts, ends = document.starts, document.ends
    start = unit_starts[PAD]
    for unit in range(PAD, end):
        stop, is_cut = unit_starts[unit + 1], cuts[unit + 1] != 0
        starts[count], ends[count] = start, stop
        count += is_cut & (kinds[unit] != SPACE)
        start = choose(is_cut, stop, start)
    return count


@inline
def _cut_long_words(document: Document, first: int, count: int) -> int:
    """A window is two tokens long at most, so one word at most needs one cut."""
    starts, ends = document.starts, document.ends
    for word in range(first, count):
        if ends[word] - starts[word] > MAX_TOKEN:
            for later in range(count, word, -1):
                starts[later], ends[later] = starts[later - 1], ends[later - 1]
            ends[word] = starts[word + 1] = starts[word] + MAX_TOKEN
            return count + 1
    return count


@inline
def _settle(
    alphabet: Alphabet, document: Document, first: int, count: int, limit: int
) -> tuple[int, int]:
    """Keep the words that end by `limit`. Return their number and the next window's start."""
    starts, ends = document.starts, document.ends
    resume = limit
    while count > first and ends[count - 1] > limit:
        count -= 1
        resume = min(limit, starts[count])
    # No word or gap score reaches across white space or a sentence end, so resume there.
    # Only a sentence that fills a window is cut, so the words do not depend on earlier windows.
    for word in range(count - 1, first - 1, -1):
        after_space = kind_of(alphabet, document.chars[ends[word]]) == SPACE
        if after_space or code_of(alphabet, document.chars[ends[word] - 1]) == BOUNDARY:
            return word + 1, ends[word]
    return count, resume
