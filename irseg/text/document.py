"""A text as kernels hold it, with the spans found in it."""

from irseg.jit import I32, Bundle, as_int, kernel
from irseg.jit.cpython import copy_code_points, string_length

# Offsets are 32-bit, and one character can be four UTF-8 bytes.
MAX_CHARACTERS = 500_000_000


class Document(Bundle):
    chars: I32  # code points, unfolded
    starts: I32  # of each word
    ends: I32

    def __init__(self, capacity: int) -> None:
        size = capacity + 4  # kernels read and write a little past the end, to save a test
        super().__init__(**self.allocate(chars=size, starts=size, ends=size))
        self.capacity = capacity


@kernel
def read_plain(document: Document, text: str) -> int:
    copy_code_points(text, document.chars.ctypes, len(document.chars), 0)
    return as_int(string_length(text))
