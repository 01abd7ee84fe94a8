"""The methods of `Engine`. Written by `make generate`: edit operations.py instead."""

from collections import abc
from collections.abc import Callable, Iterable
from typing import Any, Literal, Unpack, overload

from irseg.jit import Array
from irseg.operations.analyze import Analyze
from irseg.operations.cut import Cut
from irseg.operations.expand import Expand
from irseg.operations.highlight import Highlight
from irseg.operations.keywords import Keywords
from irseg.operations.mapping import Mapping
from irseg.operations.plan import Plan
from irseg.operations.rank import Rank
from irseg.operations.segment import Segment
from irseg.operations.tokens import Tokens
from irseg.runtime.jobs import Job, as_tuple
from irseg.runtime.stream import Stream
from irseg_protocol import options, results

JOB_TYPES: dict[str, type[Job[Any, Any]]] = {
    "cut": Cut,
    "segment": Segment,
    "analyze": Analyze,
    "tokens": Tokens,
    "expand": Expand,
    "plan": Plan,
    "mapping": Mapping,
    "rank": Rank,
    "highlight": Highlight,
    "keywords": Keywords,
}


class EngineMethods:
    _jobs: Callable[..., Job[Any, Any]]
    _uncached: Callable[..., Job[Any, Any]]
    _short_cut: Callable[[object], list[str] | None]

    def cut(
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
        if (
            method == "learned"
            and dictionary is None
            and html is False
            and encoding is None
            and errors == "strict"
            and punctuation is True
            and stop_words is None
            and (words := self._short_cut(text)) is not None
        ):
            return words
        try:
            job = self._jobs(
                Cut, method, dictionary, html, encoding, errors, punctuation, as_tuple(stop_words)
            )
        except TypeError:
            job = self._uncached(
                Cut, method, dictionary, html, encoding, errors, punctuation, as_tuple(stop_words)
            )
        result: list[str] = job.run(text)
        return result

    @overload
    def segment(
        self,
        text: str | bytes,
        *,
        words: Literal[True] = ...,
        packed: Literal[False] = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> results.Segmentation: ...
    @overload
    def segment(
        self,
        text: str | bytes,
        *,
        words: Literal[False],
        packed: Literal[True],
        **keywords: Unpack[options.SegmentKeywords],
    ) -> results.PackedOffsets[Array]: ...
    @overload
    def segment(
        self,
        text: str | bytes,
        *,
        words: Literal[False],
        packed: Literal[False] = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> results.Offsets: ...
    @overload
    def segment(
        self,
        text: str | bytes,
        *,
        words: Literal[True] = ...,
        packed: Literal[True],
        **keywords: Unpack[options.SegmentKeywords],
    ) -> results.PackedSegmentation[Array]: ...
    @overload
    def segment(
        self,
        text: str | bytes,
        *,
        words: bool = ...,
        packed: bool = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> Any: ...
    @overload
    def segment(
        self,
        *,
        texts: Iterable[str | bytes],
        words: Literal[True] = ...,
        packed: Literal[False] = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> list[results.Segmentation]: ...
    @overload
    def segment(
        self,
        *,
        texts: Iterable[str | bytes],
        words: Literal[False],
        packed: Literal[True],
        **keywords: Unpack[options.SegmentKeywords],
    ) -> list[results.PackedOffsets[Array]]: ...
    @overload
    def segment(
        self,
        *,
        texts: Iterable[str | bytes],
        words: Literal[False],
        packed: Literal[False] = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> list[results.Offsets]: ...
    @overload
    def segment(
        self,
        *,
        texts: Iterable[str | bytes],
        words: Literal[True] = ...,
        packed: Literal[True],
        **keywords: Unpack[options.SegmentKeywords],
    ) -> list[results.PackedSegmentation[Array]]: ...
    @overload
    def segment(
        self,
        *,
        texts: Iterable[str | bytes],
        words: bool = ...,
        packed: bool = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> list[Any]: ...
    def segment(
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
        try:
            job = self._jobs(
                Segment,
                html,
                encoding,
                errors,
                method,
                dictionary,
                words,
                offsets,
                tags,
                punctuation,
                as_tuple(stop_words),
                offset_unit,
                packed,
            )
        except TypeError:
            job = self._uncached(
                Segment,
                html,
                encoding,
                errors,
                method,
                dictionary,
                words,
                offsets,
                tags,
                punctuation,
                as_tuple(stop_words),
                offset_unit,
                packed,
            )
        return job.run(text) if texts is None else job.run_batch(text, texts)

    @overload
    def segment_stream(
        self,
        *,
        words: Literal[True] = ...,
        packed: Literal[False] = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> Stream[results.Segmentation]: ...
    @overload
    def segment_stream(
        self,
        *,
        words: Literal[False],
        packed: Literal[True],
        **keywords: Unpack[options.SegmentKeywords],
    ) -> Stream[results.PackedOffsets[Array]]: ...
    @overload
    def segment_stream(
        self,
        *,
        words: Literal[False],
        packed: Literal[False] = ...,
        **keywords: Unpack[options.SegmentKeywords],
    ) -> Stream[results.Offsets]: ...
    @overload
    def segment_stream(
        self,
        *,
        words: Literal[True] = ...,
        packed: Literal[True],
        **keywords: Unpack[options.SegmentKeywords],
    ) -> Stream[results.PackedSegmentation[Array]]: ...
    @overload
    def segment_stream(
        self, *, words: bool = ..., packed: bool = ..., **keywords: Unpack[options.SegmentKeywords]
    ) -> Stream[Any]: ...
    def segment_stream(
        self,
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
        try:
            job = self._jobs(
                Segment,
                html,
                encoding,
                errors,
                method,
                dictionary,
                words,
                offsets,
                tags,
                punctuation,
                as_tuple(stop_words),
                offset_unit,
                packed,
            )
        except TypeError:
            job = self._uncached(
                Segment,
                html,
                encoding,
                errors,
                method,
                dictionary,
                words,
                offsets,
                tags,
                punctuation,
                as_tuple(stop_words),
                offset_unit,
                packed,
            )
        return job.stream()

    @overload
    def analyze(
        self,
        text: str | bytes,
        *,
        packed: Literal[False] = ...,
        **keywords: Unpack[options.AnalyzeKeywords],
    ) -> results.Analysis: ...
    @overload
    def analyze(
        self,
        text: str | bytes,
        *,
        packed: Literal[True],
        **keywords: Unpack[options.AnalyzeKeywords],
    ) -> results.PackedAnalysis[Array]: ...
    @overload
    def analyze(
        self, text: str | bytes, *, packed: bool = ..., **keywords: Unpack[options.AnalyzeKeywords]
    ) -> Any: ...
    @overload
    def analyze(
        self,
        *,
        texts: Iterable[str | bytes],
        packed: Literal[False] = ...,
        **keywords: Unpack[options.AnalyzeKeywords],
    ) -> list[results.Analysis]: ...
    @overload
    def analyze(
        self,
        *,
        texts: Iterable[str | bytes],
        packed: Literal[True],
        **keywords: Unpack[options.AnalyzeKeywords],
    ) -> list[results.PackedAnalysis[Array]]: ...
    @overload
    def analyze(
        self,
        *,
        texts: Iterable[str | bytes],
        packed: bool = ...,
        **keywords: Unpack[options.AnalyzeKeywords],
    ) -> list[Any]: ...
    def analyze(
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
        try:
            job = self._jobs(
                Analyze,
                html,
                encoding,
                errors,
                reflow,
                granularity,
                phonetic,
                method,
                dictionary,
                offset_unit,
                packed,
            )
        except TypeError:
            job = self._uncached(
                Analyze,
                html,
                encoding,
                errors,
                reflow,
                granularity,
                phonetic,
                method,
                dictionary,
                offset_unit,
                packed,
            )
        return job.run(text) if texts is None else job.run_batch(text, texts)

    @overload
    def analyze_stream(
        self, *, packed: Literal[False] = ..., **keywords: Unpack[options.AnalyzeKeywords]
    ) -> Stream[results.Analysis]: ...
    @overload
    def analyze_stream(
        self, *, packed: Literal[True], **keywords: Unpack[options.AnalyzeKeywords]
    ) -> Stream[results.PackedAnalysis[Array]]: ...
    @overload
    def analyze_stream(
        self, *, packed: bool = ..., **keywords: Unpack[options.AnalyzeKeywords]
    ) -> Stream[Any]: ...
    def analyze_stream(
        self,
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
        try:
            job = self._jobs(
                Analyze,
                html,
                encoding,
                errors,
                reflow,
                granularity,
                phonetic,
                method,
                dictionary,
                offset_unit,
                packed,
            )
        except TypeError:
            job = self._uncached(
                Analyze,
                html,
                encoding,
                errors,
                reflow,
                granularity,
                phonetic,
                method,
                dictionary,
                offset_unit,
                packed,
            )
        return job.stream()

    @overload
    def tokens(
        self, text: str | bytes, **keywords: Unpack[options.TokensKeywords]
    ) -> results.TokenColumns: ...
    @overload
    def tokens(
        self, *, texts: Iterable[str | bytes], **keywords: Unpack[options.TokensKeywords]
    ) -> list[results.TokenColumns]: ...
    def tokens(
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
        try:
            job = self._jobs(
                Tokens, html, encoding, errors, reflow, granularity, phonetic, method, dictionary
            )
        except TypeError:
            job = self._uncached(
                Tokens, html, encoding, errors, reflow, granularity, phonetic, method, dictionary
            )
        return job.run(text) if texts is None else job.run_batch(text, texts)

    def expand(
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
        try:
            job = self._jobs(
                Expand, granularity, phonetic, prefix, syntax, method, dictionary, covering
            )
        except TypeError:
            job = self._uncached(
                Expand, granularity, phonetic, prefix, syntax, method, dictionary, covering
            )
        result: results.Expansion = job.run(query)
        return result

    def plan(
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
        try:
            job = self._jobs(
                Plan,
                granularity,
                phonetic,
                prefix,
                syntax,
                method,
                dictionary,
                covering,
                homophones,
                match,
                dialect,
                as_tuple(fields),
                table,
                limit,
                id_column,
                where,
            )
        except TypeError:
            job = self._uncached(
                Plan,
                granularity,
                phonetic,
                prefix,
                syntax,
                method,
                dictionary,
                covering,
                homophones,
                match,
                dialect,
                as_tuple(fields),
                table,
                limit,
                id_column,
                where,
            )
        result: results.Plan = job.run(query)
        return result

    def mapping(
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
        try:
            job = self._jobs(Mapping, as_tuple(fields), table)
        except TypeError:
            job = self._uncached(Mapping, as_tuple(fields), table)
        result: results.Definition = job.run(dialect)
        return result

    def rank(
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
        try:
            job = self._jobs(
                Rank,
                html,
                encoding,
                errors,
                reflow,
                fuzzy,
                phonetic,
                prefix,
                syntax,
                method,
                dictionary,
            )
        except TypeError:
            job = self._uncached(
                Rank,
                html,
                encoding,
                errors,
                reflow,
                fuzzy,
                phonetic,
                prefix,
                syntax,
                method,
                dictionary,
            )
        result: results.Ranking = job.run(texts, query, scores, keep)
        return result

    @overload
    def highlight(
        self, text: str | bytes, query: str, **keywords: Unpack[options.HighlightKeywords]
    ) -> results.Highlighting: ...
    @overload
    def highlight(
        self,
        *,
        texts: Iterable[str | bytes],
        query: str,
        **keywords: Unpack[options.HighlightKeywords],
    ) -> list[results.Highlighting]: ...
    def highlight(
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
        try:
            job = self._jobs(
                Highlight,
                html,
                encoding,
                errors,
                reflow,
                fuzzy,
                phonetic,
                prefix,
                syntax,
                pre,
                post,
                escape,
                snippets,
                method,
                dictionary,
                offset_unit,
            )
        except TypeError:
            job = self._uncached(
                Highlight,
                html,
                encoding,
                errors,
                reflow,
                fuzzy,
                phonetic,
                prefix,
                syntax,
                pre,
                post,
                escape,
                snippets,
                method,
                dictionary,
                offset_unit,
            )
        return job.run(text, query) if texts is None else job.run_batch(text, texts, query)

    @overload
    def keywords(
        self, text: str | bytes, count: int = ..., **keywords: Unpack[options.KeywordsKeywords]
    ) -> results.KeywordList: ...
    @overload
    def keywords(
        self,
        *,
        texts: Iterable[str | bytes],
        count: int = ...,
        **keywords: Unpack[options.KeywordsKeywords],
    ) -> list[results.KeywordList]: ...
    def keywords(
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
        try:
            job = self._jobs(
                Keywords,
                count,
                phrases,
                as_tuple(allowed_tags),
                as_tuple(stop_words),
                html,
                encoding,
                errors,
                method,
                dictionary,
            )
        except TypeError:
            job = self._uncached(
                Keywords,
                count,
                phrases,
                as_tuple(allowed_tags),
                as_tuple(stop_words),
                html,
                encoding,
                errors,
                method,
                dictionary,
            )
        return job.run(text) if texts is None else job.run_batch(text, texts)
