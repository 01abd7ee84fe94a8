"""What each option of `Index.search` costs in a shop of 30,000 titles, in milliseconds."""

import random
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.indexes import new_name, search_engines
from benchmarks.rank_examples import TITLES
from benchmarks.report import Table
from benchmarks.timing import median_call
from irseg import Engine
from irseg.files import read_lines
from irseg_client.engines import Index

TITLE_COUNT, QUERIES, BRANDS = 30_000, 100, 50
OPTIONS: dict[str, dict[str, Any]] = {
    "Plain": {},
    "Range": {"filter": {"price": {"gte": 100, "lt": 500}}},
    "`sort`": {"sort": "-price"},
    "`boost`": {"boost": "sales"},
    "`total`, `facets`": {"total": True, "facets": ["brand"]},
    "`highlight`": {"highlight": ["body"]},
}


def run(data: Path) -> Iterator[Table]:
    engine, raw, chance = Engine(), data.parent / "raw", random.Random(0)
    lines = [x.strip() for name in TITLES for _, x in read_lines(raw / name, "utf-8", "strict")]
    titles = chance.choices(lines, k=TITLE_COUNT)
    counts = Counter(word for title in titles for word in engine.cut(title) if len(word) > 1)
    words = [word for word, _ in counts.most_common(QUERIES)]
    goods = [
        {"id": number, "body": title, "price": chance.randrange(1000)}
        | {"sales": int(chance.paretovariate(1)), "brand": str(chance.randrange(BRANDS))}
        for number, title in enumerate(titles)
    ]
    rows = [["Engine", *OPTIONS, "Browsing a brand, with `sort` and `total`"]]
    for name, url, _ in search_engines():
        with Index(url, engine, new_name(), sortable=["price", "sales"], facets=["brand"]) as index:
            index.add(goods)
            times = [median_call(partial(index.search, **x), words) for x in OPTIONS.values()]
            times.append(median_call(partial(_browse, index), [*map(str, range(BRANDS))]))
            index.drop()
        rows.append([name, *(f"{1000 * each:.1f}" for each in times)])
    yield Table(rows)


def _browse(index: Index, brand: str) -> object:
    return index.search("", filter={"brand": brand}, sort="price", total=True)
