"""Types for `segment` and `analyze`, whose results depend on `texts` and `packed`.

A wrapper loses a function's overloads, so they are declared here, once for both clients.
"""

from collections.abc import Coroutine, Iterable
from typing import Any, Literal, Protocol, TypedDict, TypeVar, Unpack, overload

from irseg_client.results import Analysis, PackedAnalysis, PackedSegmentation, Segmentation

OffsetUnit = Literal["codepoint", "utf8", "utf16"]
Granularity = Literal["full", "words"]

One = TypeVar("One", covariant=True)
Batch = TypeVar("Batch", covariant=True)
Packed = TypeVar("Packed", covariant=True)
PackedBatch = TypeVar("PackedBatch", covariant=True)

Later = Coroutine[Any, Any, One]


class _Options(TypedDict, total=False):
    method: str
    dictionary: str | None
    offset_unit: OffsetUnit


class SegmentOptions(_Options, total=False):
    offsets: bool


class AnalyzeOptions(_Options, total=False):
    granularity: Granularity


class Segment(Protocol[One, Batch, Packed, PackedBatch]):
    @overload
    def __call__(
        self, text: str, *, packed: Literal[False] = False, **options: Unpack[SegmentOptions]
    ) -> One: ...

    @overload
    def __call__(
        self,
        *,
        texts: Iterable[str],
        packed: Literal[False] = False,
        **options: Unpack[SegmentOptions],
    ) -> Batch: ...

    @overload
    def __call__(
        self, text: str, *, packed: Literal[True], **options: Unpack[SegmentOptions]
    ) -> Packed: ...

    @overload
    def __call__(
        self, *, texts: Iterable[str], packed: Literal[True], **options: Unpack[SegmentOptions]
    ) -> PackedBatch: ...


class Analyze(Protocol[One, Batch, Packed, PackedBatch]):
    @overload
    def __call__(
        self, text: str, *, packed: Literal[False] = False, **options: Unpack[AnalyzeOptions]
    ) -> One: ...

    @overload
    def __call__(
        self,
        *,
        texts: Iterable[str],
        packed: Literal[False] = False,
        **options: Unpack[AnalyzeOptions],
    ) -> Batch: ...

    @overload
    def __call__(
        self, text: str, *, packed: Literal[True], **options: Unpack[AnalyzeOptions]
    ) -> Packed: ...

    @overload
    def __call__(
        self, *, texts: Iterable[str], packed: Literal[True], **options: Unpack[AnalyzeOptions]
    ) -> PackedBatch: ...


BlockingSegment = Segment[
    Segmentation, list[Segmentation], PackedSegmentation, list[PackedSegmentation]
]
BlockingAnalyze = Analyze[Analysis, list[Analysis], PackedAnalysis, list[PackedAnalysis]]
AsyncSegment = Segment[
    Later[Segmentation],
    Later[list[Segmentation]],
    Later[PackedSegmentation],
    Later[list[PackedSegmentation]],
]
AsyncAnalyze = Analyze[
    Later[Analysis], Later[list[Analysis]], Later[PackedAnalysis], Later[list[PackedAnalysis]]
]
