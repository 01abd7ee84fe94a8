"""Types for the methods whose results depend on `texts`, `words` and `packed`.

A wrapper loses a function's overloads, so they are declared here, once for both clients.
"""

from collections.abc import AsyncGenerator, AsyncIterable, Coroutine, Generator, Iterable
from typing import Any, Literal, Protocol, TypedDict, TypeVar, Unpack, overload

from irseg_client.results import (
    Analysis,
    Highlighting,
    Offsets,
    PackedAnalysis,
    PackedOffsets,
    PackedSegmentation,
    Segmentation,
)

Text = str | bytes  # Bytes need an `encoding`.
Errors = Literal["strict", "replace"]
OffsetUnit = Literal["codepoint", "utf8", "utf16"]
Granularity = Literal["full", "words"]

One = TypeVar("One", covariant=True)
Batch = TypeVar("Batch", covariant=True)
Packed = TypeVar("Packed", covariant=True)
PackedBatch = TypeVar("PackedBatch", covariant=True)
Bounds = TypeVar("Bounds", covariant=True)
BoundsBatch = TypeVar("BoundsBatch", covariant=True)
PackedBounds = TypeVar("PackedBounds", covariant=True)
PackedBoundsBatch = TypeVar("PackedBoundsBatch", covariant=True)

Parts = TypeVar("Parts", contravariant=True)

Later = Coroutine[Any, Any, One]


class _Options(TypedDict, total=False):
    html: bool
    encoding: str | None
    errors: Errors
    method: str
    dictionary: str | None
    offset_unit: OffsetUnit


class SegmentOptions(_Options, total=False):
    offsets: bool


class AnalyzeOptions(_Options, total=False):
    granularity: Granularity


class HighlightOptions(_Options, total=False):
    fuzzy: bool
    phonetic: bool
    pre: str
    post: str
    escape: bool
    snippets: int


class Segment(
    Protocol[One, Batch, Packed, PackedBatch, Bounds, BoundsBatch, PackedBounds, PackedBoundsBatch]
):
    @overload
    def __call__(
        self,
        text: Text,
        *,
        words: Literal[True] = True,
        packed: Literal[False] = False,
        **options: Unpack[SegmentOptions],
    ) -> One: ...

    @overload
    def __call__(
        self,
        *,
        texts: Iterable[Text],
        words: Literal[True] = True,
        packed: Literal[False] = False,
        **options: Unpack[SegmentOptions],
    ) -> Batch: ...

    @overload
    def __call__(
        self,
        text: Text,
        *,
        words: Literal[True] = True,
        packed: Literal[True],
        **options: Unpack[SegmentOptions],
    ) -> Packed: ...

    @overload
    def __call__(
        self,
        *,
        texts: Iterable[Text],
        words: Literal[True] = True,
        packed: Literal[True],
        **options: Unpack[SegmentOptions],
    ) -> PackedBatch: ...

    @overload
    def __call__(
        self,
        text: Text,
        *,
        words: Literal[False],
        packed: Literal[False] = False,
        **options: Unpack[SegmentOptions],
    ) -> Bounds: ...

    @overload
    def __call__(
        self,
        *,
        texts: Iterable[Text],
        words: Literal[False],
        packed: Literal[False] = False,
        **options: Unpack[SegmentOptions],
    ) -> BoundsBatch: ...

    @overload
    def __call__(
        self,
        text: Text,
        *,
        words: Literal[False],
        packed: Literal[True],
        **options: Unpack[SegmentOptions],
    ) -> PackedBounds: ...

    @overload
    def __call__(
        self,
        *,
        texts: Iterable[Text],
        words: Literal[False],
        packed: Literal[True],
        **options: Unpack[SegmentOptions],
    ) -> PackedBoundsBatch: ...


class Analyze(Protocol[One, Batch, Packed, PackedBatch]):
    @overload
    def __call__(
        self, text: Text, *, packed: Literal[False] = False, **options: Unpack[AnalyzeOptions]
    ) -> One: ...

    @overload
    def __call__(
        self,
        *,
        texts: Iterable[Text],
        packed: Literal[False] = False,
        **options: Unpack[AnalyzeOptions],
    ) -> Batch: ...

    @overload
    def __call__(
        self, text: Text, *, packed: Literal[True], **options: Unpack[AnalyzeOptions]
    ) -> Packed: ...

    @overload
    def __call__(
        self, *, texts: Iterable[Text], packed: Literal[True], **options: Unpack[AnalyzeOptions]
    ) -> PackedBatch: ...


class Highlight(Protocol[One, Batch]):
    @overload
    def __call__(self, text: Text, query: str, **options: Unpack[HighlightOptions]) -> One: ...

    @overload
    def __call__(
        self, *, texts: Iterable[Text], query: str, **options: Unpack[HighlightOptions]
    ) -> Batch: ...


class SegmentStream(Protocol[Parts, One, Packed, Bounds, PackedBounds]):
    @overload
    def __call__(
        self,
        parts: Parts,
        *,
        words: Literal[True] = True,
        packed: Literal[False] = False,
        **options: Unpack[SegmentOptions],
    ) -> One: ...

    @overload
    def __call__(
        self,
        parts: Parts,
        *,
        words: Literal[True] = True,
        packed: Literal[True],
        **options: Unpack[SegmentOptions],
    ) -> Packed: ...

    @overload
    def __call__(
        self,
        parts: Parts,
        *,
        words: Literal[False],
        packed: Literal[False] = False,
        **options: Unpack[SegmentOptions],
    ) -> Bounds: ...

    @overload
    def __call__(
        self,
        parts: Parts,
        *,
        words: Literal[False],
        packed: Literal[True],
        **options: Unpack[SegmentOptions],
    ) -> PackedBounds: ...


class AnalyzeStream(Protocol[Parts, One, Packed]):
    @overload
    def __call__(
        self, parts: Parts, *, packed: Literal[False] = False, **options: Unpack[AnalyzeOptions]
    ) -> One: ...

    @overload
    def __call__(
        self, parts: Parts, *, packed: Literal[True], **options: Unpack[AnalyzeOptions]
    ) -> Packed: ...


BlockingParts = Text | Iterable[Text]
AsyncParts = BlockingParts | AsyncIterable[Text]
BlockingSegmentStream = SegmentStream[
    BlockingParts,
    Generator[Segmentation, None, None],
    Generator[PackedSegmentation, None, None],
    Generator[Offsets, None, None],
    Generator[PackedOffsets, None, None],
]
BlockingAnalyzeStream = AnalyzeStream[
    BlockingParts, Generator[Analysis, None, None], Generator[PackedAnalysis, None, None]
]
AsyncSegmentStream = SegmentStream[
    AsyncParts,
    AsyncGenerator[Segmentation, None],
    AsyncGenerator[PackedSegmentation, None],
    AsyncGenerator[Offsets, None],
    AsyncGenerator[PackedOffsets, None],
]
AsyncAnalyzeStream = AnalyzeStream[
    AsyncParts, AsyncGenerator[Analysis, None], AsyncGenerator[PackedAnalysis, None]
]
BlockingHighlight = Highlight[Highlighting, list[Highlighting]]
AsyncHighlight = Highlight[Later[Highlighting], Later[list[Highlighting]]]
BlockingSegment = Segment[
    Segmentation,
    list[Segmentation],
    PackedSegmentation,
    list[PackedSegmentation],
    Offsets,
    list[Offsets],
    PackedOffsets,
    list[PackedOffsets],
]
BlockingAnalyze = Analyze[Analysis, list[Analysis], PackedAnalysis, list[PackedAnalysis]]
AsyncSegment = Segment[
    Later[Segmentation],
    Later[list[Segmentation]],
    Later[PackedSegmentation],
    Later[list[PackedSegmentation]],
    Later[Offsets],
    Later[list[Offsets]],
    Later[PackedOffsets],
    Later[list[PackedOffsets]],
]
AsyncAnalyze = Analyze[
    Later[Analysis], Later[list[Analysis]], Later[PackedAnalysis], Later[list[PackedAnalysis]]
]
