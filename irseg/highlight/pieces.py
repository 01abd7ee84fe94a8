"""Reading a text as overlapping pieces, with little more than the present one in memory."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence

from irseg.highlight.hits import PIECE
from irseg.html.reader import PageWindow
from irseg.jit import Array
from irseg.runtime.workspace import Workspace
from irseg.segment.sizes import MARGIN
from irseg.text.alphabet import from_code_points


class PlainPieces:
    """Offsets count from the start of the text, which is given in parts."""

    def open(self, parts: Sequence[str]) -> None:
        self._parts, self._held, self._origin = iter(parts), "", 0

    def close(self) -> None:
        self.open(())

    def read_to(self, stop: int) -> bool:
        """Read on, and return whether the text has ended or reached beyond `stop`."""
        while self._origin + len(self._held) <= stop:
            if (part := next(self._parts, None)) is None:
                break
            self._held += part
        return True

    def load(self, work: Workspace, start: int, stop: int) -> bool:
        """Put a piece that has been read in `work`, and return whether it is the last."""
        work.holding(self.excerpt(start, stop))
        return self._origin + len(self._held) <= stop

    def excerpt(self, start: int, stop: int) -> str:
        return self._held[start - self._origin : stop - self._origin]

    def drop(self, before: int) -> None:
        self._held, self._origin = self._held[before - self._origin :], before


class PagePieces(PageWindow):
    """The same for the visible text of a page."""

    def __init__(self) -> None:
        # Hits may wait in the piece before the present one.
        super().__init__(2 * PIECE)

    def load(self, work: Workspace, start: int, stop: int) -> bool:
        chars = self.visible(start, stop)
        work.document.chars[: len(chars)], work.length = chars, len(chars)
        return self.end <= stop

    def excerpt(self, start: int, stop: int) -> str:
        return from_code_points(self.visible(start, stop))


def overlap(token_starts: Array, length: int, longest_hit: int) -> tuple[int, int]:
    """Where in a piece the next one starts, and up to where hits may end and be certain.

    Pieces start where a token does, so that each has the tokens of the whole text. Only a token or
    a stretch of white space that fills most of a piece forces a cut elsewhere.
    """
    # Tokens and words near an edge may change with what lies beyond it.
    margin, least = min(MARGIN, length // 8), length // 4
    # Whether a hit is the best one there depends on the token after it, and the one before.
    token = bisect_right(token_starts, length - margin) - 2
    is_near = token >= 0 and token_starts[token] >= least
    settled = int(token_starts[token]) if is_near else length - margin
    needed = token_starts[token - longest_hit - 1] - margin if token > longest_hit else 0
    first = max(bisect_right(token_starts, needed) - 1, bisect_left(token_starts, least))
    has_start = first < len(token_starts) and token_starts[first] <= settled
    return int(token_starts[first]) if has_start else least, settled


def in_parts(text: str) -> Sequence[str]:
    if len(text) <= PIECE:
        return (text,)
    return [text[at : at + PIECE] for at in range(0, len(text), PIECE)]
