"""The `irsegd` command: claim the endpoints, warm the engine, serve until told to stop."""

import argparse
import asyncio
import gc
import logging
import os
import re
import resource
import signal
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from importlib.metadata import version
from pathlib import Path

import uvloop
import zmq

from irseg_daemon.binding import BindError, bind, claim
from irseg_daemon.router import BUSY_POLL_MICROSECONDS, Router, router_socket
from irseg_protocol.endpoints import user_socket

log = logging.getLogger(__name__)

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)

# A name has no slash, so ./a=b.txt is a file.
NAMED_FILE = re.compile(r"([^=/]*)=(.*)", re.DOTALL)


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    logging.basicConfig(level=logging.INFO, format="irsegd: %(levelname)s: %(message)s")
    for number in STOP_SIGNALS:
        # Nothing needs tidying until we listen, and the compiler can swallow an exception.
        signal.signal(number, lambda *_: os._exit(0))
    # Each peer takes a descriptor, and ZeroMQ aborts the process when they run out.
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    endpoints = options.bind or [f"ipc://{user_socket()}"]
    try:
        with ExitStack() as claims:
            addresses = [claims.enter_context(claim(endpoint)) for endpoint in endpoints]
            return _run(addresses, options)
    except BindError as error:
        log.error("%s", error)
        return 1


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="irsegd", description="Serve Chinese segmentation and query expansion over ZeroMQ."
    )
    parser.add_argument(
        "--bind",
        action="append",
        metavar="ENDPOINT",
        help="ipc://PATH or tcp://127.0.0.1:PORT; can be repeated "
        "(default: a socket private to this user, which clients find by themselves)",
    )
    parser.add_argument(
        "--model", type=Path, metavar="FILE", help="a model file (default: the shipped model)"
    )
    parser.add_argument(
        "--user-dict",
        action="append",
        default=[],
        type=_user_dict,
        metavar="[NAME=]FILE",
        help="a word list for every request, or for those whose dictionary is NAME; "
        "can be repeated",
    )
    parser.add_argument(
        "--synonyms",
        action="append",
        default=[],
        type=Path,
        metavar="FILE",
        help="synonyms in Solr's format, for every query; can be repeated",
    )
    parser.add_argument(
        "--encoding",
        default="utf-8",
        help="of word lists and synonyms, such as gb18030 or big5 (default: %(default)s)",
    )
    parser.add_argument(
        "--busy-poll",
        type=int,
        default=BUSY_POLL_MICROSECONDS,
        metavar="MICROSECONDS",
        help="how long to poll for the next request before sleeping (default: %(default)s)",
    )
    parser.add_argument("--version", action="version", version=f"irsegd {version('irseg')}")
    return parser


def _user_dict(argument: str) -> tuple[str | None, Path]:
    named = NAMED_FILE.fullmatch(argument)
    if named is None:
        return None, Path(argument)
    if not all(named.groups()):
        raise argparse.ArgumentTypeError(f"{argument!r} must be FILE or NAME=FILE")
    # Shells leave a ~ after = as it is.
    return named[1], Path(os.path.expanduser(named[2]))  # noqa: PTH111


def _run(addresses: list[str], options: argparse.Namespace) -> int:
    # Importing Numba is most of the start-up, which --help and a refused endpoint should not pay.
    import irseg
    from irseg_daemon.service import Service

    common = [path for name, path in options.user_dict if name is None]
    named: dict[str, list[Path]] = {}
    for name, path in options.user_dict:
        if name is not None:
            named.setdefault(name, []).append(path)
    try:
        engine = irseg.Engine(
            options.model,
            common,
            named_dicts=named,
            synonyms=options.synonyms,
            encoding=options.encoding,
        )
        service = Service(engine)
    except irseg.IrsegError as error:
        log.error("%s", error)
        return 1
    gc.freeze()  # Or each full collection would walk Numba's objects while a peer waits.
    uvloop.run(_serve(addresses, service.answer, options.busy_poll))
    log.info("stopped")
    return 0


async def _serve(
    addresses: list[str], answer: Callable[[bytes], bytes | None], busy_poll: int
) -> None:
    stop = asyncio.Event()
    for number in STOP_SIGNALS:
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    with zmq.Context() as context, router_socket(context) as socket:
        bound = [bind(socket, address) for address in addresses]
        log.info("listening on %s", " ".join(bound))
        await Router(socket, answer, busy_poll).serve_until(stop)
