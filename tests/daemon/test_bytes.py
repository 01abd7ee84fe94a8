"""`errors` and browsers' labels over the wire, and parameters as PHP packs them."""

import subprocess
import sys
from pathlib import Path

import pytest

from irseg_client import AsyncClient, InvalidParamsError
from irseg_protocol import check_params

DATA, TEXT = "恒生銀行".encode("big5hkscs") + b"\xff ", "恒生銀行\ufffd "
OPTIONS = {"encoding": "big5", "errors": "replace"}


async def test_both_clients_take_errors(daemon, client, engine):
    with pytest.raises(InvalidParamsError, match="does not decode"):
        client.cut(DATA, encoding="big5")
    assert client.cut(DATA, **OPTIONS) == engine.cut(TEXT)
    assert client.segment(DATA * 9000, **OPTIONS) == engine.segment(TEXT * 9000)
    assert client.highlight(DATA, "银行", **OPTIONS) == engine.highlight(TEXT, "银行")
    results = client.segment_stream([DATA[:3], DATA[3:]], **OPTIONS)
    assert [word for each in results for word in each["words"]] == engine.cut(TEXT)
    async with AsyncClient(daemon.endpoint) as concurrent:
        assert await concurrent.analyze(DATA, **OPTIONS) == engine.analyze(TEXT)


def test_irsegctl_takes_errors(daemon, engine):
    command = [Path(sys.executable).with_name("irsegctl"), "--endpoint", daemon.endpoint, "segment"]
    out = subprocess.check_output([*command, "--encoding=big5", "--errors=replace"], input=DATA)
    assert out.decode().split() == engine.cut(TEXT)


def test_an_empty_array_is_an_empty_map():
    assert check_params("ping", []) == {}
    assert check_params("stream/open", {"method": "segment", "params": []})["params"] == {}
    with pytest.raises(InvalidParamsError, match="must be a map"):
        check_params("stream/open", {"method": "segment", "params": [1]})
