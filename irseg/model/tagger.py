"""The layout of the tagger's weights, and what is noted of each word of the lexicon."""

from typing import Annotated

import numpy as np

from irseg.jit import U8, Array, Bundle

# A feature's row is one cache line: a weight for each tag, then a check that tells the feature
# from the others that hash there.
LANES, MAX_TAGS = 64, 62
FEATURE = np.dtype([("weights", "i1", MAX_TAGS), ("check", "<u2")])
NO_FEATURE = 0  # a row of zeros

RARITY_STEPS = 8  # to a nat


class Tagger(Bundle):
    """It is empty in a model of format 1, or one that was trained without tags."""

    names: U8  # UTF-8, with a space between tags
    features: Annotated[Array, FEATURE]
    transitions: Annotated[Array, np.dtype(("i1", LANES))]  # by the tag before; the last is none
    # By cell of the lexicon: what the word lists take the word for, and -log of its frequency.
    classes: U8
    rarities: U8

    @classmethod
    def none(cls) -> "Tagger":
        return cls(**cls.allocate(**dict.fromkeys(cls.fields(), 0)))

    def tags(self) -> list[str]:
        return self.names.tobytes().decode().split()
