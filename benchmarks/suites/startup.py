"""Time from starting the process to its first reply, its memory after work, and `irseg compile`."""

import json
import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from itertools import chain, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import psutil

from benchmarks.calls import every_call
from benchmarks.peers import jieba_words
from benchmarks.report import Finding
from benchmarks.servers import ask, dealer, running
from benchmarks.texts import PAGE, QUERY, Texts
from benchmarks.timing import Timings
from irseg import IrsegError
from irseg.jit.cache import installed_cache
from irseg.jit.processors import baseline
from irseg.userdata.wordlist import read_word_list

PEERS = ("rjieba", "jieba")
STARTS = 5
PAGES_PER_BATCH = 6  # About 200 pages in all, so that the mapped model has been read in.
WORDS, SYNONYM_GROUPS = 10_000, 1_000
CHARACTERS_PER_ROUND = 90_000
HOST = "127.0.0.1"


def run(data: Path) -> Iterator[Finding]:
    if installed_cache().exists():
        raise IrsegError(f"remove {installed_cache()}, or no native kernel would be timed")
    texts = Texts(data)
    with TemporaryDirectory() as native, TemporaryDirectory() as portable:
        yield from _starts(texts, native)
        start = perf_counter()
        command = [sys.executable, "-m", "irseg", "compile", portable]
        subprocess.run(command, check=True, capture_output=True)
        yield Finding("`irseg compile`", perf_counter() - start, " s")
        yield from _portability(texts, native, portable)


def _starts(texts: Texts, cache: str) -> Iterator[Finding]:
    pages = list(chain.from_iterable(texts.batches(PAGE, PAGES_PER_BATCH)))
    flags = _write_lists(Path(cache))
    first = _start_irseg(cache, flags, pages)
    starts: dict[str, list[tuple[float, float]]] = {kind: [] for kind in ("irseg", *PEERS)}
    for _ in range(STARTS):
        starts["irseg"].append(_start_irseg(cache, flags, pages))
        for peer in PEERS:
            starts[peer].append(_start_peer(peer, pages))

    def later(name: str, column: int, unit: str, at_most: float) -> Finding:
        medians = {kind: median(row[column] for row in rows) for kind, rows in starts.items()}
        detail = ", ".join(f"{peer} {medians[peer]:.2f}{unit}" for peer in PEERS)
        return Finding(name, medians["irseg"], unit, at_most=at_most, detail=detail)

    yield Finding("First start, which compiles", first[0], " s", at_most=30)
    yield later("Later starts", 0, " s", at_most=1)
    yield Finding("Resident memory, first start", first[1], " MB", at_most=220)
    yield later("Resident memory, later starts", 1, " MB", at_most=220)


def _write_lists(folder: Path) -> list[str]:
    """Write a dictionary and synonyms of words from jieba's list, and return their flags."""
    words = [each.word for each in read_word_list(jieba_words()) if each.word.isalpha()]
    words = words[:: len(words) // WORDS][:WORDS]
    groups = islice(zip(words[::2], words[1::2], strict=True), SYNONYM_GROUPS)
    (folder / "words").write_text("\n".join(words), encoding="utf-8")
    (folder / "synonyms").write_text("\n".join(map(", ".join, groups)), encoding="utf-8")
    return ["--user-dict", str(folder / "words"), "--synonyms", str(folder / "synonyms")]


def _start_irseg(cache: str, flags: list[str], pages: list[str]) -> tuple[float, float]:
    with socket.create_server((HOST, 0)) as free:
        address = f"{HOST}:{free.getsockname()[1]}"
    start = perf_counter()
    with running("irseg", *flags, "--http", address, NUMBA_CACHE_DIR=cache) as server:
        elapsed = perf_counter() - start
        with dealer(server.endpoint) as peer, closing(HTTPConnection(address)) as web:
            for page in pages:
                server.cut(page)
            for method, params in every_call(pages[0], pages[0][:QUERY]):
                ask(peer, method, params)
                if "packed" not in params:
                    web.request("POST", f"/{method}", json.dumps(params))
                    if "error" in (reply := json.load(web.getresponse())):
                        raise IrsegError(f"{method} failed: {reply['error']['message']}")
        return elapsed, _megabytes(server.pid)


def _start_peer(kind: str, pages: list[str]) -> tuple[float, float]:
    start = perf_counter()
    with running(kind) as server:
        elapsed = perf_counter() - start
        for page in pages:
            server.cut(page)
        return elapsed, _megabytes(server.pid)


def _megabytes(pid: int) -> float:
    return float(psutil.Process(pid).memory_info().rss / 1e6)


def _portability(texts: Texts, native: str, portable: str) -> Iterator[Finding]:
    """Processes take turns, since one process holds only one kind of kernel."""
    settings = {
        "native": {"NUMBA_CACHE_DIR": native},
        "portable": {"NUMBA_CACHE_DIR": portable},
    }
    with ExitStack() as stack:
        cutters = {name: stack.enter_context(_cutter(each)) for name, each in settings.items()}
        for size in QUERY, PAGE:
            rounds: dict[str, list[float]] = {name: [] for name in cutters}
            for number, batch in enumerate(texts.batches(size, CHARACTERS_PER_ROUND // size)):
                for name in sorted(cutters, reverse=number % 2 == 1):
                    cutter = cutters[name]
                    assert cutter.stdout
                    print(json.dumps(batch), file=cutter.stdin, flush=True)
                    rounds[name].append(float(cutter.stdout.readline()))
            timings = Timings({name: seconds[1:] for name, seconds in rounds.items()})
            yield Finding(
                f"CPU time of `cut` on {size:,} characters, portable over native",
                timings.ratio("portable", "native"),
                "x",
                detail=f"{baseline().name}; {timings.spread('portable', 'native')}",
            )


def _cutter(settings: dict[str, str]) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-m", "benchmarks.cutter"],
        cwd=Path(__file__).parents[2],
        env=os.environ | settings,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )
