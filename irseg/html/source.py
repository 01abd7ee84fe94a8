"""The way back from visible text to the page."""

from irseg.jit import I32, U8, Bundle


class SourceMap(Bundle):
    """For each visible character, its half-open range in the source, in code points.

    Both characters of a two-character entity share one range. A space covers a run of white
    space, and the line break between two blocks is empty.
    """

    starts: I32
    ends: I32
    markable: U8  # whether an element put around the range would be parsed as one, and harmless

    def __init__(self, capacity: int) -> None:
        size = capacity + 4  # as a document has
        super().__init__(**self.allocate(starts=size, ends=size, markable=size))
