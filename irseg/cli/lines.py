"""One output line for each input line, record or web page: on all cores, and in order."""

import argparse
import codecs
import logging
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from irseg.bulk.converter import Converter, suits_kernel
from irseg.bulk.task import Converted, Fault, Task
from irseg.cli.blocks import BlockReader
from irseg.cli.inputs import PIECE_CHARACTERS, Source, find_sources
from irseg.cli.options import load_engine
from irseg.cli.outputs import marking_failure, open_output
from irseg.errors import InputError
from irseg.files import wrong_encoding
from irseg.text.decoding import codec_name
from irseg_protocol.shell.flags import chosen_form, given

log = logging.getLogger("irseg")

# A record is held whole, with its results. A longer line is likelier a whole file of JSON.
MAX_RECORD_BYTES = 64 << 20
# Blocks in flight for each thread: enough that none runs dry while the oldest is awaited.
_BLOCKS_PER_JOB = 3


def convert_corpus(options: argparse.Namespace) -> None:
    sources = find_sources(options)
    with open_output(options.output) as output:
        engine, operation = load_engine(options), options.operation
        task = Task(engine, operation, given(options, operation), chosen_form(options))
        engine.prepare(operation.name, task.keywords)  # Refuse a wrong option before reading input.
        with _progress(options, sources) as advance:
            run = _Run(task, options, output, advance)
            with marking_failure(output, lambda: run.has_written and not options.output):
                run.convert(sources)
    if run.skipped:
        log.warning("bad records skipped: %d", run.skipped)


class _Run:
    """This thread reads and writes. The others convert blocks, mostly without the GIL."""

    def __init__(
        self,
        task: Task,
        options: argparse.Namespace,
        output: BinaryIO,
        advance: Callable[[int], object],
    ) -> None:
        self._task, self._options = task, options
        self._output, self._advance = output, advance
        self._jobs: int = options.jobs or _usable_cores()
        self._pool = ThreadPoolExecutor(self._jobs)
        self._pending: deque[tuple[Source, Future[Converted] | None]] = deque()
        self._lines = 0  # written, of the source whose output is being written
        self.has_written = False
        self.skipped = 0

    def convert(self, sources: Iterable[Source]) -> None:
        try:
            for source in sources:
                self._pending.append((source, None))  # Lines are counted afresh from here.
                if self._holds_records(source):
                    self._convert_blocks(source, self._convert_records, self._submit_long_record)
                elif self._task.keywords.get("html"):
                    self._write_streamed(self._page(source))
                else:
                    self._convert_blocks(source, self._convert_lines, self._write_long_line)
            self._drain()
        finally:
            self._pool.shutdown(cancel_futures=True)

    def _holds_records(self, source: Source) -> bool:
        options = self._options
        if options.jsonl is not None:
            return bool(options.jsonl)
        is_named = not source.is_text and source.argument.lower().endswith(".jsonl")
        is_implied = options.skip_bad or options.field is not None or options.into is not None
        return is_named or is_implied

    @cached_property
    def _convert_lines(self) -> Callable[[bytes], Converted]:
        return (Converter(self._task) if suits_kernel(self._task) else self._task).convert

    @cached_property
    def _convert_records(self) -> Callable[[bytes], Converted]:
        from irseg.bulk.records import RecordConverter  # Plain text need not wait for msgspec.

        options = self._options
        field = "text" if options.field is None else options.field
        return RecordConverter(self._task, field, options.into, options.skip_bad).convert

    def _convert_blocks(
        self,
        source: Source,
        convert: Callable[[bytes], Converted],
        convert_long: Callable[[Source, Iterator[bytes]], None],
    ) -> None:
        blocks = BlockReader(source, self._answer, self._advance).blocks()
        for block in blocks:
            if block.endswith(b"\n"):
                self._submit(source, convert, block)
            else:
                convert_long(source, _to_line_end(chain([block], blocks)))

    def _submit(self, source: Source, convert: Callable[[bytes], Converted], block: bytes) -> None:
        if self._jobs == 1:
            self._drain()
            self._write(source, convert(block))
        else:
            self._pending.append((source, self._pool.submit(convert, block)))
            self._drain(lambda: len(self._pending) <= _BLOCKS_PER_JOB * self._jobs)

    def _submit_long_record(self, source: Source, parts: Iterator[bytes]) -> None:
        record = bytearray()
        for part in parts:
            record += part
            if len(record) > MAX_RECORD_BYTES:
                self._drain()
                fault = Fault(0, f"the record is over {MAX_RECORD_BYTES >> 20} MiB")
                self._write(source, Converted([], 1, [fault]))
                deque(parts, maxlen=0)  # Pass over the rest of it.
                return
        self._submit(source, self._convert_records, bytes(record))

    def _write_long_line(self, source: Source, parts: Iterator[bytes]) -> None:
        self._drain()
        pieces = (
            part[at : at + PIECE_CHARACTERS].removesuffix(b"\n")
            for part in parts
            for at in range(0, len(part), PIECE_CHARACTERS)
        )
        try:
            text = codecs.iterdecode(pieces, "utf-8-sig")
            self._write_streamed(text)
        except UnicodeDecodeError:
            raise self._error(source, Fault(0)) from None
        self._lines += 1

    def _page(self, source: Source) -> Iterator[str]:
        codec = codec_name(source.encoding)
        for piece in source.document():
            self._advance(len(piece.encode(codec, "replace")))
            yield piece

    def _write_streamed(self, pieces: Iterable[str]) -> None:
        self._drain()
        for output in self._task.convert_pieces(pieces):
            self.has_written = True
            self._output.write(output)

    def _answer(self, has_input: Callable[[], bool]) -> None:
        """The sender may be waiting for what it has sent so far before it sends more."""
        self._drain(has_input)
        self._output.flush()

    def _drain(self, is_enough: Callable[[], bool] = lambda: False) -> None:
        while self._pending and not is_enough():
            source, future = self._pending.popleft()
            if future is None:
                self._lines = 0
            else:
                self._write(source, future.result())

    def _write(self, source: Source, converted: Converted) -> None:
        self.has_written |= any(converted.output)
        self._output.writelines(converted.output)
        for fault in converted.faults:
            if not (self._options.skip_bad and self._holds_records(source)):
                raise self._error(source, fault)
            log.warning("skipped %s", self._error(source, fault))
            self.skipped += 1
        self._lines += converted.lines

    def _error(self, source: Source, fault: Fault) -> InputError:
        name, line = "the argument" if source.is_text else source.name, self._lines + fault.line + 1
        if fault.cause is None:
            return wrong_encoding(name, source.encoding, line)
        return InputError(f"{name}, line {line}: {fault.cause}", path=name, line=line)


def _to_line_end(parts: Iterator[bytes]) -> Iterator[bytes]:
    for part in parts:
        yield part
        if part.endswith(b"\n"):
            return


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def _progress(
    options: argparse.Namespace, sources: list[Source]
) -> Iterator[Callable[[int], object]]:
    """Yield a function that takes each read's size. No bar is drawn among typed or shown lines."""
    is_typed = any(each.is_text or (each.is_standard_input and os.isatty(0)) for each in sources)
    is_shown = not options.output and sys.stdout.isatty()
    if options.quiet or is_typed or is_shown or not sys.stderr.isatty():
        yield lambda _: None
        return
    from tqdm import tqdm  # A run with no bar need not wait for the import.

    paths = [Path(source.argument) for source in sources]
    total = sum(path.stat().st_size for path in paths) if all(map(Path.is_file, paths)) else None
    with tqdm(total=total, unit="B", unit_scale=True) as bar:
        yield bar.update
