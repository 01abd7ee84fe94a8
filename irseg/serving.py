"""All that a server needs of the engine beyond the public names. The daemon imports nothing else.

`Engine.prepare` gives a `Job`, which answers at once, in steps or as a stream.
"""

from irseg.highlight.highlighter import Highlighted, Highlighter
from irseg.jit import I64, U8, entry, kernel, load_entries
from irseg.jit.bits import BLOCK, copy_block
from irseg.operations.highlight import Highlight
from irseg.runtime.columns import Columns
from irseg.runtime.jobs import Steps
from irseg.runtime.short_texts import SHORT_TEXT
from irseg.runtime.stream import Stream
from irseg.search.normal import normalize
from irseg.userdata.dictionary import DICTIONARY_KERNELS

__all__ = [
    "BLOCK",
    "I64",
    "LIST_KERNELS",
    "SHORT_TEXT",
    "U8",
    "Columns",
    "Highlight",
    "Highlighted",
    "Highlighter",
    "Steps",
    "Stream",
    "copy_block",
    "entry",
    "kernel",
    "load_entries",
]

LIST_KERNELS = *DICTIONARY_KERNELS, normalize  # that read dictionaries and synonyms
