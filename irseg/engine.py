"""The engine: one model and its dictionaries, shared by any number of threads."""

import os
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, TypeVar, cast, overload

from irseg.errors import InputError
from irseg.files import StrPath
from irseg.jit import entry, load_entries
from irseg.lexicon.user import Dictionary, build_dictionary, read_requests
from irseg.model.tables import load_model
from irseg.results import WORDS_ONLY, Result, Shape
from irseg.segment.methods import METHODS
from irseg.segment.pipeline import segment_document
from irseg.stream import Stream
from irseg.text.document import MAX_CHARACTERS, read_plain
from irseg.text.offsets import OFFSET_UNITS, offset_table
from irseg.text.strings import join_utf8, make_strings
from irseg.workspace import REUSED_CAPACITY, SHORT_TEXT, Workspace, cut_short

Option = TypeVar("Option")


class Engine:
    """Segments text with the model at `model`, by default the shipped one.

    The files in `user_dicts` apply to every call. Those in `named_dicts` are added to them for
    calls that name their `dictionary`.
    """

    def __init__(
        self,
        model: StrPath | None = None,
        user_dicts: Sequence[StrPath] = (),
        *,
        named_dicts: Mapping[str, Sequence[StrPath]] | None = None,
        encoding: str = "utf-8",
    ) -> None:
        self.model, self.fingerprint = load_model(model)
        self.methods = tuple(METHODS)
        common = read_requests(self.model, _paths(user_dicts), encoding)
        named = {
            name: build_dictionary(
                self.model, common | read_requests(self.model, _paths(paths), encoding)
            )
            for name, paths in (named_dicts or {}).items()
        }
        self._dictionaries: dict[str | None, Dictionary] = {
            None: build_dictionary(self.model, common)
        }
        self._dictionaries.update(named.items())
        self.fingerprints: dict[str, Any] = {
            "model": self.fingerprint,
            "user_dicts": self._dictionaries[None].fingerprint,
            "dictionaries": {name: each.fingerprint for name, each in named.items()},
        }
        # A call pops a workspace and puts it back. Both steps are atomic, so threads need no lock.
        self._idle: list[Workspace] = []

    def warm_up(self) -> None:
        """Load or compile every kernel, so that no later call waits for one."""
        load_entries(
            [segment_document, cut_short, join_utf8, make_strings, offset_table, read_plain]
        )

    def cut(
        self, text: str, method: str = "learned", *, dictionary: str | None = None
    ) -> list[str]:
        """The words of `text`, as slices of it. Only white space is dropped."""
        if type(text) is str and len(text) <= SHORT_TEXT:
            try:
                number, user = METHODS[method], self._dictionaries[dictionary].words
                work = self._idle.pop()
            except (LookupError, TypeError):
                pass  # The general path makes a workspace, or says what is wrong.
            else:
                words: list[str] = entry(cut_short)(work.address, user.address, text, number)
                self._idle.append(work)
                return words
        result, _ = self._segmenter(method, dictionary)(text, True, WORDS_ONLY)
        return cast("list[str]", result["words"])

    @overload
    def segment(self, text: str, **options: Any) -> Result: ...

    @overload
    def segment(self, *, texts: Sequence[str], **options: Any) -> list[Result]: ...

    def segment(  # type: ignore[misc]
        self,
        text: str | None = None,
        *,
        texts: Sequence[str] | None = None,
        method: str = "learned",
        dictionary: str | None = None,
        offsets: bool = False,
        offset_unit: str = "codepoint",
        packed: bool = False,
    ) -> Result | list[Result]:
        """`words`, and with `offsets` their half-open `starts` and `ends` in `offset_unit`.

        `texts` gives a list of results. `packed` makes no Python object per word: `words` is
        UTF-8 joined by newlines, and offsets are NumPy arrays.
        """
        shape = Shape(offsets, _option("offset_unit", offset_unit, OFFSET_UNITS), packed)
        step = self._segmenter(method, dictionary)
        if texts is None:
            return step(text, True, shape)[0]
        if text is not None or isinstance(texts, str | bytes):
            raise InputError("give either text, a string, or texts, a list of strings")
        return [step(each, True, shape)[0] for each in texts]

    def segment_stream(
        self,
        *,
        method: str = "learned",
        dictionary: str | None = None,
        offsets: bool = False,
        offset_unit: str = "codepoint",
        packed: bool = False,
    ) -> Stream:
        """Segment a text that arrives in parts. The results add up to those of one call."""
        shape = Shape(offsets, _option("offset_unit", offset_unit, OFFSET_UNITS), packed)
        return Stream(self._segmenter(method, dictionary), shape)

    def _segmenter(self, method: str, dictionary: str | None) -> partial[tuple[Result, int]]:
        if not isinstance(dictionary, str | None) or dictionary not in self._dictionaries:
            names = ", ".join(self.fingerprints["dictionaries"]) or "none"
            raise InputError(f"unknown dictionary; the named dictionaries are: {names}")
        return partial(
            self._segment_part, _option("method", method, METHODS), self._dictionaries[dictionary]
        )

    def _segment_part(
        self, method: int, dictionary: Dictionary, text: Any, final: bool, shape: Shape
    ) -> tuple[Result, int]:
        if not isinstance(text, str):
            raise InputError(f"text must be a string, not {type(text).__name__}")
        work = reused = self._take_workspace()
        if len(text) > REUSED_CAPACITY:
            if len(text) > MAX_CHARACTERS:
                raise InputError(f"the text has over {MAX_CHARACTERS:,} characters. Stream it")
            work = reused.enlarged(len(text))
        document = work.document.address
        length = entry(read_plain)(document, text)
        count, settled = entry(segment_document)(
            self.model.address,
            dictionary.words.address,
            work.scratch.address,
            work.overrides.address,
            document,
            length,
            method,
            final,
        )
        result = shape.read("words", work, length, count)
        self._idle.append(reused)
        return result, settled

    def _take_workspace(self) -> Workspace:
        try:
            return self._idle.pop()
        except IndexError:
            return Workspace.create(self.model)


def _paths(paths: Sequence[StrPath] | StrPath) -> Sequence[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths


def _option(name: str, value: object, choices: Mapping[str, Option]) -> Option:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}")
    return choices[value]
