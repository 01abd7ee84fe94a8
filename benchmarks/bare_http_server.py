"""rjieba behind aiohttp at its quickest: no router, no log, no checks, and fast JSON.

python -m benchmarks.bare_http_server PORT
"""

import asyncio
import sys

import msgspec
import rjieba
import uvloop
from aiohttp import web


async def segment(request: web.BaseRequest) -> web.Response:
    words = rjieba.cut(msgspec.json.decode(await request.read())["text"])
    return web.Response(body=msgspec.json.encode({"words": words}), content_type="application/json")


async def serve(port: int) -> None:
    server = web.Server(segment, access_log=None)
    await asyncio.get_running_loop().create_server(server, "127.0.0.1", port)
    print("listening", flush=True)
    await asyncio.Event().wait()


if __name__ == "__main__":
    uvloop.run(serve(int(sys.argv[1])))
