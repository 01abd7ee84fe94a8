"""What the suites on search engines share: the engines that are at hand, documents and queries."""

import os
import random
import secrets
from collections.abc import Iterator
from importlib import import_module
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType
from typing import NamedTuple

from benchmarks.texts import Texts
from irseg import InputError
from irseg.evaluation.collection import Collection, read_collection

DOCUMENT = 133  # characters
TITLES = {
    "sqlite": "SQLite",
    "tantivy": "Tantivy",
    "postgresql": "PostgreSQL",
    "opensearch": "OpenSearch",
}


class SearchEngine(NamedTuple):
    title: str
    url: str
    peer: ModuleType  # with `Baseline` and `size`


def search_engines() -> Iterator[SearchEngine]:
    """A server takes part if the tests' variable has its URL. IRSEG_ENGINES can name a few."""
    for name in os.environ.get("IRSEG_ENGINES", " ".join(TITLES)).split():
        with TemporaryDirectory() as folder:
            local = f"{name}://{folder}/index" if name in ("sqlite", "tantivy") else None
            if url := local or os.environ.get(f"IRSEG_TEST_{name.upper()}"):
                yield SearchEngine(TITLES[name], url, import_module(f"benchmarks.baselines.{name}"))


def new_name() -> str:
    return f"bench_{secrets.token_hex(4)}"


def collections(data: Path, queries: int) -> list[Collection]:
    if not (folders := sorted(data.glob("retrieval/*/"))):
        raise InputError(f"{data / 'retrieval'} has no collection")
    return [read_collection(folder, max_queries=queries) for folder in folders]


def questions(data: Path, count: int) -> list[str]:
    """As many from each collection, shuffled."""
    found = [query for each in collections(data, count) for query in each.queries.values()]
    return random.Random(0).sample(found, min(count, len(found)))


def documents(texts: Texts, count: int) -> Iterator[dict[str, str]]:
    samples = islice(texts.samples(DOCUMENT), count)
    return ({"id": str(number), "body": text} for number, text in enumerate(samples))
