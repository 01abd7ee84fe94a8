"""The double array and its scan, against a set."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from irseg.jit import entry
from irseg.trie.builder import build_trie
from irseg.trie.cells import NOT_A_WORD, Matches, scan

CODES = "".join(map(chr, [1, 2, 3, 63, 64, 65, 299]))


@settings(derandomize=True, deadline=None)
@given(
    words=st.sets(st.text(CODES, min_size=1, max_size=5), max_size=200)
    | st.sets(st.text(CODES, min_size=2, max_size=5), max_size=200),
    text=st.text(CODES, max_size=80),
    widest_first=st.booleans(),
)
def test_scan_finds_exactly_the_words(words, text, widest_first):
    cells, word_cells = build_trie(sorted(words), 300, widest_first=widest_first)
    word_at = dict(zip(word_cells.tolist(), sorted(words), strict=True))
    matches = Matches(len(text), 5)
    codes = np.array([*map(ord, text), 0], np.uint16)
    longest = entry(scan)(cells, codes, 0, len(text), matches.address)
    total = matches.level_ends[longest]
    found = {
        (start, word_at[cell])
        for start, cell in zip(matches.starts[:total], matches.cells[:total], strict=True)
        if cells[cell]["value"] != NOT_A_WORD
    }
    assert found == {(at, w) for w in words for at in range(len(text)) if text.startswith(w, at)}
