"""The `irsegd` command and its flags."""

import argparse
import logging
import os
import sys
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from irseg_daemon.core.capacity import Capacity
from irseg_daemon.errors import SetupError
from irseg_daemon.logs import configure_logging

log = logging.getLogger(__name__)


def main(argv: Sequence[str] | None = None) -> int:
    flags = _parser().parse_args(argv)
    configure_logging()
    if sys.platform == "win32":
        log.error(
            "the daemon does not run on Windows. Run it under WSL or on another host and connect "
            "over TCP, or use irseg.Engine in your own process"
        )
        return 1
    from irseg_daemon.starting import start  # It imports modules that Windows lacks.

    try:
        start(flags)
    except SetupError as error:
        log.error("%s", error)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="irsegd", description="Serve Chinese segmentation and search over ZeroMQ and HTTP."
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
        "--http",
        metavar="HOST:PORT",
        help="also serve HTTP and JSON, as on 127.0.0.1:5580; beyond loopback this needs a token "
        "in IRSEG_HTTP_TOKEN (default: off)",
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
        "--errors",
        choices=["strict", "replace"],
        help="refuse a word list with bytes that do not decode, or read them as U+FFFD "
        "(default: strict)",
    )
    parser.add_argument(
        "--busy-poll",
        type=int,
        metavar="MICROSECONDS",
        help="how long to poll for the next request before sleeping "
        f"(default: {Capacity().busy_poll_microseconds})",
    )
    parser.add_argument("--version", action="version", version=f"irsegd {version('irseg')}")
    return parser


def _user_dict(argument: str) -> tuple[str | None, Path]:
    name, equals, file = argument.partition("=")
    if not equals or "/" in name:  # A name has no slash, so ./a=b.txt is a file.
        return None, Path(argument)
    if not (name and file):
        raise argparse.ArgumentTypeError(f"{argument!r} must be FILE or NAME=FILE")
    # Shells leave a ~ after = as it is.
    return name, Path(os.path.expanduser(file))  # noqa: PTH111
