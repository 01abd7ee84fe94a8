"""Turning hits into marks, and putting marks into text by offset and never by substitution."""

from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from html import escape

import numpy as np

from irseg.errors import InputError
from irseg.highlight.hits import Hits
from irseg.html.reader import PageWindow
from irseg.html.source import SourceMap
from irseg.jit import I32, Array, as_int, entry, inline, kernel
from irseg.jit.cpython import UCS4, copy_code_points, new_string, string_length
from irseg.text.alphabet import SPACE, Alphabet, kind_of
from irseg.text.document import Document
from irseg.text.offsets import CODE_POINT, offsets_in
from irseg_protocol.limits import MAX_MARK_BYTES

_SPAN_BYTES = 11
_BOUNDS_AT_A_TIME = 4096
_NOWHERE = -1

# What `escape` makes of each character up to the last that it changes, padded with zeros.
_LAST_ESCAPED, _LONGEST_ESCAPE = ord(">"), len("&quot;")
_ESCAPES = np.array(
    [
        list(escape(chr(char)).encode().ljust(_LONGEST_ESCAPE, b"\0"))
        for char in range(_LAST_ESCAPED + 1)
    ],
    np.int32,
)
_AMPERSAND, _APOSTROPHE, _QUOTE, _LESS, _GREATER = b"&'\"<>"


class TooManyMarksError(InputError):
    def __init__(self, mark_bytes: int) -> None:
        self.mark_bytes, self.most_marks = mark_bytes, MAX_MARK_BYTES // mark_bytes
        super().__init__(
            f"the result would be too large: over {self.most_marks:,} marks of "
            f"{self.mark_bytes:,} bytes pass the limit of {MAX_MARK_BYTES >> 20} MiB; "
            "give less text, or shorten 'pre' and 'post'"
        )


class Marks:
    """The marks of one text, at eight bytes each. Refuses them as soon as there are too many."""

    def __init__(self, pre: str, post: str) -> None:
        self._pre, self._post = pre, post
        self._mark_bytes = len((pre + post).encode("utf-8", "surrogatepass")) + _SPAN_BYTES
        # The end of a mark that is not there, and then the start and the end of each in turn.
        self._bounds = array("i", (_NOWHERE,))
        self._reached = self._hit_end = _NOWHERE

    def add_plain(self, hits: Array) -> None:
        self._extend(entry(plain_bounds)(hits, self._bounds.pop()))

    def add_in_page(self, hits: Array, page: PageWindow, alphabet: Alphabet) -> None:
        where = alphabet.address, page.text.address, page.source.address, page.origin
        bounds, self._reached, self._hit_end = entry(source_bounds)(
            *where, hits, self._bounds.pop(), self._reached, self._hit_end
        )
        self._extend(bounds)

    def _extend(self, bounds: Array) -> None:
        self._bounds.frombytes(bounds.tobytes())
        if len(self._bounds) // 2 * self._mark_bytes > MAX_MARK_BYTES:
            raise TooManyMarksError(self._mark_bytes)

    def written(
        self, parts: Sequence[str], escaped: bool, unit: int
    ) -> Iterator[tuple[str, list[int]]]:
        """Stretches of the marked text, each with the bounds in it, in `unit` and from the start.

        A mark may open in one stretch and close in another.
        """
        bounds, first, origin, unit_origin = self._bounds, 1, 0, 0
        for part in parts:
            at, part_end = origin, origin + len(part)
            while at < part_end:
                stop = bisect_right(bounds, part_end, first)
                end = part_end
                if stop > first + _BOUNDS_AT_A_TIME:
                    stop = first + _BOUNDS_AT_A_TIME
                    end = bounds[stop - 1]
                text = part[at - origin : end - origin]
                inside = np.frombuffer(bounds[first:stop], np.int32)
                if unit == CODE_POINT:
                    offsets = inside.tolist()
                else:
                    in_unit = offsets_in(unit, text, np.append(inside - at, len(text)))
                    *offsets, unit_origin = (in_unit + unit_origin).tolist()
                tags = (self._pre, self._post) if first % 2 else (self._post, self._pre)
                yield entry(insert_marks)(text, at, inside, *tags, escaped), offsets
                at, first = end, stop
            origin = part_end


@kernel
def plain_bounds(hits: Hits, last_end: int) -> I32:
    """The end of the last mark, which may have moved, then the start and end of each new one."""
    bounds, count = np.empty(1 + 2 * len(hits), np.int32), 1
    bounds[0] = last_end
    for hit in hits:
        if hit.start > bounds[count - 1]:
            bounds[count] = hit.start
            count += 2
        bounds[count - 1] = hit.end
    return bounds[:count]


@kernel
def source_bounds(
    alphabet: Alphabet,
    text: Document,
    source: SourceMap,
    origin: int,
    hits: Hits,
    last_end: int,
    reached: int,
    hit_end: int,
) -> tuple[I32, int, int]:
    """As `plain_bounds`, in a page's source. A hit closes before a tag and reopens after it.

    `reached` is how far the open mark could stretch, white space included, and `hit_end` is where
    the last hit ended. Both are returned for the next call.
    """
    size = 1
    for hit in hits:
        size += 2 * (hit.end - hit.start)
    bounds, count = np.empty(size, np.int32), 1
    bounds[0] = last_end
    for hit in hits:
        if hit.start > hit_end:
            reached = _NOWHERE
        hit_end = as_int(hit.end)
        for at in range(hit.start - origin, hit.end - origin):
            continues = source.starts[at] <= max(reached, bounds[count - 1])
            if not source.markable[at]:
                reached = _NOWHERE
            elif kind_of(alphabet, text.chars[at]) == SPACE:
                reached = source.ends[at] if continues else _NOWHERE
            else:
                if not continues:
                    bounds[count] = source.starts[at]
                    count += 2
                bounds[count - 1] = reached = source.ends[at]
    return bounds[:count], reached, hit_end


@kernel
def insert_marks(text: str, origin: int, bounds: I32, pre: str, post: str, escaped: bool) -> object:
    """Put `pre` and `post` at the bounds in turn. Those count from `origin` before the text."""
    chars, opening, closing = _code_points(text), _code_points(pre), _code_points(post)
    escapes = 0
    for at in range(len(chars) if escaped else 0):
        escapes += _needs_escape(chars[at])
    in_marks = (len(bounds) + 1) // 2 * (len(opening) + len(closing))
    output = np.empty(len(chars) + escapes * _LONGEST_ESCAPE + in_marks, np.int32)
    size = start = as_int(0)
    for index in range(len(bounds) + 1):
        end = bounds[index] - origin if index < len(bounds) else len(chars)
        size = _append(chars[start:end], escapes > 0, output, size)
        if index < len(bounds):
            size = _append(closing if index % 2 else opening, False, output, size)
        start = end
    return new_string(UCS4, output.ctypes, size)


@inline
def _code_points(text: str) -> I32:
    chars = np.empty(string_length(text), np.int32)
    copy_code_points(text, chars.ctypes, len(chars), 0)
    return chars


@inline
def _needs_escape(char: int) -> bool:
    is_quote = (char == _QUOTE) | (char == _APOSTROPHE)
    return is_quote | (char == _AMPERSAND) | (char == _LESS) | (char == _GREATER)


@inline
def _append(chars: I32, escaped: bool, output: I32, size: int) -> int:
    if not escaped:
        room = output[size:]
        for at in range(len(chars)):
            room[at] = chars[at]
        return size + len(chars)
    for char in chars:
        if char <= _LAST_ESCAPED and _needs_escape(char):
            for letter in _ESCAPES[char]:
                output[size] = letter
                size += letter != 0
        else:
            output[size] = char
            size += 1
    return size
