"""The engine: one model, shared by any number of threads."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, cast, overload

from irseg.errors import InputError
from irseg.files import StrPath
from irseg.jit import entry, load_entries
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
    """Segments text with the model at `model`, by default the shipped one."""

    def __init__(self, model: StrPath | None = None) -> None:
        self._model, self.fingerprint = load_model(model)
        self.methods = tuple(METHODS)
        # A call pops a workspace and puts it back. Both steps are atomic, so threads need no lock.
        self._idle: list[Workspace] = []

    def warm_up(self) -> None:
        """Load or compile every kernel, so that no later call waits for one."""
        load_entries(
            [segment_document, cut_short, join_utf8, make_strings, offset_table, read_plain]
        )

    def cut(self, text: str, method: str = "learned") -> list[str]:
        """The words of `text`, as slices of it. Only white space is dropped."""
        if type(text) is str and len(text) <= SHORT_TEXT:
            try:
                method_number, work = METHODS[method], self._idle.pop()
            except (LookupError, TypeError):
                pass  # The general path makes a workspace, or says what is wrong.
            else:
                words: list[str] = entry(cut_short)(work.address, text, method_number)
                self._idle.append(work)
                return words
        return cast("list[str]", self._segment_part(text, method, WORDS_ONLY, True)[0]["words"])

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
        offsets: bool = False,
        offset_unit: str = "codepoint",
        packed: bool = False,
    ) -> Result | list[Result]:
        """`words`, and with `offsets` their half-open `starts` and `ends` in `offset_unit`.

        `texts` gives a list of results. `packed` makes no Python object per word: `words` is
        UTF-8 joined by newlines, and offsets are NumPy arrays.
        """
        shape = Shape(offsets, _option("offset_unit", offset_unit, OFFSET_UNITS), packed)
        if texts is None:
            return self._segment_part(text, method, shape, True)[0]
        _option("method", method, METHODS)
        if text is not None or isinstance(texts, str | bytes):
            raise InputError("give either text, a string, or texts, a list of strings")
        return [self._segment_part(each, method, shape, True)[0] for each in texts]

    def segment_stream(
        self,
        *,
        method: str = "learned",
        offsets: bool = False,
        offset_unit: str = "codepoint",
        packed: bool = False,
    ) -> Stream:
        """Segment a text that arrives in parts. The results add up to those of one call."""
        _option("method", method, METHODS)
        shape = Shape(offsets, _option("offset_unit", offset_unit, OFFSET_UNITS), packed)
        return Stream(
            lambda text, final, shape: self._segment_part(text, method, shape, final), shape
        )

    def _segment_part(
        self, text: Any, method: str, shape: Shape, final: bool
    ) -> tuple[Result, int]:
        if not isinstance(text, str):
            raise InputError(f"text must be a string, not {type(text).__name__}")
        method_number = _option("method", method, METHODS)
        work = reused = self._take_workspace()
        if len(text) > REUSED_CAPACITY:
            if len(text) > MAX_CHARACTERS:
                raise InputError(f"the text has over {MAX_CHARACTERS:,} characters. Stream it")
            work = reused.enlarged(len(text))
        document = work.document.address
        length = entry(read_plain)(document, text)
        count, settled = entry(segment_document)(
            self._model.address, work.scratch.address, document, length, method_number, final
        )
        result = shape.read("words", work, length, count)
        self._idle.append(reused)
        return result, settled

    def _take_workspace(self) -> Workspace:
        try:
            return self._idle.pop()
        except IndexError:
            return Workspace.create(self._model)


def _option(name: str, value: object, choices: Mapping[str, Option]) -> Option:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}")
    return choices[value]
