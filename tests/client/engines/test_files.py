"""What is particular to the engines that keep an index in files: SQLite and Tantivy."""

import os
import resource
import shutil
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from irseg_client.engines import Index, SearchEngineError
from tests.client.engines.shop import SHOP, ids, in_child

TEA = [{"id": 1, "body": "红茶"}]
NOBODY = 65534


@pytest.mark.parametrize(
    "url",
    ["data/shop.db", "./data/shop.db", Path("data/shop.db"), "{}", "sqlite://{}", "sqlite:///{}"],
)
def test_ways_to_name_a_file(engine, tmp_path, monkeypatch, url):
    monkeypatch.chdir(tmp_path)
    file = tmp_path / "data" / "shop.db"
    with Index(url.format(file) if isinstance(url, str) else url, engine) as index:
        monkeypatch.chdir("/")
        index.add(TEA)
    with Index(file, engine) as index:
        assert ids(index, "红茶") == [1]


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("sqlite:///shop.db", "two ways"),
        ("sqlite:///./data/shop.db", "two ways"),
        ("sqlite:///../shop.db", "two ways"),
        ("sqlite:///tmp/shop.db", "two ways"),
        ("sqlite://shop.db", "two ways"),
        ("tantivy:///irseg-folder", "two ways"),
        ("sqlite:////tmp/shop.db?mode=ro", "no options"),
        ("localhost:9200", "must start with"),
        ("host=db password=s3cret", "must start with"),
    ],
)
def test_what_can_be_read_in_two_ways_is_refused(engine, tmp_path, monkeypatch, url, message):
    monkeypatch.chdir(tmp_path)
    Path("tmp").mkdir()
    with pytest.raises(ValueError, match=message):
        Index(url, engine)


@pytest.mark.parametrize("removed", ["shop.db", "shop.db*"])
def test_writes_follow_a_file_that_was_made_again(engine, tmp_path, removed):
    with Index(tmp_path / "shop.db", engine) as old:
        old.add(SHOP)
        for file in tmp_path.glob(removed):
            file.unlink()
        with Index(tmp_path / "shop.db", engine) as new:
            old.add(TEA)
            assert (ids(new, "红茶"), old.count()) == ([1], 1)
        (tmp_path / "shop.db").unlink()
        with pytest.raises(SearchEngineError, match="has been removed"):
            old.add(TEA)


def test_a_first_open_waits_for_another(engine, tmp_path):
    other = sqlite3.connect(tmp_path / "shop.db", check_same_thread=False)
    other.execute("BEGIN IMMEDIATE")
    threading.Timer(0.2, other.close).start()
    with ThreadPoolExecutor(8) as pool:
        for index in list(pool.map(lambda _: Index(tmp_path / "shop.db", engine), range(8))):
            assert index.count() == 0
            index.close()


def test_an_index_in_memory_is_shared_by_threads_and_copied_by_a_fork(engine):
    with Index(":memory:", engine) as index, ThreadPoolExecutor(4) as pool:
        index.add(TEA)
        assert list(pool.map(ids, [index] * 40, ["红茶"] * 40)) == [[1]] * 40
        assert in_child(lambda: ids(index, "红茶"))() == [1]


@pytest.mark.parametrize("scheme", ["sqlite", "tantivy"])
def test_a_user_without_write_access_can_search(engine, scheme):
    def allow(mode):
        for path in Path(folder), *Path(folder).rglob("*"):
            path.chmod(mode | 0o111 * path.is_dir())

    def search():
        if os.geteuid() == 0:
            os.setuid(NOBODY)
        with Index(url, engine) as index:
            with pytest.raises(SearchEngineError, match=r"readonly|Permission denied"):
                index.add(TEA)
            before = ids(index, "红茶")
            os.write(searched, b".")
            os.read(is_added, 1)
            return before, ids(index, "红茶")

    (has_searched, searched), (is_added, added) = os.pipe(), os.pipe()
    with TemporaryDirectory() as folder:
        with Index(url := f"{scheme}://{folder}/index", engine) as index:
            index.add(TEA)
            assert ids(index, "红茶") == [1]  # The child may not be able to load what this has.
        allow(0o444)
        found = in_child(search)
        os.close(searched)
        os.read(has_searched, 1)
        allow(0o644)
        with Index(url, engine) as index:
            index.add([{"id": 2, "body": "红茶很好喝"}])
            allow(0o644)
            os.write(added, b".")
            assert found() == ([1], [1, 2])


def test_tantivy_deletes_only_what_irseg_made(engine, tmp_path):
    names = "generation-2024/a.txt", f"generation-{'0' * 16}/a.txt", "next.json", "lock"
    theirs = [tmp_path / "reports" / name for name in names]
    for file in theirs:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("kept")
    with Index(f"tantivy://{tmp_path}", engine, "reports") as index:
        index.add(TEA)
        index.rebuild()
        assert ids(index, "红茶") == [1]
    assert {file.read_text() for file in theirs} == {"kept"}


@contextmanager
def files_limited_to(size):
    """As on a full disk, a write fails in the middle of a file."""
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def test_tantivy_gives_back_the_room_of_a_write_that_did_not_fit(engine, tmp_path):
    def files():
        return {file for file in tmp_path.rglob("*") if not file.name.endswith(".lock")}

    many = [{"id": n, "body": f"红茶 {n * 7919}"} for n in range(5000)]
    with Index(f"tantivy://{tmp_path}", engine) as index:
        index.add(many)
        before = files()
        for write in index.rebuild, lambda: index.add(many):
            with pytest.raises(SearchEngineError), files_limited_to(5000):
                write()
            assert files() == before
        index.add(many)
        assert index.count() == len(many)


def test_tantivy_writes_over_what_a_killed_writer_left(engine, tmp_path):
    with Index(f"tantivy://{tmp_path}/a", engine) as index:
        index.add(SHOP)
    shutil.copytree(tmp_path / "a", tmp_path / "b")
    with Index(f"tantivy://{tmp_path}/b", engine) as index:
        index.delete([7])
    (left,) = tmp_path.glob("b/*/*/*.del")
    shutil.copy(left, tmp_path / "a" / left.relative_to(tmp_path / "b"))
    with Index(f"tantivy://{tmp_path}/a", engine) as index:
        index.delete([7])
        assert index.count() == len(SHOP) - 1


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_text("")])
def test_tantivy_keeps_its_documents_if_its_pointer_is_lost(engine, tmp_path, spoil):
    with Index(f"tantivy://{tmp_path}", engine) as index:
        index.add([{"id": 1, "body": "红茶"}])
    pointer = tmp_path / "irseg" / "live.json"
    saved = pointer.read_bytes()
    spoil(pointer)
    with pytest.raises(SearchEngineError, match=r"live\.json"):
        Index(f"tantivy://{tmp_path}", engine)
    pointer.write_bytes(saved)
    with Index(f"tantivy://{tmp_path}", engine) as index:
        assert ids(index, "红茶") == [1]
