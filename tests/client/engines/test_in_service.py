"""`Index` on every engine inside a running application: forks, threads, reloads and rebuilds."""

import multiprocessing
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import irseg
from irseg_client import Client
from irseg_client.engines import StaleIndexError
from irseg_protocol.plans import MAX_WORK
from tests.client.engines.shop import FIELDS, SHOP, ids, in_child

COATS = ["coat", "kids", "quilt"]


def test_forked_children_get_their_own_results(opened):
    index = opened()
    index.add({"id": n, "body": "红茶", "user": n % 2} for n in range(6))

    def searches(user):
        return {frozenset(ids(index, "红茶", filter={"user": user})) for _ in range(100)}

    even, odd = in_child(lambda: searches(0)), in_child(lambda: searches(1))
    assert (even(), odd()) == ({frozenset([0, 2, 4])}, {frozenset([1, 3, 5])})
    in_child(index.close)()
    assert index.count() == 6


@pytest.mark.parametrize("is_inherited", [True, False])
def test_a_child_writes_after_its_parent_has_closed(shop, opened, is_inherited):
    has_opened, is_closed = multiprocessing.Event(), multiprocessing.Event()

    def add():
        index = shop if is_inherited else opened()
        index.count()
        has_opened.set()
        is_closed.wait()
        index.add({"id": f"new{n}", "body": "雨伞"} for n in range(100))

    added = in_child(add)
    assert has_opened.wait(60)
    shop.close()
    is_closed.set()
    added()
    assert opened().count() == len(SHOP) + 100


def test_a_fork_in_the_middle_of_an_add(shop):
    is_added, children = multiprocessing.Event(), []

    def later():
        found = ids(shop, "羽绒服")
        is_added.wait()
        shop.add([{"id": "child", "body": "雨伞"}])
        return found

    def documents():
        yield from ({"id": f"new{n}", "body": "新茶"} for n in range(1500))
        children.append(in_child(later))
        yield {"id": "last", "body": "新茶"}

    shop.add(documents())
    shop.add([{"id": "parent", "body": "雨伞"}])
    is_added.set()
    assert children[0]() == COATS
    assert (set(ids(shop, "雨伞")), shop.count()) == ({"parent", "child"}, len(SHOP) + 1503)


def test_a_thread_that_outlives_the_main_one_can_add(url, name, opened):
    code = f"""if True:
        import threading, irseg
        from irseg_client.engines import Index
        def late():
            threading.main_thread().join()
            with Index({url!r}, irseg.Engine(), {name!r}, fields={FIELDS}) as index:
                index.add([{{"id": 1, "body": "红茶"}}])
                index.rebuild()
        threading.Thread(target=late).start()"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.stderr, ids(opened(), "红茶")) == ("", [1])


def test_a_generator_may_reuse_its_lists_and_read_the_index(shop):
    def documents():
        document = {"body": "雨伞", "groups": []}
        for group in "hr", "sales":
            document["id"], document["groups"][:] = group, [group]
            assert shop.count() == len(SHOP)
            yield document

    shop.add(documents())
    for group in "hr", "sales":
        assert ids(shop, "雨伞", filter={"groups": group}) == [group]


def test_a_new_dictionary_is_reported_once_and_stops_nothing(shop, opened, caplog):
    changed = opened(irseg.Engine(words=["长款外套"]))
    assert (shop.stale, changed.stale) == (False, True)
    changed.add([{"id": "late", "body": "一件长款外套"}])
    for index in changed, shop:
        assert set(ids(index, "长款外套", loosest="all")) == {"coat", "late"}
    (warning,) = [each.getMessage() for each in caplog.records if each.name == "irseg"]
    assert "dictionary" in warning
    changed.rebuild()
    assert (shop.stale, changed.stale) == (True, False)
    for index in changed, shop:
        assert ids(index, "长款外套", loosest="all", filter={"shelf": "成人"}) == ["coat"]


def test_any_text_is_found_whatever_the_dictionary(opened):
    pick = random.Random(0)
    text = "".join(each["title"] + each["body"] for each in SHOP[:5])
    runs = [text[at : at + pick.randint(2, 7)] for at in pick.choices(range(len(text) - 7), k=150)]
    runs = [run for run in runs if all("一" <= char <= "龥" for char in run)]
    one, other = (irseg.Engine(words=[(x, 1, "@force") for x in runs[n::4]]) for n in range(2))
    opened(one).add([{"id": 1, "body": text}])
    index = opened(other)
    assert all(ids(index, run, loosest="all") == [1] for run in runs)


def test_only_what_would_miss_documents_is_refused(opened, engine):
    class Newer:
        fingerprints = engine.fingerprints | {"model": f"99-{engine.fingerprint[-16:]}"}

    whole = opened(phonetic=True)
    whole.add(SHOP)
    titles = opened(fields={"title": 1})
    titles.add([{"id": "late", "title": "雨伞", "body": "乌龙茶"}])
    assert (ids(titles, "羽绒服", loosest="all"), ids(titles, "yusan")) == (COATS[:2], [])
    assert set(ids(whole, "wulongcha", loosest="all")) == {7, "late"}
    for options in (
        {"fields": FIELDS | {"notes": 1}},
        {"html": ["body"]},
        {"reflow": True},
        {"analyzer": Newer()},
    ):
        index = opened(**options)
        with pytest.raises(StaleIndexError, match=r"would miss.*rebuild"):
            index.search("外套")
        with pytest.raises(StaleIndexError):
            index.add(SHOP)
        assert (index.stale, index.count()) == (True, len(SHOP) + 1)


def test_reloads_and_rebuilds_under_load_fail_no_call(opened, start_daemon, socket_dir):
    words = socket_dir / "words.txt"
    words.write_text("云朵枕\n")
    daemon = start_daemon("--bind", f"ipc://{socket_dir}/irseg.sock", "--user-dict", words)
    is_over = threading.Event()

    def search(index):
        while not is_over.is_set():
            hits = index.search("羽绒服", snippets=1, loosest="all")["hits"]
            assert {hit["id"] for hit in hits} == set(COATS)

    def add(index, added=0):
        while not is_over.is_set():
            index.add(iter([{"id": f"new{(added := added + 1)}", "body": "雨伞"}]))
            is_over.wait(0.05)
        return added

    with Client(daemon.endpoint) as client, ThreadPoolExecutor(4) as pool:
        shared, old_worker = opened(client), opened()
        shared.add(SHOP)
        searches = [pool.submit(search, index) for index in (shared, shared, old_worker)]
        adds = pool.submit(add, old_worker)
        try:
            for word in "长款外套", "儿童羽绒", "绒服":
                words.write_text(f"{word}\n")
                client.reload()
                assert shared.stale
                shared.rebuild()
                assert not shared.stale
        finally:
            is_over.set()
        for each in searches:
            each.result()
        assert len(SHOP) + adds.result() == shared.count()


def test_searches_do_not_wait_for_a_rebuild_of_the_same_object(shop, opened, engine):
    class Searching:
        fingerprints, plan, rank = engine.fingerprints, engine.plan, engine.rank

        def tokens(self, **options):
            found.append(pool.submit(ids, index, "羽绒服").result(30))
            return engine.tokens(**options)

    found = []
    with ThreadPoolExecutor(1) as pool:
        index = opened(Searching())
        index.rebuild()
    assert found[0] == COATS


def test_a_prefix_of_very_many_terms(opened):
    index = opened()
    numbers = " ".join(str(13_800_000_000 + 7 * n) for n in range(40_000))
    index.add([{"id": "many", "body": numbers}, {"id": "one", "body": "b13900000000"}])
    assert ids(index, "b1", prefix=True, loosest="all") == ["one"]


DEAR = [f'"{"的" * 998}"', "的" * 1000, "a" * 1000, "zhsxjlyd " * 111, "shi de " * 142]


@pytest.mark.parametrize("query", DEAR, ids=range(len(DEAR)))
def test_a_search_is_bounded(engine, query):
    for match in "all", "most", "any":
        plan = engine.plan(query, match=match, phonetic=True, prefix=True, syntax=True)
        lookups = [*plan["quoted"], *(lookup for each in plan["conditions"] for lookup in each)]
        assert 0 < len(" ".join(lookups).split()) < 4 * MAX_WORK


def test_a_bounded_search_still_finds_its_own_text(opened):
    index = opened(phonetic=True)
    index.add({"id": n, "body": query} for n, query in enumerate(DEAR))
    for number, query in enumerate(DEAR):
        assert number in ids(index, query, prefix=True, loosest="all")
