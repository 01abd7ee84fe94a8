"""The `irsegd` command: read the settings, then check them or claim the endpoints and serve."""

import argparse
import json
import logging
import os
import re
import resource
import signal
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

import uvloop

from irseg_client.endpoints import user_socket
from irseg_daemon import binding
from irseg_daemon.config import Config, read_config
from irseg_daemon.errors import SetupError
from irseg_daemon.limits import Limits
from irseg_daemon.logs import configure_logging
from irseg_daemon.systemd import passed_descriptors

log = logging.getLogger(__name__)

# A name has no slash, so ./a=b.txt is a file.
NAMED_FILE = re.compile(r"([^=/]*)=(.*)", re.DOTALL)


def main(argv: Sequence[str] | None = None) -> int:
    flags = _parser().parse_args(argv)
    configure_logging()
    try:
        config = read_config(flags)
        if config.metrics and not find_spec("prometheus_client"):
            raise SetupError("[metrics] needs prometheus-client. Install the extra irseg[metrics]")
        if flags.check:
            _check(config)
        else:
            _serve(config, flags)
    except SetupError as error:
        log.error("%s", error)
        return 1
    return 0


def _check(config: Config) -> None:
    for endpoint in config.bind:
        binding.check(endpoint, config.curve is not None)
    from irseg_daemon.loading import load

    fingerprints = load(config).service.engine.fingerprints
    print(json.dumps({"fingerprints": fingerprints}, ensure_ascii=False))


def _serve(config: Config, flags: argparse.Namespace) -> None:
    for number in signal.SIGTERM, signal.SIGINT:
        # Nothing needs tidying until we listen, and the compiler can swallow an exception.
        signal.signal(number, lambda *_: os._exit(0))
    # A reload asked for during the start waits for its handler.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])
    # Each peer takes a descriptor, and ZeroMQ aborts the process when they run out.
    _, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard_limit, hard_limit))
    has_curve = config.curve is not None
    listeners = [binding.adopt(descriptor, has_curve) for descriptor in passed_descriptors()]
    endpoints = config.bind if config.bind or listeners else [f"ipc://{user_socket()}"]
    with ExitStack() as claims:
        listeners += [claims.enter_context(binding.claim(each, has_curve)) for each in endpoints]
        # Importing Numba is most of the start-up, which a refused setting should not pay.
        from irseg_daemon.running import run

        uvloop.run(run(listeners, config, partial(read_config, flags)))
    log.info("stopped")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="irsegd", description="Serve Chinese segmentation and query expansion over ZeroMQ."
    )
    parser.add_argument(
        "--config", type=Path, metavar="FILE", help="settings in TOML, which the flags override"
    )
    parser.add_argument(
        "--check",
        action="store_true",
        help="load the settings and every file, print the fingerprints and exit without listening",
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
        help="of word lists and synonyms, such as gb18030 or big5 (default: utf-8)",
    )
    parser.add_argument(
        "--busy-poll",
        type=int,
        metavar="MICROSECONDS",
        help="how long to poll for the next request before sleeping "
        f"(default: {Limits.busy_poll_microseconds})",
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
