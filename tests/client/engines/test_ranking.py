"""The two stages of `Index.search`, on every engine."""

import random
import re
from itertools import product

import pytest

from irseg_client.engines import Index
from irseg_protocol.limits import RANKED_CHARACTERS
from irseg_protocol.stages import RANKED, RANKED_FOR_PREFIXES
from tests.client.engines.shop import FIELDS, ids

WORDS = [
    "红色",
    "蓝色",
    "折叠",
    "儿童",
    "自动",
    "雨伞",
    "雨衣",
    "雨鞋",
    "书包",
    "加厚",
    "户外",
    "学生",
]


def goods(count):
    chance = random.Random(0)
    return [
        {
            "id": n,
            "title": "".join(chance.sample(WORDS, 3)),
            "body": "，".join(chance.sample(WORDS, 2)),
        }
        for n in range(count)
    ]


def titled(opened, titles, **options):
    index = opened(**options)
    index.add({"id": title, "title": title} for title in titles)
    return index


@pytest.mark.parametrize("loosest", ["all", "close", "most", "any"])
@pytest.mark.parametrize("query", ["雨伞", "红色折叠雨伞"])
def test_pages_add_up_across_the_edge_of_what_is_ranked(opened, query, loosest):
    index = opened()
    index.add(goods(150))
    whole = index.search(query, 200, loosest=loosest)["hits"]
    assert len(whole) > RANKED or (query != "雨伞" and loosest in ("all", "close"))
    pages = [index.search(query, 13, offset=at, loosest=loosest) for at in range(0, 156, 13)]
    assert [hit for page in pages for hit in page["hits"]] == whole
    assert [x["score"] for x in whole] == sorted((x["score"] for x in whole), reverse=True)
    full = {hit["id"] for hit in whole if hit["matched"] == "all"}
    assert full == set(ids(index, query, limit=200, loosest="all"))
    assert {hit["matched"] for hit in whole} <= {"all", loosest}


def test_every_engine_gives_the_same_scores(opened, engine):
    index = opened()
    with Index(":memory:", engine, fields=FIELDS) as other:
        for each in index, other:
            each.add(goods(RANKED))
        for query in "雨伞", "儿童雨衣", "加厚的学生书包":
            one, two = (each.search(query, RANKED)["hits"] for each in (index, other))
            assert {x["id"]: x["score"] for x in one} == {x["id"]: x["score"] for x in two} != {}


def test_by_default_there_is_no_junk(opened):
    index = titled(opened, ["进口猕猴桃", "红烧牛肉面", "李娜", "李强"])
    assert index.search("口红") == {"hits": [], "matched": "close"}
    assert len(ids(index, "口红", loosest="any")) == 2
    assert ids(index, "李娜") == ["李娜"]


def test_a_homophone_is_a_full_match_only_without_real_hits(opened):
    index = titled(opened, ["其中之一"], phonetic=True)
    assert ids(index, "期中", loosest="all") == ["其中之一"]
    index.add([{"id": "real", "title": "期中考试"}])
    assert ids(index, "期中") == ids(index, "期中", loosest="all") == ["real"]


def test_an_english_word_with_real_hits_is_not_met_by_its_sound(opened):
    index = titled(opened, ["Jonsen 的书"], phonetic=True)
    assert ids(index, "johnson") == ["Jonsen 的书"]
    index.add([{"id": "real", "title": "Johnson 的书"}])
    assert ids(index, "johnson") == ["real"]


@pytest.mark.parametrize(
    ("query", "meant", "other"), [("ldh", "刘德华", "美丽的花"), ("macb", "MacBook", "MacBook")]
)
def test_initials_and_prefixes_bring_the_right_candidates(opened, query, meant, other):
    crowd = [f"{other} 第{n}号说明书和保修卡" for n in range(2 * RANKED_FOR_PREFIXES)]
    index = titled(opened, [*crowd[::2], meant, *crowd[1::2], "历史"], phonetic=True)
    assert ids(index, query, prefix=True)[0] == meant


def test_words_beyond_what_is_ranked_are_found(opened):
    index, filler = opened(), "这本书讲唐朝诗人的故事。" * (RANKED_CHARACTERS // 10)
    index.add([{"id": "long", "body": f"{filler}折叠雨伞"}, {"id": "other", "body": f"{filler}雨"}])
    assert ids(index, "折叠雨伞")[0] == "long"


def test_a_plain_title_stays_text_beside_a_page(opened):
    index = opened(html=["body"])
    index.add(
        [{"id": 1, "title": "<script>雨伞", "body": "<p>结实"}, {"id": 2, "body": "<p>送雨伞套"}]
    )
    index.add([{"id": 3, "title": "雨伞", "body": "<html><body><p>很大的一把" * 50}])
    assert ids(index, "雨伞") == [3, 1, 2]


def test_mixed_pinyin_finds_what_has_those_sounds_in_that_order(opened):
    """With few syllables, initials repeat and come round, which engines find hardest."""
    sounds = {"白": "bai", "本": "ben", "贷": "dai", "东": "dong", "飞": "fei", "酷": "ku"}
    chance, index = random.Random(0), opened(fields={"body": 1}, phonetic=True)
    texts = ["".join(chance.choices([*sounds, "，"], k=8)) for _ in range(150)]
    index.add({"id": text, "body": text} for text in texts)
    for _ in range(120):
        meant = chance.choices([*sounds.values()], k=chance.randint(2, 5))
        typed = [each if chance.random() < 0.3 else each[0] for each in meant]
        if sum(len(each) == 1 for each in typed[:-1]) == 0:
            continue  # Whole syllables need only stand in pairs.
        pattern = "".join(
            f"[{''.join(x for x in sounds if sounds[x].startswith(each))}]" for each in typed
        )
        hits = index.search("".join(typed), 200, loosest="all")["hits"]
        assert {hit["id"] for hit in hits} == {x for x in texts if re.search(pattern, x)}, typed


def test_a_confused_sound_does_not_match_across_words(opened):
    index = opened(fields={"body": 1}, phonetic=True)
    index.add([{"id": 1, "body": "完成熟悉的工作"}, {"id": 2, "body": "成熟的水果"}])
    for query, loosest in product(["陈述", "chenshu"], ["all", "close"]):
        assert [hit["id"] for hit in index.search(query, loosest=loosest)["hits"]] == [2]
