"""A job is an operation with its options checked and prepared, ready for any number of calls."""

from collections.abc import Generator, Iterable, Mapping, Sequence
from typing import Any, ClassVar, Generic, TypeVar

from irseg.errors import InputError
from irseg.runtime.resources import Resources
from irseg.runtime.stream import Stream
from irseg.text.decoding import Decoder, as_text
from irseg_protocol.declaration import Operation, Parameter

Options = TypeVar("Options", bound=tuple[Any, ...])
Result = TypeVar("Result")

# Work that yields after each bounded step, so that it can be shared out and cancelled.
Steps = Generator[None, None, Result]


class Job(Generic[Options, Result]):
    """It never changes, so any number of threads can share it.

    A subclass defines `compute`, and `compute_in_steps` too if a text can keep that busy for long.
    """

    operation: ClassVar[Operation]
    options_type: ClassVar[type]
    kernels: ClassVar[tuple[object, ...]] = ()  # that `warm_up` is to load

    def __init__(self, resources: Resources, options: Options) -> None:
        self.resources, self.options = resources, options
        self._decoding = getattr(options, "encoding", None), getattr(options, "errors", "strict")
        self.decoder()  # An unknown encoding is refused before any text has come.

    def compute(self, text: str, *inputs: Any) -> Result:
        """The result for a decoded text, and for the inputs that are declared after it."""
        raise NotImplementedError

    def compute_in_steps(self, parts: Sequence[str], *inputs: Any) -> Steps[Result]:
        """`compute`, for a text that is given as short strings that follow each other."""
        yield
        return self.compute("".join(parts), *inputs)

    def stream(self) -> Stream[Any]:
        raise NotImplementedError

    def run(self, text: Any, *inputs: Any) -> Result:
        return self.compute(self.decoded(text), *inputs)

    def run_batch(self, text: object, texts: object, *inputs: Any) -> list[Result]:
        return [self.run(each, *inputs) for each in checked_batch(text, texts)]

    def decoded(self, text: object) -> str:
        return text if type(text) is str else as_text(text, *self._decoding)

    def decoder(self) -> Decoder:
        return Decoder(*self._decoding)


def prepare(resources: Resources, job_type: type[Job[Any, Any]], *values: object) -> Job[Any, Any]:
    for parameter, value in zip(job_type.operation.options, values, strict=True):
        check(parameter, value)
    return job_type(resources, job_type.options_type(*values))


def run_through(steps: Steps[Result]) -> Result:
    while True:
        try:
            next(steps)
        except StopIteration as end:
            result: Result = end.value
            return result


def check(parameter: Parameter, value: object) -> None:
    if fault := parameter.fault(value):
        raise InputError(fault, parameter=parameter.name)


def checked_batch(text: object, texts: object) -> Iterable[Any]:
    if text is not None or isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise InputError("give either text, a string, or texts, a list of strings")
    return texts


def as_tuple(items: object) -> object:
    """A list or a map as a job's key needs it. Anything else is left for `check` to refuse."""
    if items is None or type(items) is frozenset:  # whose hash is known, however long it is
        return items
    if isinstance(items, Mapping):
        return tuple(items.items())
    return tuple(items) if isinstance(items, Iterable) and not isinstance(items, str) else items
