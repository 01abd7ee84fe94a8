"""One suite for `Index` on every engine. The servers take part when their URLs are set."""

import socket
import traceback
from functools import partial

import pytest

from irseg_client.engines import Index, SearchEngineError
from irseg_protocol.stages import RANKED
from tests.client.engines.shop import SHOP, ids

ODD = "a'\"\\ %_;--) OR * {x}:.\0\n\ud83d 𠮷 🙂"


def test_titles_outrank_bodies_and_hits_are_marked(shop):
    found = shop.search("羽绒服", snippets=1, documents=True)
    assert [hit["id"] for hit in found["hits"]] == ["coat", "kids", "quilt"]
    assert found["matched"] == "all"
    assert found["hits"][0]["snippets"] == ["<mark>羽绒服</mark>"]
    assert found["hits"][0]["document"] == SHOP[0]


def test_a_search_relaxes_with_the_closest_first(shop):
    assert shop.search("冬天 外套 保暖", 1)["matched"] == "all"
    found = shop.search("冬天 外套 轻便 被子")
    assert (found["hits"][0]["id"], found["matched"]) == ("coat", "close")
    scores = [hit["score"] for hit in found["hits"]]
    assert scores == sorted(scores, reverse=True)
    assert ids(shop, "冬天 外套 轻便 被子", loosest="most") == ["coat"]
    assert ids(shop, "冬天 外套 轻便 被子", loosest="all") == []
    assert ids(shop, "羽绒服 孩子", loosest="all") == ["kids"]  # one word in each field


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("羽绒服 -儿童", {"coat", "quilt"}),
        ('"短款外套"', {"kids"}),
        ('"外套，保暖"', {"coat"}),
        ('"外套保暖"', set()),
        ("烏龍茶", {7}),
        ("c++", {7}),
        ("wifi", {7}),
        ("", set()),
        ("-儿童", set()),
        ("？！", set()),
    ],
)
def test_what_people_type(shop, query, expected):
    assert set(ids(shop, query, loosest="all")) == expected


def test_sounds_and_prefixes(opened):
    index = opened(phonetic=True)
    index.add(SHOP)
    assert ids(index, "yurongfu -儿童", loosest="all") == ["coat", "quilt"]
    assert ids(index, "雨绒服")[0] == "coat"
    assert ids(index, "bwb", loosest="all") == [7]
    assert ids(index, "乌龙茶 wif", prefix=True, loosest="all") == [7]


def test_pages_follow_each_other_and_a_filter_comes_before_the_limit(opened):
    index = opened()
    bodies = ["红茶和绿茶", "红茶", "茶", "红茶红茶，还有绿茶"]
    index.add({"id": n, "body": bodies[n % 4], "tenant": n % 10, "n": n} for n in range(60))
    teas = partial(ids, index, "红茶 绿茶", loosest="any")
    assert len(whole := teas(limit=100)) == 60
    assert [x for at in range(0, 63, 7) for x in teas(limit=7, offset=at)] == whole
    assert teas(limit=4, filter={"tenant": 2}) == [n for n in whole if n % 10 == 2][:4]
    assert set(ids(index, "茶", filter={"tenant": [1, 2.0], "n": [1, 2, 3]})) == {1, 2}
    assert ids(index, "茶", filter={"tenant": []}) == ids(index, "茶", filter={"tenant": "2"}) == []


def test_replacing_and_deleting(shop, opened):
    other = opened()
    assert ids(other, "羽绒服", filter={"shelf": "成人"}) == ["coat", "quilt"]
    shop.add([{"id": "coat", "title": "棉袄"}, {"id": "coat", "title": "风衣"}])
    shop.delete(["quilt", "absent"])
    for index in shop, other:
        assert ids(index, "羽绒服") == ["kids"]
        assert (ids(index, "棉袄"), ids(index, "风衣"), index.count()) == ([], ["coat"], 19)


def test_html_is_searched_as_it_is_seen_and_snippets_stay_text(opened):
    index = opened(html=["body"])
    page = "<script>红茶</script><p>乌<b>龙</b>茶 &lt;img&gt;</p>"
    index.add([{"id": 1, "body": page}, {"id": 2, "title": "<i>铁观音"}])
    assert ids(index, "红茶", loosest="all") == []
    assert index.search("乌龙茶", snippets=1)["hits"][0]["snippets"] == [
        "<mark>乌龙茶</mark> &lt;img&gt;"
    ]
    assert index.search("铁观音", snippets=1)["hits"][0]["snippets"] == [
        "&lt;i&gt;<mark>铁观音</mark>"
    ]


def test_text_ids_and_names_stay_data(opened):
    index = opened(name=f"/../{ODD}", fields={ODD: 1})
    document = {"id": ODD * 9, ODD: f"{ODD} 红茶 {'x' * 3000}", f"_{ODD}": ODD}
    index.add([document])
    for query in ODD, "红茶", "x" * 900, "红茶 " + "".join(map(chr, range(0x5000, 0x5000 + 990))):
        found = index.search(query, filter={f"_{ODD}": ODD}, documents=True, loosest="any")
        assert [hit["document"] for hit in found["hits"]] == [document]
    index.delete([ODD * 9])
    assert index.count() == 0


def test_a_phrase_at_the_end_of_a_long_document(opened):
    index = opened()
    filler = "北方的大海很冷，南方的天气很好。" * 6300
    index.add([{"id": "with", "body": f"{filler}南方的大海"}, {"id": "without", "body": filler}])
    assert ids(index, '"南方的大海"') == ["with"]


def test_a_failed_add_loses_nothing(shop):
    def documents():
        yield from ({"id": f"new{n}", "body": "新茶"} for n in range(1500))
        raise OSError("the source broke")

    with pytest.raises(OSError, match="the source broke"):
        shop.add(documents())
    with pytest.raises(ValueError, match="id 'kids': its field 'body' must be a string"):
        shop.add([SHOP[0], {"id": "kids", "body": 5}])
    assert ids(shop, "羽绒服") == ["coat", "kids", "quilt"]
    shop.add([{"id": "late", "body": "雨伞"}])
    assert ids(shop, "雨伞") == ["late"]


def test_the_old_index_is_whole_during_a_rebuild_and_after_a_failed_one(shop, opened, engine):
    class Failing:
        fingerprints = engine.fingerprints

        def tokens(self, **_):
            assert ids(shop, "羽绒服") == ["coat", "kids", "quilt"]
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        opened(Failing(), phonetic=True).rebuild()
    shop.add([{"id": "late", "body": "雨伞"}])
    opened().rebuild()
    assert (ids(shop, "雨伞"), shop.count()) == (["late"], len(SHOP) + 1)


def test_a_client_serves_as_the_analyzer(shop, opened, client):
    remote = opened(client)
    remote.add([{"id": "tea", "body": "大红袍"}])
    assert remote.search("大红袍", snippets=1) == shop.search("大红袍", snippets=1)
    assert ids(remote, "大红袍") == ["tea"]


@pytest.mark.parametrize("scheme", ["postgresql", "http"])
@pytest.mark.parametrize("password", ["s3cret", "s3cret%40x"])
def test_a_server_that_is_down_shows_no_password(engine, scheme, password):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"{scheme}://me:{password}@127.0.0.1:{unused.getsockname()[1]}/db"
        with pytest.raises(SearchEngineError) as caught:
            Index(url, engine)
    assert "s3cret" not in "".join(traceback.format_exception(caught.value))


def test_mistakes_are_named_and_change_nothing(shop):
    mistakes = {
        "list of ids": lambda: shop.delete(b"\x07"),
        "plain strings": lambda: shop.search("茶", filter={"stock": [2, {}]}),
        "keys must be strings": lambda: shop.add([{"id": 7, "body": "", 5: "x"}]),
        "cannot write": lambda: shop.add(each for each in SHOP if shop.delete([7])),
        "must be ints": lambda: shop.search("茶", limit=None),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(ValueError, match=message):
            mistake()
    assert shop.get([7, "absent", "coat"]) == [SHOP[3], SHOP[0]]
    shop.close()
    with pytest.raises(ValueError, match="closed"):
        shop.add(SHOP)


def test_another_spelling_is_enough_among_many_plain_words(opened):
    index = opened()
    index.add([{"id": 1, "body": "北京朝阳三室住宅"}, {"id": 2, "body": "北京朝阳住宅"}])
    assert ids(index, "北京朝阳3室住宅", loosest="all") == [1]
    assert set(ids(index, "北京朝阳住宅 出租", loosest="most")) == {1, 2}


def test_reflow_joins_hard_wraps(opened):
    index = opened(reflow=True)
    index.add([{"id": 1, "body": "这扇窗户用的是钢化玻\n璃。"}])
    assert ids(index, "玻璃", loosest="all") == [1]


def test_a_hit_beyond_the_ranked_ones_never_outscores_them(shop):
    filler = "这本书讲唐朝诗人的故事。" * 40
    shop.add({"id": f"both{n}", "body": f"雨伞{filler}历史"} for n in range(RANKED))
    shop.add([{"id": "one", "title": "雨伞雨伞"}])
    *_, both, one = shop.search("雨伞 历史", RANKED + 1, loosest="any")["hits"]
    assert (both["matched"], one["matched"], one["id"]) == ("all", "any", "one")
    assert both["score"] == one["score"] > 0
