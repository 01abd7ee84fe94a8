"""The operations of `AsyncClient`. Written by `make generate`: edit operations.py instead."""

from abc import ABC, abstractmethod
from collections import abc
from collections.abc import AsyncGenerator, Iterable
from typing import Any, Literal, Unpack, overload

from irseg_client.columns import Numbers, as_list, read_result, split_strings
from irseg_client.streams import AsyncParts
from irseg_protocol import Params, options, results


class AsyncClientMethods(ABC):
    @abstractmethod
    async def _request(self, method: str, params: Params) -> Any: ...
    @abstractmethod
    def _stream(
        self, method: str, parts: AsyncParts, params: Params, packed: bool
    ) -> AsyncGenerator[Any, None]: ...
    async def cut(
        self,
        text: str | bytes,
        method: str = "learned",
        dictionary: str | None = None,
        html: bool = False,
        encoding: str | None = None,
        errors: Literal["strict", "replace"] = "strict",
        punctuation: bool = True,
        stop_words: Iterable[str] | None = None,
    ) -> list[str]:
        """Cut a text into a list of words.

        text: The text: a string, or bytes in `encoding`.
        method: How to cut text into words.
        dictionary: The named dictionary to add to the unnamed ones.
        html: The text is a web page, and only its visible text is read.
        encoding: The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a
            browser.
        errors: What to do with bytes that do not decode: refuse the text, or put U+FFFD for them.
        punctuation: Give punctuation marks as words.
        stop_words: Words to leave out, in any script or case. In Python a `frozenset` is the
            quickest.
        """
        params: Params = {"packed": True}
        if text is not None:
            params["text"] = text
        if method != "learned":
            params["method"] = method
        if dictionary is not None:
            params["dictionary"] = dictionary
        if html is not False:
            params["html"] = html
        if encoding is not None:
            params["encoding"] = encoding
        if errors != "strict":
            params["errors"] = errors
        if punctuation is not True:
            params["punctuation"] = punctuation
        if stop_words is not None:
            params["stop_words"] = as_list("stop_words", stop_words)
        result: list[str] = split_strings((await self._request("segment", params))["words"])
        return result

    @overload
    async def segment(
        self,
        text: str | bytes,
        *,
        words: Literal[True] = ...,
        packed: Literal[False] = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> results.Segmentation: ...
    @overload
    async def segment(
        self,
        text: str | bytes,
        *,
        words: Literal[False],
        packed: Literal[True],
        **keywords: Unpack[options.SegmentKeywords],
    ) -> results.PackedOffsets[Numbers]: ...
    @overload
    async def segment(
        self,
        text: str | bytes,
        *,
        words: Literal[False],
        packed: Literal[False] = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> results.Offsets: ...
    @overload
    async def segment(
        self,
        text: str | bytes,
        *,
        words: Literal[True] = ...,
        packed: Literal[True],
        **keywords: Unpack[options.SegmentKeywords],
    ) -> results.PackedSegmentation[Numbers]: ...
    @overload
    async def segment(
        self,
        text: str | bytes,
        *,
        words: bool = ...,
        packed: bool = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> Any: ...
    @overload
    async def segment(
        self,
        *,
        texts: Iterable[str | bytes],
        words: Literal[True] = ...,
        packed: Literal[False] = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> list[results.Segmentation]: ...
    @overload
    async def segment(
        self,
        *,
        texts: Iterable[str | bytes],
        words: Literal[False],
        packed: Literal[True],
        **keywords: Unpack[options.SegmentKeywords],
    ) -> list[results.PackedOffsets[Numbers]]: ...
    @overload
    async def segment(
        self,
        *,
        texts: Iterable[str | bytes],
        words: Literal[False],
        packed: Literal[False] = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> list[results.Offsets]: ...
    @overload
    async def segment(
        self,
        *,
        texts: Iterable[str | bytes],
        words: Literal[True] = ...,
        packed: Literal[True],
        **keywords: Unpack[options.SegmentKeywords],
    ) -> list[results.PackedSegmentation[Numbers]]: ...
    @overload
    async def segment(
        self,
        *,
        texts: Iterable[str | bytes],
        words: bool = ...,
        packed: bool = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> list[Any]: ...
    async def segment(
        self,
        text: str | bytes | None = None,
        *,
        texts: Iterable[str | bytes] | None = None,
        html: bool = False,
        encoding: str | None = None,
        errors: Literal["strict", "replace"] = "strict",
        method: str = "learned",
        dictionary: str | None = None,
        words: bool = True,
        offsets: bool = False,
        tags: bool = False,
        punctuation: bool = True,
        stop_words: Iterable[str] | None = None,
        offset_unit: Literal["codepoint", "utf8", "utf16"] = "codepoint",
        packed: bool = False,
    ) -> Any:
        """Cut text into words, with their offsets if you ask.

        text: The text: a string, or bytes in `encoding`.
        texts: A batch, in place of `text`. The result is then a list of results.
        html: The text is a web page, and only its visible text is read.
        encoding: The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a
            browser.
        errors: What to do with bytes that do not decode: refuse the text, or put U+FFFD for them.
        method: How to cut text into words.
        dictionary: The named dictionary to add to the unnamed ones.
        words: Give the words. Without them, give the offsets alone.
        offsets: Give the start and the end of each word.
        tags: Give each word's part of speech.
        punctuation: Give punctuation marks as words.
        stop_words: Words to leave out, in any script or case. In Python a `frozenset` is the
            quickest.
        offset_unit: What offsets count: utf8 suits Go and Rust, and utf16 suits Java and
            JavaScript.
        packed: Make no object for each item: strings are UTF-8 joined by newlines, and numbers
            are arrays.
        """
        params: Params = {"packed": True}
        if text is not None:
            params["text"] = text
        if texts is not None:
            params["texts"] = as_list("texts", texts)
        if html is not False:
            params["html"] = html
        if encoding is not None:
            params["encoding"] = encoding
        if errors != "strict":
            params["errors"] = errors
        if method != "learned":
            params["method"] = method
        if dictionary is not None:
            params["dictionary"] = dictionary
        if words is not True:
            params["words"] = words
        if offsets is not False:
            params["offsets"] = offsets
        if tags is not False:
            params["tags"] = tags
        if punctuation is not True:
            params["punctuation"] = punctuation
        if stop_words is not None:
            params["stop_words"] = as_list("stop_words", stop_words)
        if offset_unit != "codepoint":
            params["offset_unit"] = offset_unit
        return read_result(await self._request("segment", params), packed)

    @overload
    def segment_stream(
        self,
        parts: AsyncParts,
        *,
        words: Literal[True] = ...,
        packed: Literal[False] = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> AsyncGenerator[results.Segmentation, None]: ...
    @overload
    def segment_stream(
        self,
        parts: AsyncParts,
        *,
        words: Literal[False],
        packed: Literal[True],
        **keywords: Unpack[options.SegmentKeywords],
    ) -> AsyncGenerator[results.PackedOffsets[Numbers], None]: ...
    @overload
    def segment_stream(
        self,
        parts: AsyncParts,
        *,
        words: Literal[False],
        packed: Literal[False] = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> AsyncGenerator[results.Offsets, None]: ...
    @overload
    def segment_stream(
        self,
        parts: AsyncParts,
        *,
        words: Literal[True] = ...,
        packed: Literal[True],
        **keywords: Unpack[options.SegmentKeywords],
    ) -> AsyncGenerator[results.PackedSegmentation[Numbers], None]: ...
    @overload
    def segment_stream(
        self,
        parts: AsyncParts,
        *,
        words: bool = ...,
        packed: bool = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> AsyncGenerator[Any, None]: ...
    def segment_stream(
        self,
        parts: AsyncParts,
        *,
        html: bool = False,
        encoding: str | None = None,
        errors: Literal["strict", "replace"] = "strict",
        method: str = "learned",
        dictionary: str | None = None,
        words: bool = True,
        offsets: bool = False,
        tags: bool = False,
        punctuation: bool = True,
        stop_words: Iterable[str] | None = None,
        offset_unit: Literal["codepoint", "utf8", "utf16"] = "codepoint",
        packed: bool = False,
    ) -> Any:
        """`segment` for a text in parts. The results add up to those of one call.

        html: The text is a web page, and only its visible text is read.
        encoding: The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a
            browser.
        errors: What to do with bytes that do not decode: refuse the text, or put U+FFFD for them.
        method: How to cut text into words.
        dictionary: The named dictionary to add to the unnamed ones.
        words: Give the words. Without them, give the offsets alone.
        offsets: Give the start and the end of each word.
        tags: Give each word's part of speech.
        punctuation: Give punctuation marks as words.
        stop_words: Words to leave out, in any script or case. In Python a `frozenset` is the
            quickest.
        offset_unit: What offsets count: utf8 suits Go and Rust, and utf16 suits Java and
            JavaScript.
        packed: Make no object for each item: strings are UTF-8 joined by newlines, and numbers
            are arrays.
        """
        params: Params = {"packed": True}
        if html is not False:
            params["html"] = html
        if encoding is not None:
            params["encoding"] = encoding
        if errors != "strict":
            params["errors"] = errors
        if method != "learned":
            params["method"] = method
        if dictionary is not None:
            params["dictionary"] = dictionary
        if words is not True:
            params["words"] = words
        if offsets is not False:
            params["offsets"] = offsets
        if tags is not False:
            params["tags"] = tags
        if punctuation is not True:
            params["punctuation"] = punctuation
        if stop_words is not None:
            params["stop_words"] = as_list("stop_words", stop_words)
        if offset_unit != "codepoint":
            params["offset_unit"] = offset_unit
        return self._stream("segment", parts, params, packed)

    @overload
    async def analyze(
        self,
        text: str | bytes,
        *,
        packed: Literal[False] = ...,
        **keywords: Unpack[options.AnalyzeKeywords],
    ) -> results.Analysis: ...
    @overload
    async def analyze(
        self,
        text: str | bytes,
        *,
        packed: Literal[True],
        **keywords: Unpack[options.AnalyzeKeywords],
    ) -> results.PackedAnalysis[Numbers]: ...
    @overload
    async def analyze(
        self, text: str | bytes, *, packed: bool = ..., **keywords: Unpack[options.AnalyzeKeywords]
    ) -> Any: ...
    @overload
    async def analyze(
        self,
        *,
        texts: Iterable[str | bytes],
        packed: Literal[False] = ...,
        **keywords: Unpack[options.AnalyzeKeywords],
    ) -> list[results.Analysis]: ...
    @overload
    async def analyze(
        self,
        *,
        texts: Iterable[str | bytes],
        packed: Literal[True],
        **keywords: Unpack[options.AnalyzeKeywords],
    ) -> list[results.PackedAnalysis[Numbers]]: ...
    @overload
    async def analyze(
        self,
        *,
        texts: Iterable[str | bytes],
        packed: bool = ...,
        **keywords: Unpack[options.AnalyzeKeywords],
    ) -> list[Any]: ...
    async def analyze(
        self,
        text: str | bytes | None = None,
        *,
        texts: Iterable[str | bytes] | None = None,
        html: bool = False,
        encoding: str | None = None,
        errors: Literal["strict", "replace"] = "strict",
        reflow: bool = False,
        granularity: Literal["full", "words"] = "full",
        phonetic: bool = False,
        method: str = "learned",
        dictionary: str | None = None,
        offset_unit: Literal["codepoint", "utf8", "utf16"] = "codepoint",
        packed: bool = False,
    ) -> Any:
        """Turn a document into index terms.

        text: The text: a string, or bytes in `encoding`.
        texts: A batch, in place of `text`. The result is then a list of results.
        html: The text is a web page, and only its visible text is read.
        encoding: The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a
            browser.
        errors: What to do with bytes that do not decode: refuse the text, or put U+FFFD for them.
        reflow: The text came from a PDF or OCR, so line ends and letter spacing divide no words.
        granularity: What the index holds: words with their parts, or words alone.
        phonetic: Index sounds too, so that a query can match by them.
        method: How to cut text into words.
        dictionary: The named dictionary to add to the unnamed ones.
        offset_unit: What offsets count: utf8 suits Go and Rust, and utf16 suits Java and
            JavaScript.
        packed: Make no object for each item: strings are UTF-8 joined by newlines, and numbers
            are arrays.
        """
        params: Params = {"packed": True}
        if text is not None:
            params["text"] = text
        if texts is not None:
            params["texts"] = as_list("texts", texts)
        if html is not False:
            params["html"] = html
        if encoding is not None:
            params["encoding"] = encoding
        if errors != "strict":
            params["errors"] = errors
        if reflow is not False:
            params["reflow"] = reflow
        if granularity != "full":
            params["granularity"] = granularity
        if phonetic is not False:
            params["phonetic"] = phonetic
        if method != "learned":
            params["method"] = method
        if dictionary is not None:
            params["dictionary"] = dictionary
        if offset_unit != "codepoint":
            params["offset_unit"] = offset_unit
        return read_result(await self._request("analyze", params), packed)

    @overload
    def analyze_stream(
        self,
        parts: AsyncParts,
        *,
        packed: Literal[False] = ...,
        **keywords: Unpack[options.AnalyzeKeywords],
    ) -> AsyncGenerator[results.Analysis, None]: ...
    @overload
    def analyze_stream(
        self,
        parts: AsyncParts,
        *,
        packed: Literal[True],
        **keywords: Unpack[options.AnalyzeKeywords],
    ) -> AsyncGenerator[results.PackedAnalysis[Numbers], None]: ...
    @overload
    def analyze_stream(
        self, parts: AsyncParts, *, packed: bool = ..., **keywords: Unpack[options.AnalyzeKeywords]
    ) -> AsyncGenerator[Any, None]: ...
    def analyze_stream(
        self,
        parts: AsyncParts,
        *,
        html: bool = False,
        encoding: str | None = None,
        errors: Literal["strict", "replace"] = "strict",
        reflow: bool = False,
        granularity: Literal["full", "words"] = "full",
        phonetic: bool = False,
        method: str = "learned",
        dictionary: str | None = None,
        offset_unit: Literal["codepoint", "utf8", "utf16"] = "codepoint",
        packed: bool = False,
    ) -> Any:
        """`analyze` for a text in parts. The results add up to those of one call.

        html: The text is a web page, and only its visible text is read.
        encoding: The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a
            browser.
        errors: What to do with bytes that do not decode: refuse the text, or put U+FFFD for them.
        reflow: The text came from a PDF or OCR, so line ends and letter spacing divide no words.
        granularity: What the index holds: words with their parts, or words alone.
        phonetic: Index sounds too, so that a query can match by them.
        method: How to cut text into words.
        dictionary: The named dictionary to add to the unnamed ones.
        offset_unit: What offsets count: utf8 suits Go and Rust, and utf16 suits Java and
            JavaScript.
        packed: Make no object for each item: strings are UTF-8 joined by newlines, and numbers
            are arrays.
        """
        params: Params = {"packed": True}
        if html is not False:
            params["html"] = html
        if encoding is not None:
            params["encoding"] = encoding
        if errors != "strict":
            params["errors"] = errors
        if reflow is not False:
            params["reflow"] = reflow
        if granularity != "full":
            params["granularity"] = granularity
        if phonetic is not False:
            params["phonetic"] = phonetic
        if method != "learned":
            params["method"] = method
        if dictionary is not None:
            params["dictionary"] = dictionary
        if offset_unit != "codepoint":
            params["offset_unit"] = offset_unit
        return self._stream("analyze", parts, params, packed)

    @overload
    async def tokens(
        self, text: str | bytes, **keywords: Unpack[options.TokensKeywords]
    ) -> results.TokenColumns: ...
    @overload
    async def tokens(
        self, *, texts: Iterable[str | bytes], **keywords: Unpack[options.TokensKeywords]
    ) -> list[results.TokenColumns]: ...
    async def tokens(
        self,
        text: str | bytes | None = None,
        *,
        texts: Iterable[str | bytes] | None = None,
        html: bool = False,
        encoding: str | None = None,
        errors: Literal["strict", "replace"] = "strict",
        reflow: bool = False,
        granularity: Literal["full", "words"] = "full",
        phonetic: bool = False,
        method: str = "learned",
        dictionary: str | None = None,
    ) -> Any:
        """Turn a document into text for a search engine's white space tokenizer.

        text: The text: a string, or bytes in `encoding`.
        texts: A batch, in place of `text`. The result is then a list of results.
        html: The text is a web page, and only its visible text is read.
        encoding: The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a
            browser.
        errors: What to do with bytes that do not decode: refuse the text, or put U+FFFD for them.
        reflow: The text came from a PDF or OCR, so line ends and letter spacing divide no words.
        granularity: What the index holds: words with their parts, or words alone.
        phonetic: Index sounds too, so that a query can match by them.
        method: How to cut text into words.
        dictionary: The named dictionary to add to the unnamed ones.
        """
        params: Params = {}
        if text is not None:
            params["text"] = text
        if texts is not None:
            params["texts"] = as_list("texts", texts)
        if html is not False:
            params["html"] = html
        if encoding is not None:
            params["encoding"] = encoding
        if errors != "strict":
            params["errors"] = errors
        if reflow is not False:
            params["reflow"] = reflow
        if granularity != "full":
            params["granularity"] = granularity
        if phonetic is not False:
            params["phonetic"] = phonetic
        if method != "learned":
            params["method"] = method
        if dictionary is not None:
            params["dictionary"] = dictionary
        return await self._request("tokens", params)

    async def expand(
        self,
        query: str,
        *,
        granularity: Literal["full", "words"] = "full",
        phonetic: bool = False,
        prefix: bool = False,
        syntax: bool = False,
        method: str = "learned",
        dictionary: str | None = None,
        covering: bool = True,
    ) -> results.Expansion:
        """Turn a query into weighted clauses, for an index that was analyzed with the same
        options.

        query: The query, as the user typed it.
        granularity: What the index holds: words with their parts, or words alone.
        phonetic: Match by sound too: pinyin, its initials, homophones and Soundex.
        prefix: The last word of the query may be unfinished.
        syntax: Quotes make a phrase, and a minus before a word excludes it.
        method: How to cut text into words.
        dictionary: The named dictionary to add to the unnamed ones.
        covering: At the granularity `words`, also accept the longer words that hold a query word.
        """
        params: Params = {}
        if query is not None:
            params["query"] = query
        if granularity != "full":
            params["granularity"] = granularity
        if phonetic is not False:
            params["phonetic"] = phonetic
        if prefix is not False:
            params["prefix"] = prefix
        if syntax is not False:
            params["syntax"] = syntax
        if method != "learned":
            params["method"] = method
        if dictionary is not None:
            params["dictionary"] = dictionary
        if covering is not True:
            params["covering"] = covering
        result: results.Expansion = await self._request("expand", params)
        return result

    async def plan(
        self,
        query: str,
        *,
        granularity: Literal["full", "words"] = "full",
        phonetic: bool = False,
        prefix: bool = False,
        syntax: bool = False,
        method: str = "learned",
        dictionary: str | None = None,
        covering: bool = True,
        homophones: bool = True,
        match: Literal["all", "most", "any"] = "all",
        dialect: Literal["opensearch", "postgresql", "sqlite"] | None = None,
        fields: abc.Mapping[str, float] | None = None,
        table: str | None = None,
        limit: int = 10,
        id_column: str = "id",
        where: str = "true",
    ) -> results.Plan:
        """Turn a query into what a search engine takes, for an index that was filled by `tokens`.

        query: The query, as the user typed it.
        granularity: What the index holds: words with their parts, or words alone.
        phonetic: Match by sound too: pinyin, its initials, homophones and Soundex.
        prefix: The last word of the query may be unfinished.
        syntax: Quotes make a phrase, and a minus before a word excludes it.
        method: How to cut text into words.
        dictionary: The named dictionary to add to the unnamed ones.
        covering: At the granularity `words`, also accept the longer words that hold a query word.
        homophones: With `phonetic`, a word is also met by others that sound like it. Pinyin
            always is.
        match: How many of its words to ask for.
        dialect: The search engine.
        fields: Each searched field's weight.
        table: For SQL: the table.
        limit: For PostgreSQL: the most hits to give.
        id_column: For PostgreSQL: the column that names a hit.
        where: For PostgreSQL: SQL that a row must meet before the limit applies. It is inserted
            as it is, so never take it from a user.
        """
        params: Params = {}
        if query is not None:
            params["query"] = query
        if granularity != "full":
            params["granularity"] = granularity
        if phonetic is not False:
            params["phonetic"] = phonetic
        if prefix is not False:
            params["prefix"] = prefix
        if syntax is not False:
            params["syntax"] = syntax
        if method != "learned":
            params["method"] = method
        if dictionary is not None:
            params["dictionary"] = dictionary
        if covering is not True:
            params["covering"] = covering
        if homophones is not True:
            params["homophones"] = homophones
        if match != "all":
            params["match"] = match
        if dialect is not None:
            params["dialect"] = dialect
        if fields is not None:
            params["fields"] = fields
        if table is not None:
            params["table"] = table
        if limit != 10:
            params["limit"] = limit
        if id_column != "id":
            params["id_column"] = id_column
        if where != "true":
            params["where"] = where
        result: results.Plan = await self._request("plan", params)
        return result

    async def mapping(
        self,
        dialect: Literal["opensearch", "postgresql", "sqlite"],
        *,
        fields: abc.Mapping[str, float] | None = None,
        table: str | None = None,
    ) -> results.Definition:
        """Give what prepares a search engine for `tokens` and `plan`.

        dialect: The search engine.
        fields: Each searched field's weight.
        table: For SQL: the table.
        """
        params: Params = {}
        if dialect is not None:
            params["dialect"] = dialect
        if fields is not None:
            params["fields"] = fields
        if table is not None:
            params["table"] = table
        result: results.Definition = await self._request("mapping", params)
        return result

    async def rank(
        self,
        query: str,
        texts: Iterable[str | bytes],
        *,
        scores: Iterable[float] | None = None,
        keep: int = 0,
        html: bool = False,
        encoding: str | None = None,
        errors: Literal["strict", "replace"] = "strict",
        reflow: bool = False,
        fuzzy: bool = True,
        phonetic: bool = False,
        prefix: bool = False,
        syntax: bool = False,
        method: str = "learned",
        dictionary: str | None = None,
    ) -> results.Ranking:
        """Order candidate texts for a query, and leave out those that are not worth showing.

        texts: The candidates. The first 8,000 visible characters of each are read.
        query: The query, as the user typed it.
        scores: Each text's score in the first stage.
        keep: So many of the first texts are never left out.
        html: The text is a web page, and only its visible text is read.
        encoding: The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a
            browser.
        errors: What to do with bytes that do not decode: refuse the text, or put U+FFFD for them.
        reflow: The text came from a PDF or OCR, so line ends and letter spacing divide no words.
        fuzzy: Allow errors in a hit.
        phonetic: Match by sound too: pinyin, its initials, homophones and Soundex.
        prefix: The last word of the query may be unfinished.
        syntax: Quotes make a phrase, and a minus before a word excludes it.
        method: How to cut text into words.
        dictionary: The named dictionary to add to the unnamed ones.
        """
        params: Params = {}
        if texts is not None:
            params["texts"] = as_list("texts", texts)
        if query is not None:
            params["query"] = query
        if scores is not None:
            params["scores"] = as_list("scores", scores)
        if keep != 0:
            params["keep"] = keep
        if html is not False:
            params["html"] = html
        if encoding is not None:
            params["encoding"] = encoding
        if errors != "strict":
            params["errors"] = errors
        if reflow is not False:
            params["reflow"] = reflow
        if fuzzy is not True:
            params["fuzzy"] = fuzzy
        if phonetic is not False:
            params["phonetic"] = phonetic
        if prefix is not False:
            params["prefix"] = prefix
        if syntax is not False:
            params["syntax"] = syntax
        if method != "learned":
            params["method"] = method
        if dictionary is not None:
            params["dictionary"] = dictionary
        result: results.Ranking = await self._request("rank", params)
        return result

    @overload
    async def highlight(
        self, text: str | bytes, query: str, **keywords: Unpack[options.HighlightKeywords]
    ) -> results.Highlighting: ...
    @overload
    async def highlight(
        self,
        *,
        texts: Iterable[str | bytes],
        query: str,
        **keywords: Unpack[options.HighlightKeywords],
    ) -> list[results.Highlighting]: ...
    async def highlight(
        self,
        text: str | bytes | None = None,
        query: str | None = None,
        *,
        texts: Iterable[str | bytes] | None = None,
        html: bool = False,
        encoding: str | None = None,
        errors: Literal["strict", "replace"] = "strict",
        reflow: bool = False,
        fuzzy: bool = True,
        phonetic: bool = False,
        prefix: bool = False,
        syntax: bool = False,
        pre: str = "<mark>",
        post: str = "</mark>",
        escape: bool = True,
        snippets: int = 0,
        method: str = "learned",
        dictionary: str | None = None,
        offset_unit: Literal["codepoint", "utf8", "utf16"] = "codepoint",
    ) -> Any:
        """Mark where a text matches a query, and choose its best passages.

        text: The text: a string, or bytes in `encoding`.
        texts: A batch, in place of `text`. The result is then a list of results.
        query: The query, as the user typed it.
        html: The text is a web page, and only its visible text is read.
        encoding: The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a
            browser.
        errors: What to do with bytes that do not decode: refuse the text, or put U+FFFD for them.
        reflow: The text came from a PDF or OCR, so line ends and letter spacing divide no words.
        fuzzy: Allow errors in a hit.
        phonetic: Match by sound too: pinyin, its initials, homophones and Soundex.
        prefix: The last word of the query may be unfinished.
        syntax: Quotes make a phrase, and a minus before a word excludes it.
        pre: What opens a mark. It is inserted as it is, so never take it from a user.
        post: What closes a mark.
        escape: Escape plain text as HTML in `marked`.
        snippets: How many passages to give.
        method: How to cut text into words.
        dictionary: The named dictionary to add to the unnamed ones.
        offset_unit: What offsets count: utf8 suits Go and Rust, and utf16 suits Java and
            JavaScript.
        """
        params: Params = {}
        if text is not None:
            params["text"] = text
        if texts is not None:
            params["texts"] = as_list("texts", texts)
        if query is not None:
            params["query"] = query
        if html is not False:
            params["html"] = html
        if encoding is not None:
            params["encoding"] = encoding
        if errors != "strict":
            params["errors"] = errors
        if reflow is not False:
            params["reflow"] = reflow
        if fuzzy is not True:
            params["fuzzy"] = fuzzy
        if phonetic is not False:
            params["phonetic"] = phonetic
        if prefix is not False:
            params["prefix"] = prefix
        if syntax is not False:
            params["syntax"] = syntax
        if pre != "<mark>":
            params["pre"] = pre
        if post != "</mark>":
            params["post"] = post
        if escape is not True:
            params["escape"] = escape
        if snippets != 0:
            params["snippets"] = snippets
        if method != "learned":
            params["method"] = method
        if dictionary is not None:
            params["dictionary"] = dictionary
        if offset_unit != "codepoint":
            params["offset_unit"] = offset_unit
        return await self._request("highlight", params)

    @overload
    async def keywords(
        self, text: str | bytes, count: int = ..., **keywords: Unpack[options.KeywordsKeywords]
    ) -> results.KeywordList: ...
    @overload
    async def keywords(
        self,
        *,
        texts: Iterable[str | bytes],
        count: int = ...,
        **keywords: Unpack[options.KeywordsKeywords],
    ) -> list[results.KeywordList]: ...
    async def keywords(
        self,
        text: str | bytes | None = None,
        count: int = 10,
        *,
        texts: Iterable[str | bytes] | None = None,
        phrases: bool = True,
        allowed_tags: Iterable[str] | None = None,
        stop_words: Iterable[str] | None = None,
        html: bool = False,
        encoding: str | None = None,
        errors: Literal["strict", "replace"] = "strict",
        method: str = "learned",
        dictionary: str | None = None,
    ) -> Any:
        """Find the words and phrases that say what a text is about.

        text: The text: a string, or bytes in `encoding`.
        texts: A batch, in place of `text`. The result is then a list of results.
        count: The most keywords to give.
        phrases: Give phrases of up to four words as well as words.
        allowed_tags: Parts of speech, of which every word of a keyword must have one.
        stop_words: Words to leave out, in any script or case. In Python a `frozenset` is the
            quickest.
        html: The text is a web page, and only its visible text is read.
        encoding: The encoding of bytes, such as gb18030 or big5. Labels mean what they do in a
            browser.
        errors: What to do with bytes that do not decode: refuse the text, or put U+FFFD for them.
        method: How to cut text into words.
        dictionary: The named dictionary to add to the unnamed ones.
        """
        params: Params = {}
        if text is not None:
            params["text"] = text
        if texts is not None:
            params["texts"] = as_list("texts", texts)
        if count != 10:
            params["count"] = count
        if phrases is not True:
            params["phrases"] = phrases
        if allowed_tags is not None:
            params["allowed_tags"] = as_list("allowed_tags", allowed_tags)
        if stop_words is not None:
            params["stop_words"] = as_list("stop_words", stop_words)
        if html is not False:
            params["html"] = html
        if encoding is not None:
            params["encoding"] = encoding
        if errors != "strict":
            params["errors"] = errors
        if method != "learned":
            params["method"] = method
        if dictionary is not None:
            params["dictionary"] = dictionary
        return await self._request("keywords", params)
