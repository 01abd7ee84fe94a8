"""The time of each operation, through each interface and on each kind of text."""

import asyncio
import inspect
import json
import random
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from statistics import mean
from time import perf_counter
from typing import Any, NamedTuple

from benchmarks.kinds import plain_kinds
from benchmarks.peers import jieba_words
from benchmarks.report import Table
from benchmarks.servers import running
from benchmarks.suites.html import saved_pages
from benchmarks.suites.http import HOST, free_port
from benchmarks.texts import PAGE, PARAGRAPH, QUERY, Texts
from benchmarks.timing import interleave, mean_call
from irseg import Engine, IrsegError
from irseg.segment.methods import METHODS
from irseg_client import AsyncClient, Client, ServiceError
from irseg_client.streams import MAX_WRITE_CHARACTERS
from irseg_protocol.limits import MAX_QUERY

# There are hundreds of cells, so each gets few rounds. The first of them warms up.
ROUNDS = 6
CALLS_PER_ROUND = {QUERY: 60, PARAGRAPH: 40, PAGE: 10}
DOCUMENT_BYTES = 10_000_000
LINES = 10_000  # Enough for the cost of a line to show beside that of starting the process.
QUERY_LENGTH = 6
IDEOGRAPHS = range(0x4E00, 0x9FA6)

Function = Callable[[str], Any]
Variant = tuple[str, dict[str, Any]]  # the end of a label, and the options

PLAIN: Variant = "", {}
HTML: Variant = ", HTML", {"html": True}
PHONETIC: Variant = ", phonetic", {"phonetic": True}


class Operation(NamedTuple):
    name: str
    options: dict[str, Any]

    @property
    def is_stream(self) -> bool:
        return self.name.endswith("_stream")

    def is_offered_by(self, caller: object) -> bool:
        return not (self.is_stream and isinstance(caller, Http))

    def takes(self, text: str) -> bool:
        return self.name != "expand" or len(text) <= MAX_QUERY


class Http:
    """A bare client, with a method for each operation."""

    def __init__(self, connection: HTTPConnection) -> None:
        self._connection = connection

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return partial(self._post, "segment" if name == "cut" else name)

    def _post(self, name: str, *inputs: str, **options: Any) -> Any:
        names = ["query"] if name == "expand" else ["text", "query"]
        body = json.dumps(dict(zip(names, inputs, strict=False)) | options, ensure_ascii=False)
        self._connection.request("POST", f"/{name}", body.encode())
        response = self._connection.getresponse()
        if response.status != 200:
            raise IrsegError(f"{name} failed: {response.read().decode()}")
        return json.load(response)


OPERATIONS = {
    "`cut`": Operation("cut", {}),
    **{f"`segment`, {method}": Operation("segment", {"method": method}) for method in METHODS},
    "`segment`, tags": Operation("segment", {"tags": True}),
    "`segment`, HTML": Operation("segment", {"html": True}),
    "`analyze`, full": Operation("analyze", {"granularity": "full"}),
    "`analyze`, words": Operation("analyze", {"granularity": "words"}),
    **{
        f"`{name}`{variant}": Operation(name, options)
        for name, variants in {
            "analyze": (HTML, PHONETIC),
            "tokens": (PLAIN, HTML, PHONETIC),
            "expand": (PLAIN, PHONETIC),
            "highlight": (PLAIN, HTML, PHONETIC, (", snippets", {"snippets": 3})),
            "keywords": (PLAIN, HTML),
        }.items()
        for variant, options in variants
    },
    "`segment_stream`": Operation("segment_stream", {}),
    "`analyze_stream`": Operation("analyze_stream", {}),
}
LINE_OPERATIONS = (
    *("`segment`, learned", "`segment`, tags", "`analyze`, full", "`tokens`"),
    *("`tokens`, phonetic", "`expand`", "`expand`, phonetic", "`keywords`"),
)


def run(data: Path) -> Iterator[Table]:
    texts, engine, port = Texts(data), Engine(), free_port()
    with (
        running("irseg", f"--http={HOST}:{port}") as daemon,
        Client(daemon.endpoint) as client,
        asyncio.Runner() as runner,
        closing(HTTPConnection(HOST, port)) as connection,
    ):
        concurrent = AsyncClient(daemon.endpoint)
        callers = {
            "Engine": engine,
            "Client": client,
            "Async": concurrent,
            "HTTP": Http(connection),
        }
        commands = {"irseg": [], "irsegctl": ["--endpoint", daemon.endpoint]}
        try:
            yield _by_size(texts, callers, runner)
            yield _by_kind(data, engine)
            yield _long_document(texts.document(DOCUMENT_BYTES), callers, runner, commands)
            yield _short_lines(texts, commands)
        finally:
            runner.run(concurrent.close())


def _by_size(texts: Texts, callers: dict[str, Any], runner: asyncio.Runner) -> Table:
    batches = {size: texts.batches(size, calls)[:ROUNDS] for size, calls in CALLS_PER_ROUND.items()}
    rows = [["µs a call", *(f"{size:,}: {name}" for size in batches for name in callers)]]
    for label, operation in OPERATIONS.items():
        contenders = {
            name: bind(caller, operation)
            for name, caller in callers.items()
            if operation.is_offered_by(caller)
        }
        rows.append(row := [label])
        for rounds in batches.values():
            if operation.takes(rounds[0][0]):
                timings = interleave(contenders, rounds, partial(_mean_call, runner))
                row += [
                    _microseconds(timings.seconds(name)) if name in contenders else ""
                    for name in callers
                ]
            else:
                row += [""] * len(callers)
    return Table(rows, "By the text's length in characters. Async is `AsyncClient`.")


def _by_kind(data: Path, plain: Engine) -> Table:
    engines = {"plain": plain, "listed": Engine(user_dicts=[jieba_words()])}
    kinds = {
        kind: texts.batches(PAGE, CALLS_PER_ROUND[PAGE])[:ROUNDS]
        for kind, texts in plain_kinds(data).items()
    } | {"HTML": [saved_pages(data)] * ROUNDS}
    rows = [[f"µs for {PAGE:,} characters", *kinds]]
    for label, operation in OPERATIONS.items():
        if "html" in operation.options:
            continue  # HTML is one of the kinds.
        rows.append(row := [label])
        for kind, batches in kinds.items():
            options: dict[str, bool] = {}
            pages = mean(map(len, batches[0])) / PAGE
            if operation.name == "expand":
                if kind == "HTML":
                    row.append("")
                    continue
                batches = [[text[:QUERY] for text in batch] for batch in batches]
            elif kind == "HTML":
                options["html"] = True
            contenders = {name: bind(each, operation, **options) for name, each in engines.items()}
            timings = interleave(contenders, batches)
            row.append(" / ".join(_microseconds(timings.seconds(name) / pages) for name in engines))
    return Table(
        rows,
        f"By kind of text in the engine, without / with a user dictionary. `expand` gets {QUERY} "
        "characters.",
    )


def _long_document(
    text: str, callers: dict[str, Any], runner: asyncio.Runner, commands: dict[str, list[str]]
) -> Table:
    rows = [["Seconds", *callers, *(f"`{command}`" for command in commands)]]
    for label, operation in OPERATIONS.items():
        if operation.takes(text):
            seconds = [
                _seconds_or_refusal(runner, bind(each, operation), text)
                for each in callers.values()
                if operation.is_offered_by(each)
            ]
            if not operation.is_stream:
                seconds += [f"{_command(*each, operation, text):.2f}" for each in commands.items()]
            rows.append([label, *seconds])
            rows[-1] += [""] * (len(rows[0]) - len(rows[-1]))
    return Table(rows, f"{DOCUMENT_BYTES / 1e6:g} MB. The commands' times include their start.")


def _seconds_or_refusal(runner: asyncio.Runner, function: Function, text: str) -> str:
    try:
        return f"{_mean_call(runner, function, [text]):.2f}"
    except (IrsegError, ServiceError) as error:
        if "the reply would be over the limit" not in str(error):
            raise
        return "reply too large"


def _short_lines(texts: Texts, commands: dict[str, list[str]]) -> Table:
    def lines(size: int, count: int) -> str:
        return "".join(text.replace("\n", " ") + "\n" for text in texts.batches(size, count)[0])

    inputs = {
        f"1 × {QUERY}": lines(QUERY, 1),
        **{f"{LINES:,} × {size}": lines(size, LINES) for size in (QUERY, PARAGRAPH)},
    }
    rows = [["Seconds", *(f"{shape}: `{command}`" for shape in inputs for command in commands)]]
    for label in LINE_OPERATIONS:
        seconds = [
            _command(*command, OPERATIONS[label], text)
            for text in inputs.values()
            for command in commands.items()
        ]
        rows.append([label, *(f"{value:.2f}" for value in seconds)])
    return Table(rows, "The commands, by lines × characters on standard input.")


def bind(caller: Any, operation: Operation, **options: Any) -> Function:
    """The operation as a function of the text, which is a coroutine function for `AsyncClient`."""
    method = partial(getattr(caller, operation.name), **operation.options, **options)
    if isinstance(caller, AsyncClient):
        if operation.is_stream:
            return partial(_read_async_stream, method)
        return partial(_await_highlight, method) if operation.name == "highlight" else method
    if operation.is_stream:
        return partial(_write_stream if isinstance(caller, Engine) else _read_stream, method)
    return (lambda text: method(text, _query(text))) if operation.name == "highlight" else method


def _query(text: str) -> str:
    """A slice of the text to mark, and a stray character, so that no caller has seen the query."""
    middle = len(text) // 2
    return text[middle : middle + QUERY_LENGTH - 1] + chr(random.choice(IDEOGRAPHS))


def _write_stream(open_stream: Callable[[], Any], text: str) -> None:
    stream = open_stream()
    for start in range(0, len(text), MAX_WRITE_CHARACTERS):
        stream.write(text[start : start + MAX_WRITE_CHARACTERS])
    stream.close()


def _read_stream(stream: Function, text: str) -> None:
    deque(stream(text), maxlen=0)


async def _read_async_stream(stream: Function, text: str) -> None:
    async for _ in stream(text):
        pass


async def _await_highlight(highlight: Callable[[str, str], Any], text: str) -> None:
    await highlight(text, _query(text))


def _mean_call(runner: asyncio.Runner, function: Function, samples: Sequence[str]) -> float:
    async def mean_await() -> float:
        start = perf_counter()
        for sample in samples:
            await function(sample)
        return (perf_counter() - start) / len(samples)

    if inspect.iscoroutinefunction(function):
        return runner.run(mean_await())
    return mean_call(function, samples)


def _command(name: str, arguments: list[str], operation: Operation, text: str) -> float:
    line = [str(Path(sys.executable).with_name(name)), *arguments]
    line.append("segment" if operation.name == "cut" else operation.name)
    for option, value in operation.options.items():
        line.append(f"--{option}" if value is True else f"--{option}={value}")
    if operation.name == "highlight":
        line += ["--", _query(text)]
    data, start = text.encode(), perf_counter()
    subprocess.run(line, input=data, stdout=subprocess.DEVNULL, check=True)
    return perf_counter() - start


def _microseconds(seconds: float) -> str:
    return f"{seconds * 1e6:,.{1 if seconds < 10e-6 else 0}f}"
