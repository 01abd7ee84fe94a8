"""Dictionaries and methods, from the daemon's arguments to each kind of client."""

import asyncio
import json
import subprocess
import sys
from pathlib import Path

import pytest

import irseg
from irseg_client import AsyncClient, Client
from irseg_protocol import InvalidParamsError

TEXT = "今天的天气很好呢"


def command(name, *arguments):
    program = Path(sys.executable).with_name(name)
    return subprocess.run([program, *arguments], capture_output=True, text=True, check=False)


def every_client(endpoint, method, dictionary=None):
    async def cut():
        async with AsyncClient(endpoint) as client:
            return await client.cut(TEXT, method, dictionary=dictionary)

    with Client(endpoint) as client:
        yield client.cut(TEXT, method, dictionary=dictionary)
        yield client.segment(texts=[TEXT], method=method, dictionary=dictionary)[0]["words"]
    yield asyncio.run(cut())
    named = ["--dictionary", dictionary] if dictionary else []
    ran = command(
        "irsegctl", "--endpoint", endpoint, "segment", "--json", "--method", method, *named, TEXT
    )
    yield json.loads(ran.stdout)["words"]


def test_every_method_reaches_every_client(daemon, engine):
    for method in engine.methods:
        assert list(every_client(daemon.endpoint, method)) == [engine.cut(TEXT, method)] * 4


def test_named_dictionaries_add_to_the_common_ones(start_daemon, socket_dir, tmp_path):
    common, first, second = (tmp_path / name for name in ("a=b.txt", "first", "second"))
    for path, word in (common, "今天的"), (first, "天气很"), (second, "好呢"):
        path.write_text(word, "gb18030")
    endpoint = start_daemon(
        f"--bind=ipc://{socket_dir}/s",
        "--encoding=gb18030",
        *(f"--user-dict={each}" for each in (common, f"shop={first}", f"shop={second}")),
    ).endpoint
    assert list(every_client(endpoint, "learned", "shop")) == [["今天的", "天气很", "好呢"]] * 4
    local = irseg.Engine(None, [common], named_dicts={"shop": [first, second]}, encoding="gb18030")
    with Client(endpoint) as client:
        assert client.cut(TEXT)[:2] == ["今天的", "天气"]
        assert client.initialize()["fingerprints"] == local.fingerprints
        with pytest.raises(InvalidParamsError, match="shop"):
            client.cut(TEXT, dictionary="news")


@pytest.mark.parametrize(
    ("argument", "status", "cause"),
    [("shop={}", 1, "words.txt, line 2"), ("{}.gone", 1, "cannot read"), ("shop=", 2, "NAME=FILE")],
)
def test_a_bad_dictionary_stops_the_start(socket_dir, tmp_path, argument, status, cause):
    path = tmp_path / "words.txt"
    path.write_text('书房\n"松风阁\n', "utf-8")
    ran = command("irsegd", f"--bind=ipc://{socket_dir}/s", "--user-dict", argument.format(path))
    assert ran.returncode == status
    assert cause in ran.stderr
    assert "Traceback" not in ran.stderr
