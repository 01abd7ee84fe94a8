"""The `irsegctl` command: call the daemon from a shell."""

import argparse
import json
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

from irseg_client.blocking import Client
from irseg_client.keys import create_keys
from irseg_client.pipes import (
    Results,
    json_columns,
    json_line,
    read_requests,
    read_texts,
    spaced_words,
)
from irseg_client.settings import DEFAULT_CONNECT_TIMEOUT, DEFAULT_TIMEOUT
from irseg_client.terminal import add_highlight_options, show
from irseg_protocol import ServiceError
from irseg_protocol.charsets import ERRORS
from irseg_protocol.operations import GRANULARITY, OFFSET_UNIT
from irseg_protocol.overwriting import STDIN, STDOUT, check_outputs


def main(argv: Sequence[str] | None = None) -> int:
    defaults = argparse.Namespace(
        endpoints=[],
        later_endpoints=[],
        timeout=DEFAULT_TIMEOUT,
        connect_timeout=DEFAULT_CONNECT_TIMEOUT,
        key=None,
        server_key=None,
    )
    options = _parser().parse_args(argv, defaults)
    # End quietly on Ctrl-C and under `| head`.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        check_outputs([STDOUT], [STDIN, *filter(None, [options.key, options.server_key])])
        with Client(
            ",".join(options.endpoints + options.later_endpoints),
            timeout=options.timeout,
            connect_timeout=options.connect_timeout,
            key=options.key,
            server_key=options.server_key,
        ) as client:
            for output in options.run(client, options):
                sys.stdout.buffer.write(output.encode())
                sys.stdout.buffer.flush()
    except UnicodeEncodeError:
        print("irsegctl: an argument is not UTF-8; send it to standard input", file=sys.stderr)
        return 1
    except (ServiceError, ValueError, OSError) as error:
        print(f"irsegctl: {error}", file=sys.stderr)
        return 1
    return 0


def _connection_options(endpoints_name: str) -> argparse.ArgumentParser:
    """These are accepted before and after the command, so they have no defaults to overwrite."""
    parser = argparse.ArgumentParser(add_help=False, argument_default=argparse.SUPPRESS)
    parser.add_argument(
        "--endpoint",
        action="append",
        dest=endpoints_name,
        metavar="ENDPOINT",
        help="where irsegd listens; repeat it for several "
        "(default: $IRSEG_ENDPOINT, the user's socket, the system's)",
    )
    parser.add_argument(
        "--timeout",
        type=float,
        metavar="SECONDS",
        help=f"limit on each request (default: {DEFAULT_TIMEOUT:g})",
    )
    parser.add_argument(
        "--connect-timeout",
        type=float,
        metavar="SECONDS",
        help=f"limit on the wait for a daemon (default: {DEFAULT_CONNECT_TIMEOUT:g})",
    )
    parser.add_argument("--key", metavar="FILE", help="for CURVE: the client's .key_secret")
    parser.add_argument("--server-key", metavar="FILE", help="for CURVE: the daemon's .key")
    return parser


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="irsegctl",
        description="Call a running irsegd.",
        parents=[_connection_options("endpoints")],
    )
    shared = _connection_options("later_endpoints")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    ping = commands.add_parser("ping", parents=[shared], help="check that a daemon answers")
    ping.set_defaults(run=_ping)

    initialize = commands.add_parser(
        "initialize", parents=[shared], help="show the daemon's versions, methods and limits"
    )
    initialize.set_defaults(run=_initialize)

    stats = commands.add_parser("stats", parents=[shared], help="show every daemon's counters")
    stats.set_defaults(run=partial(_ask_all, Client.stats))

    reload = commands.add_parser(
        "reload", parents=[shared], help="have every daemon read its files again"
    )
    reload.set_defaults(run=partial(_ask_all, Client.reload))

    keygen = commands.add_parser("keygen", help="make a pair of CURVE keys")
    keygen.add_argument("name", metavar="NAME", help="writes NAME.key and NAME.key_secret")
    keygen.set_defaults(run=_keygen)

    reading = argparse.ArgumentParser(add_help=False, parents=[shared])
    reading.add_argument("--encoding", default="UTF-8", help="of standard input (default: UTF-8)")
    reading.add_argument(
        "--errors", choices=ERRORS, default="strict", help="for bytes that do not decode"
    )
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
        command.add_argument("--offset-unit", choices=OFFSET_UNIT.choices, default="codepoint")
    for command in analyze, expand:
        command.add_argument(
            "--granularity", choices=GRANULARITY.choices, default="full", help="default: full"
        )

    call = commands.add_parser("call", parents=[shared], help="send any request")
    call.add_argument("method")
    call.add_argument("params", nargs="?", default="{}", help="a JSON object")
    call.set_defaults(run=_call)
    return parser


def _ping(client: Client, _: argparse.Namespace) -> Iterator[str]:
    client.ping()
    yield "ok\n"


def _initialize(client: Client, _: argparse.Namespace) -> Iterator[str]:
    yield json_line(client.initialize())


def _ask_all(
    ask: Callable[..., dict[str, Any]], client: Client, _: argparse.Namespace
) -> Iterator[str]:
    failures = []
    for endpoint, outcome in ask(client, return_exceptions=True).items():
        if isinstance(outcome, ServiceError):
            failures.append(f"{endpoint} failed: {outcome}")
        else:
            yield json_line({"endpoint": endpoint, **outcome})
    if failures:
        raise ServiceError("; ".join(failures))


def _keygen(_: Client, options: argparse.Namespace) -> Iterator[str]:
    public, secret = create_keys(options.name)
    yield f"public: {public}\nsecret: {secret}\n"


def _segment(client: Client, options: argparse.Namespace) -> Iterator[str]:
    write = json_columns if options.json or options.offsets else spaced_words
    return _tokens(client.segment, client.segment_stream, write, options, offsets=options.offsets)


def _analyze(client: Client, options: argparse.Namespace) -> Iterator[str]:
    granularity = options.granularity
    return _tokens(
        client.analyze, client.analyze_stream, json_columns, options, granularity=granularity
    )


def _tokens(
    ask: Callable[..., Any],
    stream: Callable[..., Any],
    write: Callable[[Results], Iterator[str]],
    options: argparse.Namespace,
    **params: Any,
) -> Iterator[str]:
    """Yield the output for each batch of texts, and for a long text that of its stream."""
    for name in ("html", "method", "dictionary", "offset_unit"):
        params[name] = getattr(options, name)
    piped = read_texts(options.encoding, options.html, options.errors)
    for texts in [options.text] if options.text else piped:
        if isinstance(texts, list):
            yield "".join(chain.from_iterable(map(write, ask(texts=texts, **params))))
        else:
            yield from write(stream(texts, **params))


def _expand(client: Client, options: argparse.Namespace) -> Iterator[str]:
    for query in options.text or read_requests(
        options.encoding, is_whole=False, errors=options.errors
    ):
        result = client.expand(
            query,
            granularity=options.granularity,
            method=options.method,
            dictionary=options.dictionary,
            covering=options.covering,
        )
        yield json_line(result)


def _highlight(client: Client, options: argparse.Namespace) -> Iterator[str]:
    highlight = partial(client.highlight, dictionary=options.dictionary)
    for text in options.text or read_requests(
        options.encoding, is_whole=True, errors=options.errors
    ):
        if shown := show(highlight, text, options):
            yield shown


def _call(client: Client, options: argparse.Namespace) -> Iterator[str]:
    try:
        params = json.loads(options.params)
    except json.JSONDecodeError as error:
        raise ValueError(f"the parameters are not JSON: {error}") from None
    yield json_line(client.call(options.method, params))
