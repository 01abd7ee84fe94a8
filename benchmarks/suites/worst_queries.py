"""The dearest queries that `Index.search` takes, on 10,000 short documents in each engine."""

import random
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path
from string import ascii_lowercase
from time import perf_counter

from benchmarks.indexes import documents, new_name, search_engines
from benchmarks.report import Finding
from benchmarks.texts import Texts
from irseg import Engine
from irseg_client.engines import Index
from irseg_protocol.limits import MAX_QUERY
from irseg_protocol.stages import Matched

DOCUMENTS = 10_000
LOOSEST: tuple[Matched, ...] = "any", "most"
SECONDS_TARGET, MEGABYTES_TARGET = 0.5, 100


def run(data: Path) -> Iterator[Finding]:
    analyzer, corpus = Engine(), list(documents(Texts(data), DOCUMENTS))
    analyzer.warm_up()
    queries = worst_queries("".join(each["body"] for each in corpus))
    for title, url, _ in search_engines():
        with Index(url, analyzer, new_name(), phonetic=True) as index:
            index.add(corpus)
            costs = {
                f"{name}, {loosest}": _cost(
                    partial(index.search, query, loosest=loosest, prefix=True)
                )
                for (name, query), loosest in product(queries.items(), LOOSEST)
            }
        slowest, largest = (max(costs, key=lambda name: costs[name][at]) for at in range(2))
        yield Finding(f"{title}, time", costs[slowest][0], " s", None, SECONDS_TARGET, slowest)
        yield Finding(f"{title}, memory", costs[largest][1], " MB", None, MEGABYTES_TARGET, largest)


def worst_queries(text: str) -> dict[str, str]:
    pick = random.Random(0)
    common = [char for char, _ in Counter(text).most_common() if "一" <= char <= "龥"]
    pairs = ["".join(pair) for pair in product(common[:18], repeat=2)]
    initials = ["".join(pick.choices("bcdhjlsxyz", k=8)) for _ in range(MAX_QUERY // 9)]
    syllables = pick.choices(["de", "shi", "yi", "zhi", "xian", "zhan", "li", "an"], k=MAX_QUERY)
    queries = {
        "one character in quotes": f'"{common[0] * (MAX_QUERY - 2)}"',
        "a few characters in quotes": f'"{"".join(pick.choices(common[:4], k=MAX_QUERY - 2))}"',
        "prose in quotes": '"' + text[: MAX_QUERY - 2].replace('"', "，") + '"',
        "many quotes": "".join(f'"{pair}"' for pair in pairs),
        "long quotes": "".join(f'"{char * 30}"' for char in common[:3] * 11),
        "many exclusions": f"{common[0]} -" + " -".join(pairs),
        "long exclusions": f"{common[1]} -" + " -".join(common[0] * n for n in range(20, 60)),
        "one character": common[0] * MAX_QUERY,
        "common characters": "".join(common),
        "common characters, spaced": " ".join(common),
        "prose": text,
        "long initials": " ".join(initials),
        "short initials": " ".join(map("".join, product("zsyjxldhbcgwfmtqnr", repeat=2))),
        "one letter": "a" * MAX_QUERY,
        "letters": " ".join(map("-".join, product(ascii_lowercase, repeat=2))),
        "pinyin": "".join(syllables),
        "pinyin, spaced": " ".join(syllables),
    }
    return {name: query[:MAX_QUERY] for name, query in queries.items()}


def _cost(search: Callable[[], object]) -> tuple[float, float]:
    """The better of two runs' seconds, and the megabytes that this process grew by."""
    Path("/proc/self/clear_refs").write_text("5")
    before, seconds = _peak(), []
    for _ in range(2):
        start = perf_counter()
        search()
        seconds.append(perf_counter() - start)
    return min(seconds), _peak() - before


def _peak() -> float:
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000
