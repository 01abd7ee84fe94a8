"""The daemon's extra resident memory during a 1 GB stream."""

from collections.abc import Iterator
from html import escape
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np

from benchmarks.memory import sampled_megabytes
from benchmarks.report import Finding
from benchmarks.servers import ask, dealer, running
from benchmarks.texts import Texts
from irseg import Engine, IrsegError

STREAM_BYTES = 1_000_000_000
MAX_SECONDS = 300
BLOCK_BYTES = 4_000_000  # The stream repeats this much real text.
WRITE_CHARACTERS = 65_536  # At most 256 KiB, which is never refused as busy.
SAMPLE_SECONDS = 0.005


def run(data: Path, size: int = STREAM_BYTES) -> Iterator[Finding]:
    text = Texts(data).document(BLOCK_BYTES)
    page = "".join(f"<p>{escape(line)}</p>\n" for line in text.split("\n"))
    yield _measure("plain text", f"{text}\n", size, html=False)
    yield _measure("HTML", page, size, html=True)


def _measure(name: str, block: str, size: int, html: bool) -> Finding:
    options: dict[str, Any] = {"html": html, "offsets": True, "packed": True}
    opening = {"method": "segment", "params": options}
    writes = [block[at : at + WRITE_CHARACTERS] for at in range(0, len(block), WRITE_CHARACTERS)]
    block_bytes = len(block.encode())
    blocks = words = last_end = 0
    with (
        running("irseg") as server,
        dealer(server.endpoint) as socket,
        sampled_megabytes(server.pid, SAMPLE_SECONDS) as megabytes,
    ):
        start = monotonic()
        stream = ask(socket, "stream/open", opening)
        is_last = False
        while not is_last:
            blocks += 1
            is_last = blocks * block_bytes >= size or monotonic() - start > MAX_SECONDS
            parts = [ask(socket, "stream/write", stream | {"text": text}) for text in writes]
            if is_last:
                parts.append(ask(socket, "stream/close", stream))
            ends = np.frombuffer(b"".join(part["ends"] for part in parts), "<i8")
            words += len(ends)
            last_end = int(ends[-1])
        seconds = monotonic() - start
    expected = Engine().segment(block, **options)["ends"]
    if (words, last_end) != (blocks * len(expected), (blocks - 1) * len(block) + int(expected[-1])):
        raise IrsegError(f"the stream of {name} differs from the engine's result")
    streamed = blocks * block_bytes / 1e6
    return Finding(
        f"Peak over the start, {name}",
        max(megabytes) - megabytes[0],
        " MB",
        at_most=50,
        detail=f"{streamed:,.0f} MB at {streamed / seconds:.0f} MB/s; "
        f"{megabytes[0]:.0f} MB resident at the start",
    )
