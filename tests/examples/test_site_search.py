"""The site search, through a real daemon."""

import sqlite3
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from threading import Thread
from urllib.parse import quote

import pytest

from examples.site_search.index import SiteError, SiteIndex
from examples.site_search.server import SiteServer
from irseg_client import Client, ClientClosedError

PAGES = {
    "tea.md": "\ufeff\r\n# 烏龍茶的泡法\r\n先温杯，再用沸水冲泡。",
    "shop/pot.TXT": "紫砂壶\n泡茶之前，先用沸水温壶。",
    "shop/empty.txt": "",
    "logo.svg": "沸水",
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "site/shop").mkdir(parents=True)
    for name, text in PAGES.items():
        (tmp_path / "site" / name).write_bytes(text.encode())
    return tmp_path / "site"


@pytest.fixture
def site(folder, tmp_path, client):
    index = SiteIndex(tmp_path / "site.db", client)
    assert index.rebuild(folder) == (3, {})
    return index


def paths(found):
    return [hit["document"]["id"] for hit in found["hits"]]


def test_each_mode(site):
    assert [hit["document"]["title"] for hit in site.search("乌龙")["hits"]] == ["烏龍茶的泡法"]
    assert paths(site.search("紫砂 沸水")) == ["shop/pot.TXT"]
    assert paths(site.search("紫砂 沸水", "any")) == ["shop/pot.TXT", "tea.md"]
    assert paths(site.search("紫砂 沸水", "any", limit=1)) == ["shop/pot.TXT"]
    assert paths(site.search("沸水冲", "phrase")) == ["tea.md"]
    assert paths(site.search("冲泡沸水", "phrase")) == []
    for mark in '"“”＂「」『』':
        assert paths(site.search(f"温杯{mark}再用", "phrase")) == ["tea.md"]
        assert paths(site.search(f"再用{mark}温杯", "phrase")) == []
    assert paths(site.search("")) == paths(site.search("", "phrase")) == []


def test_a_title_outranks_navigation(site, folder):
    menu = "<nav><a>退货政策</a> <a>配送</a></nav><footer><a>退货政策</a></footer>"
    for name in "配送", "首页", "会员":
        (folder / f"{name}.html").write_text(f"<title>{name}</title>{menu}", "utf-8")
    terms = "<p>收到商品七天之内，包装完好的可以寄回。</p>" * 3
    (folder / "returns.html").write_text(f"<title>退货政策</title>{menu}{terms}", "utf-8")
    site.rebuild(folder)
    found = paths(site.search("退货政策"))
    assert (found[0], len(found)) == ("returns.html", 4)


def test_a_database_of_the_first_release_is_indexed_again(folder, tmp_path, client):
    with closing(sqlite3.connect(tmp_path / "旧 100%25?.db")) as db:
        db.executescript(f"""
            PRAGMA application_id = {int.from_bytes(b"irsg")};
            CREATE TABLE pages (id INTEGER PRIMARY KEY, path TEXT, title TEXT, text TEXT);
            CREATE VIRTUAL TABLE terms USING fts5(parts, words, content = '');
            CREATE TABLE analyzer (fingerprint TEXT);
        """)
    site = SiteIndex(tmp_path / "旧 100%25?.db", client)
    with pytest.raises(SiteError, match="index again"):
        site.search("乌龙")
    site.rebuild(folder)
    assert paths(site.search("乌龙")) == ["tea.md"]


def test_a_page_that_is_too_long_is_skipped(site, folder):
    (folder / "tea.md").write_text("\x01" * 700_000)
    assert list(site.rebuild(folder).skipped) == [folder / "tea.md"]
    assert paths(site.search("乌龙")) == []


def test_indexing_again_forgets_removed_pages(site, folder):
    (folder / "tea.md").unlink()
    site.rebuild(folder)
    assert paths(site.search("沸水")) == ["shop/pot.TXT"]
    assert site.page("tea.md") is None


def test_a_failed_rebuild_keeps_the_index(site, folder, client, monkeypatch):
    def fail(**_):
        raise ClientClosedError

    monkeypatch.setattr(client, "tokens", fail)
    with pytest.raises(ClientClosedError):
        site.rebuild(folder)
    with pytest.raises(SiteError, match="not a folder"):
        site.rebuild(folder / "missing")
    assert paths(site.search("乌龙")) == ["tea.md"]


def test_another_programs_database_is_left_alone(folder, tmp_path, client):
    with closing(sqlite3.connect(tmp_path / "blog.db")) as db:
        db.executescript("CREATE TABLE pages (body); INSERT INTO pages VALUES ('mine')")
        with pytest.raises(SiteError, match="not a site search index"):
            SiteIndex(tmp_path / "blog.db", client).rebuild(folder)
        assert db.execute("SELECT * FROM pages").fetchall() == [("mine",)]


def test_a_new_dictionary_stops_no_search(site, folder, tmp_path, start_daemon, socket_dir):
    (tmp_path / "words").write_text("温杯", "utf-8")
    other = start_daemon(f"--bind=ipc://{socket_dir}/s", "--user-dict", tmp_path / "words")
    with Client(other.endpoint) as client:
        stale = SiteIndex(tmp_path / "site.db", client)
        assert paths(stale.search("温杯")) == ["tea.md"]
        stale.rebuild(folder)
        assert paths(stale.search("温杯")) == ["tea.md"]


def test_the_command_line(folder, tmp_path, daemon):
    def run(*arguments):
        where = "--endpoint", daemon.endpoint, "--database", tmp_path / "cli.db"
        command = [sys.executable, "-m", "examples.site_search", *arguments, *where]
        root = Path(__file__).parents[2]
        return subprocess.run(command, cwd=root, capture_output=True, text=True, check=False)

    early = run("search", "茶")
    assert early.returncode == 1
    assert "index a folder first" in early.stderr
    (folder / "old.txt").write_text("旧的网页", "gb18030")
    indexed = run("index", folder)
    assert indexed.stdout == "pages indexed: 3\n"
    assert "old.txt: it is not UTF-8" in indexed.stderr
    assert run("search", "砂壶").stdout.split("\t")[1:] == ["shop/pot.TXT", "紫砂壶\n"]


@pytest.fixture
def fetch(site, folder):
    page = (
        "<title>普洱 &lt;i&gt;</title><script>沸水</script><p>存放普<b>洱</b>要通风 &lt;b&gt;</p>"
    )
    (folder / '茶 "#1.html').write_text(page, "utf-8")
    site.rebuild(folder)

    def get(path, **headers):
        with closing(HTTPConnection(*server.server_address)) as connection:
            connection.request("GET", quote(path, "/?=%&"), headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

    with SiteServer(site, 0) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield get
        server.shutdown()


def test_the_results_page_counts_and_narrows_by_section(fetch):
    status, page = fetch("/?q=沸水")
    assert (status, "2 个结果" in page, 'section=shop">shop 1</a>' in page) == (200, True, True)
    narrowed = fetch("/?q=沸水&section=shop")[1]
    assert ("pot.TXT" in narrowed, "tea.md" in narrowed) == (True, False)


def test_the_results_page_marks_hits_and_escapes_everything_else(fetch):
    _, page = fetch('/?q=普洱"><')
    assert 'value="普洱&quot;&gt;&lt;"' in page
    assert "<p>存放<mark>普洱</mark>要通风 &lt;b&gt;</p>" in fetch("/?q=普洱")[1]
    assert "<mark>普洱</mark> &lt;i&gt;</a>" in fetch("/?q=普洱")[1]
    assert "<i>" not in page
    link = page.partition('href="')[2].partition('"')[0]
    assert fetch(link)[1].startswith("<title>普洱")
    assert "#1.html" not in fetch("/?q=沸水")[1]


def test_the_server_refuses_what_is_not_its_own(fetch):
    assert fetch("/")[0] == 200
    assert fetch("/pages/logo.svg")[0] == 404
    assert fetch("/", Host="other.invalid")[0] == 421
    status, page = fetch("/?q=" + "茶" * 1001)
    assert status == 400
    assert "1,000" in page
