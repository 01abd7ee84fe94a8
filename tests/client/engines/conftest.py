import os
import secrets
import sqlite3
from contextlib import suppress

import pytest
import tantivy

from irseg.evaluation import bm25
from irseg_client.engines import Index, SearchEngineError, fts5
from irseg_client.engines import tantivy as irseg_tantivy
from tests.client.engines.shop import FIELDS, SHOP

SERVERS = {"postgresql": "IRSEG_TEST_POSTGRESQL", "opensearch": "IRSEG_TEST_OPENSEARCH"}


@pytest.fixture(params=["sqlite", "tantivy", *SERVERS])
def url(request, tmp_path):
    if request.param not in SERVERS:
        return f"{request.param}://{tmp_path}/index"
    return os.environ.get(SERVERS[request.param]) or pytest.skip(f"set {SERVERS[request.param]}")


@pytest.fixture
def name():
    return f"test_{secrets.token_hex(6)}"


@pytest.fixture
def opened(url, name, engine):
    """Open the same index as often as a test likes."""
    indexes, own = [], name

    def open_index(analyzer=engine, name="", fields=FIELDS, **options):
        indexes.append(Index(url, analyzer, own + name, fields=fields, **options))
        return indexes[-1]

    yield open_index
    for index in indexes:
        with suppress(ValueError, SearchEngineError):  # The test may have closed or broken it.
            index.drop()  # OpenSearch holds only so many.
        index.close()


@pytest.fixture
def shop(opened):
    index = opened()
    index.add(iter(SHOP))
    return index


def sqlite_index(analyses):
    db = sqlite3.connect(":memory:")
    db.execute(f'CREATE VIRTUAL TABLE "my ""terms" USING fts5({fts5.COLUMNS})')
    db.executemany(
        'INSERT INTO "my ""terms" (rowid, parts, words) VALUES (?, ?, ?)',
        [(number, *fts5.row(analysis)) for number, analysis in enumerate(analyses)],
    )

    def find(search):
        scores = dict(db.execute(*fts5.select('my "terms', search)))
        if (
            search.match != "most"
            or len(search.plan()["conditions"]) <= fts5.MAX_COUNTED_CONDITIONS
        ):
            rows = db.execute('SELECT rowid FROM "my ""terms"(?)', [fts5.match(search)])
            assert {number for (number,) in rows} == scores.keys()
        return scores

    return find


def tantivy_index(analyses):
    builder = tantivy.SchemaBuilder().add_text_field("body").add_integer_field("id", stored=True)
    index = tantivy.Index(builder.build())
    with index.writer(15_000_000, 1) as writer:
        for number, analysis in enumerate(analyses):
            document = tantivy.Document()
            document.add_integer("id", number)
            document.add_pre_tokenized_text("body", irseg_tantivy.tokens(analysis))
            writer.add_document(document)
    index.reload()
    searcher = index.searcher()

    def find(search):
        hits = searcher.search(irseg_tantivy.query(index.schema, "body", search), 100).hits
        return {searcher.doc(address)["id"][0]: score for score, address in hits}

    return find


@pytest.fixture(scope="module", params=[sqlite_index, tantivy_index])
def build(request):
    """Index analyses, giving a function from a search to each match's score, best first."""
    return request.param


@pytest.fixture(scope="session")
def build_all():
    """Index analyses in all three, giving a function from a search to what they all find."""

    def build(analyses):
        in_sqlite, in_tantivy = sqlite_index(analyses), tantivy_index(analyses)
        in_memory = bm25.Index(analyses)

        def find(search):
            found = set(in_memory.matches(search.plan()).nonzero()[0].tolist())
            assert set(in_tantivy(search)) == found
            assert set(in_sqlite(search)) == found
            return found

        return find

    return build
