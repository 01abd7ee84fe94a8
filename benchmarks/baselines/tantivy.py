"""rjieba's search mode in a Tantivy index that also stores the text."""

import shutil
from collections.abc import Iterable, Mapping
from typing import Any

import rjieba
from tantivy import Document, Index, Occur, Query, SchemaBuilder

from irseg_client.engines.urls import local_path


class Baseline:
    def __init__(self, url: str) -> None:
        self._folder = local_path(url) / "baseline"
        self._folder.mkdir(parents=True)
        builder = SchemaBuilder().add_text_field("id", stored=True, tokenizer_name="raw")
        builder.add_bytes_field("body", stored=True)
        self._schema = builder.add_text_field("words", tokenizer_name="whitespace").build()
        self._index = Index(self._schema, str(self._folder))

    def add(self, documents: Iterable[Mapping[str, Any]]) -> None:
        writer = self._index.writer()
        for each in documents:
            document = Document()
            document.add_text("id", each["id"])
            document.add_bytes("body", each["body"].encode())
            document.add_text("words", " ".join(rjieba.cut_for_search(each["body"])))
            writer.add_document(document)
        writer.commit()
        writer.wait_merging_threads()
        self._index.reload()

    def search(self, query: str) -> list[Any]:
        words = [word for word in rjieba.cut_for_search(query) if word.isalnum()]
        union = [(Occur.Should, Query.term_query(self._schema, "words", word)) for word in words]
        searcher = self._index.searcher()
        hits = searcher.search(Query.boolean_query(union), 10, False).hits
        return [searcher.doc(address).get_first("id") for _, address in hits]

    def close(self) -> None:
        shutil.rmtree(self._folder)


def size(url: str, name: str) -> int:
    return sum(path.stat().st_size for path in (local_path(url) / name).rglob("*"))
