"""The options of each operation. Written by `make generate`: edit operations.py instead."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypedDict


class CutOptions(NamedTuple):
    method: str = "learned"
    dictionary: str | None = None
    html: bool = False
    encoding: str | None = None
    errors: Literal["strict", "replace"] = "strict"
    punctuation: bool = True
    stop_words: tuple[str, ...] | None = None


class SegmentOptions(NamedTuple):
    html: bool = False
    encoding: str | None = None
    errors: Literal["strict", "replace"] = "strict"
    method: str = "learned"
    dictionary: str | None = None
    words: bool = True
    offsets: bool = False
    tags: bool = False
    punctuation: bool = True
    stop_words: tuple[str, ...] | None = None
    offset_unit: Literal["codepoint", "utf8", "utf16"] = "codepoint"
    packed: bool = False


class SegmentKeywords(TypedDict, total=False):
    html: bool
    encoding: str | None
    errors: Literal["strict", "replace"]
    method: str
    dictionary: str | None
    offsets: bool
    tags: bool
    punctuation: bool
    stop_words: Iterable[str] | None
    offset_unit: Literal["codepoint", "utf8", "utf16"]


class AnalyzeOptions(NamedTuple):
    html: bool = False
    encoding: str | None = None
    errors: Literal["strict", "replace"] = "strict"
    reflow: bool = False
    granularity: Literal["full", "words"] = "full"
    phonetic: bool = False
    method: str = "learned"
    dictionary: str | None = None
    offset_unit: Literal["codepoint", "utf8", "utf16"] = "codepoint"
    packed: bool = False


class AnalyzeKeywords(TypedDict, total=False):
    html: bool
    encoding: str | None
    errors: Literal["strict", "replace"]
    reflow: bool
    granularity: Literal["full", "words"]
    phonetic: bool
    method: str
    dictionary: str | None
    offset_unit: Literal["codepoint", "utf8", "utf16"]


class TokensOptions(NamedTuple):
    html: bool = False
    encoding: str | None = None
    errors: Literal["strict", "replace"] = "strict"
    reflow: bool = False
    granularity: Literal["full", "words"] = "full"
    phonetic: bool = False
    method: str = "learned"
    dictionary: str | None = None


class TokensKeywords(TypedDict, total=False):
    html: bool
    encoding: str | None
    errors: Literal["strict", "replace"]
    reflow: bool
    granularity: Literal["full", "words"]
    phonetic: bool
    method: str
    dictionary: str | None


class ExpandOptions(NamedTuple):
    granularity: Literal["full", "words"] = "full"
    phonetic: bool = False
    prefix: bool = False
    syntax: bool = False
    method: str = "learned"
    dictionary: str | None = None
    covering: bool = True


class PlanOptions(NamedTuple):
    granularity: Literal["full", "words"] = "full"
    phonetic: bool = False
    prefix: bool = False
    syntax: bool = False
    method: str = "learned"
    dictionary: str | None = None
    covering: bool = True
    homophones: bool = True
    match: Literal["all", "most", "any"] = "all"
    dialect: Literal["opensearch", "postgresql", "sqlite"] | None = None
    fields: tuple[tuple[str, float], ...] | None = None
    table: str | None = None
    limit: int = 10
    id_column: str = "id"
    where: str = "true"


class MappingOptions(NamedTuple):
    fields: tuple[tuple[str, float], ...] | None = None
    table: str | None = None


class RankOptions(NamedTuple):
    html: bool = False
    encoding: str | None = None
    errors: Literal["strict", "replace"] = "strict"
    reflow: bool = False
    fuzzy: bool = True
    phonetic: bool = False
    prefix: bool = False
    syntax: bool = False
    method: str = "learned"
    dictionary: str | None = None


class HighlightOptions(NamedTuple):
    html: bool = False
    encoding: str | None = None
    errors: Literal["strict", "replace"] = "strict"
    reflow: bool = False
    fuzzy: bool = True
    phonetic: bool = False
    prefix: bool = False
    syntax: bool = False
    pre: str = "<mark>"
    post: str = "</mark>"
    escape: bool = True
    snippets: int = 0
    method: str = "learned"
    dictionary: str | None = None
    offset_unit: Literal["codepoint", "utf8", "utf16"] = "codepoint"


class HighlightKeywords(TypedDict, total=False):
    html: bool
    encoding: str | None
    errors: Literal["strict", "replace"]
    reflow: bool
    fuzzy: bool
    phonetic: bool
    prefix: bool
    syntax: bool
    pre: str
    post: str
    escape: bool
    snippets: int
    method: str
    dictionary: str | None
    offset_unit: Literal["codepoint", "utf8", "utf16"]


class KeywordsOptions(NamedTuple):
    count: int = 10  # type: ignore[assignment]
    phrases: bool = True
    allowed_tags: tuple[str, ...] | None = None
    stop_words: tuple[str, ...] | None = None
    html: bool = False
    encoding: str | None = None
    errors: Literal["strict", "replace"] = "strict"
    method: str = "learned"
    dictionary: str | None = None


class KeywordsKeywords(TypedDict, total=False):
    phrases: bool
    allowed_tags: Iterable[str] | None
    stop_words: Iterable[str] | None
    html: bool
    encoding: str | None
    errors: Literal["strict", "replace"]
    method: str
    dictionary: str | None
