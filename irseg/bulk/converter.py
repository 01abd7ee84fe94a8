"""The fast way to carry out the usual tasks: one call of a kernel for a block of texts."""

from functools import partial

import numpy as np

from irseg.bulk.kernel import NOT_UTF8, OUTPUT_FULL, SETTINGS, TERMS_FULL, Bench, convert_block
from irseg.bulk.task import Converted, Fault, Task
from irseg.jit import entry
from irseg.jit.bits import BLOCK
from irseg.operations.analyze import Analyze
from irseg.segment.methods import Scratch
from irseg.segment.overrides import Overrides
from irseg.terms.indexer import Indexer
from irseg.text.document import Document
from irseg.text.offsets import OFFSET_UNITS
from irseg.text.utf8 import NEWLINE
from irseg_protocol.operations import ANALYZE, SEGMENT
from irseg_protocol.pool import Pool

# Ends a text that may hold newlines. UTF-8 never has this byte.
END_OF_TEXT = b"\xff"

# In characters, and enough for usual blocks. The system lends pages only once they are written.
_LEAST_CAPACITY = 1 << 20
# Words with spaces between them take about 1.2 times their text. Other output comes in parts.
_OUTPUT_PER_BYTE = 2

_KNOWN_OPTIONS = {"method", "offset_unit", "offsets", "granularity", "phonetic", "reflow"}
_COLUMNS = {
    SEGMENT.name: ("words", "starts", "ends"),
    ANALYZE.name: ("terms", "starts", "ends", "positions"),
}


def suits_kernel(task: Task) -> bool:
    """Does the kernel know every option that is given, and write every column that is wanted?"""
    operation = task.operation
    return (
        task.keywords.keys() <= _KNOWN_OPTIONS
        and operation.name in _COLUMNS
        and operation.result.__required_keys__.issubset(_COLUMNS[operation.name])
    )


class Converter:
    """Carries out a task that suits the kernel. Any number of threads may share it."""

    def __init__(self, task: Task) -> None:
        job = task.engine.prepare(task.operation.name, task.keywords)
        options, terms = job.options, task.operation is ANALYZE
        cutter = job.resources.cutter(options.method, options.dictionary)
        self._model, self._user = task.engine.model, cutter.dictionary.words
        offsets = not task.form.only if terms else options.offsets
        self.columns = _COLUMNS[task.operation.name][: None if offsets else 1]
        flags = job.flags if isinstance(job, Analyze) else 0
        as_json = offsets or not task.form.is_plain
        unit = OFFSET_UNITS[options.offset_unit]
        self._settings = np.array([(cutter.method, unit, flags, terms, as_json, offsets)], SETTINGS)
        self._convert_block = entry(convert_block)
        self._benches = Pool(partial(self._new_bench, _LEAST_CAPACITY))

    def convert(self, block: bytes, terminator: int = NEWLINE) -> Converted:
        """One output line for each text in `block`, up to the first that is not UTF-8."""
        bench, data = self._benches.borrow(), np.frombuffer(block, np.uint8)
        if len(block) > bench.document.capacity:
            bench = self._new_bench(2 * len(block))
        parts: list[bytes | memoryview] = []
        room, start, lines, status = _OUTPUT_PER_BYTE * len(block), 0, 0, None
        while start < len(block) and status != NOT_UTF8:
            output = np.empty(room, np.uint8)
            status, start, texts, size = self._convert_block(
                bench.address, data, start, terminator, output
            )
            if texts:
                parts.append(output[:size].data)
                lines += texts
            if status == OUTPUT_FULL:
                room *= 2
            elif status == TERMS_FULL:
                bench = self._new_bench(2 * bench.document.capacity)
        self._benches.give_back(bench)
        return Converted(parts, lines, [Fault(lines)] if status == NOT_UTF8 else ())

    def _new_bench(self, capacity: int) -> Bench:
        indexer = Indexer(self._model, Scratch(), Overrides(), capacity)
        room = len(indexer.terms.roles)
        return Bench(
            settings=self._settings,
            user=self._user,
            document=Document(capacity),
            indexer=indexer,
            **Bench.allocate(encoded=4 * room + BLOCK, offsets=room + 1),
        )
