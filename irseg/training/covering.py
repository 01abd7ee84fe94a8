"""Choosing the words of the lexicon's second index."""

import numpy as np

from irseg.model.covering import CoveringIndex
from irseg.model.tables import Model
from irseg.runtime.workspace import Workspace
from irseg.segment.methods import LEARNED
from irseg.text.alphabet import FIRST_CHARACTER
from irseg.training.examples import Examples
from irseg.userdata.dictionary import Listing, build_dictionary

# Rarer words would seldom be among a query word's best few.
MAX_WORDS = 230_000
# Common compounds that `learned` cuts, such as 中国科学院, but that another method may keep whole.
MAX_COMPOUNDS = 40_000


def build_covering(model: Model, examples: Examples) -> CoveringIndex:
    """Index the commonest words, and first those that the model keeps whole."""
    order = np.argsort(-examples.summed_rates(), kind="stable")
    spellings = [examples.words[index] for index in order]
    words = [
        spelling.translate(examples.characters)
        for spelling in spellings
        if ord(min(spelling)) >= FIRST_CHARACTER
    ]
    work = Workspace.create(model).holding("\n".join(words))
    count, _ = work.find_words(build_dictionary(model, Listing.of()).words, LEARNED, final=True)
    whole = set(work.strings(work.document, count))
    kept = [word for word in words if word in whole][:MAX_WORDS]
    return CoveringIndex.of(kept + [word for word in words if word not in whole][:MAX_COMPOUNDS])
