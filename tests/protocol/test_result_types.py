"""What a type checker makes of the calls and results of the engine and the clients."""

import subprocess
import sys
from pathlib import Path

PROGRAM = """
from typing import assert_type
from irseg import Engine
from irseg_client import *
from irseg_client.engines import fts5

async def use(client: Client, concurrent: AsyncClient) -> None:
    assert_type(client.segment("茶", offsets=True), Segmentation)
    assert_type(client.segment(texts=["茶"], packed=True), list[PackedSegmentation])
    assert_type(client.analyze("茶", packed=True), PackedAnalysis)
    assert_type(client.segment("茶", words=False, packed=True), PackedOffsets)
    assert_type(await concurrent.segment(texts=["茶"], words=False), list[Offsets])
    assert_type(client.expand("茶"), Expansion)
    assert_type(await concurrent.segment("茶"), Segmentation)
    assert_type(await concurrent.analyze(texts=["茶"], granularity="words"), list[Analysis])
    assert_type(client.highlight(b"", "茶", encoding="gbk", html=True), Highlighting)
    assert_type(await concurrent.highlight(texts=["茶"], query="茶"), list[Highlighting])
    assert_type(await concurrent.initialize(), DaemonInfo)
    client.analyze("茶", offsets=True)  # type: ignore[call-overload]

# Strict mode reports an ignore that is not needed, so each of these lines must be an error.
def embed(engine: Engine) -> None:
    fts5.row(engine.analyze("x"))
    assert_type(engine.cut("茶"), list[str])
    assert_type(engine.segment(texts=["茶"], words=False), list[Offsets])
    assert_type(engine.expand("茶"), Expansion)
    engine.analyze("x", granularty=5)  # type: ignore[call-overload]
    engine.analyze("x", granularity="word")  # type: ignore[call-overload]
    fts5.row(engine.segment("x"))  # type: ignore[arg-type]
"""


def test_each_call_has_the_type_of_its_result(tmp_path):
    command = [sys.executable, "-m", "mypy", "--strict", "--config-file=", "-c", PROGRAM]
    command += ["--follow-imports=silent"]  # `make lint` checks the packages themselves.
    root = Path(__file__).parents[2]
    env = {"MYPYPATH": f"{root}:{root}/client:{root}/protocol"}
    ran = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
