"""`irseg compile`. The first test compiles everything, which takes a minute of CPU time."""

import json
import os
import re
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import pytest

from benchmarks.calls import every_call
from irseg.api import JOB_TYPES
from irseg.cli.compile import called_kernels
from irseg.cli.main import main
from irseg_client import Client
from irseg_protocol.operations import SERVED

TEXT, QUERY = "<p>云朵枕的松风阁有 3 公斤 Running 音樂。</p>", "松风阁 音乐"
CALLS = [*every_call(TEXT, QUERY), *every_call(TEXT * 300, QUERY)]
IN_PROCESS = """
import json, sys
import irseg, irseg.jieba, irseg.jieba.analyse, irseg.jieba.posseg
from irseg_client.engines import Index

text, query, calls = json.load(sys.stdin)
engine = irseg.Engine(words=["云朵枕"], synonym_groups=[["音乐", "乐曲"]]).with_words(["松风阁"])
with Index("sqlite:///:memory:", engine, fields={"body": 1}, phonetic=True) as index:
    index.add([{"id": "a", "body": text}])
    assert index.search(query, snippets=1)["hits"]
for stream in engine.segment_stream(html=True), engine.analyze_stream(html=True):
    assert stream.write(text) and stream.close()
irseg.jieba.add_word("松风阁")
assert engine.cut(text) and irseg.jieba.lcut(text, cut_all=True)
assert irseg.jieba.lcut_for_search(text) and irseg.jieba.posseg.lcut(text)
assert irseg.jieba.analyse.extract_tags(text)
for name, params in calls:
    getattr(engine, name)(**params)
"""


def test_nothing_is_compiled_afterwards(tmp_path, start_daemon, socket_dir):
    cache, spare, words, lines = (tmp_path / name for name in ("cache", "tmp", "words", "lines"))
    spare.mkdir()
    words.write_text("云朵枕\n", encoding="utf-8")
    lines.write_text(f"{TEXT}\n" * 50, encoding="utf-8")
    environment = {**os.environ, "TMPDIR": str(spare)}

    def python(*arguments, **options):
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, env=environment, capture_output=True, check=False, **options)
        assert done.returncode == 0, done.stderr.decode()

    python("-m", "irseg", "compile", cache, umask=0o077)
    compiled = set(tmp_path.rglob("*.kernel"))
    assert {path.stat().st_mode & 0o777 for path in compiled} == {0o644}
    assert {path.stat().st_mode & 0o777 for path in (cache, cache / "irseg")} == {0o755}
    (cache / "irseg").chmod(0o555)

    # None of the kernels is native to this processor. One that is missed lands under `tmp_path`.
    environment["NUMBA_CACHE_DIR"] = str(cache)
    python("-c", IN_PROCESS, input=json.dumps([TEXT, QUERY, CALLS]).encode())
    for name in SERVED:
        query = [QUERY] if name in ("highlight", "rank") else []
        arguments = ["opensearch"] if name == "mapping" else [*query, TEXT]
        python("-m", "irseg", name, "--user-dict", words, *arguments)
    python("-m", "irseg", "segment", "--offsets", "--tags", lines)
    python("-m", "irseg", "analyze", lines)
    python("-m", "irseg", "discover", "--user-dict", words, lines)
    for method in "learned", "cdt":
        python("-m", "irseg", "explain", "--method", method, "--user-dict", words, TEXT)
    flags = "--bind", f"ipc://{socket_dir}/s", "--http", "127.0.0.1:0", "--user-dict", words
    daemon = start_daemon(*flags, env=environment)
    address = re.search(r"127\.0\.0\.1:\d+", daemon.endpoints[1])[0]
    with Client(daemon.endpoint) as client, closing(HTTPConnection(address)) as web:
        for name, params in CALLS:
            getattr(client, name)(**params)
            if "packed" not in params:
                web.request("POST", f"/{name}", json.dumps(params))
                assert "error" not in json.load(web.getresponse())
    assert set(tmp_path.rglob("*.kernel")) == compiled


def test_the_kernels_of_every_job_are_found():
    assert {each for job in JOB_TYPES.values() for each in job.kernels} <= set(called_kernels())


@pytest.mark.parametrize("mode", [0o775, 0o757])
def test_a_folder_that_would_not_be_trusted_is_refused(tmp_path, capsys, mode):
    (tmp_path / "irseg").mkdir()
    (tmp_path / "irseg").chmod(mode)
    assert main(["compile", str(tmp_path)]) == 1
    assert "can be written by others" in capsys.readouterr().err
