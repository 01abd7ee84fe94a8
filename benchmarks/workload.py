"""The soak's clients: what each sends, and what the engine in this process says it must get."""

import random
import shutil
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
from html import escape
from itertools import chain, count, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import msgpack

from benchmarks.servers import request
from benchmarks.texts import PAGE, PARAGRAPH, QUERY, Texts
from irseg import Engine
from irseg.model.tables import shipped_path
from irseg_protocol import InvalidParamsError, MethodNotFoundError, ParseError, RequestFailedError

LONG = 40_000  # Characters: too many to be answered inline.
WINDOW = 8  # The most requests that a client has in flight.
STREAM_SHARE = 0.002  # of a client's turns
MALFORMED_SHARE = 0.04
STREAM_WRITES = 6

DICTIONARY = "changing"
# Each version lacks the other's word, so a reload must forget as well as learn.
VERSIONS = ("枕的松 @force\n", "风阁云 @force\n")
PROBE: dict[str, Any] = {"text": "云朵枕的松风阁云朵", "dictionary": DICTIONARY}
BROKEN = b"\xff\xff\n"


class Exchange(NamedTuple):
    id: int | None
    frame: bytes
    is_right: Callable[[dict[str, Any]], bool]


# A script yields what to send at once, and is given the replies in that order.
Script = Generator[list[Exchange], list[dict[str, Any]], None]


@dataclass(frozen=True)
class Known:
    method: str
    params: dict[str, Any]
    results: tuple[Any, ...]  # Any of them is right.


class Workload:
    def __init__(self, texts: Texts, dictionary: Path, model: Path) -> None:
        """The daemon is to serve `dictionary` and `model`, which are written here."""
        self._dictionary, self._model = dictionary, model
        shutil.copyfile(shipped_path(), model)
        self._ids = count(1)
        self._engine = Engine()
        self._probes: list[Any] = []
        for version in reversed(VERSIONS):
            dictionary.write_text(version, encoding="utf-8")
            self._probes.insert(0, Engine(named_dicts={DICTIONARY: [dictionary]}).segment(**PROBE))
        assert self._probes[0] != self._probes[1]
        self._kinds = list(self._mix(texts))
        self._streams = [
            self._known(method, text=text, html=html, offset_unit="utf16")
            for (text,) in texts.batches(4 * PAGE, 1)[:8]
            for method in ("segment", "analyze")
            for html in (False, True)
        ]
        self.wrong_streams = self.streams = self.malformed = self.reloads = 0

    def client(self, seed: int) -> Script:
        chance = random.Random(seed)
        weights, kinds = zip(*self._kinds, strict=True)
        while True:
            if chance.random() < STREAM_SHARE:
                yield from self._stream(chance)
            chosen = chance.choices(kinds, weights, k=chance.randint(1, WINDOW))
            turn = [self._exchange(chance.choice(kind)) for kind in chosen]
            if chance.random() < MALFORMED_SHARE:
                turn[chance.randrange(len(turn))] = self._malformed(chance)
            yield turn

    def operator(self, turns_between: int) -> Script:
        """A client that now and then spoils the served files in place, and then mends them."""
        ordinary = self.client(seed=-1)
        replies = yield next(ordinary)
        for number in count():
            for _ in range(turns_between):
                replies = yield ordinary.send(replies)
            now, then = number % 2, (number + 1) % 2
            (self._model if now else self._dictionary).write_bytes(BROKEN)
            yield [self._refused("reload", {}, RequestFailedError.code)]
            yield [self._exchange(Known("segment", PROBE, (self._probes[now],)))]
            shutil.copyfile(shipped_path(), self._model)  # as `cp` does
            self._dictionary.write_text(VERSIONS[then], encoding="utf-8")
            yield [self._answered("reload", {})]
            yield [self._exchange(Known("segment", PROBE, (self._probes[then],)))]
            self.reloads += 1

    def mend(self) -> None:
        """The operator may have been stopped with a file spoilt."""
        shutil.copyfile(shipped_path(), self._model)
        self._dictionary.write_text(VERSIONS[0], encoding="utf-8")

    def _mix(self, texts: Texts) -> Iterator[tuple[float, list[Known]]]:
        """Each kind of request, and its percentage."""
        queries = list(chain.from_iterable(texts.batches(QUERY, 30)))
        paragraphs = list(chain.from_iterable(texts.batches(PARAGRAPH, 10)))
        pages = list(chain.from_iterable(texts.batches(PAGE, 1)))
        long = [text for (text,) in texts.batches(LONG, 1)[:8]]
        segment = partial(self._known, "segment")
        yield 55, [segment(text=text) for text in queries]
        yield 10, [segment(text=text, offsets=True, offset_unit="utf8") for text in paragraphs]
        yield 5, [segment(text=text, method="cdt") for text in paragraphs]
        yield 10, [self._known("analyze", text=text) for text in paragraphs]
        yield 10, [self._known("expand", query=text) for text in queries]
        yield 5, [self._known("highlight", text=text, query=text[20:26]) for text in paragraphs]
        yield 3, [Known("segment", PROBE, tuple(self._probes))]
        yield 1, [segment(texts=queries[at : at + 50]) for at in range(0, 500, 50)]
        yield 0.9, [segment(text=f"<p>{escape(text)}</p>", html=True) for text in pages]
        yield 0.1, [segment(text=text) for text in long]

    def _known(self, name: str, /, **params: Any) -> Known:
        result = getattr(self._engine, name)(**params)
        return Known(name, params, (msgpack.unpackb(msgpack.packb(result)),))

    def _stream(self, chance: random.Random) -> Script:
        known = chance.choice(self._streams)
        options = dict(known.params)
        text = options.pop("text")
        (opened,) = yield [
            self._answered("stream/open", {"method": known.method, "params": options})
        ]
        if "result" not in opened:
            return
        stream = opened["result"]
        cuts = [0, *sorted(chance.sample(range(len(text)), STREAM_WRITES - 1)), len(text)]
        writes = [stream | {"text": text[start:end]} for start, end in pairwise(cuts)]
        replies = yield [
            *(self._answered("stream/write", write) for write in writes),
            self._answered("stream/close", stream),
        ]
        joined: dict[str, list[Any]] = {}
        for reply in replies:
            for name, column in reply.get("result", {}).items():
                joined.setdefault(name, []).extend(column)
        self.streams += 1
        self.wrong_streams += joined not in known.results

    def _malformed(self, chance: random.Random) -> Exchange:
        self.malformed += 1
        match chance.randrange(4):
            case 0:
                return self._refused("translate", {}, MethodNotFoundError.code)
            case 1:
                return self._refused("segment", {"text": 7}, InvalidParamsError.code)
            case 2:
                frame = b"\xc1" + chance.randbytes(chance.randrange(100))
            case _:  # Cut short before its id.
                frame = msgpack.packb({"method": "segment", "params": PROBE, "id": 0})
                frame = frame[: chance.randrange(1, len(frame) - 4)]
        return Exchange(None, frame, partial(_has_code, ParseError.code))

    def _exchange(self, known: Known) -> Exchange:
        return self._new(
            known.method, known.params, lambda reply: reply.get("result") in known.results
        )

    def _answered(self, method: str, params: dict[str, Any]) -> Exchange:
        return self._new(method, params, lambda reply: "result" in reply)

    def _refused(self, method: str, params: dict[str, Any], code: int | None) -> Exchange:
        return self._new(method, params, partial(_has_code, code))

    def _new(
        self, method: str, params: dict[str, Any], is_right: Callable[[dict[str, Any]], bool]
    ) -> Exchange:
        request_id = next(self._ids)
        return Exchange(request_id, request(request_id, method, params), is_right)


def _has_code(code: int | None, reply: dict[str, Any]) -> bool:
    return "error" in reply and reply["error"]["code"] == code
