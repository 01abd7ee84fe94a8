"""Choose the best candidates one by one, so that each says something that those before do not."""

import numpy as np

from irseg.jit import I32, as_int, inline, kernel
from irseg.keywords.candidates import (
    F64,
    MAX_LENGTH,
    MAX_WORDS,
    NEW_KEY,
    Candidates,
    extend_key,
    score_of,
    slot_for,
)
from irseg.keywords.roles import Criteria
from irseg.text.alphabet import Alphabet
from irseg.text.word_table import ABSENT, look_up

# A phrase that overlaps a keyword is kept only if it recurs, and then at this share of its score.
_OVERLAPS = 0.5
_WEIGHT_STEPS = 10_000


@kernel
def choose_keywords(alphabet: Alphabet, criteria: Criteria, table: Candidates, wanted: int) -> int:
    """Fill the table's spans and weights, and return how many there are.

    A choice only lowers other scores, so one is brought up to date when it comes to the top.
    """
    rows, spans, count, best = table.rows, table.spellings, 0, 0.0
    parts = np.empty(2 * MAX_WORDS * MAX_WORDS, np.int32)
    scores, leaves = table.scores, _rank_rows(table)
    while count < wanted and scores[1] > 0:
        node = as_int(1)
        while node < leaves:
            node = 2 * node + (scores[2 * node] < scores[node])
        row = node - leaves
        within = parts[: _find_parts(alphabet, table, row, parts) if rows[row].evidence else 0]
        score = score_of(table, row) * _novelty(criteria, table, row, within)
        if score < scores[node]:
            _set_score(scores, node, score)
            continue
        _set_score(scores, node, 0.0)
        for part in within:  # It keeps the share of its mentions that stand elsewhere.
            rows[part].evidence *= max(0.0, 1 - rows[row].mentions / rows[part].mentions)
        rows[row].is_chosen, best = True, max(best, score)
        spans.starts[count] = row * MAX_LENGTH
        spans.ends[count] = row * MAX_LENGTH + rows[row].length
        table.weights[count] = np.ceil(score / best * _WEIGHT_STEPS) / _WEIGHT_STEPS
        count += 1
    return count


@inline
def _rank_rows(table: Candidates) -> int:
    """Fill the tree of scores, and return its number of leaves."""
    scores, count, leaves = table.scores, table.sizes[0], as_int(1)
    while leaves < count:
        leaves *= 2
    for row in range(leaves):
        scores[leaves + row] = score_of(table, row) if row < count else 0.0
    for node in range(leaves - 1, 0, -1):
        scores[node] = max(scores[2 * node], scores[2 * node + 1])
    return leaves


@inline
def _set_score(scores: F64, node: int, score: float) -> None:
    scores[node] = score
    while node > 1:
        node //= 2
        scores[node] = max(scores[2 * node], scores[2 * node + 1])


@kernel
def _novelty(criteria: Criteria, table: Candidates, row: int, parts: I32) -> float:
    """What a score is multiplied by, given the keywords so far. It never rises."""
    rows, novelty = table.rows, 1.0
    for part in parts:
        is_said = rows[part].is_chosen or rows[part].evidence == 0
        if (is_said and rows[row].mentions == 1) or _is_stopped(criteria, rows[part].key):
            return 0.0
        if is_said:
            novelty = _OVERLAPS
    return 0.0 if _is_stopped(criteria, rows[row].key) else novelty


@inline
def _is_stopped(criteria: Criteria, key: int) -> bool:
    """A stop word may have been cut into several words."""
    return look_up(criteria.stop_words, key | 1) != ABSENT


@kernel
def _find_parts(alphabet: Alphabet, table: Candidates, row: int, parts: I32) -> int:
    """List the other candidates that are made of a phrase's words, and return how many."""
    cuts, length, count = table.rows[row].cuts, table.rows[row].length, 0
    for start in range(length):
        key = as_int(NEW_KEY)
        for at in range(start, length if cuts >> start & 1 else start):
            key = extend_key(alphabet, key, table.spellings.chars[row * MAX_LENGTH + at])
            part = table.slots[slot_for(table, key)] if cuts >> at + 1 & 1 else ABSENT
            is_new = part != ABSENT and part != row
            for earlier in range(count):
                is_new &= parts[earlier] != part
            if is_new:
                parts[count] = part
                count += 1
    return count
