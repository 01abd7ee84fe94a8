"""The declared operations as work: at once, in steps, or over a batch. No scheduling."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import count
from typing import Any

import irseg
from irseg.serving import Highlight, Highlighter, Rank, Segment, Steps, Stream
from irseg_daemon.core.contracts import REQUEST_NUMBERS, Codec, Parts
from irseg_daemon.core.failures import check_reply_size
from irseg_daemon.core.joining import Joiner, highlighting
from irseg_daemon.core.texts import PIECE_BYTES, Text, pieces_of, size_of, whole
from irseg_protocol import PARAMETERS, InvalidParamsError, Params
from irseg_protocol import limits as wire
from irseg_protocol.operations import SERVED
from irseg_protocol.results import DaemonInfo

# What a call costs besides its text, in bytes of text that take as long.
CALL_BYTES = 512
# Escaping can make six bytes of one, and snippets repeat the text.
_MARKED_GROWTH = 12
# Each stretch of a query of this many characters adds as much work again.
_SHORT_QUERY = 16
# A peer that makes up new sets of options must not fill the memory.
_KEPT_RECIPES = 256
# Joined texts are cut under the GIL, so longer ones than this are left for threads to share.
_JOINED_BYTES = 1024
_RUN_TEXTS, _RUN_BYTES = 512, PIECE_BYTES // 2


class Recipe:
    """How one operation is answered with one set of options. Threads can share it."""

    def __init__(self, engine: irseg.Engine, operation: str, **options: Any) -> None:
        self.packed: bool = options.get("packed", False)
        # Columns are always made packed, which the codec encodes with no object for each item.
        self._is_columns = "packed" in SERVED[operation].parameters
        self.job = engine.prepare(operation, options | {"packed": True})
        # If words alone are wanted, the codec writes them as they are cut. The job owns `short`.
        self._unpacked = job = engine.prepare(operation, options | {"packed": False})
        self.short = job.short if isinstance(job, Segment) else None

    def answer(self, codec: Codec[Any], text: Any, inputs: Sequence[Any]) -> bytes:
        """For a text or a list of them."""
        if type(text) is list and self.job.operation.is_batched:
            return b"".join(codec.array(list(zip(self.answer_all(codec, text, inputs)))))
        if joined := self.answer_joined(codec, [text]):
            return joined[0]
        return self.encoded(codec, self.job.run(text, *inputs))

    def answer_all(self, codec: Codec[Any], texts: list[Any], inputs: Sequence[Any]) -> list[bytes]:
        return self.answer_joined(codec, texts) or [
            self.encoded(codec, each) for each in self.job.run_batch(None, texts, *inputs)
        ]

    def can_join(self, texts: list[Any]) -> bool:
        """Whether they can share calls of the kernel."""
        return self.short is not None and self.short.can_join(texts)

    def answer_joined(self, codec: Codec[Any], texts: list[Any]) -> list[bytes] | None:
        if self.short and self.can_join(texts):
            return codec.words(self.short, texts, self.packed)
        return None

    def encoded(self, codec: Codec[Any], result: Any) -> bytes:
        return codec.columns(result, self.packed) if self._is_columns else codec.value(result)

    def answerer(self, codec: Codec[Any], inputs: Sequence[Any]) -> Callable[[Text], Steps[Parts]]:
        """What answers each text in steps, on one thread at a time."""
        if isinstance(self.job, Highlight):  # Its result is so large that encoding takes steps too.
            return partial(self._highlight, codec, self.job.highlighter(*inputs))
        if isinstance(self.job, Rank):
            return partial(self._rank, codec, self.job, inputs)
        return partial(self._compute, codec, inputs)

    def _rank(
        self, codec: Codec[Any], job: Rank, inputs: Sequence[Any], texts: Any
    ) -> Steps[Parts]:
        return [codec.value((yield from job.steps(texts, self._decoded, *inputs)))]

    def _compute(self, codec: Codec[Any], inputs: Sequence[Any], text: Text) -> Steps[Parts]:
        if size_of(text) <= _JOINED_BYTES:
            return [self.answer(codec, whole(text), inputs)]
        if size_of(text) <= PIECE_BYTES or "text" not in self.job.operation.parameters:
            return [self.encoded(codec, self.job.run(whole(text), *inputs))]
        if self.job.operation.is_streamed:
            stream = self.job.stream()
            joiner = Joiner(codec, REQUEST_NUMBERS if self.packed else None)
            yield from write_in_pieces(stream, text, joiner)
            joiner.add(stream.close())
            return joiner.encoded()
        parts = yield from self._decoded(text)
        return [self.encoded(codec, (yield from self.job.compute_in_steps(parts, *inputs)))]

    def _highlight(self, codec: Codec[Any], highlighter: Highlighter, text: Text) -> Steps[Parts]:
        for outcome in highlighter.steps((yield from self._decoded(text))):
            if outcome is None:
                yield
        assert outcome
        return (yield from highlighting(codec, outcome))

    def _decoded(self, text: Text) -> Steps[list[str]]:
        """The text in parts. Joining them would hold the GIL, and could widen every character."""
        if size_of(text) <= PIECE_BYTES:
            return [self.job.decoded(whole(text))]
        decoder, parts = self.job.decoder(), []
        for piece in pieces_of(text):
            parts.append(decoder.decode(piece))
            yield
        return [*parts, decoder.finish()]


class Service:
    """One engine. A reload makes another."""

    def __init__(self, engine: irseg.Engine) -> None:
        self.engine = engine
        self._recipes = lru_cache(_KEPT_RECIPES)(partial(Recipe, engine))
        # The first input is what the job works on, or with `texts`, on each of.
        self._inputs = {
            name: (each.inputs[0].name, [one for one in each.inputs[1:] if one.name != "texts"])
            for name, each in SERVED.items()
        }

    def describe(self) -> DaemonInfo:
        return {
            "protocol": wire.PROTOCOL_VERSION,
            "version": irseg.__version__,
            "methods": list(PARAMETERS),
            "segmenters": list(self.engine.methods),
            "limits": {
                "request_bytes": wire.MAX_REQUEST_BYTES,
                "batch_texts": wire.MAX_BATCH_TEXTS,
                "query_characters": wire.MAX_QUERY,
                "mark_bytes": wire.MAX_MARK_BYTES,
            },
            "fingerprints": self.engine.fingerprints,
        }

    def recipe(self, operation: str, options: Params) -> Recipe:
        try:
            return self._recipes(operation, **options)
        except TypeError:  # A list cannot be hashed. The engine keeps its job.
            return Recipe(self.engine, operation, **options)

    def take(self, operation: str, params: Params) -> tuple[Recipe, Any, Sequence[Any]]:
        """Use up the parameters. Return their recipe, the text or texts, and the other inputs."""
        first, others = self._inputs[operation]
        subject = params.pop("texts" if "texts" in params else first)
        inputs = [params.pop(each.name, each.default) for each in others] if others else ()
        return self.recipe(operation, params), subject, inputs

    def answer_in_steps(self, codec: Codec[Any], operation: str, params: Params) -> Steps[Parts]:
        """Answer a request that is not a batch."""
        recipe, text, inputs = self.take(operation, params)
        return (yield from recipe.answerer(codec, inputs)(text))


class Batch:
    """The texts of one request, shared out among the threads that work on it."""

    def __init__(
        self, recipe: Recipe, texts: Sequence[Text], inputs: Sequence[Any], size: int
    ) -> None:
        self.results: list[tuple[bytes, ...]] = [()] * len(texts)
        self._recipe, self._texts, self._inputs = recipe, texts, inputs
        mean = 1 + size // max(len(texts), 1)
        is_joined = recipe.short and mean <= _JOINED_BYTES
        self._run = min(_RUN_TEXTS, _RUN_BYTES // mean) if is_joined else 1  # taken at a time
        self._starts = count(0, self._run)  # whose `next` is atomic
        self._size = self._excess = 0

    def work(self, codec: Codec[Any]) -> Steps[None]:
        answer, done = self._recipe.answerer(codec, self._inputs), 0
        weight = 1 + sum(len(each) for each in self._inputs if type(each) is str) // _SHORT_QUERY
        while (start := next(self._starts)) < len(self._texts):
            is_run = self._run > 1
            texts = list(self._texts[start : start + self._run]) if is_run else [self._texts[start]]
            if is_run and (joined := self._recipe.answer_joined(codec, texts)):
                self.results[start : start + len(texts)] = zip(joined)
                self._add_size(sum(map(len, joined)))
                yield
                continue
            for index, text in enumerate(texts, start):
                self._keep(index, text, (yield from answer(text)))
                if (done := done + CALL_BYTES + weight * size_of(text)) > PIECE_BYTES:
                    done = 0
                    yield

    def _keep(self, index: int, text: Text, parts: Parts) -> None:
        size = sum(map(len, parts))
        # Joining a large result would hold it twice.
        self.results[index] = tuple(parts) if size > PIECE_BYTES else (b"".join(parts),)
        self._add_size(size)
        # The engine bounds one text's marks, but not their sum.
        self._excess += size - _MARKED_GROWTH * size_of(text)
        if self._excess > wire.MAX_MARK_BYTES and isinstance(self._recipe.job, Highlight):
            raise InvalidParamsError(
                f"the reply would be too large: its marks are over the limit of "
                f"{wire.MAX_MARK_BYTES >> 20} MiB; send less text, or shorten 'pre' and 'post'"
            )

    def _add_size(self, size: int) -> None:
        self._size += size
        check_reply_size(self._size)


def write_in_pieces(stream: Stream[Any], text: Text, joiner: Joiner) -> Iterator[None]:
    # An empty text still gives a result, with empty columns.
    for piece in pieces_of(text) if size_of(text) else [whole(text)]:
        joiner.add(stream.write(piece))
        check_reply_size(joiner.size)
        yield
