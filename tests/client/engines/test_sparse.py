"""Sparse vectors and the bm25s recipe, against the reference BM25."""

import doctest
import random
from collections import Counter
from pathlib import Path

import pytest
from qdrant_client import QdrantClient, models

from irseg.evaluation.bm25 import Index
from irseg_client.engines import any_word, sparse

WORDS = ["乌龙茶", "水温", "沖泡", "羽绒服", "儿童", "冬天", "的", "，", "Wi-Fi", "C++", "𠮷"]
QUERIES = ["乌龙茶的水温", "儿童 儿童 羽绒", "wifi c++", "火山", "？"]


@pytest.fixture(scope="module")
def texts():
    chance = random.Random(3)
    return ["".join(chance.choices(WORDS, k=chance.randint(1, 12))) + "好" for _ in range(40)]


@pytest.fixture(scope="module")
def vectors(engine, texts):
    analyses = [engine.analyze(text) for text in texts]
    average = sum(len(analysis["terms"]) for analysis in analyses) / len(analyses)
    return [sparse.document_vector(analysis, average) for analysis in analyses]


@pytest.fixture(params=QUERIES)
def case(request, engine, texts):
    """A query's vector, and each document's score without pairs."""
    expansion = engine.expand(request.param)
    scores = Index(map(engine.analyze, texts)).scores(any_word(expansion | {"pairs": []}).plan())
    return sparse.query_vector(expansion), pytest.approx(scores.tolist(), rel=1e-5)


def test_ids_never_change():
    assert sparse.term_id("123456789") == 0xCBF43926 % 10**9  # CRC-32's check value
    assert [sparse.term_id(term) for term in ("乌龙茶", "𠮷", "\ud83d")] == [
        273863092,
        467346323,
        168959801,
    ]


def test_the_dot_product_is_bm25(vectors, case):
    query, expected = case
    frequencies = Counter(index for vector in vectors for index in vector.indices)
    weights = sparse.with_idf(query, frequencies, len(vectors)).as_dict()
    products = [
        sum(weights.get(index, 0) * value for index, value in vector.as_dict().items())
        for vector in vectors
    ]
    assert products == expected
    assert all(vector.indices == sorted(set(vector.indices)) for vector in [query, *vectors])


def test_qdrant_applies_the_same_idf(vectors, case):
    query, expected = case
    qdrant = QdrantClient(":memory:")
    config = {"v": models.SparseVectorParams(modifier=models.Modifier.IDF)}
    qdrant.create_collection("c", {}, sparse_vectors_config=config)
    points = [models.PointStruct(id=n, vector={"v": v._asdict()}) for n, v in enumerate(vectors)]
    qdrant.upsert("c", points)
    found = qdrant.query_points("c", models.SparseVector(**query._asdict()), using="v", limit=99)
    scores = {point.id: point.score for point in found.points}
    assert [scores.get(number, 0) for number in range(len(vectors))] == expected


def test_terms_that_collide_count_as_one():
    one, other = "plumless", "buckeroo"
    both = sparse.document_vector({"terms": [one, other]}, 2)
    assert both == sparse.document_vector({"terms": [one, one]}, 2)
    clause = {"required": False, "terms": [(one, 0.5), (other, 0.25), ("茶", 0)], "phrases": []}
    assert sparse.query_vector({"clauses": [clause]}) == ([sparse.term_id(one)], [0.75])


def test_pgvector_counts_from_one_and_has_a_limit(engine):
    ends = sparse.Vector([0, sparse.DIMENSIONS - 1], [0.5, 1e-7])
    assert ends.as_sparsevec() == "{1:0.5,1000000000:1e-07}/1000000000"
    assert sparse.document_vector(engine.analyze(""), 9).as_sparsevec() == "{}/1000000000"
    assert sparse.Vector(list(range(16_000)), [1] * 16_000).as_sparsevec().count(":") == 16_000
    with pytest.raises(ValueError, match="has 16,001"):
        sparse.Vector(list(range(16_001)), [1] * 16_001).as_sparsevec()


def test_what_would_rank_wrongly_is_refused(engine):
    for query in "茶 -绿茶", '"绿茶"':
        with pytest.raises(ValueError, match="syntax=True"):
            sparse.query_vector(engine.expand(query, syntax=True))
    for average in 0, -1, float("nan"):
        with pytest.raises(ValueError, match="average_length"):
            sparse.document_vector(engine.analyze("茶"), average)
    with pytest.raises(ValueError, match="b must"):
        sparse.document_vector(engine.analyze("茶"), 5, b=2)
    with pytest.raises(TypeError, match="packed"):
        sparse.document_vector({"terms": b"a\nb"}, 5)
    with pytest.raises(ValueError, match="3 of 2 documents"):
        sparse.with_idf(sparse.Vector([5], [1.0]), {5: 3}, 2)


def test_the_manual():
    page = (Path(__file__).parents[3] / "docs/rag.md").read_text("utf-8").replace("```", "")
    examples = doctest.DocTestParser().get_doctest(page, {}, "rag.md", None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples, clear_globs=False)
    assert attempted
    assert not failed

    names = examples.globs
    query, analyses = "绿茶和乌龙茶的水温", names["analyses"]
    search = any_word({"clauses": names["engine"].expand(query)["clauses"]})
    scores = Index(analyses).scores(search.plan())
    assert names["retrieve"](query) == [names["chunks"][n] for n in (-scores).argsort()[:2]]
