"""All that a server needs of the engine beyond the public names. The daemon imports nothing else.

`Engine.prepare` gives a `Job`, which answers at once, in steps or as a stream.
"""

from irseg.highlight.highlighter import Highlighted, Highlighter
from irseg.jit import I32, I64, U8, as_int, entry, inline, kernel, load_entries
from irseg.jit.bits import BLOCK, copy_block
from irseg.jit.cpython import failed, new_bytes, new_list, release, set_item
from irseg.operations.highlight import Highlight
from irseg.operations.segment import Segment
from irseg.runtime.columns import Columns
from irseg.runtime.jobs import Steps
from irseg.runtime.short_texts import SHORT_TEXT, ShortTexts, segment_lines
from irseg.runtime.stream import Stream
from irseg.runtime.workspace import Workspace
from irseg.segment.overrides import UserWords
from irseg.terms.normal import normalize
from irseg.text.utf8 import encode_utf8
from irseg.userdata.dictionary import DICTIONARY_KERNELS

__all__ = [
    "BLOCK",
    "I32",
    "I64",
    "LIST_KERNELS",
    "SHORT_TEXT",
    "U8",
    "Columns",
    "Highlight",
    "Highlighted",
    "Highlighter",
    "Segment",
    "ShortTexts",
    "Steps",
    "Stream",
    "UserWords",
    "Workspace",
    "as_int",
    "copy_block",
    "encode_utf8",
    "entry",
    "failed",
    "inline",
    "kernel",
    "load_entries",
    "new_bytes",
    "new_list",
    "release",
    "segment_lines",
    "set_item",
]

LIST_KERNELS = *DICTIONARY_KERNELS, normalize  # that read dictionaries and synonyms
