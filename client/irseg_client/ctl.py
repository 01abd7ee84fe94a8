"""The `irsegctl` command: call the daemon from a shell."""

import argparse
import io
import json
import signal
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import get_args

from irseg_client.blocking import Client
from irseg_client.connection import DEFAULT_CONNECT_TIMEOUT, DEFAULT_TIMEOUT
from irseg_client.signatures import Granularity, OffsetUnit
from irseg_client.terminal import add_highlight_options, show
from irseg_protocol import MAX_REQUEST_BYTES, ServiceError


def main(argv: Sequence[str] | None = None) -> int:
    defaults = argparse.Namespace(
        endpoint=None, timeout=DEFAULT_TIMEOUT, connect_timeout=DEFAULT_CONNECT_TIMEOUT
    )
    options = _parser().parse_args(argv, defaults)
    for number in (signal.SIGPIPE, signal.SIGINT):
        signal.signal(number, signal.SIG_DFL)  # End quietly under `| head` and on Ctrl-C.
    try:
        with Client(
            options.endpoint, timeout=options.timeout, connect_timeout=options.connect_timeout
        ) as client:
            for line in options.run(client, options):
                sys.stdout.buffer.write(f"{line}\n".encode())
                sys.stdout.buffer.flush()
    except UnicodeEncodeError:
        print("irsegctl: an argument is not UTF-8; send it to standard input", file=sys.stderr)
        return 1
    except (ServiceError, ValueError) as error:
        print(f"irsegctl: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    # These are accepted before and after the command, so they have no defaults to overwrite with.
    shared = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    shared.add_argument(
        "--endpoint",
        help="where irsegd listens (default: $IRSEG_ENDPOINT, the user's socket, the system's)",
    )
    shared.add_argument(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"limit on each request (default: {DEFAULT_TIMEOUT:g})",
    )
    shared.add_argument(
        "--connect-timeout",
        type=float,
        metavar="SECONDS",
        help=f"limit on the wait for a daemon (default: {DEFAULT_CONNECT_TIMEOUT:g})",
    )
    parser = argparse.ArgumentParser(
        prog="irsegctl", description="Call a running irsegd.", parents=[shared]
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    ping = commands.add_parser("ping", parents=[shared], help="check that a daemon answers")
    ping.set_defaults(run=_ping)

    initialize = commands.add_parser(
        "initialize", parents=[shared], help="show the daemon's versions, methods and limits"
    )
    initialize.set_defaults(run=_initialize)

    reading = argparse.ArgumentParser(add_help=False, parents=[shared])
    reading.add_argument("--encoding", default="UTF-8", help="of standard input (default: UTF-8)")
    reading.add_argument("--method", default="learned", help="default: learned")
    reading.add_argument("--dictionary", metavar="NAME", help="one of the daemon's named ones")

    segment = commands.add_parser("segment", parents=[reading], help="cut text into words")
    segment.add_argument("--json", action="store_true", help="write JSON Lines")
    segment.add_argument("--offsets", action="store_true", help="add offsets; implies --json")
    segment.set_defaults(run=_segment)

    analyze = commands.add_parser("analyze", parents=[reading], help="turn text into index terms")
    analyze.set_defaults(run=_analyze)

    expand = commands.add_parser("expand", parents=[reading], help="turn a query into clauses")
    expand.add_argument(
        "--no-covering", dest="covering", action="store_false", help="leave out covering words"
    )
    expand.set_defaults(run=_expand)

    highlight = commands.add_parser("highlight", parents=[reading], help="mark a query's hits")
    highlight.add_argument("query")
    # With nargs="*", argparse would find no text after an option that follows the query.
    text = highlight.add_argument("text", nargs="+", help="default: all of standard input")
    text.required = False
    add_highlight_options(highlight)
    highlight.set_defaults(run=_highlight)

    for command in segment, analyze, expand:
        command.add_argument("text", nargs="*", help="default: each line of standard input")
    for command in segment, analyze, highlight:
        command.add_argument("--html", action="store_true", help="each input is one web page")
        command.add_argument("--offset-unit", choices=get_args(OffsetUnit), default="codepoint")
    for command in analyze, expand:
        command.add_argument(
            "--granularity", choices=get_args(Granularity), default="full", help="default: full"
        )

    call = commands.add_parser("call", parents=[shared], help="send any request")
    call.add_argument("method")
    call.add_argument("params", nargs="?", default="{}", help="a JSON object")
    call.set_defaults(run=_call)
    return parser


def _ping(client: Client, _: argparse.Namespace) -> Iterator[str]:
    client.ping()
    yield "ok"


def _initialize(client: Client, _: argparse.Namespace) -> Iterator[str]:
    yield _json(client.initialize())


def _segment(client: Client, options: argparse.Namespace) -> Iterator[str]:
    for text in options.text or _input(options.encoding, is_whole=options.html):
        result = client.segment(
            text,
            html=options.html,
            method=options.method,
            dictionary=options.dictionary,
            offsets=options.offsets,
            offset_unit=options.offset_unit,
        )
        yield _json(result) if options.json or options.offsets else " ".join(result["words"])


def _analyze(client: Client, options: argparse.Namespace) -> Iterator[str]:
    for text in options.text or _input(options.encoding, is_whole=options.html):
        result = client.analyze(
            text,
            html=options.html,
            granularity=options.granularity,
            method=options.method,
            dictionary=options.dictionary,
            offset_unit=options.offset_unit,
        )
        yield _json(result)


def _expand(client: Client, options: argparse.Namespace) -> Iterator[str]:
    for query in options.text or _input(options.encoding, is_whole=False):
        result = client.expand(
            query,
            granularity=options.granularity,
            method=options.method,
            dictionary=options.dictionary,
            covering=options.covering,
        )
        yield _json(result)


def _highlight(client: Client, options: argparse.Namespace) -> Iterator[str]:
    highlight = partial(client.highlight, dictionary=options.dictionary)
    for text in options.text or _input(options.encoding, is_whole=True):
        if shown := show(highlight, text, options):
            yield shown.removesuffix("\n")


def _call(client: Client, options: argparse.Namespace) -> Iterator[str]:
    try:
        params = json.loads(options.params)
    except json.JSONDecodeError as error:
        raise ValueError(f"the parameters are not JSON: {error}") from None
    yield _json(client.call(options.method, params))


def _input(encoding: str, is_whole: bool) -> Iterator[str]:
    """Yield each line of standard input, or all of it with its line endings as they are."""
    try:
        file = io.TextIOWrapper(sys.stdin.buffer, encoding, newline="" if is_whole else None)
        # A text that this cuts short is too large for a request, so it is refused, not read whole.
        if is_whole:
            yield file.read(MAX_REQUEST_BYTES).removeprefix("\ufeff")
        while line := file.readline(MAX_REQUEST_BYTES):
            yield line.removeprefix("\ufeff").removesuffix("\n")
    except LookupError:
        raise ValueError(f"{encoding!r} is not a known text encoding") from None
    except UnicodeError:
        raise ValueError(
            f"the input is not {encoding}; name its encoding, such as gb18030, with --encoding"
        ) from None


def _json(result: object) -> str:
    """Write a result as one line, with any binary data in hexadecimal."""
    return json.dumps(result, ensure_ascii=False, default=bytes.hex)
