"""The kernel that puts marks into text does what slicing and `html.escape` do."""

import random
from html import escape
from itertools import cycle, pairwise

import numpy as np
import pytest

from irseg.highlight.marks import insert_marks
from irseg.jit import entry


@pytest.mark.parametrize("seed", range(60))
def test_marks_go_at_their_bounds(seed):
    pick = random.Random(seed)
    letters = pick.choice(["ab", "茶é\0", "&<>\"'=;\0茶😀\ud83d"])
    text, pre, post = ("".join(pick.choices(letters, k=pick.choice([0, 1, 30]))) for _ in range(3))
    bounds = sorted(pick.choices(range(len(text) + 1), k=pick.randrange(6)))
    origin, escaped = pick.randrange(99), pick.random() < 0.7
    *pieces, last = (
        (escape if escaped else str)(text[start:end])
        for start, end in pairwise([0, *bounds, len(text)])
    )
    expected = "".join(map(str.__add__, pieces, cycle([pre, post]))) + last
    shifted = np.array(bounds, np.int32) + origin
    assert entry(insert_marks)(text, origin, shifted, pre, post, escaped) == expected
