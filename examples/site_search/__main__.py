"""The command line: `python -m examples.site_search index FOLDER`, then `search` or `serve`."""

import argparse
import sqlite3
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import get_args

from examples.site_search.index import Mode, SiteError, SiteIndex
from examples.site_search.server import SiteServer
from irseg_client import Client, ServiceError
from irseg_client.engines import SearchEngineError


def main(argv: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(argv)
    try:
        with Client(options.endpoint) as client:
            options.run(SiteIndex(options.database, client), options)
    except sqlite3.Error as error:
        print(f"site_search: {options.database}: {error}", file=sys.stderr)
        return 1
    except (
        SiteError,
        SearchEngineError,
        ServiceError,
        ValueError,
        OSError,
        OverflowError,
    ) as error:
        print(f"site_search: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    shared = argparse.ArgumentParser(add_help=False)
    shared.add_argument("--endpoint", help="where irsegd listens (default: as for irsegctl)")
    shared.add_argument("--database", type=Path, default="site.db", help="default: %(default)s")
    parser = argparse.ArgumentParser(prog="site_search", description="Search a folder of pages.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    index = commands.add_parser("index", parents=[shared], help="index a folder afresh")
    index.add_argument("folder", type=Path)
    index.set_defaults(run=_index)

    search = commands.add_parser("search", parents=[shared], help="list the best pages")
    search.add_argument("query", nargs="+")
    search.add_argument("--mode", choices=get_args(Mode), default="all", help="default: all")
    search.add_argument("--limit", type=int, default=10, help="default: %(default)s")
    search.set_defaults(run=_search)

    serve = commands.add_parser("serve", parents=[shared], help="serve a results page on loopback")
    serve.add_argument("--port", type=int, default=8000, help="default: %(default)s")
    serve.set_defaults(run=_serve)
    return parser


def _index(site: SiteIndex, options: argparse.Namespace) -> None:
    report = site.rebuild(options.folder)
    for path, reason in report.skipped.items():
        print(f"site_search: skipped {path}: {reason}", file=sys.stderr)
    print(f"pages indexed: {report.indexed}")


def _search(site: SiteIndex, options: argparse.Namespace) -> None:
    for hit in site.search(" ".join(options.query), options.mode, options.limit)["hits"]:
        page = hit["document"]
        print(f"{hit['score']:.3g}\t{page['id']}\t{page['title']}")


def _serve(site: SiteIndex, options: argparse.Namespace) -> None:
    site.search("")  # Refuse a missing or stale index now.
    with SiteServer(site, options.port) as server, suppress(KeyboardInterrupt):
        print(f"serving {server.url}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    sys.exit(main())
