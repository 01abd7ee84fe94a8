"""What the soak does to its daemon besides ordinary requests. Each fault yields what went wrong."""

import socket as sockets
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any

import msgpack
import psutil
import zmq
from zmq.auth import create_certificates, load_certificate

from benchmarks.servers import REPLY_TIMEOUT_MS, Server, ask, dealer, request
from irseg_daemon.descriptors import raise_descriptor_limit
from irseg_protocol import (
    InvalidParamsError,
    InvalidRequestError,
    RequestCancelledError,
    RequestFailedError,
)

DESCRIPTORS = 4096  # the daemon's limit
DEAF_PEERS, DEAF_REQUESTS = 120, 250
CANCEL_AFTER_SECONDS = 0.05


class Faults:
    """`share` scales the sizes and counts down, for a quick run."""

    def __init__(self, folder: Path, page: str, share: float) -> None:
        self._folder, self._page, self._share = folder, page, share
        for name in "server", "kept", "removed":
            create_certificates(folder, name)
        with sockets.create_server(("127.0.0.1", 0)) as probe:
            self.tcp = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
        self.config = folder / "irsegd.toml"
        self._allow("kept", "removed")

    def all(self) -> list[Callable[[Server], Iterator[str]]]:
        return [
            self._failed_requests,
            self._cancelled_highlights,
            self._many_frames,
            self._deaf_peers,
            self._too_many_connections,
        ]

    def removed_key(self, server: Server) -> Iterator[str]:
        """This one reloads, so it cannot run beside the client that spoils the files."""
        public, secret = load_certificate(self._folder / "removed.key_secret")
        keys = {"curve_publickey": public, "curve_secretkey": secret}
        keys["curve_serverkey"] = load_certificate(self._folder / "server.key")[0]
        with dealer(self.tcp, **keys) as remote, dealer(server.endpoint) as local:
            ask(remote, "ping", {})
            self._allow("kept")
            ask(local, "reload", {})
            remote.send(request(1, "reload", {}))
            yield from _expect(remote, RequestFailedError.code, "a removed key")

    def _failed_requests(self, server: Server) -> Iterator[str]:
        truncated = ("春江水暖" * self._scaled(1_250_000)).encode("gb18030")[:-1]
        marks: dict[str, Any] = {
            "text": "a " * self._scaled(8_000_000),
            "query": "a",
            "pre": "<b>" * 80,
        }
        failing = [("analyze", {"text": truncated, "encoding": "gb18030"}), ("highlight", marks)]
        with dealer(server.endpoint) as socket:
            for method, params in failing * 6:
                socket.send(request(1, method, params))
                yield from _expect(socket, InvalidParamsError.code, f"a bad {method}")

    def _cancelled_highlights(self, server: Server) -> Iterator[str]:
        slow: list[dict[str, Any]] = [
            {"text": "哈" * 5_500_000, "query": "哈" * 999 + "嘿"},
            {"text": "啊" * 5_500_000, "query": "a" * 99 + "b", "phonetic": True},
            {"texts": [""] * 100_000, "query": self._page[:1000]},
        ]
        with dealer(server.endpoint) as socket:
            for params in slow:
                socket.send(request(1, "highlight", params))
                sleep(CANCEL_AFTER_SECONDS)
                socket.send(msgpack.packb({"method": "$/cancelRequest", "params": {"id": 1}}))
                reply = msgpack.unpackb(socket.recv())
                if "error" in reply and reply["error"]["code"] != RequestCancelledError.code:
                    yield f"a cancelled highlight: {reply['error']['message']}"

    def _many_frames(self, server: Server) -> Iterator[str]:
        frames = [bytes(self._scaled(30 << 20))] * 15
        with dealer(server.endpoint) as socket:
            socket.send_multipart([*frames, request(1, "ping", {})], copy=False)
            yield from _expect(socket, InvalidRequestError.code, "a message of large frames")

    def _deaf_peers(self, server: Server) -> Iterator[str]:
        frame = request(1, "analyze", {"text": self._page})
        with ExitStack() as stack:
            for _ in range(self._scaled(DEAF_PEERS)):
                deaf = stack.enter_context(dealer(server.endpoint, rcvhwm=1))
                for _ in range(DEAF_REQUESTS):
                    deaf.send(frame)
            watcher = stack.enter_context(dealer(server.endpoint))
            if not _soon(lambda: ask(watcher, "stats", {})["backlog_bytes"] > 1 << 20):
                yield "unread replies that were not counted"
            sleep(10 * self._share)

    def _too_many_connections(self, server: Server) -> Iterator[str]:
        raise_descriptor_limit()
        daemon = psutil.Process(server.pid)
        before = daemon.num_fds()
        with ExitStack() as stack:
            for _ in range(DESCRIPTORS + 200):
                connection = stack.enter_context(sockets.socket(sockets.AF_UNIX))
                with suppress(ConnectionError):
                    connection.connect(server.endpoint.removeprefix("ipc://"))
        if not _soon(lambda: daemon.num_fds() < before + 100):
            yield "descriptors that were not closed"

    def _allow(self, *names: str) -> None:
        keys = [f"{name}.key" for name in names]
        table = f"[curve]\nserver_key = 'server.key_secret'\nclient_keys = {keys}\n"
        self.config.write_text(table, encoding="utf-8")

    def _scaled(self, number: int) -> int:
        return max(1, round(number * self._share))


def tear_kernels(cache: Path, share: float) -> int:
    """Cut cache files short, as a power cut does, the smallest first. Return how many."""
    files = [path for path in cache.rglob("*") if path.is_file()]
    files = sorted(files, key=lambda path: path.stat().st_size)[: max(1, round(len(files) * share))]
    for path in files:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    return len(files)


def _expect(socket: zmq.Socket[bytes], code: int | None, what: str) -> Iterator[str]:
    *routing, body = socket.recv_multipart()
    if routing or msgpack.unpackb(body).get("error", {}).get("code") != code:
        yield f"the wrong reply to {what}"


def _soon(condition: Callable[[], bool]) -> bool:
    deadline = monotonic() + REPLY_TIMEOUT_MS / 1000
    while not (is_met := condition()) and monotonic() < deadline:
        sleep(0.05)
    return is_met
