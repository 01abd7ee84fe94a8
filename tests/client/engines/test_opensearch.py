"""What is particular to OpenSearch. Most of it needs the server that `.ci/servers` starts."""

import json
import os
import random
import re
import secrets
import socket
import ssl
import subprocess
import sys
import threading
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, HTTPServer, ThreadingHTTPServer
from itertools import count, islice, product
from pathlib import Path
from string import ascii_lowercase

import pytest
from opensearchpy import OpenSearch

from irseg_client.engines import Index, SearchEngineError, all_words, opensearch
from irseg_client.engines.store import Record, ReplacedError, Shape
from irseg_client.engines.stores import cluster
from irseg_client.engines.stores import opensearch as stores

pytestmark = pytest.mark.filterwarnings("error::opensearchpy.exceptions.OpenSearchWarning")

ROOT = Path(__file__).parents[3]
PAGE, GSON = ROOT / "docs/opensearch.md", "/usr/share/java/gson.jar"
TEAS = [{"id": n, "body": "红茶"} for n in range(5)]


@pytest.fixture
def url():
    return os.environ.get("IRSEG_TEST_OPENSEARCH") or pytest.skip("set IRSEG_TEST_OPENSEARCH")


@pytest.fixture
def server(url):
    with closing(OpenSearch(url, timeout=60)) as client:
        yield client


@pytest.fixture
def name(server):
    own = f"test_{secrets.token_hex(6)}"
    yield own
    server.indices.delete(index=f"*{own}*")


@pytest.fixture
def opened(url, name, engine):
    indexes = []

    def open_index(**options):
        indexes.append(Index(url, engine, name, **options))
        return indexes[-1]

    yield open_index
    for index in indexes:
        index.close()


@pytest.fixture
def teas(opened):
    index = opened()
    index.add(TEAS)
    return index


def ids(index, query, **options):
    return {hit["id"] for hit in index.search(query, 1000, loosest="all", **options)["hits"]}


def indexes_of(server, name):
    return list(server.indices.get(index=f"*{name}*"))


def at_each_request(index, hook):
    """Call `hook` with the path and body before each request of this index."""

    def hooked(ask, method, path, body=None, *rest, **params):
        hook(path, body)
        return ask(method, path, body, *rest, **params)

    for handle in index._handles._own().handles:
        handle.store._cluster.ask = partial(hooked, handle.store._cluster.ask)


def is_step(action, path, body):
    """`remove` takes the gate away, and `is_write_index` marks the switch."""
    return path == "_aliases" and f'"{action}"' in json.dumps(body)


def test_a_rebuild_keeps_writes_made_at_any_step(teas, opened, server, name):
    rebuilder, numbers, expected = opened(), count(5), set(range(5))
    gate = {"is_open": True}

    def write(path, body):
        if gate["is_open"]:
            oldest, number = min(expected), next(numbers)
            teas.delete([oldest])
            teas.add([{"id": number, "body": "红茶"}, {"id": "last", "body": f"v{number}"}])
            expected.symmetric_difference_update({oldest, number})
        gate["is_open"] &= not is_step("remove", path, body)

    at_each_request(rebuilder, write)
    before = indexes_of(server, name)
    rebuilder.rebuild()
    assert max(expected) > 20
    assert (ids(teas, "红茶"), ids(teas, f'"v{max(expected)}"')) == (expected, {"last"})
    (after,) = indexes_of(server, name)
    assert [after] != before


def test_no_acknowledged_write_is_lost_among_rebuilds(teas, opened):
    rebuilder, added = opened(), set(range(5))
    with ThreadPoolExecutor(1) as pool:
        rebuilds = pool.submit(lambda: [rebuilder.rebuild() for _ in range(4)])
        for number in count(5):
            teas.add([{"id": number, "body": "红茶"}])
            added.add(number)
            teas.delete([number - 3])
            added.remove(number - 3)
            if rebuilds.done():
                break
        rebuilds.result()
    assert ids(teas, "红茶") == added


@pytest.mark.parametrize("step", ["remove", "is_write_index"])
@pytest.mark.parametrize("cure", ["add", "rebuild"])
def test_a_killed_rebuild_leaves_the_index_writable(
    teas, opened, server, name, monkeypatch, step, cure
):
    monkeypatch.setattr(stores, "_WAIT_SECONDS", 0.3)
    rebuilder, deaths = opened(), []

    def die(path, body):
        if deaths or is_step(step, path, body):
            deaths.append(path)
            raise SystemExit

    at_each_request(rebuilder, die)
    with pytest.raises(SystemExit):
        rebuilder.rebuild()
    assert len(indexes_of(server, name)) == 2
    if cure == "rebuild":
        teas.rebuild()
        assert len(indexes_of(server, name)) == 1
    teas.add([{"id": 5, "body": "红茶"}])
    assert ids(teas, "红茶") == set(range(6))


def test_a_rebuild_that_was_taken_for_dead_cannot_switch(teas, opened, server, name, monkeypatch):
    monkeypatch.setattr(stores, "_WAIT_SECONDS", 0.3)
    rebuilder = opened()
    late = [{"id": 5, "body": "红茶"}]
    at_each_request(rebuilder, lambda *sent: is_step("is_write_index", *sent) and teas.add(late))
    with pytest.raises(SearchEngineError, match="a writer that had waited too long"):
        rebuilder.rebuild()
    assert (ids(teas, "红茶"), len(indexes_of(server, name))) == (set(range(6)), 1)


def test_a_stale_handle_writes_nowhere(teas, url, server, name, engine):
    record = Record("9", "{}", engine.tokens(texts=["红茶"]), [])
    with closing(stores.OpenSearchStore(url, name)) as stale:
        stale.open()
        teas.rebuild()
        for write in (
            lambda: stale.write([[record]]),
            lambda: stale.delete(["1"]),
            lambda: stale.build("{}", Shape(1), iter),
        ):
            with pytest.raises(ReplacedError):
                write()
    assert (ids(teas, "红茶"), len(indexes_of(server, name))) == (set(range(5)), 1)


def test_of_two_first_builds_one_wins(url, opened, server, name):
    with closing(stores.OpenSearchStore(url, name)) as second:
        assert second.open() is None
        opened()
        with pytest.raises(ReplacedError):
            second.build("{}", Shape(1), list)
    assert len(indexes_of(server, name)) == 1


def test_other_peoples_indexes_are_not_touched(opened, server, name):
    theirs = [name, f"irseg-{name}.backup", f"irseg-{name}"]
    for index in theirs:
        server.index(index=index, body={"kept": True}, refresh=True)
    with pytest.raises(SearchEngineError, match="irseg did not make it"):
        opened()
    assert server.count(index=theirs[-1])["count"] == 1
    server.indices.delete(index=theirs.pop())
    opened().rebuild()
    assert [server.count(index=index)["count"] for index in theirs] == [1, 1]


@contextmanager
def in_front_of(url, alter):
    """Yield a proxy's URL. `alter(path, body, forward)` gives each answer's status and JSON."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            def forward(body):
                with closing(HTTPConnection(url.partition("://")[2])) as upstream:
                    headers = {"content-type": "application/json"}
                    upstream.request(self.command, self.path, body, headers)
                    answer = upstream.getresponse()
                    return answer.status, json.load(answer)

            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            status, answer = alter(self.path, body, forward)
            self.send_response(status)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer).encode())

        do_POST = do_PUT = do_DELETE = do_GET  # noqa: N815

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()


def test_long_documents_fit_a_managed_servers_requests(url, name, engine):
    def small(path, body, forward):
        return (413, {"Message": "too large"}) if len(body) > 10 << 20 else forward(body)

    with in_front_of(url, small) as proxy, Index(proxy, engine, name, phonetic=True) as index:
        index.add({"id": n, "body": "银行的乌龙茶很好喝" * 4000} for n in range(30))
        index.rebuild()
        assert ids(index, "乌龙茶") == set(range(30))


def test_a_busy_server_is_asked_again(url, name, engine):
    turns, busy = count(), {"type": "rejected_execution_exception", "reason": "the queue is full"}

    def overloaded(path, body, forward):
        if (turn := next(turns) % 3) == 0:
            return 429, {"error": busy}
        lines = body.splitlines(keepends=True)
        if "_bulk" not in path or len(lines) < 4:
            return forward(body)
        status, answer = forward(b"".join(lines[:-2]))
        answer["items"].append({"index": {"status": 429, "error": busy | {"turn": turn}}})
        return status, answer

    with in_front_of(url, overloaded) as proxy, Index(proxy, engine, name) as index:
        index.add(TEAS)
        index.rebuild()
        assert ids(index, "红茶") == set(range(5))


def test_a_rebuild_reads_no_replica(teas, url, server, name, engine):
    (node,) = server.nodes.info()["nodes"]

    def with_an_empty_replica(path, body, forward):
        if re.search("_search|_count", path) and f"_only_nodes%3A{node}" not in path:
            return 200, {"count": 0}
        status, answer = forward(body)
        for index in answer["indices"].values() if "_stats" in path else ():
            index["shards"]["0"].insert(0, {"routing": {"primary": False, "node": "starting"}})
        return status, answer

    with in_front_of(url, with_an_empty_replica) as proxy, Index(proxy, engine, name) as index:
        index.rebuild()
    assert ids(teas, "红茶") == set(range(5))


def test_a_refused_document_is_an_error(teas, server, name):
    server.indices.put_settings(index=f"irseg-{name}", body={"index.blocks.write": True})
    with pytest.raises(SearchEngineError, match="cluster_block_exception"):
        teas.add(TEAS)


def test_long_ids_stay_apart_through_a_rebuild(opened):
    index, keys = opened(), ["茶" * 300 + end for end in "abc"]
    index.add({"id": key, "body": "红茶"} for key in keys * 2)
    index.rebuild()
    index.delete(keys[:1])
    assert ids(index, "红茶", documents=True) == set(keys[1:])


@pytest.mark.parametrize("fields", [1, 3, 16])
def test_the_longest_queries_fit(opened, fields):
    index = opened(fields={f"f{n}": 1 for n in range(fields)}, phonetic=True)
    rng = random.Random(fields)
    characters = [chr(rng.randrange(0x4E00, 0x9FA0)) for _ in range(1000)]
    initials = ("".join(rng.choices("bcdhjlmsxyz", k=rng.randint(2, 8))) for _ in range(300))
    queries = [
        "".join(characters),
        " ".join(characters),
        " ".join(initials),
        " ".join(f"{a}-{b}" for a, b in product(ascii_lowercase, repeat=2)),
        "".join(rng.choices(["xian", "shi", "zhang", "an", "le", "yu"], k=400)),
        "南方的大海很冷，北京大学的研究生在图书馆看书。" * 50,
        f'"{"".join(characters[:998])}"',
    ]
    index.add({"id": n, "f0": query[:1000]} for n, query in enumerate(queries))
    for (number, query), prefix in product(enumerate(queries), [False, True]):
        assert number in ids(index, query[:1000], prefix=prefix)
        assert number in {hit["id"] for hit in index.search(query[:1000], prefix=prefix)["hits"]}


def test_exclusions_are_refused_rather_than_dropped(engine):
    text = "茶 " + " ".join(f"-红{chr(0x5000 + n)}" for n in range(200))
    search = all_words(engine.expand(text, syntax=True))
    query = opensearch.query(search, {"body": 1})
    assert len(query["bool"]["must_not"][0]["bool"]["should"]) == 200
    with pytest.raises(ValueError, match="more quoted and excluded phrases"):
        opensearch.query(search, {f"f{n}": 1 for n in range(16)})


def test_a_prefix_stands_for_every_term(opened):
    index = opened()
    words = ["f" + "".join(each) for each in islice(product(ascii_lowercase, repeat=3), 5000)]
    index.add([{"id": "many", "body": " ".join(words)}, {"id": "last", "body": "wi fzzz"}])
    assert ids(index, "f", prefix=True) == {"many", "last"}
    assert ids(index, "wi-f", prefix=True) == ids(index, '"wi f', prefix=True) == {"last"}


def test_it_finds_what_sqlite_finds(opened, engine, tmp_path):
    rng = random.Random(0)
    words = [
        *[
            "爸爸",
            "宝贝",
            "北京",
            "重庆",
            "长江",
            "银行",
            "中心",
            "上市",
            "的",
            "茶",
            "wi-fi",
            "c++",
            "running",
            "，",
        ]
    ]
    typed = [
        *words,
        *["bb", "bbb", "bj", "zx", "cq", "zxss", "beijing", "yinh", "chongq", "run", "wi-f"],
    ]
    documents = [{"id": n, "a": "".join(rng.choices(words, k=5))} for n in range(80)]
    for document in documents:
        document["b"] = " ".join(rng.choices(words, k=2))
    options = {"fields": {"a": 2, "b": 1}, "phonetic": True}
    with Index(f"sqlite://{tmp_path}/index", engine, **options) as reference:
        both = reference, opened(**options)
        for index in both:
            index.add(documents)
        for _ in range(150):
            forms = rng.choices(["{}", "{}", "{}", "{}", '"{}"', "-{}"], k=rng.randint(1, 4))
            query = " ".join(form.format(rng.choice(typed)) for form in forms)
            how = {"prefix": rng.random() < 0.5, "loosest": rng.choice(["all", "most", "any"])}
            found = [index.search(query, 100, **how) for index in both]
            theirs, ours = (({hit["id"] for hit in f["hits"]}, f["matched"]) for f in found)
            assert ours == theirs, (query, how)


@pytest.fixture
def http_daemon(start_daemon, socket_dir):
    daemon = start_daemon(f"--bind=ipc://{socket_dir}/s", "--http=127.0.0.1:0")
    return re.search(r"http://[\d.:]+", daemon.log)[0]


def test_the_page_works(url, name, http_daemon):
    page = re.sub(r"\b(shop(?=\")|goods|teas)", rf"{name}_\1", PAGE.read_text())
    blocks = re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL)
    for code in (text for kind, text in blocks if kind == "python"):
        names = {}
        exec(code.replace("http://localhost:9200", url), names)
        assert len(names["found"]["hits"]) == 1
    (script,) = (text for kind, text in blocks if kind == "sh")
    script = script.replace("localhost:9200", url).replace("localhost:5580", http_daemon)
    shown = subprocess.check_output(["sh", "-ec", script], text=True)
    assert '"_id":"a1"' in shown.rpartition('"hits"')[2]


def test_the_java_example_gets_pythons_hits(url, name, opened, http_daemon, tmp_path):
    long = "".join(map(chr, range(0x5000, 0x5000 + 990)))
    titles = ["长款羽绒服", "儿童羽绒被", "MacBook 电脑", "C++ 入门", "C 语言", "涨幅 8%", long]
    queries = ["羽绒", "yrf", "macb", "c++", "8%", "羽绒 -儿童", "", "？？", long, f"电脑{long}"]
    (tmp_path / "titles").write_text("\n".join(titles), "utf-8")
    command = ["java", "-cp", GSON, ROOT / "examples/java/Search.java", http_daemon, url, name]
    typed = "".join(f"{query}\n" for query in queries)
    shown = subprocess.check_output([*command, tmp_path / "titles"], input=typed, encoding="utf-8")
    index = opened(fields={"title": 1}, phonetic=True)
    index.add({"id": str(n), "title": title} for n, title in enumerate(titles))
    found = (index.search(query, prefix=True, loosest="all")["hits"] for query in queries)
    expected = [[hit["id"] for hit in hits] for hits in found]
    assert [line.split() for line in shown.splitlines()] == expected
    assert [*expected[1:4], *expected[6:9]] == [["0"], ["2"], ["3"], [], [], ["6"]]


def test_the_adapter_needs_no_client_library():
    code = "import sys; sys.modules['opensearchpy'] = None; import irseg_client.engines.opensearch"
    subprocess.run([sys.executable, "-c", code], check=True)


@contextmanager
def answering(body, context=None):
    """A server that always says the same. Yield its address and the headers that it gets."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append(self.headers)
            self.rfile.read(int(self.headers.get("content-length", 0)))
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(body.encode())

        do_POST = do_GET  # noqa: N815

    with HTTPServer(("127.0.0.1", 0), Handler) as stub:
        if context:
            stub.socket = context.wrap_socket(stub.socket, server_side=True)
        threading.Thread(target=stub.serve_forever, args=[0.01]).start()
        try:
            yield f"127.0.0.1:{stub.server_port}", seen
        finally:
            stub.shutdown()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (
            '{"_shards": {"failed": 1, "failures": [{"reason": {"reason": "bad disk"}}]}}',
            "bad disk",
        ),
        ('{"timed_out": true}', "ran out of time"),
        ("<html>", "not that of OpenSearch"),
    ],
)
def test_a_partial_answer_is_an_error(answer, message):
    with answering(answer) as (address, _), pytest.raises(cluster.ServerError, match=message):
        cluster.Cluster(f"http://{address}").hits("shop", {})


def test_a_password_goes_only_to_a_trusted_certificate(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext"
    arguments = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *arguments], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    with answering("{}", context) as (address, seen):
        url = f"https://me:a%40b/#密@{address}"
        with pytest.raises(cluster.ServerError, match="CERTIFICATE_VERIFY_FAILED"):
            stores.OpenSearchStore(url, "shop").open()
        monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
        assert stores.OpenSearchStore(url, "shop").open() is None
    secret = b64encode("me:a@b/#密".encode()).decode()
    assert [headers["authorization"] for headers in seen] == [f"Basic {secret}"]


def test_a_hung_server_is_given_up(engine, monkeypatch):
    monkeypatch.setattr(stores, "LOOK_SECONDS", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as deaf:
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(SearchEngineError, match=r"did not answer in 0\.2 seconds"):
            Index(url, engine)
