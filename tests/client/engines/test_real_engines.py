"""Results of a real daemon, indexed and searched by real Tantivy and SQLite."""

import itertools
import random
from functools import partial

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from irseg_client import Client
from irseg_client.engines import all_words, any_word, exact_phrase, fts5, most_words
from irseg_protocol.plans import split
from irseg_protocol.tokens import GAP, term_of

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=40)

DOCUMENTS = [
    "院子里养了两条金毛犬",
    "请核对账单号码",
    "您的账号已经登录",
    "我爱大海。南方很暖和",
    "大海的南方有座岛",
    "海南的椰子",
    "華為發佈ＭａｔｅＢｏｏｋ１６，支持Wi-Fi",
    "用C++写的café点单程序👍",
    "他说 NOT NEAR 也是词",
]

HOSTILE = [
    '"',
    '海南" OR "账号',
    "海南 NOT 椰子",
    "NEAR(大海 南方, 9)",
    "parts : 海*",
    "{parts words}: ^海 + -南",
    "'); DROP TABLE terms; --",
    "body:[a TO z] /.*/ 海~2^9",
    "海\0南\\",
    "海\ud83d南 a\udc00b",
    "_a_",
    "龘" * 1000,
    " ".join(chr(0x4E00 + n) for n in range(500)),
]


@pytest.fixture(scope="module")
def service(daemon):
    with Client(daemon.endpoint) as client:
        yield client


@pytest.fixture(scope="module")
def find(build, service):
    return build(service.analyze(texts=DOCUMENTS))


def one_per_position(*terms):
    return {"terms": list(terms), "positions": list(range(len(terms)))}


def clause(*terms, required=True, phrases=()):
    return {"required": required, "terms": terms, "phrases": phrases}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("犬", {0}),
        ("账号", {2}),
        ("海南", {5}),
        ("南方 大海", {3, 4}),
        ("大海 椰子", set()),
        ("华为 matebook", {6}),
        ("wifi", {6}),
        ("c++", {7}),
        ("CAFÉ", {7}),
        ("👍", {7}),
        ("NOT", {8}),
    ],
)
def test_all_words(find, service, query, expected):
    assert find(all_words(service.expand(query))).keys() == expected


def test_any_word_ranks_the_whole_word_first(find, service):
    assert list(find(any_word(service.expand("账号")))) == [2, 1]
    assert find(any_word(service.expand("椰子 金毛"))).keys() == {0, 5}


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("了两条金", {0}),
        ("金毛两条", set()),
        ("海南", {5}),
        ("大海，南方", {3}),
        ("“大海的南方”", {4}),
        ("发布matebook16", {6}),
        ("支持 wi fi", {6}),
        ("岛", {4}),
    ],
)
def test_exact_phrase(find, service, query, expected):
    assert find(exact_phrase(service.analyze(query))).keys() == expected
    assert find(exact_phrase(service.analyze(query), service.expand(query))).keys() == expected


@pytest.mark.parametrize("query", ["", " ", "？！"])
def test_an_empty_query_finds_nothing(find, service, query):
    expansion = service.expand(query)
    for search in all_words(expansion), any_word(expansion), exact_phrase(service.analyze(query)):
        assert find(search) == {}


@pytest.mark.parametrize("options", [{"granularity": "words"}, {"method": "bigram"}])
def test_other_kinds_of_index(build, service, options):
    find = build(service.analyze(texts=DOCUMENTS, **options))
    assert find(all_words(service.expand("椰子", **options))).keys() == {5}
    assert find(exact_phrase(service.analyze("已经登录", **options))).keys() == {2}


def test_scores_are_weighted_sums_and_phrases_only_filter(build):
    find = build([one_per_position(*text) for text in ["abc", "ax", "bx", "y", "y", "y", "y"]])
    a, b = (find(all_words({"clauses": [clause((term, 1.0))]})) for term in "ab")
    phrase = clause(phrases=[["b", "c"]])
    expansion = {
        "clauses": [clause(("a", 0.25)), clause(("a", 0.5), ("b", 3.0), required=False), phrase]
    }
    expected = {0: 0.75 * a[0] + 3 * b[0], 2: 3 * b[2], 1: 0.75 * a[1]}
    assert min(expected.values()) > 0.1
    assert find(any_word(expansion)) == pytest.approx(expected, rel=1e-5)
    assert find(all_words(expansion)) == pytest.approx({0: expected[0]}, rel=1e-5)
    assert find(all_words({"clauses": [phrase]})) == {0: 0.0}


def test_pairs_score_and_decide_no_match(build):
    find = build([one_per_position(*text) for text in ["bac", "abc", "abx", *"yyyy"]])
    expansion = {"clauses": [clause(("c", 1.0))]}
    without = find(any_word(expansion))
    paired = find(any_word(expansion | {"pairs": [["a", "b", 0.5]]}))
    assert list(paired) == [1, 0]
    assert paired[0] == without[0] == without[1] < paired[1]


def test_a_prefix_stands_for_any_number_of_terms_and_is_no_pattern(build):
    texts = [("7", f"g{n}") for n in range(80)] + [("g", "7"), ("7", "g.x"), ("7", "g*")]
    find = build([one_per_position(*text) for text in texts])

    def found(*phrase):
        return find(all_words({"clauses": [clause() | {"prefixes": [phrase]}]})).keys()

    assert found("g*") == set(range(83))
    assert found("7", "g*") == set(range(83)) - {80}
    assert found("g*", "7*") == {80}
    assert found("7", "g.*") == {81}
    assert found("7", "h*") == found("h*") == set()
    assert find(all_words({"clauses": [clause(phrases=[["7", "g*"]])]})).keys() == {82}


def test_one_letter_may_start_very_many_terms(build):
    many = ["g" + "".join(letters) for letters in itertools.product("abcdefghijkl", repeat=4)]
    find = build([one_per_position(*many, "7"), one_per_position("7", many[-1])])
    assert find(all_words({"clauses": [clause() | {"prefixes": [["7", "g*"]]}]})).keys() == {1}


@pytest.mark.parametrize("size", [*range(1, 8), fts5.MAX_COUNTED_CONDITIONS])
def test_half_of_any_number_of_conditions_may_be_missed(build_all, size):
    terms, chance = [f"t{n}" for n in range(size)], random.Random(size)
    documents = [chance.sample(terms, n % (size + 1)) for n in range(60)]
    find = build_all([one_per_position(*each) for each in documents])
    expected = {n for n, each in enumerate(documents) if len(each) >= size - size // 2}
    assert find(most_words({"clauses": [clause((term, 1.0)) for term in terms]})) == expected


def test_match_refuses_to_count_too_many_conditions():
    with pytest.raises(ValueError, match="select"):
        fts5.match(most_words({"clauses": [clause(("a", 1))] * (fts5.MAX_COUNTED_CONDITIONS + 1)}))


def test_a_phrase_of_sounds_may_take_any_reading(build_all):
    sounds = [["♪a"], ["♪ba", "♪ca"], ["♪da", "♪de"], ["♪fa"], [], ["♪ga"]]
    terms = [(term, at) for at, each in enumerate(sounds) for term in [*each, "字"]]
    find = build_all([dict(zip(["terms", "positions"], zip(*terms, strict=True), strict=True))])
    for phrase in itertools.product([term for each in sounds for term in each], repeat=2):
        expected = any(phrase[0] in a and phrase[1] in b for a, b in itertools.pairwise(sounds))
        assert bool(find(all_words({"clauses": [clause(phrases=[phrase])]}))) == expected, phrase
    assert find(all_words({"clauses": [clause() | {"prefixes": [["♪a*", "♪c*", "♪d*", "♪f*"]]}]}))


def test_every_term_stays_itself(build):
    terms = ["c", "C", "c++", "c#", "c_2b__2b_", "a b", "a", 'a"b', "a\0b", "é", "e", "OR", "*"]
    terms += ["x" * 2048, "x" * 2047, "+" * 2048]
    find = build([one_per_position(term) for term in terms])
    for number, term in enumerate(terms):
        found = find(all_words({"clauses": [clause((term, 1.0))]}))
        assert found.keys() == {number}
        assert found[number] > 0


def holders(analyses, search):
    """Evaluate a search with no engine."""

    def holds(analysis, lookup):
        phrase = list(map(term_of, split(lookup)[1]))
        held = set(zip(analysis["terms"], analysis["positions"], strict=True))
        positions = set(analysis["positions"])
        held |= {(GAP, n) for n in range(max(positions, default=0)) if n not in positions}
        return any(
            all((term, start + n) in held for n, term in enumerate(phrase)) for _, start in held
        )

    conditions = search.plan(longest=None)["conditions"]
    return {
        number
        for number, analysis in enumerate(analyses)
        if conditions and all(any(map(partial(holds, analysis), each)) for each in conditions)
    }


def test_hostile_text_is_only_text(build, service):
    analyses = service.analyze(texts=DOCUMENTS + HOSTILE)
    find = build(analyses)
    for number, query in enumerate(HOSTILE, len(DOCUMENTS)):
        for search in all_words(service.expand(query)), any_word(service.expand(query)):
            assert find(search).keys() == holders(analyses, search), query
        phrase = exact_phrase(analyses[number])
        assert find(phrase).keys() == holders(analyses, phrase), query
        assert (number in find(phrase)) == bool(analyses[number]["terms"]), query


@seeded
@given(st.text(st.characters() | st.sampled_from("\"'*:^(){}+-_ 海南a1\ud800"), max_size=20))
def test_any_text_finds_itself_as_a_phrase(build, service, text):
    analysis = service.analyze(text)
    found = build([analysis])(exact_phrase(analysis, service.expand(text)))
    assert len(found) == bool(analysis["terms"])


words = st.sampled_from(
    ["研究", "生命", "研究生", "起源", "的", "乾隆", "头发", "發展", "一", "十", "𠮷"]
)
chinese = st.lists(words | st.characters(min_codepoint=0x4E00, max_codepoint=0x9FA5), min_size=1)
context = st.text("，。 \nab1-大学", max_size=4)


@seeded
@given(context, chinese.map("".join), context, st.data())
def test_a_run_of_chinese_characters_finds_its_document(build, service, before, run, after, data):
    start = data.draw(st.integers(0, len(run) - 1))
    query = run[start : data.draw(st.integers(start + 1, len(run)))]
    find = build([service.analyze(before + run + after), service.analyze("nothing")])
    assert find(all_words(service.expand(query))).keys() == {0}
    assert find(exact_phrase(service.analyze(query))).keys() == {0}


def test_a_packed_analysis_is_refused(build, service):
    with pytest.raises(TypeError, match="packed"):
        build([service.analyze("大海", packed=True)])
