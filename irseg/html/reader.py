"""Feeding a page to the tokenizer, whole or as it arrives."""

from collections.abc import Iterable, Iterator

import numpy as np

from irseg.html.source import SourceMap
from irseg.html.state import PageState
from irseg.html.tokenizer import LOOK_AHEAD, read_piece
from irseg.jit import Array, entry
from irseg.text.alphabet import from_code_points
from irseg.text.document import MAX_CHARACTERS, Document, read_plain
from irseg.text.offsets import length_in, offsets_in

# The source is widened to 32 bits this many characters at a time, which stay in cache.
PIECE = 1 << 14

TOO_LONG = -1


class Reader:
    def __init__(self) -> None:
        self._context = PageState()
        self._piece = Document(PIECE)

    def read_page(self, page: str, text: Document, source: SourceMap) -> int:
        """Fill `text` and `source`, and return the visible length or TOO_LONG.

        Room for as many characters as the page has is always enough.
        """
        self._context.reset()
        return self.read_more(page, True, text, source)[1]

    def read_more(
        self, part: str, final: bool, text: Document, source: SourceMap
    ) -> tuple[int, int]:
        """Go on with the same page. Return the characters consumed, and the visible length.

        Offsets count from the start of `part`. They are negative for white space or a numeric
        entity that began before it.
        """
        context, piece, state = self._context, self._piece, self._context.state[0]
        for offset in "number_start", "gap_start", "gap_end", "wide_end":
            state[offset] = max(state[offset] - state["origin"], -MAX_CHARACTERS)
        state["origin"] = state["length"] = at = 0
        is_last = False
        while not is_last:
            is_last = at + PIECE >= len(part)
            size = entry(read_plain)(piece.address, part[at : at + PIECE])
            if state["length"] + size > text.capacity:
                return at, TOO_LONG
            at += entry(read_piece)(
                context.address,
                piece.address,
                size,
                final and is_last,
                text.address,
                source.address,
            )
        return at, int(state["length"])


class PageWindow:
    """A stretch of a page's visible text that moves on, with its way back to the source.

    It has room for `capacity` characters from `origin`, which is where `text` and `source` start.
    """

    def __init__(self, capacity: int) -> None:
        self._context, self._piece = PageState(), Document(PIECE + LOOK_AHEAD)
        room = capacity + 2 * PIECE
        self.text, self.source = Document(room), SourceMap(room)
        self._lengths = self._context.state["length"]
        self.close()

    def open(self, parts: Iterable[str]) -> None:
        """Start on the page that these strings make up."""
        self._context.reset()
        self._rest: Iterator[str] = (
            part[at : at + PIECE] for part in parts for at in range(0, len(part), PIECE)
        )
        self._next, self.origin, self.end = next(self._rest, ""), 0, 0

    def close(self) -> None:
        self._rest, self._next = iter(()), ""

    def read_to(self, stop: int) -> bool:
        """Read a little more. Return whether the text has ended or reached beyond `stop`."""
        if self._next and self.end <= stop:
            source, following = self._next, next(self._rest, "")
            size = entry(read_plain)(self._piece.address, source)
            consumed = entry(read_piece)(
                self._context.address,
                self._piece.address,
                size,
                not following,
                self.text.address,
                self.source.address,
            )
            self._next = following and source[consumed:] + following
            self.end = self.origin + int(self._lengths[0])
        return not self._next or self.end > stop

    def visible(self, start: int, stop: int) -> Array:
        return self.text.chars[start - self.origin : min(stop, self.end) - self.origin]

    def drop(self, before: int) -> None:
        dropped, kept = before - self.origin, self.end - before
        for column in self.text.chars, *self.source.members().values():
            column[:kept] = column[dropped : dropped + kept]
        self.origin, self._lengths[0] = before, kept


class PageStream:
    """Turns the parts of a page into visible text."""

    def __init__(self, unit: int) -> None:
        self._reader, self._unit = Reader(), unit
        self._held = ""  # source that waits for more to look ahead at
        self._offset = 0  # of the held source

    def read(self, part: str, final: bool) -> tuple[str, Array]:
        """More text, and two rows with the start and the end in the page of each character."""
        part = self._held + part
        room = len(part) + LOOK_AHEAD
        text, source = Document(room), SourceMap(room)
        consumed, length = self._reader.read_more(part, final, text, source)
        part, self._held = part[:consumed], part[consumed:]
        ranges = np.stack([source.starts[:length], source.ends[:length]]).astype(np.int64)
        # What began before this part is ASCII, which is one unit wide in every encoding.
        ranges = offsets_in(self._unit, part, ranges.clip(0, consumed)) + np.minimum(ranges, 0)
        ranges += self._offset
        self._offset += length_in(self._unit, part)
        return from_code_points(text.chars[:length]), ranges
