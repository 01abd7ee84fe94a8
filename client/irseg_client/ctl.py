"""The `irsegctl` command: call the daemon from a shell."""

import argparse
import json
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import Any

from irseg_client.blocking import Client
from irseg_client.dispatcher import Dispatcher
from irseg_client.keys import create_keys
from irseg_client.pipelining import answered_in_order
from irseg_client.pipes import read_batches, read_texts
from irseg_client.settings import DEFAULT_CONNECT_TIMEOUT, DEFAULT_TIMEOUT
from irseg_protocol import ServiceError
from irseg_protocol.limits import MAX_CANDIDATES
from irseg_protocol.operations import SERVED
from irseg_protocol.shell.flags import add_operation, chosen_form, given
from irseg_protocol.shell.output import Form
from irseg_protocol.shell.overwriting import STDIN, STDOUT, check_outputs
from irseg_protocol.shell.terminal import show, show_ranked

_json_line = Form().line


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
                sys.stdout.buffer.write(output)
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

    def add(name: str, run: Callable[..., Iterator[bytes]], text: str) -> argparse.ArgumentParser:
        command = commands.add_parser(name, parents=[shared], help=text, description=text)
        command.set_defaults(run=run)
        return command

    for name, operation in SERVED.items():
        run = _ask_in_batches if operation.is_batched else _ask_each
        command = add(name, {"highlight": _highlight, "rank": _rank}.get(name, run), operation.help)
        add_operation(command, operation, "default: standard input")
    add("ping", _ping, "Check that a daemon answers.")
    add("initialize", _initialize, "Show the daemon's versions, requests and limits.")
    add("stats", partial(_ask_all, Client.stats), "Show every daemon's counters.")
    add("reload", partial(_ask_all, Client.reload), "Have every daemon read its files again.")
    keygen = add("keygen", _keygen, "Make a pair of CURVE keys.")
    keygen.add_argument("name", metavar="NAME", help="writes NAME.key and NAME.key_secret")
    call = add("call", _call, "Send any request.")
    call.add_argument("request", help="its name on the wire")
    call.add_argument("params", nargs="?", default="{}", help="a JSON object")
    return parser


def _ping(client: Client, _: argparse.Namespace) -> Iterator[bytes]:
    client.ping()
    yield b"ok\n"


def _initialize(client: Client, _: argparse.Namespace) -> Iterator[bytes]:
    yield _json_line(client.initialize())


def _ask_all(
    ask: Callable[..., dict[str, Any]], client: Client, _: argparse.Namespace
) -> Iterator[bytes]:
    failures = []
    for endpoint, outcome in ask(client, return_exceptions=True).items():
        if isinstance(outcome, ServiceError):
            failures.append(f"{endpoint} failed: {outcome}")
        else:
            yield _json_line({"endpoint": endpoint, **outcome})
    if failures:
        raise ServiceError("; ".join(failures))


def _keygen(_: Client, options: argparse.Namespace) -> Iterator[bytes]:
    public, secret = create_keys(options.name)
    yield f"public: {public}\nsecret: {secret}\n".encode()


def _ask_in_batches(client: Client, options: argparse.Namespace) -> Iterator[bytes]:
    """Yield the output for each batch of texts, and for a long text that of its stream."""
    operation, form = options.operation, chosen_form(options)
    keywords = given(options, operation)
    read = read_texts if operation.is_streamed else read_batches
    piped = read(options.encoding, "html" in keywords, options.errors)
    for texts in [options.inputs] if options.inputs else piped:
        if isinstance(texts, list):
            yield b"".join(map(form.line, getattr(client, operation.name)(texts=texts, **keywords)))
        else:
            stream = getattr(client, f"{operation.name}_stream")
            yield from form.streamed(stream(texts, packed=True, **keywords))


def _ask_each(client: Client, options: argparse.Namespace) -> Iterator[bytes]:
    """The lines that have arrived are sent without waiting for each other's answers."""
    operation, form = options.operation, chosen_form(options)
    keywords, name = given(options, operation), operation.inputs[0].name
    piped = read_batches(options.encoding, "html" in keywords, options.errors)
    with closing(Dispatcher(client._settings)) as dispatcher:

        def send(text: str) -> Any:
            return dispatcher.submit(operation.name, {name: text, **keywords})

        def answer(exchange: Any) -> bytes:
            dispatcher.wait(exchange)
            return form.line(exchange.result())

        for texts in [options.inputs] if options.inputs else piped:
            yield from answered_in_order(texts, send, answer)


def _highlight(client: Client, options: argparse.Namespace) -> Iterator[bytes]:
    for text in options.inputs or next(read_batches(options.encoding, True, options.errors)):
        yield show(client.highlight, text, options)


def _rank(client: Client, options: argparse.Namespace) -> Iterator[bytes]:
    lines = chain.from_iterable(read_batches(options.encoding, False, options.errors))
    yield show_ranked(client.rank, options.inputs or [*islice(lines, MAX_CANDIDATES + 1)], options)


def _call(client: Client, options: argparse.Namespace) -> Iterator[bytes]:
    try:
        params = json.loads(options.params)
    except json.JSONDecodeError as error:
        raise ValueError(f"the parameters are not JSON: {error}") from None
    yield _json_line(client.call(options.request, params))
