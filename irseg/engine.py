"""The engine: one model and its dictionaries, shared by any number of threads."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar, cast, overload

from irseg.analyzer import Analyzer
from irseg.errors import InputError
from irseg.files import Paths, StrPath, as_paths
from irseg.highlight.highlighter import HIGHLIGHT_KERNELS, Desks, Highlighter, Options
from irseg.html.tokenizer import read_piece
from irseg.jit import entry, load_entries
from irseg.lexicon.user import build_dictionary, read_requests
from irseg.model.tables import load_model
from irseg.results import VISIBLE_WORDS, WORDS_ONLY, Result, Shape
from irseg.search.covering import covering_words
from irseg.search.limits import MAX_QUERY
from irseg.search.synonyms import Synonyms
from irseg.search.terms import make_terms
from irseg.segment.methods import METHODS
from irseg.segment.pipeline import segment_document
from irseg.stream import Step, Stream
from irseg.text.decoding import as_text
from irseg.text.document import read_plain
from irseg.text.objects import make_integers, make_strings
from irseg.text.offsets import OFFSET_UNITS, offset_table
from irseg.text.utf8 import join_utf8
from irseg.workspace import SHORT_TEXT, Workspace, cut_short

Option = TypeVar("Option")

_IS_FULL = {"full": True, "words": False}


class Engine:
    """Segments, indexes and expands text with the model at `model`, by default the shipped one.

    The files in `user_dicts` apply to every call. Those in `named_dicts` are added to them for
    calls that name their `dictionary`. `synonyms` are Solr-format files. All are in `encoding`.
    Bytes that do not decode are refused, here and in the calls, unless `errors` is "replace".
    """

    def __init__(
        self,
        model: StrPath | None = None,
        user_dicts: Paths = (),
        *,
        named_dicts: Mapping[str, Paths] | None = None,
        synonyms: Paths = (),
        encoding: str = "utf-8",
        errors: str = "strict",
    ) -> None:
        self.model, self.fingerprint = load_model(model)
        self.methods = tuple(METHODS)
        common = read_requests(self.model, as_paths(user_dicts), encoding, errors)
        unnamed = build_dictionary(self.model, common)
        named = {
            name: build_dictionary(
                self.model, common | read_requests(self.model, as_paths(paths), encoding, errors)
            )
            for name, paths in (named_dicts or {}).items()
        }
        self._synonyms = Synonyms(self.model.alphabet, as_paths(synonyms), encoding, errors)
        self.fingerprints: dict[str, Any] = {
            "model": self.fingerprint,
            "user_dicts": unnamed.fingerprint,
            "dictionaries": {name: each.fingerprint for name, each in named.items()},
            "synonyms": self._synonyms.fingerprint,
        }
        self._desks = Desks(self.model)
        self._idle: list[Workspace] = []
        self._analyzers = {
            name: {
                method: Analyzer(self.model, self._idle, dictionary, number)
                for method, number in METHODS.items()
            }
            for name, dictionary in [(None, unnamed), *named.items()]
        }

    def warm_up(self, *more_kernels: object) -> None:
        """Load or compile the kernels behind the calls, so that no later call waits for one."""
        words = [segment_document, cut_short, make_strings, make_integers, read_plain, offset_table]
        terms = [join_utf8, make_terms, covering_words]
        load_entries([*words, *terms, read_piece, *HIGHLIGHT_KERNELS, *more_kernels])

    def cut(
        self,
        text: str | bytes,
        method: str = "learned",
        *,
        dictionary: str | None = None,
        html: bool = False,
        encoding: str | None = None,
        errors: str = "strict",
    ) -> list[str]:
        """The words of `text`, as slices of it. Only white space is dropped.

        With `html` they are the words of its visible text. Bytes need an `encoding`.
        """
        if type(text) is str and len(text) <= SHORT_TEXT and not html and encoding is None:
            try:
                analyzer, work = self._analyzers[dictionary][method], self._idle.pop()
            except (LookupError, TypeError):
                pass  # The general path makes a workspace, or says what is wrong.
            else:
                words: list[str] = entry(cut_short)(
                    work.address, analyzer.user.address, text, analyzer.method
                )
                self._idle.append(work)
                return words
        shape = VISIBLE_WORDS if html else WORDS_ONLY
        result = self.analyzer(method, dictionary).words(
            as_text(text, encoding, errors), shape, None
        )
        return cast("list[str]", result["words"])

    @overload
    def segment(self, text: str | bytes, **options: Any) -> Result: ...

    @overload
    def segment(self, *, texts: Sequence[str | bytes], **options: Any) -> list[Result]: ...

    def segment(  # type: ignore[misc]
        self,
        text: str | bytes | None = None,
        *,
        texts: Sequence[str | bytes] | None = None,
        html: bool = False,
        encoding: str | None = None,
        errors: str = "strict",
        method: str = "learned",
        dictionary: str | None = None,
        words: bool = True,
        offsets: bool = False,
        offset_unit: str = "codepoint",
        packed: bool = False,
    ) -> Result | list[Result]:
        """`words`, and with `offsets` their half-open `starts` and `ends` in `offset_unit`.

        `texts` gives a list of results. `packed` makes no Python object per word: `words` is
        UTF-8 joined by newlines, and offsets are NumPy arrays. Without `words`, the result is the
        offsets alone.
        """
        step, shape = self._segmenter(method, dictionary, offsets, offset_unit, packed, html, words)
        return _run(step, shape, text, texts, encoding, errors)

    @overload
    def analyze(self, text: str | bytes, **options: Any) -> Result: ...

    @overload
    def analyze(self, *, texts: Sequence[str | bytes], **options: Any) -> list[Result]: ...

    def analyze(  # type: ignore[misc]
        self,
        text: str | bytes | None = None,
        *,
        texts: Sequence[str | bytes] | None = None,
        html: bool = False,
        encoding: str | None = None,
        errors: str = "strict",
        granularity: str = "full",
        method: str = "learned",
        dictionary: str | None = None,
        offset_unit: str = "codepoint",
        packed: bool = False,
    ) -> Result | list[Result]:
        """Folded index `terms`, with `starts` that never decrease, `ends` and `positions`."""
        step, shape = self._indexer(granularity, method, dictionary, offset_unit, packed, html)
        return _run(step, shape, text, texts, encoding, errors)

    def expand(
        self,
        query: str,
        *,
        granularity: str = "full",
        method: str = "learned",
        dictionary: str | None = None,
        covering: bool = True,
    ) -> Result:
        """The `clauses` that find `query` in an index of the same granularity and method.

        At `words`, `covering` adds the longer words that contain each query word.
        """
        _checked_query(query)
        full = _option("granularity", granularity, _IS_FULL)
        analyzer = self.analyzer(method, dictionary)
        return {"clauses": analyzer.clauses(query, full, covering, self._synonyms)}

    def highlight(
        self,
        text: str | bytes | None = None,
        query: str | None = None,
        *,
        texts: Sequence[str | bytes] | None = None,
        html: bool = False,
        encoding: str | None = None,
        errors: str = "strict",
        fuzzy: bool = True,
        phonetic: bool = False,
        pre: str = "<mark>",
        post: str = "</mark>",
        escape: bool = True,
        snippets: int = 0,
        method: str = "learned",
        dictionary: str | None = None,
        offset_unit: str = "codepoint",
    ) -> Any:
        """The text `marked` where it matches `query`, the marks' `spans`, and `snippets`.

        Plain text is HTML-escaped unless `escape` is off. `texts` gives a list of results.
        """
        mark = self.highlighter(
            query,
            html,
            fuzzy,
            phonetic,
            pre,
            post,
            escape,
            snippets,
            method,
            dictionary,
            offset_unit,
        ).highlight
        if texts is None:
            return mark(as_text(text, encoding, errors))
        return [mark(each) for each in _batch(text, texts, encoding, errors)]

    def highlighter(
        self,
        query: str | None,
        html: bool = False,
        fuzzy: bool = True,
        phonetic: bool = False,
        pre: str = "<mark>",
        post: str = "</mark>",
        escape: bool = True,
        snippets: int = 0,
        method: str = "learned",
        dictionary: str | None = None,
        offset_unit: str = "codepoint",
    ) -> Highlighter:
        """The steps behind `highlight`, for code that schedules them itself."""
        asked = _checked_query(query)
        unit = _option("offset_unit", offset_unit, OFFSET_UNITS)
        options = Options(html, fuzzy, phonetic, pre, post, escape, snippets, unit).checked()
        analyzer = self.analyzer(method, dictionary)
        return Highlighter(self._desks, analyzer, self._synonyms, asked, options)

    def segment_stream(
        self, *, encoding: str | None = None, errors: str = "strict", **options: Any
    ) -> Stream:
        """`segment` for a text that arrives in parts. The results add up to those of one call."""
        return Stream(*self._segmenter(**options), encoding, errors)

    def analyze_stream(
        self, *, encoding: str | None = None, errors: str = "strict", **options: Any
    ) -> Stream:
        """`analyze` for a text that arrives in parts. The results add up to those of one call."""
        return Stream(*self._indexer(**options), encoding, errors)

    def _segmenter(
        self,
        method: str = "learned",
        dictionary: str | None = None,
        offsets: bool = False,
        offset_unit: str = "codepoint",
        packed: bool = False,
        html: bool = False,
        words: bool = True,
    ) -> tuple[Step, Shape]:
        unit = _option("offset_unit", offset_unit, OFFSET_UNITS)
        shape = Shape(offsets or not words, unit, packed, html, words)
        return self.analyzer(method, dictionary).words, shape

    def _indexer(
        self,
        granularity: str = "full",
        method: str = "learned",
        dictionary: str | None = None,
        offset_unit: str = "codepoint",
        packed: bool = False,
        html: bool = False,
    ) -> tuple[Step, Shape]:
        shape = Shape(True, _option("offset_unit", offset_unit, OFFSET_UNITS), packed, html)
        full = _option("granularity", granularity, _IS_FULL)
        return partial(self.analyzer(method, dictionary).terms, full), shape

    def analyzer(self, method: str, dictionary: str | None = None) -> Analyzer:
        """The steps behind the calls, for code that drives the kernels itself."""
        try:
            analyzers = self._analyzers[dictionary]
        except (KeyError, TypeError):
            names = ", ".join(self.fingerprints["dictionaries"]) or "none"
            raise InputError(f"unknown dictionary; the named dictionaries are: {names}") from None
        return _option("method", method, analyzers)


def _run(
    step: Step,
    shape: Shape,
    text: object,
    texts: Sequence[object] | None,
    encoding: str | None,
    errors: str,
) -> Result | list[Result]:
    if texts is None:
        return step(as_text(text, encoding, errors), shape, None)
    return [step(each, shape, None) for each in _batch(text, texts, encoding, errors)]


def _batch(
    text: object, texts: Sequence[object], encoding: str | None, errors: str
) -> Iterator[str]:
    if text is not None or isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise InputError("give either text, a string, or texts, a list of strings")
    return (as_text(each, encoding, errors) for each in texts)


def _checked_query(query: object) -> str:
    if not isinstance(query, str):
        raise InputError(f"query must be a string, not {type(query).__name__}")
    if len(query) > MAX_QUERY:
        raise InputError(
            f"the query has {len(query):,} characters, over the limit of {MAX_QUERY:,}"
        )
    return query


def _option(name: str, value: str, choices: Mapping[str, Option]) -> Option:
    try:
        return choices[value]
    except (KeyError, TypeError):
        raise InputError(f"{name} must be one of {', '.join(choices)}") from None
