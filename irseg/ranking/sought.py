"""A query as ranking reads it: what its words mean, and how much they and their parts say."""

from collections import defaultdict
from itertools import count
from typing import Annotated

import numpy as np

from irseg.highlight.patterns import MOST_CONDITIONS
from irseg.jit import F32, I32, I64, Array, Bundle, as_int, entry, kernel
from irseg.model.tables import Model
from irseg.model.vectors import (
    DIMENSIONS,
    LENGTH,
    Rows,
    Vectors,
    add_meaning,
    information,
    longest_known,
)
from irseg.query.plan import Need, Plan, Term
from irseg.query.weights import FUNCTION_WORD_SHARE
from irseg.text.alphabet import to_code_points
from irseg.text.word_table import ABSENT

_MOST_PARTS = 256
_UNKNOWN = 255  # the rarity of a word that the table lacks


class Sought(Bundle):
    """The weights of the needs add up to 1, and so do those of their parts."""

    weights: F32
    sizes: I32  # of each need, in characters
    conditions: I64  # of each need, a bit for each of those that it has on sounds
    meanings: Rows
    topic: F32  # of all the needs, with the length 1
    part_weights: F32
    part_symbols: I32
    spelling: I32  # of the distinct parts, as `sight` takes it
    is_required: Annotated[Array, np.dtype("?")]


def sought_of(plan: Plan, model: Model, table: Vectors) -> Sought:
    needs, required = plan.needs, {*plan.required()}
    parts = [(part, need) for need in needs for part in need.parts][:_MOST_PARTS]
    spans: list[tuple[Need | Term, Need]] = [*zip(needs, needs, strict=True), *parts]
    bounds = np.array([at for each, _ in spans for at in (each.start, each.end)], np.int32)
    weights = np.array([1 if x in required else FUNCTION_WORD_SHARE for _, x in spans], np.float32)
    meanings = np.zeros((len(needs), DIMENSIONS), np.float32)
    chars = to_code_points(plan.text)
    entry(describe)(table.address, model.address, chars, bounds, weights, meanings.reshape(-1))
    of_needs, of_parts = weights[: len(needs)], weights[len(needs) :]
    meanings, symbols = _unit(meanings), defaultdict[str, int](count(1).__next__)
    return Sought(
        weights=of_needs / of_needs.sum(),
        sizes=np.array([need.end - need.start for need in needs], np.int32),
        conditions=np.array(
            [2 ** min(len(x.sounds), MOST_CONDITIONS) - 1 for x in needs], np.int64
        ),
        meanings=(LENGTH * meanings).astype(np.int8),
        topic=_unit(of_needs @ meanings),
        part_weights=of_parts / of_parts.sum(),
        part_symbols=np.array([symbols[part.text] for part, _ in parts], np.int32),
        spelling=to_code_points("\n".join([*symbols, ""])),
        is_required=np.array([need in required for need in needs], bool),
    )


def _unit(vectors: Array) -> Array:
    unit: Array = vectors / np.sqrt((vectors * vectors).sum(-1, keepdims=True) + np.float32(1e-9))
    return unit


@kernel
def describe(
    table: Vectors, model: Model, chars: I32, bounds: I32, weights: F32, meanings: F32
) -> None:
    """Weigh each span by the words that make it. The first spans are needs, and get meanings."""
    for span in range(len(weights)):
        at, stop, rarity = as_int(bounds[2 * span]), as_int(bounds[2 * span + 1]), 0
        meaning = meanings[span * DIMENSIONS : (span + 1) * DIMENSIONS]
        rarities = table.rarities if len(meaning) else table.character_rarities
        if len(meaning):
            add_meaning(table, model.language.characters, chars[at:stop], meaning)
        while at < stop:
            row, at = longest_known(table, model.language.characters, chars, at, stop)
            rarity += _UNKNOWN if row == ABSENT else rarities[row]
        weights[span] *= information(rarity)
