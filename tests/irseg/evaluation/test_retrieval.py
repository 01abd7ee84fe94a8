import json
import math
import sys

import ir_measures
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irseg import InputError, IrsegError
from irseg.evaluation.bm25 import LEAST_SCORE, Index
from irseg.evaluation.collection import read_collection
from irseg.evaluation.retrieval import INTERPOLATED, MEASURES, score
from irseg_protocol.plans import PREFIX_WEIGHT, make_plan

TITLES = "query-id\tcorpus-id\tscore\n"


def letters(text):
    positions = [at for at, letter in enumerate(text) if letter != " "]
    return {"terms": [text[at] for at in positions], "positions": positions}


def any_letter(query):
    terms = [[letter, 1.0] for letter in query]
    return make_plan({"clauses": [{"required": True, "terms": terms, "phrases": []}]}, "any")


def write(folder, documents, queries, qrels):
    for name, texts in ("corpus", documents), ("queries", queries):
        lines = [json.dumps({"_id": f"{name[0]}{n}", "text": text}) for n, text in enumerate(texts)]
        (folder / f"{name}.jsonl").write_text("\n".join(lines))
    (folder / "qrels.tsv").write_bytes(qrels.encode())
    return folder


def plain_score(documents, document, expansion, require_all):
    """A space is a gap, and each letter a term, so that a prefix is its own term."""

    def bm25(text, as_one=False):
        frequency = sum(document.startswith(text, at) for at in range(len(document)))
        holders = [sum(term in each for each in documents) for term in [text] * as_one or text]
        idf = sum(math.log(1 + (len(documents) - n + 0.5) / (n + 0.5)) for n in holders)
        sizes = [len(each.replace(" ", "")) for each in (document, *documents)]
        length = sizes[0] * len(documents) / sum(sizes[1:])
        return idf * frequency / (frequency + 1.2 * (0.25 + 0.75 * length))

    def holds(phrase):
        return "".join(phrase).replace("*", "").replace("\n", " ") in document

    def matches(clause):
        return any(map(holds, [*dict(clause["terms"]), *clause["phrases"], *clause["prefixes"]]))

    clauses = expansion["clauses"]
    required = [clause for clause in clauses if require_all and clause["required"]]
    if (
        not any(map(matches, clauses))
        or not all(map(matches, required))
        or not all(map(holds, expansion["quoted"]))
        or any(map(holds, expansion["excluded"]))
    ):
        return 0
    weighted = [each for clause in clauses for each in clause["terms"]] + expansion["pairs"]
    score = LEAST_SCORE + sum(weight * bm25("".join(terms)) for *terms, weight in weighted)
    opened = {"".join(each)[:-1] for clause in clauses for each in clause["prefixes"]}
    return score + PREFIX_WEIGHT * sum(bm25(each, as_one=True) for each in opened)


terms, weights = st.sampled_from("abcd"), st.floats(0.1, 2)
stretches = st.lists(st.text("abc", min_size=1, max_size=5), max_size=3)
corpora = st.lists(stretches.map(" ".join), min_size=1, max_size=8)
clauses = st.fixed_dictionaries(
    {
        "required": st.booleans(),
        "terms": st.lists(st.tuples(terms, weights), max_size=2),
        "phrases": st.lists(st.lists(terms, min_size=1, max_size=3), max_size=2),
        "prefixes": st.lists(st.tuples(terms, terms.map("{}*".format)), max_size=1),
    }
)
operands = st.lists(st.tuples(terms, terms | st.just("\n"), terms) | st.tuples(terms), max_size=1)
expansions = st.fixed_dictionaries(
    {
        "clauses": st.lists(clauses, max_size=3),
        "pairs": st.lists(st.tuples(terms, terms, weights), max_size=2),
        "quoted": operands,
        "excluded": operands,
    }
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(corpora, expansions, st.booleans())
def test_the_index_agrees_with_plain_bm25(documents, expansion, require_all):
    index = Index(map(letters, documents))
    expected = [plain_score(documents, each, expansion, require_all) for each in documents]
    plan = make_plan(expansion, "all" if require_all else "any", room=None)
    assert index.scores(plan).tolist() == pytest.approx(expected, abs=0, rel=1e-9)
    assert index.postings == sum(len(set(each) - {" "}) for each in documents)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(corpora, st.text("abc", min_size=1), st.lists(st.integers(0, 2), min_size=1, max_size=8))
def test_measures_are_those_of_the_whole_ranking(tmp_path_factory, documents, query, grades):
    documents = [query, *documents]
    qrels = "".join(f"q0\tc{number}\t{grade}\n" for number, grade in enumerate(grades))
    collection = read_collection(write(tmp_path_factory.mktemp("beir"), documents, [query], qrels))
    scores = Index(map(letters, documents)).scores(any_letter(query)).tolist()
    run = {"q0": {f"c{number}": value for number, value in enumerate(scores) if value}}
    found = score(collection, letters, any_letter)
    for key, name in (MEASURES | INTERPOLATED).items():
        measure = ir_measures.parse_measure(name)
        assert found[key] == measure.calc_aggregate(collection.judgements, run)


def test_graded_measures_match_a_count_by_hand_and_a_miss_counts_as_zero(tmp_path):
    qrels = TITLES + "q0\tc1\t2\nq0\tc2\t1\nq1\tc0\t1\n"
    write(tmp_path, ["aa", "ab", "bb"], ["a", "z", "unjudged"], qrels)
    found = score(read_collection(tmp_path), letters, any_letter)
    second = 1 / math.log2(3)
    first_query = {
        "ndcg@10": 2 * second / (2 + second),
        "recall@100": 1 / 2,
        "ap": 1 / 4,
        "r_precision": 1 / 2,
        "p@10": 1 / 10,
        "iprec@0.0": 1 / 2,
        "11_point": 3 / 11,
    }
    assert {key: 2 * found[key] for key in first_query} == pytest.approx(first_query)
    assert (found["documents"], found["queries"], found["postings"]) == (3, 2, 4)


@pytest.mark.parametrize(
    "qrels",
    ["q0\tc0\t2", f"\ufeff{TITLES}\r\nq0\tc0\t2.0\t\r\n\t\t\r\n", '"q0"\t"c0"\t"2"\n'],
    ids=ascii,
)
def test_judgements_as_people_save_them(tmp_path, qrels):
    assert read_collection(write(tmp_path, ["a"], ["a"], qrels)).judgements == {"q0": {"c0": 2}}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("qrels.tsv", "q0,c0,1", "line 1: .* tabs"),
        ("qrels.tsv", TITLES + "q0\tc0\t0.5", "line 2: .* whole grade"),
        ("qrels.tsv", TITLES + "q0\tc0\tNaN", "line 2: .* whole grade"),
        ("qrels.tsv", TITLES, "judges none of the queries"),
        ("corpus.jsonl", "", "no judged document"),
        ("corpus.jsonl", "{", "line 1: expected one JSON object"),
        ("corpus.jsonl", '{"id": "c0", "text": "a"}', 'line 1: .*"_id"'),
        ("queries.jsonl", '{"_id": "q0", "text": "a"}\n' * 2, "line 2: .* used twice"),
    ],
)
def test_a_faulty_collection_is_refused(tmp_path, name, content, message):
    (write(tmp_path, ["a"], ["a"], "q0\tc0\t1") / name).write_text(content)
    with pytest.raises(InputError, match=message):
        score(read_collection(tmp_path), letters, any_letter)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "ir_measures", None)
    with pytest.raises(IrsegError, match="pip install ir-measures"):
        score(read_collection(write(tmp_path, ["a"], ["a"], "q0\tc0\t1")), letters, any_letter)
