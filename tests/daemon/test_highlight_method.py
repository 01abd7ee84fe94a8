"""`highlight`, HTML and binary text, through each kind of client."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from irseg_client import AsyncClient, InvalidParamsError
from irseg_daemon.core.service import Service
from irseg_daemon.packing.codec import MsgpackCodec

PAGE = "<title>路由</title>\r\n<p>👍新的无线路<b>由器</b> &amp; 音樂盒</p>"


def irsegctl(daemon, *arguments, stdin):
    command = [Path(sys.executable).with_name("irsegctl"), "--endpoint", daemon.endpoint]
    ran = subprocess.run([*command, *arguments], input=stdin, capture_output=True, check=False)
    return (ran.stdout + ran.stderr).decode()


@pytest.mark.parametrize(
    ("query", "options", "flags"),
    [
        ("路由器 音乐", {}, []),
        ("路由器", {"html": True, "snippets": 2}, ["--html", "--snippets=2"]),
        (
            "yinyue",
            {"phonetic": True, "offset_unit": "utf16"},
            ["--phonetic", "--offset-unit=utf16"],
        ),
        ("新得无线路", {"fuzzy": False, "escape": False}, ["--no-fuzzy", "--no-escape"]),
        ("音乐", {"pre": "[", "post": ""}, ["--pre=[", "--post="]),
    ],
)
async def test_every_client_agrees_with_the_engine(daemon, client, engine, query, options, flags):
    expected = engine.highlight(PAGE, query, **options)
    assert expected["spans"]
    assert client.highlight(PAGE, query, **options) == expected
    saved = PAGE.encode("gb18030")
    async with AsyncClient(daemon.endpoint) as concurrent:
        batch = concurrent.highlight(texts=[saved], query=query, encoding="gb18030", **options)
        assert await batch == [expected]
    shown = irsegctl(
        daemon, "highlight", query, "--json", "--encoding=gb18030", *flags, stdin=saved
    )
    assert json.loads(shown) == expected


@pytest.mark.parametrize("method", ["segment", "analyze"])
def test_a_raw_page_is_one_document(daemon, client, engine, method):
    expected, saved = getattr(engine, method)(PAGE, html=True), PAGE.encode("utf-16")
    assert getattr(client, method)(saved, html=True, encoding="utf-16") == expected
    flags = ["--json"] if method == "segment" else []
    shown = irsegctl(daemon, method, "--html", "--encoding=utf-16", *flags, stdin=saved)
    assert json.loads(shown) == expected


def test_irsegctl_colours_and_names_a_wrong_encoding(daemon):
    shown = irsegctl(daemon, "highlight", "茶", "--color=always", "茶\a", stdin=b"")
    assert shown == "\x1b[1;31m茶\x1b[0m\\u0007\n"
    assert "unknown encoding" in irsegctl(daemon, "expand", "--encoding=klingon", stdin=b"")


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"query": None}, "needs 'query'"),
        ({"query": b"tea"}, "'query' must be a string"),
        ({"text": b"tea"}, "encoding"),
        ({"text": b"\xff", "encoding": "utf-8"}, "utf-8"),
        ({"text": b"tea", "encoding": "klingon"}, "encoding"),
        ({"snippets": True}, "integer"),
        ({"snippets": -1}, "snippets"),
        ({"pre": "x" * 257}, "256"),
    ],
)
def test_an_error_names_its_cause(client, params, cause):
    with pytest.raises(InvalidParamsError, match=cause):
        client.call("highlight", {"text": "茶", "query": "茶", **params})


def test_only_a_reply_that_would_be_too_large_is_refused(client):
    tags, hits = {"pre": "👍" * 256, "post": "👍" * 256}, "茶，" * 20_000
    for document, cause in ({"text": hits * 2}, "32,592 marks"), ({"texts": [hits] * 2}, "64 MiB"):
        with pytest.raises(InvalidParamsError, match=f"too large: .*{cause}"):
            client.highlight(query="茶", **document, **tags)
    assert client.highlight("水" + hits * 2, "水", **tags)["spans"] == [[0, 1]]


@pytest.mark.parametrize("encoding", [None, "gb18030"])
@pytest.mark.parametrize("html", [False, True])
def test_a_text_of_many_pieces_agrees_with_the_engine(client, engine, html, encoding):
    text = PAGE * 3000 + "音乐" * 40_000 + "音乐，" * 20_000
    options = {"html": html, "snippets": 3, "offset_unit": "utf16"}
    expected = engine.highlight(text, "无线路油器 音乐", **options)
    sent = text.encode(encoding) if encoding else text
    assert client.highlight(sent, "无线路油器 音乐", encoding=encoding, **options) == expected


def test_a_batch_of_empty_texts_with_a_long_query(client):
    results = client.highlight(texts=[""] * 2000, query="天气很好，" * 200)
    assert results == [{"marked": "", "spans": [], "snippets": []}] * 2000


def test_the_service_gives_way_while_it_decodes_matches_and_writes(engine):
    def steps(text, query):
        params = {"text": text, "query": query, "encoding": "utf-8"}
        return len(list(Service(engine).answer_in_steps(MsgpackCodec(), "highlight", params)))

    text = "哈，" * 50_000
    assert 3 < steps(text, "水") < steps(text.encode(), "水")
    assert steps(text, "水") + 20 < steps(text, "哈")
