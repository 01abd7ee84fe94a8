"""What is to be made of each text, and making it through the engine, which knows every option."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from irseg.engine import Engine
from irseg_protocol.declaration import Operation
from irseg_protocol.shell.output import Form, Result


class Fault(NamedTuple):
    line: int  # in its block, from 0
    cause: str | None = None  # None if the line is not UTF-8


class Converted(NamedTuple):
    output: list[bytes | memoryview]
    lines: int  # of input that the output stands for
    faults: Sequence[Fault] = ()  # Unless bad lines are skipped, the output ends at the first.


@dataclass(frozen=True)
class Task:
    engine: Engine
    operation: Operation
    keywords: Mapping[str, Any]
    form: Form

    def results(self, texts: list[str]) -> Iterator[Result]:
        """Each is made when it is wanted, so that a block's results are never all held."""
        call = getattr(self.engine, self.operation.name)
        return (call(text, **self.keywords) for text in texts)

    def convert(self, block: bytes) -> Converted:
        """One output line for each line in `block`, up to the first that is not UTF-8."""
        try:
            text, is_cut_short = block.decode(), False
        except UnicodeDecodeError as error:
            text, is_cut_short = block[: error.start].decode(), True
        texts = [line.removeprefix("\ufeff") for line in text.split("\n")[:-1]]
        output = b"".join(map(self.form.line, self.results(texts)))
        return Converted([output], len(texts), [Fault(len(texts))] if is_cut_short else ())

    def convert_pieces(self, pieces: Iterable[str]) -> Iterator[bytes]:
        """The line for one long text, which is held whole only if the operation has no stream."""
        if self.operation.is_streamed:
            return self.form.streamed(self._stream(pieces))
        return map(self.form.line, self.results(["".join(pieces)]))

    def _stream(self, pieces: Iterable[str]) -> Iterator[Result]:
        job = self.engine.prepare(self.operation.name, {**self.keywords, "packed": True})
        stream = job.stream()
        yield from map(stream.write, pieces)
        yield stream.close()
