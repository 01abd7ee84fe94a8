"""Speed of `highlight` as a multiple of fuzzysearch's, its growth, and its worst requests."""

import random
import tracemalloc
from collections.abc import Callable, Iterator
from html import escape
from itertools import chain, pairwise
from pathlib import Path
from time import perf_counter, sleep
from typing import Any

import zmq
from fuzzysearch import find_near_matches

from benchmarks.memory import sampled_megabytes
from benchmarks.report import Finding
from benchmarks.servers import ask, dealer, request, running
from benchmarks.texts import PAGE, Texts
from benchmarks.timing import Timings, interleave
from irseg import Engine
from irseg_client import Client

QUERY_CHARACTERS = 8
PEER_DISTANCE = 3
MAX_EDITS = 2
ABSENT_SHARE = 0.25
PAGES_PER_ROUND = 40
KEPT_ROUNDS = 12  # whose queries the engine can all keep

# Several pieces, so that both sizes are read in the same way.
DOCUMENT = 100_000
GROWTH = 10
GROWTH_ROUNDS = 5
# Ten times the work, and half as much again for outgrowing the CPU's caches.
LINEAR = 15
SNIPPETS = 3
REPEATED_WORD = "数据库"
MANY_HITS_BYTES = 100_000, 1_000_000, 10_000_000

WATCHED_SECONDS = 20  # A request that takes longer is cancelled.
PING_SECONDS = 0.002


def run(data: Path) -> Iterator[Finding]:
    texts, engine = Texts(data), Engine()
    yield from _speed(engine, texts.batches(PAGE, PAGES_PER_ROUND))
    ordinary = "".join(texts.batches(PAGE, DOCUMENT // PAGE)[0])
    all_hits = (f"{REPEATED_WORD}，" * 24 + "\n") * (DOCUMENT // 97)
    for kind, text, query in (
        ("ordinary", ordinary, _query_from(ordinary, random.Random(0))),
        ("all hits", all_hits, REPEATED_WORD),
    ):
        page = "".join(f"<p><b>{escape(s[:2])}</b>{escape(s[2:])}</p>" for s in text.splitlines())
        yield from _growth(engine, f"{kind}, plain", text, query, html=False)
        yield from _growth(engine, f"{kind}, HTML", page, query, html=True)
    with running("irseg") as daemon, Client(daemon.endpoint) as client:
        for name, caller in ("engine", engine), ("daemon", client):
            yield from (_many_hits(name, caller, html) for html in (False, True))
    for name, params in _worst_requests():
        yield from _in_daemon(name, params)


def _speed(engine: Engine, batches: list[list[str]]) -> Iterator[Finding]:
    chance = random.Random(0)
    pages = [page for batch in batches for page in batch]

    def sample(page: str) -> str:
        """A timer passes one string, so the query travels in front of its page."""
        origin = chance.choice(pages) if chance.random() < ABSENT_SHARE else page
        return _query_from(origin, chance) + page

    size = QUERY_CHARACTERS
    samples = [list(map(sample, batch)) for batch in batches]
    contenders: dict[str, Callable[[str], object]] = {
        "irseg": lambda s: engine.highlight(s[size:], s[:size]),
        "fuzzysearch": lambda s: find_near_matches(s[:size], s[size:], max_l_dist=PEER_DISTANCE),
    }
    yield _beside_peer(f"{PAGE:,} characters, a query of {size}", interleave(contenders, samples))
    for each in chain(*samples[-KEPT_ROUNDS:]):
        contenders["irseg"](each)
    timings = interleave(contenders, samples[-KEPT_ROUNDS:])
    yield _beside_peer("The same, with a query that it has seen", timings)


def _beside_peer(name: str, timings: Timings) -> Finding:
    times = ", ".join(f"{name} {1e6 * timings.seconds(name):.0f}" for name in timings.rounds)
    return Finding(
        name,
        timings.ratio("fuzzysearch", "irseg"),
        "x",
        at_least=15,
        detail=f"microseconds: {times}; {timings.spread('fuzzysearch', 'irseg')}",
    )


def _query_from(text: str, chance: random.Random) -> str:
    """Take a slice of the text, and substitute, insert or delete up to `MAX_EDITS` characters."""
    start = chance.randrange(len(text) - QUERY_CHARACTERS - MAX_EDITS)
    query = text[start : start + QUERY_CHARACTERS + MAX_EDITS]
    for _ in range(chance.randint(0, MAX_EDITS)):
        at = chance.randrange(QUERY_CHARACTERS)
        removed, inserted = chance.choice([(1, 1), (0, 1), (1, 0)])
        query = query[:at] + inserted * chance.choice(text) + query[at + removed :]
    return query[:QUERY_CHARACTERS]


def _growth(engine: Engine, name: str, text: str, query: str, html: bool) -> Iterator[Finding]:
    def highlighting(document: str) -> Callable[[str], object]:
        return lambda asked: engine.highlight(document, asked, html=html, snippets=SNIPPETS)

    sizes = {"small": highlighting(text), "large": highlighting(text * GROWTH)}
    timings = interleave(sizes, [[query]] * (1 + GROWTH_ROUNDS))
    yield Finding(
        f"Time at {GROWTH}x: {name}",
        timings.ratio("large", "small"),
        "x",
        at_most=LINEAR,
        detail=" and ".join(f"{1e3 * timings.seconds(size):.1f}" for size in sizes) + " ms",
    )
    small, large = (_peak_bytes(call, query) for call in sizes.values())
    yield Finding(
        f"Peak memory at {GROWTH}x: {name}",
        large / small,
        "x",
        at_most=LINEAR,
        detail=f"{small / 1e6:.1f} and {large / 1e6:.1f} MB",
    )


def _many_hits(name: str, caller: Engine | Client, html: bool) -> Finding:
    line = f"{REPEATED_WORD}，" * 24
    line = f"<p><b>{line[:2]}</b>{line[2:]}</p>" if html else f"{line}\n"

    def highlighting(size: int) -> Callable[[str], object]:
        text = line * (size // len(line.encode()))
        return lambda query: caller.highlight(text, query, html=html, snippets=SNIPPETS)

    sizes = {f"{size / 1e6:g} MB": highlighting(size) for size in MANY_HITS_BYTES}
    timings = interleave(sizes, [[REPEATED_WORD]] * (1 + GROWTH_ROUNDS))
    return Finding(
        f"Worst time at {GROWTH}x: all hits, {'HTML' if html else 'plain'}, {name}",
        max(timings.ratio(large, small) for small, large in pairwise(sizes)),
        "x",
        at_most=LINEAR,
        detail=", ".join(f"{size} {1e3 * timings.seconds(size):.1f} ms" for size in sizes),
    )


def _peak_bytes(call: Callable[[str], object], query: str) -> int:
    tracemalloc.start()
    try:
        call(query)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def _worst_requests() -> Iterator[tuple[str, dict[str, Any]]]:
    long_query = "".join(chr(0x5200 + step) for step in range(500)) + "哈" * 500
    yield "long query", {"text": "哈" * 5_500_000, "query": "哈" * 999 + "嘿"}
    parts = " ".join(f"哈哈哈哈{chr(0x5200 + step)}" for step in range(160))
    yield "many parts", {"text": "哈" * 5_500_000, "query": parts, "phonetic": True}
    yield "typed pinyin", {"text": "啊" * 5_500_000, "query": "a" * 99 + "b", "phonetic": True}
    for html in False, True:
        options = {"query": "yinyue smyth", "phonetic": True, "snippets": 100, "html": html}
        yield f"phonetic, html={html}", {"text": "<p>听音乐的Smith，" * 720_000, **options}
    yield "too many marks", {"text": "a " * 8_000_000, "query": "a"}
    empty_marks = {"pre": "", "post": "", "snippets": 100}
    yield "most marks", {"text": 'a"' * 6_000_000 + '"' * 4_000_000, "query": "a", **empty_marks}
    yield "empty texts", {"texts": [""] * 100_000, "query": long_query}
    yield "small text", {"text": "哈" * 4000, "query": long_query}


def _in_daemon(name: str, params: dict[str, Any]) -> Iterator[Finding]:
    """Each request has a fresh daemon, whose growth is then its own."""
    frame = request(1, "highlight", params)
    with (
        running("irseg") as server,
        dealer(server.endpoint) as socket,
        dealer(server.endpoint) as other,
        sampled_megabytes(server.pid, 0.005) as megabytes,
    ):
        ask(other, "ping", {})
        start, delay = perf_counter(), 0.0
        socket.send(frame)
        while not socket.poll(0) and perf_counter() < start + WATCHED_SECONDS:
            sent = perf_counter()
            ask(other, "ping", {})
            delay = max(delay, perf_counter() - sent)
            sleep(PING_SECONDS)
        seconds = perf_counter() - start
        took = f"answered in {seconds:.2f} s" if socket.poll(0) else "unfinished"
        stopping = _cancel(socket, other)
        growth = max(megabytes) - megabytes[0]
        if seconds > 1:
            socket.send(frame)
            sleep(0.5)
            stopping = max(stopping, _cancel(socket, other))
    yield Finding(f"Memory: {name}", growth, " MB", at_most=500, detail=took)
    yield Finding(f"Longest ping: {name}", 1e3 * delay, " ms", at_most=50)
    if seconds > 1:
        yield Finding(f"Time to stop: {name}", stopping, " s", at_most=1)


def _cancel(socket: zmq.Socket[bytes], other: zmq.Socket[bytes]) -> float:
    """The seconds until the work has ended, which is later than the reply."""
    start = perf_counter()
    socket.send(request(2, "$/cancelRequest", {"id": 1}))
    while ask(other, "stats", {})["pending_requests"]:
        sleep(PING_SECONDS)
    return perf_counter() - start
