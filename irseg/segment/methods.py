"""The methods, each of which marks where words start among a window's units."""

from irseg.jit import U8, Bundle, kernel
from irseg.lexicon.trie import Matches, scan
from irseg.model.tables import Model
from irseg.segment.learned import Lattice, cut_learned
from irseg.segment.limits import MAX_LEXICON_WORD, WINDOW
from irseg.text.units import PAD, Units

METHODS = {"learned": 0}


class Scratch(Bundle):
    """All that segmenting one window writes."""

    units: Units
    matches: Matches
    lattice: Lattice
    cuts: U8  # 1 for each unit that starts a word

    def __init__(self) -> None:
        size = WINDOW + 2 * PAD
        super().__init__(
            units=Units(WINDOW),
            matches=Matches(WINDOW, MAX_LEXICON_WORD),
            lattice=Lattice(size),
            **self.allocate(cuts=size),
        )


@kernel
def cut_window(model: Model, scratch: Scratch, end: int, method: int) -> None:
    """Set `cuts` for the units from PAD to `end`, both included."""
    codes, cuts = scratch.units.codes, scratch.cuts
    for unit in range(end):
        cuts[unit] = 0
    cuts[end] = 1
    longest = scan(model.weights.cells, codes, PAD, end, scratch.matches)
    cut_learned(model.weights, codes, end, scratch.matches, longest, scratch.lattice, cuts)
