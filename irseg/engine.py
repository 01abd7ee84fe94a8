"""The engine: one model, shared by any number of threads."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar, overload

from irseg.errors import InputError
from irseg.files import StrPath
from irseg.jit import entry
from irseg.model.tables import load_model
from irseg.results import Result, Shape
from irseg.segment.pipeline import METHODS, WINDOW, Scratch, segment_document
from irseg.stream import Stream
from irseg.text.document import MAX_CHARACTERS, Document, read_plain
from irseg.text.offsets import OFFSET_UNITS
from irseg.text.strings import make_strings

Option = TypeVar("Option")

# Texts up to this long reuse their memory. A longer one gets its own, which is freed afterwards.
REUSED_CAPACITY = 16 * WINDOW


class Engine:
    """Segments text with the model at `model`, by default the shipped one."""

    def __init__(self, model: StrPath | None = None) -> None:
        self._model, self.fingerprint = load_model(model)
        self.methods = tuple(METHODS)
        self._read = entry(read_plain)
        self._segment = entry(segment_document)
        self._strings = entry(make_strings)
        # A call pops a workspace and puts it back. Both steps are atomic, so threads need no lock.
        self._idle: list[tuple[Scratch, Document]] = []

    def warm_up(self) -> None:
        """Load or compile every kernel, so that no later call waits for one."""
        self.segment("预热", offsets=True, offset_unit="utf8", packed=True)

    def cut(self, text: str, method: str = "learned") -> list[str]:
        """The words of `text`, as slices of it. Only white space is dropped."""
        workspace, document, count, _ = self._find_words(text, method, True)
        words: list[str] = self._strings(document.address, count)
        self._idle.append(workspace)
        return words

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
        workspace, document, count, settled = self._find_words(text, method, final)
        result = shape.read("words", document, len(text), count)
        self._idle.append(workspace)
        return result, settled

    def _find_words(
        self, text: str, method: str, final: bool
    ) -> tuple[tuple[Scratch, Document], Document, int, int]:
        if type(text) is not str:
            text = _as_text(text)
        try:
            method_number = METHODS[method]
        except (KeyError, TypeError):
            method_number = _option("method", method, METHODS)
        try:
            scratch, document = workspace = self._idle.pop()
        except IndexError:
            scratch, document = workspace = Scratch(), Document(REUSED_CAPACITY)
        length = len(text)
        if length > REUSED_CAPACITY:
            if length > MAX_CHARACTERS:
                raise InputError(f"the text has over {MAX_CHARACTERS:,} characters. Stream it")
            document = Document(length)
        self._read(document.address, text)
        count, settled = self._segment(
            self._model.address, scratch.address, document.address, length, method_number, final
        )
        return workspace, document, count, settled


def _as_text(text: object) -> str:
    if not isinstance(text, str):
        raise InputError(f"text must be a string, not {type(text).__name__}")
    return str.__str__(text)


def _option(name: str, value: object, choices: Mapping[str, Option]) -> Option:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(choices)}")
    return choices[value]
