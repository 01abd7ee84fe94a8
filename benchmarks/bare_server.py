"""The least that a ZeroMQ service can be: a blocking loop with irsegd's framing and no checks.

python -m benchmarks.bare_server echo|rjieba|jieba ENDPOINT
"""

import sys
from collections.abc import Callable
from importlib import import_module

import msgpack
import zmq


def serve(kind: str, endpoint: str) -> None:
    cut: Callable[[str], object] = str
    if kind != "echo":
        cut = getattr(import_module(kind), "lcut" if kind == "jieba" else "cut")
    pack = msgpack.Packer().pack
    with zmq.Context() as context, context.socket(zmq.REP) as socket:
        socket.bind(endpoint)
        while True:
            request = msgpack.unpackb(socket.recv())
            words = cut(request["params"]["text"])
            socket.send(pack({"id": request["id"], "result": {"words": words}}))


if __name__ == "__main__":
    serve(*sys.argv[1:])
