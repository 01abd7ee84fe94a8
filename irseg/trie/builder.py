"""Packing sorted words into a double array, the nodes with the most children first.

Wide nodes are hard to fit, so they go in while the array is empty. The many nodes with one child
come last and fill the holes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from irseg.jit import I32, I64, Array, as_int, entry, inline, kernel, lowest_bit
from irseg.text.alphabet import to_code_points
from irseg.trie.cells import CELL, NO_LABEL, NOT_A_WORD, ROOTS, root_for

# A search resumes this many cells before the last success. Looking further back rarely helps.
LOOK_BACK = 1024


class Trie(NamedTuple):
    cells: Array
    word_cells: Array  # the cell of each word, in the order given


def build_trie(words: Sequence[str], alphabet_size: int, *, widest_first: bool = True) -> Trie:
    """Build a trie of sorted, distinct words, each spelt with `chr(code)` for codes above 0.

    Every word gets the value 0. Without `widest_first`, nodes are placed level by level.
    """
    spelling = to_code_points("".join(word + "\0" for word in words))
    parents, labels, depths = np.zeros((3, len(spelling) + ROOTS), np.int32)
    word_nodes = np.empty(len(words), np.int32)
    # A word of one code has one cell, which any code may follow, so all roots must then be one.
    divided = min(map(len, words), default=0) > 1
    nodes = entry(_list_nodes)(spelling, divided, parents, labels, depths, word_nodes)
    parents, labels = parents[ROOTS:nodes], labels[ROOTS:nodes]

    widths = np.bincount(parents, minlength=nodes)
    child_ends = np.concatenate([[0], widths.cumsum()])
    child_labels = labels[np.argsort(parents, kind="stable")]
    order = np.argsort(-widths if widest_first else depths[:nodes], kind="stable")
    bases = entry(_place)(order[widths[order] > 0], child_ends, child_labels, alphabet_size)

    if not divided:
        bases[:ROOTS] = bases[0]

    node_cells = np.concatenate([np.arange(ROOTS), bases[parents] + labels])
    # The tail lets a look-up add any code to any base without a bounds check.
    cells = np.full(bases.max() + ROOTS + alphabet_size, np.array((0, NO_LABEL, NOT_A_WORD), CELL))
    cells["base"][node_cells] = bases
    cells["label"][node_cells[ROOTS:]] = labels
    cells["value"][node_cells[word_nodes]] = 0
    return Trie(cells, node_cells[word_nodes])


@kernel
def _list_nodes(
    spelling: I32, divided: bool, parents: I32, labels: I32, depths: I32, word_nodes: I32
) -> int:
    """Number the trie's nodes. In sorted order a word can share only the latest nodes."""
    path = np.zeros(len(parents), np.int32)
    latest_under = np.zeros(ROOTS, np.int32)  # each root
    nodes, word, depth = ROOTS, 0, 0
    for at, code in enumerate(spelling):
        if code == 0:
            word_nodes[word] = path[depth]
            word, depth = word + 1, 0
            continue
        if depth == 0:
            path[0] = root_for(spelling[at + 1]) if divided else 0
            path[1] = latest_under[path[0]]
        known = path[depth + 1]
        if known == 0 or parents[known] != path[depth] or labels[known] != code:
            parents[nodes], labels[nodes], depths[nodes] = path[depth], code, depth + 1
            path[depth + 1] = nodes
            nodes += 1
        latest_under[path[0]] = path[1]
        depth += 1
    return nodes


@kernel
def _place(order: I64, child_ends: I64, child_labels: I32, alphabet_size: int) -> I64:
    """Give each node of `order` the first base at which all its children's cells are free.

    Leaves keep base 0, which no other node gets, so no move from a leaf succeeds.
    """
    bases = np.zeros(len(child_ends) - 1, np.int64)
    # Bit sets of the cells in use (row 0) and the bases in use (row 1).
    used = np.zeros((2, alphabet_size // 16 + 8), np.int64)
    used[0, 0], used[1, 0] = (1 << ROOTS) - 1, 1
    cursors = np.zeros(alphabet_size + 1, np.int64)
    highest = 0
    for node in order:
        first, end = child_ends[node], child_ends[node + 1]
        # Nodes of one width fail in the same places, so each width keeps its own cursor.
        width = end - first
        if (highest + 3 * alphabet_size) // 64 + 4 > used.shape[1]:
            used = _doubled(used)
        base = max(0, cursors[width] - child_labels[first])
        while True:
            # Each bit stands for one of 64 bases, all tried at once.
            fitting = ~_bits_from(used[1], base)
            for child in range(first, end):
                fitting &= ~_bits_from(used[0], base + child_labels[child])
                if fitting == 0:
                    break
            if fitting != 0:
                break
            base += 64
        bases[node] = base = base + lowest_bit(fitting)
        used[1, base >> 6] |= 1 << (base & 63)
        for child in range(first, end):
            cell = base + child_labels[child]
            used[0, cell >> 6] |= 1 << (cell & 63)
        cursors[width] = max(cursors[width], base + child_labels[first] - LOOK_BACK)
        highest = max(highest, base)
    return bases


@inline
def _bits_from(bits: I64, at: int) -> int:
    word, shift = at >> 6, at & 63
    low = as_int(np.uint64(bits[word]) >> np.uint64(shift))
    return low | (as_int(bits[word + 1]) << 1) << (63 - shift)


@kernel
def _doubled(rows: I64) -> I64:
    grown = np.zeros((2, 2 * rows.shape[1]), np.int64)
    for row in range(2):
        for column in range(rows.shape[1]):
            grown[row, column] = rows[row, column]
    return grown


BUILDER_KERNELS = _list_nodes, _place
