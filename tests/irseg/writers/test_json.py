import json

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from irseg.writers.json import json_items

characters = st.characters(exclude_characters="\n") | st.sampled_from('"\\\t\0\ud83d퀀')


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.text(characters, min_size=1)), st.lists(st.integers(0, 2**53)))
def test_items_are_those_of_the_standard_library(strings, numbers):
    columns = "\n".join(strings).encode(errors="surrogatepass"), np.array(numbers, np.int64)
    for items, column in zip((strings, numbers), columns, strict=True):
        expected = json.dumps(items, ensure_ascii=False, separators=(",", ":"))[1:-1]
        assert json_items(column) == expected.encode(errors="backslashreplace")
