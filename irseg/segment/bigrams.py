"""Overlapping character bigrams: 中文分词 gives 中文, 文分 and 分词."""

from irseg.jit import inline, kernel
from irseg.text.alphabet import HAN, Alphabet, kind_of
from irseg.text.document import Document


@kernel
def pair_characters(
    alphabet: Alphabet, document: Document, first: int, settled: int, found: int, resume: int
) -> tuple[int, int]:
    """Turn the spans from `first` to `settled` into bigrams, looking ahead as far as `found`.

    Return the new number of spans, and where the next window resumes.
    """
    starts, ends = document.starts, document.ends
    count, covered = first, False
    for span in range(first, settled):
        paired = _pairs_with_next(alphabet, document, span, found)
        if paired or not covered:
            starts[count], ends[count] = starts[span], ends[span] + paired
            count += 1
        covered = paired
    # The next window would take the last character of a run for a lone one.
    if covered and not _pairs_with_next(alphabet, document, settled, found):
        resume = ends[settled]
    return count, resume


@kernel
def _pairs_with_next(alphabet: Alphabet, document: Document, span: int, found: int) -> bool:
    start = document.starts[span]
    # Two spans that cover two characters are adjacent, and one character each.
    if span + 1 >= found or document.ends[span + 1] - start != 2:
        return False
    return _is_han(alphabet, document, start) and _is_han(alphabet, document, start + 1)


@inline
def _is_han(alphabet: Alphabet, document: Document, at: int) -> bool:
    return kind_of(alphabet, document.chars[at]) == HAN
