"""Why a text was cut as it was: the lexicon words in it, and the scores at each gap."""

import math
from typing import Any, NamedTuple

import numpy as np

from irseg.errors import InputError
from irseg.jit import Array, entry
from irseg.model import weights as columns
from irseg.model.statistics import MEASURES, measure_gaps
from irseg.model.tables import Model
from irseg.segment import cdt
from irseg.segment.methods import METHODS, Scratch, cut_window
from irseg.segment.sizes import MAX_LEXICON_WORD, WINDOW
from irseg.text.alphabet import to_code_points
from irseg.text.units import PAD, split_units
from irseg.trie.cells import list_words
from irseg_protocol.results import Segmentation

Row = dict[str, Any]

_BASELINE_REASONS = {
    "fmm": "longest word from the left",
    "bmm": "longest word from the right",
    "char": "every unit is a token",
}
_CDT_REASONS = {
    cdt.LOOSEST: "loosest gap of a crossing",
    cdt.UNKNOWN_WORD: "unknown word",
    cdt.REPEATED_PAIR: "unknown word, as the pair repeats",
}


class Explanation(NamedTuple):
    words: list[str]
    lexicon: list[Row]  # `word`, `start` and `end`, and for `learned` its `weight`
    gaps: list[Row]  # `offset`, the units `left` and `right`, `cut`, the scores, and `reason`


def explain(model: Model, text: str, method: str, segmented: Segmentation) -> Explanation:
    """Explain `segmented`, the engine's result for this text and method, with its offsets."""
    if len(text) > WINDOW:
        raise InputError(f"explain takes at most {WINDOW:,} characters, not {len(text):,}")
    if method == "bigram":
        raise InputError("bigrams overlap, so they have no cuts to explain. Try another method")
    scratch = Scratch()
    units = scratch.units
    end = entry(split_units)(model.alphabet.address, to_code_points(text), 0, units.address)
    entry(cut_window)(model.address, scratch.address, end, METHODS[method])
    starts, gaps = units.starts.tolist(), range(PAD + 1, end)

    if method == "learned":
        details = [_learned_gap(model.weights, units.codes, gap) for gap in gaps]
    elif method == "cdt":
        details = _cdt_gaps(model, scratch, gaps)
    else:
        details = [{"reason": _BASELINE_REASONS[method]} for _ in gaps]

    # A gap is joined only if it lies inside one of the engine's words.
    joined = {
        offset
        for start, stop in zip(segmented["starts"], segmented["ends"], strict=True)
        for offset in range(start + 1, stop)
    }
    rows = []
    for gap, detail in zip(gaps, details, strict=True):
        before, offset, after = starts[gap - 1 : gap + 2]
        is_cut = offset not in joined
        if is_cut != bool(scratch.cuts[gap]):
            detail["reason"] = "overruled by a user dictionary or the token limit"
        sides = {"left": text[before:offset], "right": text[offset:after]}
        rows.append({"offset": offset, **sides, "cut": is_cut, **detail})

    lexicon = []
    if method != "char":
        cells = (model.weights if method == "learned" else model.statistics).cells
        found = list_words(cells, units.codes, PAD, end, MAX_LEXICON_WORD)
        for first, length, cell in sorted(np.column_stack(found).tolist()):
            start, stop = starts[first], starts[first + length]
            weight = {"weight": int(cells["value"][cell])} if method == "learned" else {}
            lexicon.append({"word": text[start:stop], "start": start, "end": stop, **weight})
    return Explanation(segmented["words"], lexicon, rows)


def _cdt_gaps(model: Model, scratch: Scratch, gaps: range) -> list[Row]:
    statistics, measures = model.statistics, np.zeros(gaps.stop, MEASURES)
    entry(measure_gaps)(
        statistics.counts.address, scratch.units.codes, gaps.start, gaps.stop, measures
    )
    rows = []
    for gap in gaps:
        if scratch.gaps.reasons[gap] != cdt.LEXICON:
            reason = _CDT_REASONS[scratch.gaps.reasons[gap]]
        elif not math.isnan(scratch.gaps.scores[gap]):
            reason = "doubtful, and forced by a looser gap"
        else:
            reason = "outside the longest words" if scratch.cuts[gap] else "inside the longest word"
        coupling, dt, _ = measures[gap].tolist()
        combined = coupling + float(statistics.settings["dt_weight"][0]) * dt
        rows.append({"coupling": coupling, "dt": dt, "cdt": combined, "reason": reason})
    return rows


def _learned_gap(weights: columns.Weights, codes: Array, gap: int) -> Row:
    around = codes[gap - 2 : gap + 2].tolist()
    character_roles = (
        columns.SECOND_BEFORE_CUT,
        columns.BEFORE_CUT,
        columns.AFTER_CUT,
        columns.SECOND_AFTER_CUT,
    )
    score = int(weights.characters[around, character_roles].sum())
    pair_roles = columns.PAIR_BEFORE_CUT, columns.PAIR_ACROSS_CUT, columns.PAIR_AFTER_CUT
    for first, role in enumerate(pair_roles):
        row, tag = entry(columns.hash_pair)(*around[first : first + 2], len(weights.pairs))
        if weights.pairs["tag"][row] == tag:
            score += int(weights.pairs["weights"][row, role])
    return {"score": score, "reason": "best path"}
