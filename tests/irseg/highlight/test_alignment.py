"""The bit-parallel scan and its hits, against the plain edit-distance table."""

import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from irseg.highlight.alignment import NO_HIT, Sightings, scan, trace_minima
from irseg.highlight.patterns import allowed_errors
from irseg.jit import entry


def last_row(pattern, text, anywhere=True):
    row = [0] * (len(text) + 1) if anywhere else list(range(len(text) + 1))
    for i, wanted in enumerate(pattern, 1):
        above, row = row, [i]
        for j, token in enumerate(text, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (wanted != token)))
    return row[1:]


@st.composite
def cases(draw):
    """A pattern, and a text with damaged copies of it. Symbol 0 is not in the pattern."""
    size = draw(st.sampled_from([1, 2, 4, 5, 8, 12, 63, 64, 65, 128, 150]))
    pattern = draw(st.lists(st.integers(1, 4), min_size=size, max_size=size))
    noise = st.lists(st.integers(0, 4), max_size=6)
    text = draw(noise) + pattern + draw(noise) + [0] * draw(st.integers(0, 9)) + pattern
    for _ in range(draw(st.integers(0, size // 2 + 1))):
        at = draw(st.integers(0, len(text)))
        text[at : at + draw(st.integers(0, 2))] = draw(st.lists(st.integers(0, 4), max_size=2))
    return pattern, text


@settings(derandomize=True, deadline=None, max_examples=200)
@given(case=cases())
def test_scan_and_trace_agree_with_the_table(case):
    pattern, text = case
    limit, symbols = allowed_errors(len(pattern)), np.array(pattern, np.int32)
    places = [at for at, symbol in enumerate(text) if symbol]
    seen, count = Sightings(len(text)), len(places)
    seen.places[:count], seen.symbols[:count] = places, [text[at] for at in places]
    masks, column = np.zeros(5 * 3, np.int64), np.zeros(len(pattern) + 2, np.int64)

    fewest = entry(scan)(symbols, limit, seen.address, count, masks, column)
    row = last_row(pattern, text)
    assert seen.errors[:count].tolist() == [
        row[at] if row[at] <= limit else NO_HIT for at in places
    ]
    assert not masks.any()

    entry(trace_minima)(symbols, limit, seen.address, count, column)
    assert seen.errors[:count].min(initial=NO_HIT) == fewest
    for last in np.flatnonzero(seen.errors[:count] != NO_HIT)[:5]:
        hit = text[places[seen.firsts[last]] : places[last] + 1]
        assert last_row(pattern, hit, anywhere=False)[-1] == seen.errors[last] == row[places[last]]
        assert {hit[0], hit[-1]} <= set(pattern)


def test_thresholds_are_the_sources():
    for size in range(1, 300):
        least = 0.7 if size < 5 else 0.54
        allowed = max(e for e in range(size) if math.exp(-e / (size - e)) >= least)
        assert allowed_errors(size) == allowed
