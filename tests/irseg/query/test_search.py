"""Index terms and query expansion, judged by a plain evaluator of clauses."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import irseg
from irseg.operations.expand import MAX_COVERING
from irseg.segment.sizes import WINDOW
from irseg.terms.normal import normalized
from irseg_protocol.limits import MAX_QUERY

PIECES = [
    "中国",
    "科学院",
    "研究生",
    "生命",
    "發展",
    "的",
    "和",
    "尚未",
    "𠮷",
    "哈哈哈",
    "波斯猫",
    "年",
]
OTHERS = ["，", "。", " ", "\n", "·", "Wi-Fi", "a", "C++", "3.5", "2027", "🎉", "\u0301", "かな"]
OTHERS += ["三百", "㎏", "\u200b", "1,000", "getName", "-\n"]
texts = st.lists(st.sampled_from(PIECES + OTHERS), max_size=25).map("".join)
seeded = settings(derandomize=True, deadline=None, max_examples=200)


def finds(engine, query, document, **options):
    found = engine.analyze(document, **options)
    placed = set(zip(found["terms"], found["positions"], strict=True))

    def holds(phrase):
        return any(
            all((term, start + step) in placed for step, term in enumerate(phrase))
            for start in found["positions"]
        )

    required = [each for each in engine.expand(query, **options)["clauses"] if each["required"]]
    return bool(required) and all(
        any(map(holds, [[term] for term, _ in clause["terms"]] + clause["phrases"]))
        for clause in required
    )


def parts(engine, text):
    found = engine.analyze(text)
    return [
        pair for pair in zip(found["terms"], found["positions"], strict=True) if len(pair[0]) == 1
    ]


@seeded
@given(
    before=texts,
    run=st.lists(st.sampled_from(PIECES), min_size=1).map("".join),
    after=texts,
    data=st.data(),
)
def test_a_run_of_characters_finds_its_document(engine, before, run, after, data):
    start = data.draw(st.integers(0, len(run) - 1))
    query, document = run[start : data.draw(st.integers(start + 1, len(run)))], before + run + after
    for method in engine.methods:
        assert finds(engine, query, document, method=method)
    phrase, placed = parts(engine, query), set(parts(engine, document))
    assert [position for _, position in phrase] == list(range(len(query)))
    assert any(all((term, at + step) in placed for term, step in phrase) for _, at in placed)


@seeded
@given(text=texts | st.text(), granularity=st.sampled_from(["full", "words"]))
def test_terms_are_ordered_and_spelt_from_their_slices(engine, text, granularity):
    for method in engine.methods:
        found = engine.analyze(text, granularity=granularity, method=method)
        assert found["starts"] == sorted(found["starts"])
        assert found["positions"] == sorted(found["positions"])
        rows = list(zip(*found.values(), strict=True))
        assert len(set(rows)) == len(rows) or "getNameget" in text  # Humps share their span.
        for term, start, end, _ in rows:
            source = iter(normalized(engine.model.language, text, start, end)[0].lower())
            is_respelt = term[1:] and (term[0] in "≈第" or term[0].isdecimal())
            assert term
            assert is_respelt or all(char in source for char in term.lower())
        packed = engine.analyze(text, granularity=granularity, method=method, packed=True)
        assert packed["terms"] == "\n".join(found["terms"]).encode()


@settings(seeded, max_examples=25)
@given(
    text=texts.filter(len),
    size=st.integers(500, 2 * WINDOW),
    granularity=st.sampled_from(["full", "words"]),
)
def test_a_stream_equals_one_call(engine, text, size, granularity):
    text *= 3 * WINDOW // len(text)
    for method in engine.methods:
        options = {"granularity": granularity, "method": method, "offset_unit": "utf16"}
        options |= {"reflow": size % 2 == 1, "phonetic": granularity == "full" and size % 3 == 0}
        stream = engine.analyze_stream(**options)
        results = [stream.write(text[at : at + size]) for at in range(0, len(text), size)]
        results.append(stream.close())
        for field, column in engine.analyze(text, **options).items():
            assert [value for result in results for value in result[field]] == column


def test_a_text_with_more_terms_than_usual(tmp_path):
    (tmp_path / "words.txt").write_text("哈" * 200)
    engine = irseg.Engine(user_dicts=[tmp_path / "words.txt"])
    terms = engine.analyze("哈" * 100_000)["terms"]
    assert terms.count("哈") == 100_000
    assert terms.count("哈哈") == 99_500


def test_full_has_words_subwords_characters_and_parts(engine):
    assert engine.analyze("圖書館的Wi-Fi")["terms"] == [
        *["图书馆", "图书", "图", "书馆", "书", "馆", "的", "wi-fi", "wifi", "≈wifi", "wi", "fi"]
    ]


@pytest.mark.parametrize(
    ("query", "document"),
    [
        ("狗", "一只哈巴狗"),
        ("华为", "華為發布新機"),
        ("看着", "他看著窗外"),
        ("galaxy 24", "新款Galaxy24Ultra"),
        ("wifi", "免费Wi-Fi"),
        ("Wi-Fi", "免费WIFI"),
        ("1000", "售价1,000元"),
        ("16核", "１６ 核处理器"),
        ("c++", "精通C++开发"),
        ("列侬", "约翰·列侬"),
        ("约翰·列侬", "约翰•列侬"),
        ("❤", "我❤️你"),
        ("서울", "서울에서"),
    ],
)
def test_found(engine, query, document):
    assert finds(engine, query, document)


@pytest.mark.parametrize(
    ("query", "document"),
    [
        ("账号", "账单号码"),
        ("海南", "大海。南方"),
        ("海南", "上海 南京"),
        ("c++", "精通C语言"),
        ("314", "约为3.14"),
        ("ai", "MAIL"),
    ],
)
def test_not_found(engine, query, document):
    assert not finds(engine, query, document)


def test_question_words_weigh_less_and_are_needed_only_alone(engine):
    panda, scoring = engine.expand("什么熊猫")["clauses"]
    assert (panda["required"], scoring["required"]) == (True, False)
    assert 0 < dict(scoring["terms"])["什么"] < panda["terms"][0][1]
    assert engine.expand("什么")["clauses"][0]["required"]


def test_limits_of_a_query(engine):
    assert engine.expand("") == engine.expand(" ？！") == {"clauses": []}
    with pytest.raises(irseg.InputError, match="limit of 1,000"):
        engine.expand("长" * (MAX_QUERY + 1))


def covering(engine, word, **options):
    (clause,) = engine.expand(word, granularity="words", **options)["clauses"]
    return dict(clause["terms"])


def test_covering_words_weigh_less_and_come_best_first(engine):
    weights = covering(engine, "科学院")
    assert 0 < weights["中国科学院"] < weights["科学院"] == 1
    weights = list(covering(engine, "车").values())
    assert len(weights) == 1 + MAX_COVERING
    assert weights == sorted(weights, reverse=True)
    assert covering(engine, "车", covering=False) == {"车": 1}


def test_covering_takes_user_words_but_no_wrong_reading(tmp_path):
    (tmp_path / "words.txt").write_text("海外华人商会\n中华人民共和国\nAI芯片\nMAIL服务")
    engine = irseg.Engine(user_dicts=[tmp_path / "words.txt"])
    assert "海外华人商会" in covering(engine, "华人")
    assert "中华人民共和国" not in covering(engine, "华人")
    assert covering(engine, "AI").keys() == {"ai", "ai芯片"}
    assert finds(engine, "华人", "加入海外华人商会", granularity="words")


@pytest.fixture(scope="module")
def with_synonyms(tmp_path_factory):
    path = tmp_path_factory.mktemp("synonyms") / "synonyms.txt"
    path.write_text("番茄, 西红柿\n北大, 北京大学\n紐約, New York\nAI => 人工智能\n")
    return irseg.Engine(synonyms=[path])


@pytest.mark.parametrize("granularity", ["full", "words"])
@pytest.mark.parametrize(
    ("query", "document", "expected"),
    [
        ("番茄", "买西红柿", True),
        ("番茄酱", "西红柿酱很甜", True),
        ("北京大学招生", "北大招生", True),
        ("北大招生", "北京大学的招生", True),
        ("北大招生", "北京的大学招生", False),
        ("new   york", "去纽约", True),
        ("纽约", "in New York", True),
        ("ai", "人工智能", True),
        ("ai", "AI", True),
        ("人工智能", "AI", False),
        ("mail", "m人工智能l", False),
    ],
)
def test_synonyms(with_synonyms, granularity, query, document, expected):
    assert finds(with_synonyms, query, document, granularity=granularity) == expected
