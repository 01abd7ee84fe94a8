"""The methods, each of which marks where words start among a window's units."""

from irseg.jit import U8, Bundle, kernel
from irseg.model.tables import Model
from irseg.segment.cdt import Gaps, cut_cdt
from irseg.segment.learned import Lattice, cut_learned
from irseg.segment.matching import cut_backward, cut_forward, find_lengths
from irseg.segment.rules import cut_around, find_lone_units, join_numerals
from irseg.segment.sizes import MAX_LEXICON_WORD, WINDOW
from irseg.text.units import PAD, Units
from irseg.trie.cells import Matches, scan

LEARNED, CDT, FMM, BMM, BIGRAM, CHAR = range(6)
METHODS = {"learned": LEARNED, "cdt": CDT, "fmm": FMM, "bmm": BMM, "bigram": BIGRAM, "char": CHAR}


def stays_within_sentences(method: int) -> bool:
    """Whether texts can be joined at a sentence end, with the same words."""
    return method != CDT


class Scratch(Bundle):
    """All that segmenting one window writes."""

    units: Units
    matches: Matches
    lattice: Lattice
    gaps: Gaps
    alone: U8  # 1 for each unit that no method may join to another
    cuts: U8  # 1 for each unit that starts a word

    def __init__(self) -> None:
        size = WINDOW + 2 * PAD
        super().__init__(
            units=Units(WINDOW),
            matches=Matches(WINDOW, MAX_LEXICON_WORD),
            lattice=Lattice(size),
            gaps=Gaps(size),
            **self.allocate(alone=size, cuts=size),
        )


@kernel
def cut_window(model: Model, scratch: Scratch, end: int, method: int) -> int:
    """Set `cuts` for the units from PAD to `end`, both included.

    For `learned`, `matches` is left with the lexicon's, and the longest's length is returned.
    """
    codes, cuts = scratch.units.codes, scratch.cuts
    by_unit = method >= BIGRAM
    for unit in range(end):
        cuts[unit] = by_unit
    cuts[PAD] = cuts[end] = 1
    find_lone_units(model.alphabet, scratch.units, end, scratch.alone)
    longest = 0
    if method == LEARNED:
        longest = scan(model.weights.cells, codes, PAD, end, scratch.matches)
        cut_learned(model.weights, codes, end, scratch.matches, longest, scratch.lattice, cuts)
        join_numerals(model.numerals, codes, end, cuts)
    elif not by_unit:
        lengths = scratch.gaps.lengths
        find_lengths(model.statistics.cells, codes, end, scratch.matches, method == BMM, lengths)
        if method == CDT:
            cut_cdt(model.statistics, codes, end, scratch.gaps, cuts)
        elif method == FMM:
            cut_forward(lengths, end, cuts)
        else:
            cut_backward(lengths, end, cuts)
    cut_around(scratch.alone, end, cuts)
    return longest
