"""HTTP and JSON, against real daemons on loopback."""

import json
import os
import random
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator
from openapi_spec_validator import validate

from irseg_client import Client
from irseg_protocol import MAX_REQUEST_BYTES, ServiceError
from irseg_protocol.operations import DIALECT, SERVED
from tests.conftest import Daemon

TOKEN = "a-token-for-these-tests"
ODD = '他说："C:\\新建\t文件夹/" \x00\x1f é 한힣 👍 \ud83d 半个 \udc00 音樂会在图书馆。\n'
SENTENCE = "我们在图书馆听音乐，然后回家。"
LARGE = json.dumps({"text": SENTENCE * 200_000}, ensure_ascii=False).encode()
TOO_LONG = "文" * 30_000


def port_of(daemon):
    return int(daemon.endpoints[-1].rpartition(":")[2])


def call(daemon, path, body=None, headers=None, verb=None):
    connection = HTTPConnection("127.0.0.1", port_of(daemon), timeout=60)
    data = json.dumps(body).encode() if isinstance(body, dict) else body
    try:
        connection.request(verb or ("GET" if body is None else "POST"), path, data, headers or {})
        return read(connection.getresponse())
    finally:
        connection.close()


def read(response):
    assert response.headers["Content-Type"] == "application/json"
    return response.status, json.loads(response.read().decode())


def head(path, size, more=""):
    return (
        f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {size}\r\n{more}\r\n".encode()
    )


def reply_on(connection):
    response = HTTPResponse(connection)
    response.begin()
    return read(response)


def wait_for(daemon, is_reached):
    deadline = time.monotonic() + 60
    with Client(daemon.endpoint) as client:
        while not is_reached(stats := client.call("stats")):
            assert time.monotonic() < deadline, stats
            time.sleep(0.005)
    return stats


@pytest.fixture(scope="module")
def served():
    with tempfile.TemporaryDirectory(prefix="irseg") as folder:
        running = Daemon(folder, f"--bind=ipc://{folder}/s", "--http=127.0.0.1:0")
        yield running
        running.kill()
        assert "ERROR" not in running.log


@pytest.fixture
def start(start_daemon, socket_dir):
    def start_with(settings="", env=None):
        path = socket_dir / "irsegd.toml"
        path.write_text(f"bind = ['ipc://s']\n[http]\nbind = 'localhost:0'\n{settings}")
        return start_daemon(f"--config={path}", env=env)

    return start_with


@pytest.fixture
def connect():
    opened = []

    def send(daemon, data=b""):
        opened.append(socket.create_connection(("127.0.0.1", port_of(daemon)), timeout=60))
        opened[-1].sendall(data)
        return opened[-1]

    yield send
    for each in opened:
        each.close()


def requests_for(name):
    inputs = {each.name for each in SERVED[name].inputs}
    query = {"query": "音乐 图书馆"} if "query" in inputs else {}
    dialects = [{"dialect": each, "table": "t", "fields": {"题": 2}} for each in DIALECT.choices]
    if "dialect" in inputs:
        return dialects
    if "texts" not in inputs:
        return [query, {"query": ODD}, *(query | each for each in dialects if name == "plan")]
    texts = [{"text": each} for each in ("", "茶", ODD, ODD * 200, ODD * 3000)]
    batches = [{"texts": each} for each in ([], [ODD, ""], [ODD, "", ODD * 2000], [ODD] * 900)]
    return [each | query for each in texts * SERVED[name].is_batched + batches]


@pytest.mark.parametrize("name", SERVED)
def test_results_are_the_wires_and_fit_the_description(served, name):
    document = call(served, "/openapi.json")[1]
    post = document["paths"][f"/{name}"]["post"]
    request_schema, result_schema = (
        Draft202012Validator(each["content"]["application/json"]["schema"] | document)
        for each in (post["requestBody"], post["responses"]["200"])
    )
    options = [{"offsets": True, "tags": True}, {"words": False}] if name == "segment" else []
    with Client(served.endpoint) as client:
        for params in [each | more for each in requests_for(name) for more in [{}, *options]]:
            expected = client.call(name, params)
            unescaped = json.dumps(params, ensure_ascii=False).encode("utf-8", "backslashreplace")
            for body in params, b"\xef\xbb\xbf" + unescaped:
                assert call(served, f"/{name}", body) == (200, expected)
            if len(unescaped) < 1000:
                request_schema.validate(params)
                result_schema.validate(expected)


def test_the_description_is_valid_and_has_the_limits(served):
    document = call(served, "/openapi.json")[1]
    validate(document)
    body = document["paths"]["/highlight"]["post"]["requestBody"]
    properties = body["content"]["application/json"]["schema"]["properties"]
    assert properties["query"]["maxLength"] == 1000
    assert properties["texts"]["maxItems"] == 100_000


def test_a_large_body_is_read_as_python_reads_it(served):
    pieces = [*'"\\,[] \n\tu茶a/', "\\n", '\\"', "\\u8336", "\\ud83d", "\\uDC4D", "\\u00e9", '","']
    chance, accepted = random.Random(1), 0
    for _ in range(300):
        middle = "".join(chance.choices(pieces, [1] * 12 + [4] * 7, k=chance.randrange(7)))
        body = f'{{"query":"x","escape":false, "texts" : [ "{" " * 66_000}", "{middle}" ] }}'
        status, result = call(served, "/highlight", body.encode())
        try:
            texts = json.loads(body)["texts"]
        except ValueError:
            assert status == 400, middle
        else:
            assert [each["marked"] for each in result] == texts
            accepted += 1
    assert 50 < accepted < 290


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("segment", {}),
        ("segment", {"text": 42}),
        ("segment", {"text": TOO_LONG, "ofsets": True}),
        ("segment", {"text": "茶", "method": "guess"}),
        ("segment", {"texts": [TOO_LONG, 1]}),
        ("segment", {"texts": [""] * 100_001}),
        ("segment", {"text": "茶", "stop_words": [TOO_LONG]}),
        ("expand", {"query": "茶" * 1001}),
    ],
)
def test_errors_are_the_wires(served, name, params):
    with Client(served.endpoint) as client, pytest.raises(ServiceError) as raised:
        client.call(name, params)
    error = {"code": raised.value.code, "message": str(raised.value)}
    assert call(served, f"/{name}", params) == (400, {"error": error})


BAD_BODIES = {
    "not JSON": b"text=tea",
    "no NaN": b'{"text": NaN}',
    "nested": b'{"text":' + b"[" * 50_000,
    "other than its text": b"[" * 1_000_000,
    "not UTF-8": '{"text": "天气"}'.encode("gbk"),
    "is not UTF-8": b'{"text": "' + b"a" * 100_000 + b'\xff"}',
    "cut short": b'{"text": "' + b"a" * 100_000 + b"\\u12",
    "must be a map": b'"tea"',
    "out of range": b'{"text": 99999999999999999999999}',
    "JSON cannot carry": b'{"text": "tea", "packed": true}',
    "\\ud800": b'{"\\ud800": 1}',
}


@pytest.mark.parametrize("cause", BAD_BODIES)
def test_a_bad_body_is_told_why(served, cause):
    status, reply = call(served, "/segment", BAD_BODIES[cause])
    assert status == 400
    assert cause in reply["error"]["message"]


@pytest.mark.parametrize(
    ("path", "headers", "status", "cause"),
    [
        ("/reload", {}, 404, "not offered over HTTP"),
        ("/stream/open", {}, 404, "not offered over HTTP"),
        ("/translate", {}, 404, "POST /segment"),
        ("/health", {}, 405, "takes GET"),
        ("/segment?offsets=true", {}, 400, "JSON body"),
        ("/segment", {"Origin": "https://example.org"}, 403, "web pages"),
        ("/segment", {"Origin": "null"}, 403, "web pages"),
        ("/segment", {"Sec-Fetch-Site": "cross-site"}, 403, "web pages"),
        ("/segment", {"Host": "localhost.example.org"}, 403, "Host must be"),
        ("/segment", {"Host": "127.0.0.1.example.org:80"}, 403, "Host must be"),
        ("/segment", {"Content-Type": "text/plain"}, 415, "application/json"),
        ("/segment", {"Content-Encoding": "gzip"}, 415, "compression"),
    ],
)
def test_refusals(served, path, headers, status, cause):
    got, reply = call(served, path, {"text": "茶"}, headers)
    assert got == status
    assert cause in reply["error"]["message"]


def test_requests_are_counted_and_fingerprints_are_given(served):
    with Client(served.endpoint) as client:
        assert call(served, "/fingerprints") == (200, client.initialize()["fingerprints"])
        before = client.call("stats")
        assert call(served, "/health") == (200, {})
        call(served, "/segment", b"{")
        after = client.call("stats")
    assert after["requests"] == before["requests"] + 3
    assert after["errors"]["-32700"] == before["errors"].get("-32700", 0) + 1


def test_an_oversized_body_is_refused_before_it_is_sent(served, connect):
    assert reply_on(connect(served, head("/segment", MAX_REQUEST_BYTES + 1)))[0] == 413
    assert call(served, "/segment", iter([b" " * (1 << 20)] * 17))[0] == 413  # in chunks


def test_continue_pipelining_and_malformed_http(served, connect):
    body = b'{"text":"tea"}'
    connection = connect(served, head("/segment", len(body), "Expect: 100-continue\r\n"))
    assert connection.recv(100).startswith(b"HTTP/1.1 100")
    connection.sendall(body + head("/segment", len(body), "Connection: close\r\n") + body)
    assert connection.makefile("rb").read().count(b'{"words":["tea"]}') == 2
    assert b" 400 " in connect(served, b"GET / HTTP/1.1\r\n\x00\r\n\r\n").recv(100)


def test_a_client_cannot_pipeline_without_bound(served, connect):
    connection = connect(served, head("/segment", len(LARGE)) + LARGE)
    wait_for(served, lambda stats: stats["backlog_bytes"])
    connection.sendall((head("/segment", 60_000) + b" " * 60_000) * 25)
    assert reply_on(connection)[0] == 200
    assert connection.recv(1) == b""


def test_work_ends_when_its_client_goes(served, connect):
    before = wait_for(served, lambda stats: not stats["pending_requests"])["replies_dropped"]
    connection = connect(served, head("/analyze", len(LARGE)) + LARGE)
    wait_for(served, lambda stats: stats["pending_requests"])
    connection.close()
    after = wait_for(served, lambda stats: not stats["pending_requests"])
    assert (after["replies_dropped"], after["backlog_bytes"]) == (before + 1, 0)


def test_slow_clients_are_given_up(start, connect):
    daemon = start("[limits]\nbacklog_seconds = 2\npending_bytes = 100_000")
    connect(daemon, head("/analyze", len(LARGE)) + LARGE)
    wait_for(daemon, lambda stats: stats["backlog_bytes"])
    stalled = [connect(daemon, each) for each in (b"", b"POST /seg", head("/segment", 9))]
    stalled.append(connect(daemon, head("/segment", len(LARGE)) + LARGE[:200_000]))
    time.sleep(0.3)
    assert call(daemon, "/segment", {"text": TOO_LONG})[1]["error"]["code"] == -32000
    assert call(daemon, "/segment", {"text": "茶"})[0] == 200
    assert [each.recv(1) for each in stalled] == [b""] * 4
    wait_for(daemon, lambda stats: stats["peers_given_up"] == 2 and not stats["backlog_bytes"])
    assert call(daemon, "/segment", {"text": TOO_LONG})[0] == 200


def test_idle_connections_make_way(start, connect):
    daemon = start("connections = 2")
    first, _, third = (connect(daemon) for _ in range(3))
    assert reply_on(third)[0] == 503
    time.sleep(1.1)
    assert call(daemon, "/health")[0] == 200
    assert first.recv(1) == b""


def test_a_stop_finishes_accepted_requests(start, connect):
    daemon = start()
    connect(daemon)
    connection = connect(daemon, head("/segment", len(LARGE)) + LARGE)
    wait_for(daemon, lambda stats: stats["pending_requests"] or stats["backlog_bytes"])
    daemon.process.send_signal(signal.SIGTERM)
    status, result = reply_on(connection)
    assert (status, "".join(result["words"])) == (200, SENTENCE * 200_000)
    assert daemon.process.wait(15) == 0
    assert "ERROR" not in daemon.log


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def test_a_token_is_needed_on_loopback_too(start):
    daemon = start(env=os.environ | {"IRSEG_HTTP_TOKEN": TOKEN})
    for headers in {}, bearer(TOKEN[:-1]), bearer("é"), {"Authorization": f"Basic {TOKEN}"}:
        assert call(daemon, "/health", headers=headers)[0] == 401
    assert call(daemon, "/segment", {"text": "茶"}, bearer(TOKEN) | {"Host": "search"})[0] == 200
    assert call(daemon, "/health", headers=bearer(TOKEN) | {"Origin": "null"})[0] == 403
    assert TOKEN not in daemon.log


def test_a_reload_replaces_the_token(start, socket_dir):
    (socket_dir / "token").write_text(f"{TOKEN}\r\n", "utf-8-sig")
    daemon = start("token_file = 'token'")
    assert call(daemon, "/health", headers=bearer(TOKEN))[0] == 200
    (socket_dir / "token").write_text(TOKEN.upper())
    with Client(daemon.endpoint) as client:
        client.call("reload")
    assert call(daemon, "/health", headers=bearer(TOKEN))[0] == 401
    assert call(daemon, "/health", headers=bearer(TOKEN.upper()))[0] == 200


@pytest.mark.parametrize(
    ("flags", "prelude", "cause"),
    [
        (["--http=0.0.0.0:0"], "", "needs a token"),
        (["--http=[::]:0", "--check"], "", "needs a token"),
        (["--http=*:0", "--check"], "os.environ['IRSEG_HTTP_TOKEN'] = ''", "16 to 1,024"),
        (["--http=5580"], "", "HOST:PORT"),
        (["--http=127.0.0.1:0"], "sys.modules['aiohttp'] = None", "irseg[http]"),
        (["--http=127.0.0.1:{port}"], "", "already in use"),
    ],
)
def test_it_refuses_to_start(served, socket_dir, flags, prelude, cause):
    program = f"import os, sys\n{prelude}\nfrom irseg_daemon.main import main\nsys.exit(main())"
    command = [sys.executable, "-c", program, f"--bind=ipc://{socket_dir}/s"]
    command += [each.format(port=port_of(served)) for each in flags]
    done = subprocess.run(command, capture_output=True, text=True, timeout=180)
    assert done.returncode == 1
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


def test_aiohttp_is_not_imported_unless_asked_for():
    program = "import sys, irseg_daemon.starting, irseg_daemon.running; print(*sys.modules)"
    assert "aiohttp" not in subprocess.check_output([sys.executable, "-c", program], text=True)


def test_documented_examples(served):
    page = (Path(__file__).parents[2] / "docs/http.md").read_text("utf-8")
    examples = re.findall(r"^\$ (curl .+)\n(.+)", page, re.MULTILINE)
    assert len(examples) == page.count("$ curl") > 0
    for command, printed in examples:
        local = command.replace(":5580", f":{port_of(served)}") + " --noproxy '*'"
        assert subprocess.run(local, shell=True, capture_output=True).stdout.decode() == printed
