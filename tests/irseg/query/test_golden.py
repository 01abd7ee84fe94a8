"""Results that must not change by accident. Run this module with `python -m` to renew them."""

import json
from pathlib import Path

import pytest

import irseg

FILE = Path(__file__).with_name("golden.jsonl")
SYNONYMS = [["番茄", "西红柿"], ["纽约", "New York"]]
SOUNDS, TYPING = {"phonetic": True}, {"prefix": True, "syntax": True}
QUERIES = [
    *(
        (query, {})
        for query in ("羽绒服", "怎么修理我的水龙头", "大海，南方", "红茶红茶", "的", "？")
    ),
    *((query, {}) for query in ("Wi-Fi 6", "C++", "pixel8pro", "running shoes", "getName", "8%")),
    *((query, {}) for query in ("三室一厅", "2男4女", "300毫升", "第七课", "2019-04-11")),
    *((query, {}) for query in ("2019年4月11日", "番茄酱", "纽约", "鼠标")),
    *((query, SOUNDS) for query in ("普陶酒", "putao", "ptj", "葡萄jiu", "zenme xiu", "jonsen")),
    *((query, TYPING) for query in ('"下雨，带伞" -折叠', "512g", "-咖啡", "电池 thinkp")),
    ("putaoj", SOUNDS | TYPING),
    ("科学院的研究", {"granularity": "words"}),
    ("南京大桥", {"method": "bigram"}),
]


def results(engine, query, options):
    return {"query": query, "expand": engine.expand(query, **options)} | {
        match: engine.plan(query, match=match, **options) for match in ("all", "any")
    }


@pytest.fixture(scope="module")
def engine():
    return irseg.Engine(synonym_groups=SYNONYMS)


@pytest.mark.parametrize("number", range(len(QUERIES)), ids=[query for query, _ in QUERIES])
def test_a_plan_is_as_it_was_every_time(engine, number):
    stored = json.loads(FILE.read_text("utf-8").splitlines()[number])
    assert [results(engine, *QUERIES[number]) for _ in range(2)] == [stored, stored]


def test_a_query_takes_so_many_synonyms_and_no_more():
    thesaurus = irseg.Engine(synonym_groups=[["茶", *(f"w{n}" for n in range(200))]])
    clauses = thesaurus.expand("茶，茶")["clauses"]
    assert [len(each["phrases"]) for each in clauses if each["required"]] == [200, 56]


if __name__ == "__main__":
    made = (results(irseg.Engine(synonym_groups=SYNONYMS), *each) for each in QUERIES)
    FILE.write_text("".join(json.dumps(each, ensure_ascii=False) + "\n" for each in made), "utf-8")
