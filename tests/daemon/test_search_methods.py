"""`analyze`, `expand` and synonyms, from the daemon's arguments to each kind of client."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import irseg
from irseg_client import AsyncClient, Client, InvalidParamsError
from irseg_protocol.limits import MAX_QUERY

TEXT = "👍華為的Wi-Fi路由器，信号很好"


def command(name, *arguments, **options):
    program = Path(sys.executable).with_name(name)
    return subprocess.run(
        [program, *arguments], capture_output=True, text=True, check=False, **options
    )


@pytest.mark.parametrize(
    ("method", "options", "flags"),
    [
        ("analyze", {}, []),
        ("analyze", {"offset_unit": "utf16"}, ["--offset-unit=utf16"]),
        ("analyze", {"granularity": "words"}, ["--granularity=words"]),
        ("analyze", {"method": "bigram"}, ["--method=bigram"]),
        ("expand", {}, []),
        ("expand", {"method": "char"}, ["--method=char"]),
        ("expand", {"granularity": "words"}, ["--granularity=words"]),
        (
            "expand",
            {"granularity": "words", "covering": False},
            ["--granularity=words", "--no-covering"],
        ),
    ],
)
async def test_every_client_agrees_with_the_engine(daemon, client, engine, method, options, flags):
    expected = getattr(engine, method)(TEXT, **options)
    assert getattr(client, method)(TEXT, **options) == expected
    field = "text" if method == "analyze" else "query"
    assert client.call(method, {field: TEXT, **options}) == expected
    async with AsyncClient(daemon.endpoint) as concurrent:
        assert await getattr(concurrent, method)(TEXT, **options) == expected
    ran = command("irsegctl", "--endpoint", daemon.endpoint, method, *flags, input=TEXT)
    assert json.loads(ran.stdout) == expected


def test_batches_and_packed_columns(client, engine):
    assert client.analyze(texts=[TEXT, ""]) == engine.analyze(texts=[TEXT, ""])
    plain, packed = client.analyze(TEXT), client.analyze(TEXT, packed=True)
    assert packed.pop("terms").decode().split("\n") == plain.pop("terms")
    assert {name: list(column) for name, column in packed.items()} == plain


@pytest.mark.parametrize(
    ("method", "params", "cause"),
    [
        ("analyze", {}, "needs 'text'"),
        ("analyze", {"text": "茶", "granularity": "fine"}, "granularity"),
        ("expand", {}, "needs 'query'"),
        ("expand", {"query": None}, "needs 'query'"),
        ("expand", {"text": "茶"}, "takes query"),
        ("expand", {"query": "茶", "dictionary": "shop"}, "dictionary"),
        ("expand", {"query": "茶" * (MAX_QUERY + 1)}, f"{MAX_QUERY:,}"),
    ],
)
def test_an_error_names_its_cause(client, method, params, cause):
    with pytest.raises(InvalidParamsError, match=cause):
        client.call(method, params)


def test_synonyms_and_dictionaries_reach_the_engine(start_daemon, socket_dir, tmp_path):
    food, tools, shop = (tmp_path / name for name in ("food", "tools", "shop"))
    for path, line in (food, "番茄, 西红柿"), (tools, "电脑 => 计算机"), (shop, "茄电"):
        path.write_text(line, "gb18030")
    arguments = f"--synonyms={food}", f"--synonyms={tools}", f"--user-dict=shop={shop}"
    daemon = start_daemon(f"--bind=ipc://{socket_dir}/s", "--encoding=gb18030", *arguments)
    local = irseg.Engine(named_dicts={"shop": [shop]}, synonyms=[food, tools], encoding="gb18030")
    with Client(daemon.endpoint) as client:
        assert client.initialize()["fingerprints"]["synonyms"] == local.fingerprints["synonyms"]
        assert local.fingerprints["synonyms"]
        expansion = client.expand("番茄 电脑")
        assert expansion == local.expand("番茄 电脑")
        assert "柿" in str(expansion)
        assert "算" in str(expansion)
        assert "茄电" in client.analyze("番茄电脑", dictionary="shop")["terms"]
        assert "茄电" in str(client.expand("番茄电脑", dictionary="shop"))


def test_a_missing_synonym_file_stops_the_start(socket_dir):
    ran = command("irsegd", f"--bind=ipc://{socket_dir}/s", f"--synonyms={socket_dir}/gone.txt")
    assert ran.returncode == 1
    assert "gone.txt" in ran.stderr
    assert "Traceback" not in ran.stderr
