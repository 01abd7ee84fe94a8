"""Median HTTP round trip on loopback, beside rjieba behind the same library."""

import json
import socket
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from http.client import HTTPConnection
from pathlib import Path

from benchmarks.report import Finding
from benchmarks.servers import running
from benchmarks.texts import PAGE, QUERY, Texts
from benchmarks.timing import interleave, median_call
from irseg import IrsegError

HOST = "127.0.0.1"
PAGE_TARGET = 1.0
# The characters, the calls in a round, and whether the client escapes Chinese, as PHP's does.
CASES = (PAGE, 30, False), (PAGE, 30, True), (QUERY, 100, False)


def run(data: Path) -> Iterator[Finding]:
    texts, connections = Texts(data), {}
    with ExitStack() as stack:
        for name, start in ("rjieba", _rjieba), ("irseg", _irseg):
            port = free_port()
            stack.enter_context(start(port))
            connections[name] = stack.enter_context(closing(HTTPConnection(HOST, port)))
        for characters, calls, is_escaped in CASES:
            contenders: dict[str, Callable[[str], object]] = {
                name: partial(_cut, each, is_escaped) for name, each in connections.items()
            }
            timings = interleave(contenders, texts.batches(characters, calls), median_call)
            medians = ", ".join(f"{name} {timings.seconds(name) * 1e6:.0f}" for name in contenders)
            form = " as `\\u` escapes" if is_escaped else ""
            yield Finding(
                f"{characters:,} characters{form}, speed over rjieba's",
                timings.ratio("rjieba", "irseg"),
                "x",
                at_least=PAGE_TARGET if characters == PAGE else None,
                detail=f"us: {medians}; {timings.spread('rjieba', 'irseg')}",
            )


def _cut(connection: HTTPConnection, is_escaped: bool, text: str) -> object:
    body = json.dumps({"text": text}, ensure_ascii=is_escaped).encode()
    connection.request("POST", "/segment", body)
    return json.load(connection.getresponse())["words"]


def free_port() -> int:
    with socket.create_server((HOST, 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def _irseg(port: int) -> Iterator[None]:
    with running("irseg", f"--http={HOST}:{port}"):
        yield


@contextmanager
def _rjieba(port: int) -> Iterator[None]:
    command = [sys.executable, "-m", "benchmarks.bare_http_server", str(port)]
    with subprocess.Popen(command, cwd=Path(__file__).parents[2], stdout=subprocess.PIPE) as server:
        try:
            if not (server.stdout and server.stdout.readline()):
                raise IrsegError("rjieba's server did not start")
            yield
        finally:
            server.terminate()
