"""Ranges, sorting, counting, browsing, boosts and marks, beside plain Python."""

import operator
import random
from collections import Counter
from datetime import date

import pytest

from irseg_client.engines import SearchEngineError, StaleIndexError

FIELDS = {"title": 2, "tags": 1}
OPTIONS = {"fields": FIELDS, "sortable": ["price", "day"], "facets": ["brand", "tags"]}
WORDS = "雨伞", "手套", "围巾", "帽子", "红色", "儿童", "雨衣"
BRANDS = "甲牌", "A'\"; --", "a b\n%s", "\0", "", 7, 2.5, None
COMPARE = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}


def random_documents(chance, count):
    for number in range(count):
        document = {
            "title": " ".join(chance.sample(WORDS, chance.randint(1, 3))),
            "tags": chance.choices(["新品", "特价", "包邮"], k=chance.randint(0, 3)),
            "brand": chance.choice(BRANDS),
            "price": chance.choice([None, -3, 0, -0.0, 0.1, 2**53, chance.randint(1, 40)]),
            "day": f"2026-0{chance.randint(1, 3)}-1{chance.randint(0, 3)}",
        }
        yield {"id": number, "title": ""} | {
            k: v for k, v in document.items() if chance.random() < 0.9
        }


def random_filter(chance):
    choices = {
        "price": {
            kind: chance.choice([0, 0.1, 20])
            for kind in chance.sample([*COMPARE], chance.randint(1, 2))
        },
        "day": {chance.choice([*COMPARE]): "2026-02-11"},
        "brand": chance.sample(BRANDS[:-1], 4),
        "tags": "特价",
        "title": ["雨伞", "手套"],
    }
    return dict(chance.sample([*choices.items()], chance.randint(0, 2)))


def values(document, name):
    value = document.get(name)
    return set(value if isinstance(value, list) else [value]) - {None}


def passes(document, wanted):
    return all(
        any(
            all(COMPARE[kind](x, bound) for kind, bound in each.items())
            for x in values(document, name)
        )
        if isinstance(each, dict)
        else values(document, name) & values(wanted, name)
        for name, each in wanted.items()
    )


def ids(found):
    return [hit["id"] for hit in found["hits"]]


def test_every_option_agrees_with_plain_python(opened):
    chance, index = random.Random(0), opened(**OPTIONS)
    stored = {each["id"]: each for each in random_documents(chance, 150)}
    index.add(stored.values())
    stored |= {each["id"]: each for each in random_documents(chance, 30)}
    index.add(stored[number] for number in range(30))
    index.delete([stored.pop(number)["id"] for number in range(25, 40)])
    for _ in range(60):
        words, wanted = chance.sample(WORDS, chance.randint(0, 3)), random_filter(chance)
        sort = chance.choice(["price", "-price", "day", "-day", *[None] * bool(words or wanted)])
        loosest = chance.choice(["all", "close", "most", "any"])
        asked = {"query": " ".join(words), "filter": wanted, "loosest": loosest}
        found = index.search(**asked, limit=500, sort=sort, total=True, facets=["brand", "tags"])
        hits = [stored[each] for each in ids(found)]

        allowed = [each for each in stored.values() if passes(each, wanted)]
        full = {each["id"] for each in allowed if all(word in each["title"] for word in words)}
        assert {hit["id"] for hit in found["hits"] if hit["matched"] == "all"} == full
        assert all(each in allowed for each in hits)
        assert found["total"] == len(hits) == len({*ids(found)})
        if words:
            assert {*ids(index.search(**asked, limit=500))} == {*ids(found)}
        for name, counts in found["facets"].items():
            assert counts == Counter(x for each in hits for x in values(each, name))
            assert [*counts.values()] == sorted(counts.values(), reverse=True)
        if sort:
            keys = [each.get(sort.lstrip("-")) for each in hits]
            known = sorted((x for x in keys if x is not None), reverse=sort[0] == "-")
            assert keys == known + [None] * keys.count(None)
        offset = chance.randrange(60)
        page = index.search(**asked, limit=7, offset=offset, sort=sort, total=True)
        assert (page["hits"], page["total"]) == (found["hits"][offset:][:7], found["total"])


def test_homophones_that_are_left_out_are_not_counted(opened):
    index = opened(phonetic=True, **OPTIONS)
    titles = ["完成熟悉", "已经成熟"] * 25
    index.add({"id": n, "title": x, "price": n, "brand": x[0]} for n, x in enumerate(titles))
    hits = sorted(ids(index.search("陈述", 100)))
    found = index.search("陈述", 20, sort="price", total=True, facets=["brand"])
    assert (ids(found), found["total"]) == (hits[:20], len(hits))
    assert found["facets"] == {"brand": Counter(titles[n][0] for n in hits)}
    assert {*range(1, 50, 2)} <= {*hits} != {*range(50)}


def test_only_an_empty_query_browses_and_only_with_a_filter_or_an_order(opened):
    index = opened(**OPTIONS)
    index.add({"id": n, "title": "伞", "price": n, "brand": "甲"} for n in range(3))
    assert index.search(" ", total=True, facets="brand") == {
        "hits": [],
        "matched": "close",
        "total": 0,
        "facets": {"brand": {}},
    }
    assert ids(index.search("？", sort="price")) == []
    assert ids(index.search(" ", boost="price")) == [2, 1, 0]
    assert index.search("", 0, filter={"price": {"gt": 0, "lt": None}}, total=True)["total"] == 2
    assert index.search("", filter={"brand": []}, total=True)["total"] == 0


def test_dates_are_compared_as_moments(opened):
    index = opened(**OPTIONS)
    days = "1969-12-31", "2026-03-01T07:00:00+08:00", "2026-03-01", "2026-03-01 00:00:00.000001Z"
    index.add({"id": n, "title": "伞", "day": day} for n, day in enumerate(days))
    assert ids(index.search("伞", sort="-day")) == [3, 2, 1, 0]
    assert ids(index.search("伞", filter={"day": {"gt": date(2026, 3, 1)}})) == [3]


def test_a_boost_lifts_from_beyond_the_candidates_and_keeps_relevance(opened):
    index = opened(fields={"title": 1}, sortable="sales")
    index.add({"id": n, "title": f"P60手机壳{n}", "sales": n * 3} for n in range(80))
    index.add(
        [
            {"id": "phone", "title": "新款 P60 智能手机 256GB 曜石黑 全网通", "sales": 9000},
            {"id": "other", "title": "P50 手机", "sales": 10**7},
            {"id": "unsold", "title": "P60贴膜"},
        ]
    )
    assert "phone" not in ids(index.search("p60", 30))
    found = index.search("p60", 100, boost="sales", total=True)
    assert (ids(found)[0], len({*ids(found)}), found["total"]) == ("phone", 82, 82)
    pages = [index.search("p60", 9, offset=at, boost="sales")["hits"] for at in range(0, 90, 9)]
    assert [hit for page in pages for hit in page] == found["hits"]
    assert ids(index.search("P60贴膜", boost="sales"))[0] == "unsold"
    assert ids(index.search("p60 手机", 200, loosest="any", boost="sales")).index("other") > 80


def test_a_boost_orders_titles_that_are_the_query(opened):
    index = opened(fields={"title": 1}, sortable="sales")
    index.add({"id": n, "title": "雨伞", "sales": n} for n in range(50))
    assert ids(index.search("雨伞", 3, boost="sales")) == [49, 48, 47]


@pytest.mark.parametrize("loosest", ["close", "most", "any"])
def test_the_longest_page(opened, loosest):
    index = opened(phonetic=True)
    index.add([{"id": 1, "title": "雨伞"}])
    assert ids(index.search("红色雨伞", 10_000, loosest=loosest)) == [1]


def test_fields_come_marked_and_escaped(opened):
    index = opened(fields=FIELDS | {"page": 1}, html="page")
    page = "<p onclick=x>雨<b>伞</b> &lt;i&gt;<script>alert(1)</script></p>"
    index.add([{"id": 1, "title": "<雨伞>", "tags": ["雨", "伞", "&雨伞"], "page": page, "n": 5}])
    (hit,) = index.search("雨伞", highlight=["title", "tags", "page", "n", "absent"])["hits"]
    assert hit["highlights"] == {
        "title": "&lt;<mark>雨伞</mark>&gt;",
        "tags": ["雨", "伞", "&amp;<mark>雨伞</mark>"],
        "page": "<mark>雨</mark><mark>伞</mark> &lt;i&gt;",
        "n": "5",
        "absent": "",
    }
    assert index.search("", filter={"n": 5}, highlight="title")["hits"][0]["highlights"] == {
        "title": "&lt;雨伞&gt;"
    }


@pytest.mark.parametrize("reflow", [False, True])
def test_no_phrase_runs_from_one_string_of_a_list_into_the_next(opened, reflow):
    index = opened(fields=FIELDS, reflow=reflow)
    index.add([{"id": 1, "tags": ["大海", "南方"]}])
    assert [ids(index.search(x, loosest="all")) for x in ("海南", "南方 大海")] == [[], [1]]


@pytest.mark.parametrize(
    "wrong",
    [
        *({"price": each} for each in ("12", True, [1], float("nan"), float("inf"), 2**53 + 1)),
        *({"day": each} for each in ("2026-13-01", "20260101", "")),
        *({"brand": each} for each in ({"a": 1}, [["a"]], "a" * 3000)),
        {"tags": ["a", 1]},
    ],
)
def test_a_wrong_value_names_its_document(opened, wrong):
    index = opened(**OPTIONS)
    with pytest.raises(ValueError, match=f"the id 'bad'.*{next(iter(wrong))!r}"):
        index.add([{"id": "bad", "title": "伞"} | wrong])
    assert index.count() == 0


def test_a_wrong_option_names_its_cause(opened):
    index = opened(**OPTIONS)
    for options, cause in [
        ({"sort": "-brand"}, r"sortable=\['brand'\]"),
        ({"boost": "title"}, "sortable"),
        ({"sort": ["price"]}, "one key"),
        ({"sort": "price", "boost": "day"}, "sort or boost"),
        ({"facets": ["price"]}, r"facets=\['price'\]"),
        ({"highlight": [1]}, "highlight"),
        ({"filter": {"brand": {"gt": 1}}}, "sortable"),
        ({"filter": {"price": {"from": 1}}}, "gt, gte"),
        ({"filter": {"price": {"gt": "1"}}}, "a number or an ISO date"),
        ({"filter": {"title": "长" * 101}}, "over 100"),
    ]:
        with pytest.raises(ValueError, match=cause):
            index.search("伞", **options)


def test_a_new_key_needs_a_rebuild_and_nothing_else_does(opened):
    opened(fields=FIELDS).add([{"id": 1, "title": "伞", "price": 2}])
    index = opened(**OPTIONS)
    index.add([{"id": 2, "title": "伞", "price": 1}])
    assert (index.stale, len(ids(index.search("伞")))) == (True, 2)
    with pytest.raises(StaleIndexError, match="rebuild"):
        index.search("伞", sort="price")
    index.rebuild()
    assert ids(index.search("伞", sort="price")) == [2, 1]


def test_drop_removes_one_index(opened):
    index, elsewhere, other = opened(), opened(), opened(name="_other")
    for each in index, other:
        each.add([{"id": 1, "title": "伞"}])
    assert ids(elsewhere.search("伞")) == [1]
    index.drop()
    index.drop()
    for each in index, elsewhere:
        with pytest.raises(SearchEngineError, match="removed"):
            each.search("伞")
    assert (opened().count(), other.count()) == (0, 1)


def test_a_large_index_finds_by_rare_terms_and_loses_no_hit(opened):
    index = opened(fields={"title": 1})
    titles = ["红色的儿童雨伞", "儿童手套", "红色围巾"] * 4000 + ["鹦鹉", "红色鹦鹉图案"]
    index.add({"id": n, "title": title} for n, title in enumerate(titles))
    assert ids(index.search("红色鹦鹉", loosest="all")) == [12_001]
    assert ids(index.search("红色儿童鹦鹉"))[0] == 12_001
    assert index.search("红色雨伞", total=True)["total"] == 4000
    found = index.search("红色儿童鹦鹉", 90, loosest="any", total=True)
    assert (len({*ids(found)}), found["total"]) == (90, len(titles))
    pages = [index.search("红色儿童鹦鹉", 9, offset=at, loosest="any") for at in range(0, 90, 9)]
    assert [hit for page in pages for hit in page["hits"]] == found["hits"]
