"""All that a server needs of the engine beyond the public names. The daemon imports nothing else.

`Engine.prepare` gives a `Job`, which answers at once, in steps or as a stream.
"""

from irseg.highlight.highlighter import Highlighted, Highlighter
from irseg.jit import I64, U8, entry, kernel, load_entries
from irseg.operations.highlight import Highlight
from irseg.operations.rank import Rank
from irseg.operations.segment import Segment
from irseg.runtime.columns import Columns
from irseg.runtime.jobs import Steps, run_through
from irseg.runtime.short_texts import ShortTexts
from irseg.runtime.stream import Stream
from irseg.terms.normal import normalize
from irseg.userdata.dictionary import DICTIONARY_KERNELS
from irseg.writers.json import json_items, json_numbers, json_strings
from irseg.writers.msgpack import msgpack_array, msgpack_numbers, msgpack_strings, word_results

__all__ = [
    "I64",
    "JSON_KERNELS",
    "LIST_KERNELS",
    "MSGPACK_KERNELS",
    "U8",
    "Columns",
    "Highlight",
    "Highlighted",
    "Highlighter",
    "Rank",
    "Segment",
    "ShortTexts",
    "Steps",
    "Stream",
    "entry",
    "json_items",
    "kernel",
    "load_entries",
    "msgpack_array",
    "run_through",
    "word_results",
]

LIST_KERNELS = *DICTIONARY_KERNELS, normalize  # that read dictionaries and synonyms
MSGPACK_KERNELS = word_results, msgpack_strings, msgpack_numbers
JSON_KERNELS = json_strings, json_numbers
