"""Speed from a page's source to its words, as a multiple of selectolax followed by rjieba."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import mean

import rjieba
from selectolax.lexbor import LexborHTMLParser

from benchmarks.report import Finding
from benchmarks.timing import interleave, mean_call
from irseg import Engine, IrsegError

ROUNDS = 31
# The saved pages that are not in UTF-8.
ENCODINGS = {
    "chardet-big5.html": "big5",
    "chardet-gb18030.html": "gb18030",
    "jsoup-baidu-cn-home.html": "gb18030",
    "jsoup-baidu-variant.html": "gb18030",
}
# Each is repeated to make a page that never closes what it opens.
UNCLOSED = {"nested tags": "<div><b>", "nested SVG": "<svg></i>", "attributes": "<a b='c' "}
REPEATS = 20_000


def saved_pages(data: Path) -> list[str]:
    paths = sorted((data / "html").glob("*.html"))
    if not paths:
        raise IrsegError(f"{data / 'html'} holds no .html files")
    return [path.read_text(ENCODINGS.get(path.name, "utf-8"), "replace") for path in paths]


def extract_and_cut(page: str) -> object:
    tree = LexborHTMLParser(page)
    tree.strip_tags(["script", "style", "noscript"])
    return rjieba.cut(tree.text())


def run(data: Path) -> Iterator[Finding]:
    pages, segment = saved_pages(data), partial(Engine().segment, html=True)
    timings = interleave({"irseg": segment, "peers": extract_and_cut}, [pages] * (ROUNDS + 1))
    megabytes = mean(len(page.encode()) for page in pages) / 1e6
    rates = ", ".join(f"{name} {megabytes / timings.seconds(name):.0f}" for name in timings.rounds)
    yield Finding(
        f"{len(pages)} saved pages",
        timings.ratio("peers", "irseg"),
        "x",
        at_least=2.0,
        detail=f"MB/s: {rates}; {timings.spread('peers', 'irseg')}",
    )
    for name, markup in UNCLOSED.items():
        small, large = (
            min(mean_call(segment, [markup * repeats]) for _ in range(5))
            for repeats in (REPEATS, 10 * REPEATS)
        )
        yield Finding(f"Time for ten times the unclosed {name}", large / small, "x", at_most=12)
